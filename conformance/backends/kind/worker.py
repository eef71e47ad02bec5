"""A kind worker. Making one is slow, so it lasts for the whole run, and is a different node in each trial."""

import shutil
from pathlib import Path

from trustme import CA

from conformance.backends.kind.node import CTR, KindNode
from conformance.backends.kind.runtime import RuntimeEvents, RuntimeWatch
from conformance.files.bundled import FIXTURES
from conformance.kube.api import Obj

SHARED = "/var/lib/conformance"
"""On a worker, the folder that holds `driver.sock`."""
_PLUGINS = "/var/lib/kubelet/device-plugins"
_ADOPT = """
mkdir -p /etc/systemd/system/kubelet.service.d
printf %s "$1" >/etc/systemd/system/kubelet.service.d/90-conformance.conf
systemctl daemon-reload
"""
_RENAME = """
cd /var/lib/kubelet
sed -i -E -e 's/--hostname-override=[^ "]* ?//' -e "s/ARGS=\\"/&--hostname-override=$1 /" kubeadm-flags.env
rm -f pki/kubelet-client-current.pem
mv "$2" pki/kubelet-client-current.pem
"""
_START = "touch /run/kubelet-may-start; systemctl start kubelet"
_KILL_KUBELET = "systemctl kill --signal=KILL --kill-who=main kubelet || true; systemctl stop kubelet"
_WIPE = f"""
{_KILL_KUBELET}
{CTR} tasks list | while read -r task pid status; do [ "$status" != RUNNING ] || kill -9 "$pid" || true; done
rm -rf {_PLUGINS}/* /var/lib/kubelet/*_state
"""


def mounts(home: Path) -> list[Obj]:
    """Makes the folders through which the host's device plugins and driver reach a worker."""
    folders = {home / "device-plugins": _PLUGINS, home / "shared": SHARED}
    for folder in folders:
        folder.mkdir(parents=True)
    return [{"hostPath": str(folder), "containerPath": inside} for folder, inside in folders.items()]


class KindWorker:
    def __init__(self, node: KindNode, home: Path, pod_networks: list[str], seconds: float) -> None:
        self.node, self.home, self.pod_networks = node, home, pod_networks
        self.shared = home / "shared"
        self._seconds = seconds
        self._watch: RuntimeWatch | None = None
        node.run(_ADOPT + _WIPE, (FIXTURES / "kind" / "kubelet.conf").read_text())

    def become(self, name: str, authority: CA) -> None:
        """Gives the kubelet a node's name, and the credential that goes with it."""
        credential = self.shared / "credential.pem"
        issued = authority.issue_cert(name, common_name=f"system:node:{name}", organization_name="system:nodes")
        issued.private_key_and_cert_chain_pem.write_to_path(credential)
        (self.shared / "kubelet.log").unlink(missing_ok=True)
        (self.shared / "kubelet.log").touch()
        self.node.start()
        self.node.run(_RENAME, name, f"{SHARED}/{credential.name}")

    def boot(self, events: RuntimeEvents) -> None:
        self.node.start()
        self._watch = self._watch or RuntimeWatch(self.node, self._seconds)
        self._watch.events = events
        self.node.run(_START)

    def cut_power(self) -> None:
        self.close()
        self.node.kill()
        self._forget_socket()

    def restart_kubelet(self) -> None:
        self.node.run(_KILL_KUBELET)
        self._forget_socket()
        self.node.run(_START)

    def wipe(self, log: Path) -> None:
        """Ends the kubelet and every container, and removes the kubelet's record of devices."""
        if self._watch:
            self._watch.events = None
        self.node.start()
        self.node.run(_WIPE)
        with (self.shared / "kubelet.log").open("rb") as written, log.open("ab") as kept:
            shutil.copyfileobj(written, kept)

    def check(self) -> None:
        if watch := self._watch:
            watch.check()

    def close(self) -> None:
        watch, self._watch = self._watch, None
        if watch:
            watch.close()

    def _forget_socket(self) -> None:
        (self.home / "device-plugins" / "kubelet.sock").unlink(missing_ok=True)
