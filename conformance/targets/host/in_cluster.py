"""What a pod finds, for a host process that reads no kubeconfig: its account's variables and files, and its /etc."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from conformance.kube.api import Access

ACCOUNT = "/run/secrets/kubernetes.io/serviceaccount"
_MOUNT = """
mount -n -t tmpfs run /var/run
mkdir -p /var/run/secrets/kubernetes.io
ln -s "$0" /var/run/secrets/kubernetes.io/serviceaccount
exec setpriv --pdeathsig KILL "$@"
"""


def variables(access: Access) -> dict[str, str]:
    server = urlsplit(access.server)
    return {"KUBERNETES_SERVICE_HOST": str(server.hostname), "KUBERNETES_SERVICE_PORT": str(server.port)}


def write_account(access: Access, folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    (folder / "token").write_text(access.token)
    (folder / "namespace").write_text("kube-system")
    shutil.copyfile(access.ca, folder / "ca.crt")


def wrapped(command: Sequence[str], access: Access, folder: Path) -> list[str]:
    """The files' path is fixed, so the command gets a /var/run of its own. A new user namespace clears pdeathsig."""
    write_account(access, folder)
    return ["unshare", "--map-root-user", "--mount", "sh", "-ec", _MOUNT, str(folder), *command]


def with_etc(command: Sequence[str], folder: Path) -> list[str]:
    mount = 'mount -n --bind "$0" /etc; exec setpriv --pdeathsig KILL "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-ec", mount, str(folder), *command]
