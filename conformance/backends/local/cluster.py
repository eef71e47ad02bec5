"""A real control plane as host processes, inside a worker's own namespaces."""

import re
import secrets
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from trustme import CA

from conformance.backends.binaries import GO_SETTINGS
from conformance.backends.local.heartbeats import Heartbeats
from conformance.backends.local.machine import LocalMachine, kubelet_settings
from conformance.kube.api import Access, Api, ApiError
from conformance.node.containers import ContainerListener
from conformance.process import disk_space
from conformance.process.child import Child, any_has_ended
from conformance.process.ports import free_port
from conformance.process.waiting import poll

_CONTROLLERS = (
    "nodelifecycle,namespace,garbagecollector,podgc,replicaset,deployment,job,taint-eviction-controller,"
    "serviceaccount,resource-claim-controller"
)
_SPARE = "spare"


class LocalCluster:
    host = "127.0.0.1"
    workload_image = "workload:emulated"
    containers = None

    def __init__(
        self,
        home: Path,
        programs: Mapping[str, Path],
        feature_gates: Sequence[str],
        seconds: float,
        *,
        scale: float = 1,
    ) -> None:
        self._heartbeats = Heartbeats(scale)
        self.programs = programs
        self.feature_gates = tuple(feature_gates)
        self.authority = CA()
        self._home = home
        self._children: list[Child] = []
        self._broken = False
        self._machines: dict[str, LocalMachine] = {}
        self._gates = [f"--feature-gates={','.join(f'{gate}=true' for gate in feature_gates)}"] if feature_gates else []
        disk_space.require(home, disk_space.TO_START)
        home.mkdir(parents=True)
        self.api = Api(self._start_api_server(self._start_etcd()))
        self._kubeconfig = self.api.access.write_kubeconfig(home / "kubeconfig")
        try:
            poll(lambda: self._answers("/readyz"), seconds=seconds, what="the API server", every=0.2)
            self._start_controllers()
            # The controller manager gives up if busy kubelets slow the API server down while it starts.
            account = "/api/v1/namespaces/default/serviceaccounts/default"
            poll(lambda: self._answers(account), seconds=seconds, what="the controller manager")
            # A build with no version is taken for the newest.
            minor = re.match(r"v1\.(\d+)", self.api.get("/version")["gitVersion"])
            self._kubelet_settings = kubelet_settings(
                int(minor[1]) if minor else sys.maxsize, feature_gates, programs["kube-scheduler"]
            )
        except BaseException:
            self.close()
            raise

    def machine(
        self, name: str, labels: Mapping[str, str], listener: ContainerListener, logs: Path, *, reserved: bool = False
    ) -> LocalMachine:
        self._machines[name] = LocalMachine(
            name,
            labels=labels,
            home=self._home / name,
            kubelet=self.programs["kubelet"],
            kubeconfig=self._kubeconfig,
            settings=self._kubelet_settings | self._heartbeats.kubelet,
            api=self.api,
            listener=listener,
            log=logs / f"kubelet-{name}.log",
            reserved=reserved,
        )
        return self._machines[name]

    def keep_a_node_up(self, listener: ContainerListener, logs: Path) -> None:
        if _SPARE not in self._machines:
            spare = self.machine(_SPARE, {}, listener, logs, reserved=True)
            spare.open_for_pods()
            spare.power_on()

    @contextmanager
    def noticing_outages(self) -> Iterator[None]:
        """A controller's grace period is fixed at its start, so a second one joins. Both act on what either marks."""
        flags = ("--controllers=nodelifecycle", *self._heartbeats.outage_monitor)
        monitor = self._start("kube-controller-manager", *self._controller_flags, *flags, name="outage-monitor")
        try:
            yield
        finally:
            self._children.remove(monitor)
            monitor.kill()

    def reset(self) -> None:
        while self._machines:
            self._machines.popitem()[1].remove()

    def check(self) -> None:
        if self._broken or any_has_ended():
            self._broken = True
            for child in list(self._children):
                child.check()
            for machine in list(self._machines.values()):
                machine.check()
            self._broken = False

    def close(self) -> None:
        for machine in self._machines.values():
            machine.dismantle()
        for child in self._children:
            child.kill()

    def _answers(self, path: str) -> bool:
        self.check()
        try:
            self.api.text("GET", path)
        except ApiError:
            return False
        return True

    def _start(self, program: str, *flags: str, name: str = "") -> Child:
        home = self._home / (name or program)
        child = Child(home.name, [self.programs[program], *flags], home=home, log=home / "log", env=GO_SETTINGS)
        self._children.append(child)
        return child

    def _start_etcd(self) -> str:
        url = f"http://127.0.0.1:{free_port()}"
        self._start(
            "etcd",
            "--data-dir=data",
            f"--listen-client-urls={url}",
            f"--advertise-client-urls={url}",
            f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
            "--unsafe-no-fsync",
            "--election-timeout=500",
        )
        return url

    def _start_api_server(self, etcd: str) -> Access:
        ca, cert, key, tokens = (self._home / name for name in ("ca.pem", "cert.pem", "key.pem", "tokens.csv"))
        port, token = free_port(), secrets.token_hex(16)
        serving = self.authority.issue_cert(self.host)
        self.authority.cert_pem.write_to_path(ca)
        serving.cert_chain_pems[0].write_to_path(cert)
        serving.private_key_pem.write_to_path(key)
        tokens.write_text(f"{token},admin,admin,system:masters\n")
        self._start(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            f"--bind-address={self.host}",
            f"--advertise-address={self.host}",
            f"--secure-port={port}",
            f"--tls-cert-file={cert}",
            f"--tls-private-key-file={key}",
            f"--token-auth-file={tokens}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=conformance",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--endpoint-reconciler-type=none",
            "--authorization-mode=RBAC",
            "--allow-privileged",
            "--disable-admission-plugins=ServiceAccount",
            "--enable-priority-and-fairness=false",
            "--profiling=false",
            *self._gates,
        )
        return Access(f"https://{self.host}:{port}", ca, token)

    @property
    def _controller_flags(self) -> list[str]:
        return [f"--kubeconfig={self._kubeconfig}", "--leader-elect=false", "--secure-port=0", *self._gates]

    def _start_controllers(self) -> None:
        self._start("kube-scheduler", *self._controller_flags)
        self._start(
            "kube-controller-manager",
            *self._controller_flags,
            f"--controllers={_CONTROLLERS}",
            *self._heartbeats.usual_monitor,
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        )
