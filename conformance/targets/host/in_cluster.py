"""What a pod finds, for a host process that reads no kubeconfig: its account, its /etc and its host name."""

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
    """The files' path is fixed, so the command gets a /var/run of its own."""
    write_account(access, folder)
    return _unshared("--mount", _MOUNT, folder, command)


def with_etc(command: Sequence[str], folder: Path) -> list[str]:
    return _unshared("--mount", 'mount -n --bind "$0" /etc', folder, command)


def with_hostname(command: Sequence[str], name: str) -> list[str]:
    return _unshared("--uts", 'hostname "$0"', name, command)


def _unshared(namespace: str, script: str, argument: Path | str, command: Sequence[str]) -> list[str]:
    """A new user namespace clears pdeathsig, so that is set again."""
    script += '\nexec setpriv --pdeathsig KILL "$@"'
    return ["unshare", "--map-root-user", namespace, "sh", "-ec", script, str(argument), *command]
