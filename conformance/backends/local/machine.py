"""A real kubelet over our runtime, in a mount namespace that keeps it off the host."""

import json
import shlex
import shutil
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from conformance.backends import gates
from conformance.backends.binaries import GO_SETTINGS
from conformance.backends.protocol import RESERVED_TAINT
from conformance.kube.api import Api, Obj
from conformance.node.cdi import Hook
from conformance.node.containers import ContainerListener
from conformance.node.runtime import Runtime
from conformance.process.child import Child

_NEWEST_KNOWN_MINOR = 34
# The kubelet writes each of these that differs, and root mapped to root may be allowed to.
_SYSCTLS = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
}


class LocalMachine:
    def __init__(
        self,
        name: str,
        *,
        labels: Mapping[str, str],
        home: Path,
        kubelet: Path,
        kubeconfig: Path,
        settings: Obj,
        api: Api,
        listener: ContainerListener,
        log: Path,
        reserved: bool,
    ) -> None:
        self.name = name
        self.kubelet_dir = home / "lib" / "kubelet"
        self.driver_socket = home / "driver.sock"
        self._home, self._program, self._api, self._log = home, kubelet, api, log
        self._kubelet: Child | None = None
        self._boot_id = ""
        self._removed = False
        for folder in (self.kubelet_dir, home / "log"):
            folder.mkdir(parents=True)
        self._runtime = Runtime(home / "cri.sock", listener)
        (home / "config.json").write_text(json.dumps(_configuration(home / "cri.sock", reserved) | settings))
        self._flags = [
            f"--config={home / 'config.json'}",
            f"--kubeconfig={kubeconfig}",
            f"--hostname-override={name}",
            f"--node-labels={','.join(f'{key}={value}' for key, value in labels.items())}",
        ]

    def power_on(self) -> None:
        self._boot_id = str(uuid.uuid4())
        self.restart_kubelet()

    def open_for_pods(self) -> None:
        self._runtime.network_ready = True

    def power_off(self) -> None:
        self._kill_kubelet()
        self._runtime.lose_power()

    def restart_kubelet(self) -> None:
        self._kill_kubelet()
        masks: dict[str, object] = {f"/proc/sys/{name}": value for name, value in _SYSCTLS.items()}
        masks["/proc/sys/kernel/random/boot_id"] = self._boot_id
        # Otherwise the kubelet asks the host's DNS server for its own name, hundreds of times.
        masks["/etc/nsswitch.conf"] = "hosts: files"
        # The program is bound in first: the user's cache may lie below a folder that is about to be hidden.
        program = self._home / "kubelet"
        program.touch()
        binds = {program: self._program, Path("/var/lib"): self._home / "lib", Path("/var/log"): self._home / "log"}
        for target, content in masks.items():
            if Path(target).exists():
                binds[Path(target)] = self._home / Path(target).name
                binds[Path(target)].write_text(f"{content}\n")
        steps = [["mount", "-n", "--bind", str(source), str(target)] for target, source in binds.items()]
        # It would dial the host's container runtimes under /run.
        steps += [["mount", "-n", "-t", "tmpfs", "run", "/run"], ["exec", str(program), *self._flags]]
        command = ["unshare", "--mount", "sh", "-ec", "\n".join(map(shlex.join, steps))]
        # Its working directory is empty and its own, as it has been known to delete the files there.
        self._kubelet = Child(
            f"the kubelet of {self.name}", command, home=self._home / "cwd", log=self._log, env=GO_SETTINGS
        )

    def exit_container(self, container_id: str, code: int) -> None:
        self._runtime.exit(container_id, code)

    def read_cdi(self, folder: Path, run_hook: Callable[[Hook], None]) -> None:
        self._runtime.cdi = folder, run_hook

    def check(self) -> None:
        if self._kubelet:
            self._kubelet.check()

    def remove(self) -> None:
        if not self._removed:
            self.dismantle()
            self._api.delete(f"/api/v1/nodes/{self.name}")
            self._api.delete(f"/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/{self.name}")

    def dismantle(self) -> None:
        if not self._removed:
            self._removed = True
            self._kill_kubelet()
            self._runtime.close()
            shutil.rmtree(self._home)

    def _kill_kubelet(self) -> None:
        if self._kubelet:
            self._kubelet.kill()
            self._kubelet = None
            (self.kubelet_dir / "device-plugins" / "kubelet.sock").unlink(missing_ok=True)


def kubelet_settings(minor: int, feature_gates: Sequence[str], kube_scheduler: Path) -> Obj:
    """Those that depend on the version."""
    own = ["KubeletInUserNamespace"]
    if minor > _NEWEST_KNOWN_MINOR and gates.absent(own, kube_scheduler):
        own = []
    # A kubelet can take a force-deleted pod for one that is being resized, and then panics, as pods have no cgroups
    # here. The gate is on from 1.33, and locked from 1.35.
    off = {"InPlacePodVerticalScaling": False} if minor in (33, 34) else {}
    settings: Obj = {"featureGates": off | dict.fromkeys([*own, *feature_gates], True)}
    # The field came with 1.31 and is on from 1.35. Our runtime makes no cgroups, so either kind will do.
    return settings | ({"failCgroupV1": False} if minor >= 31 else {})


def _configuration(runtime: Path, reserved: bool) -> Obj:
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": f"unix://{runtime}",
        "registerWithTaints": [RESERVED_TAINT] if reserved else [],
        # A real cluster's. Reports twice a second would hide a scheduler that knows a node only once it changes.
        "nodeStatusReportFrequency": "5m",
        # A pod whose claims could not be prepared is tried again only this often, by default after our deadline.
        "syncFrequency": "20s",
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "failSwapOn": False,
        "localStorageCapacityIsolation": False,
        "evictionHard": {"memory.available": "1Mi"},
        "imageGCHighThresholdPercent": 100,
        "enableServer": False,
        "healthzPort": 0,
        "readOnlyPort": 0,
        "makeIPTablesUtilChains": False,
        "authentication": {"webhook": {"enabled": False}, "anonymous": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "resolvConf": "",
        "clusterDNS": ["127.0.0.1"],
        "volumePluginDir": "/var/lib/kubelet/volume-plugins",
    }
