"""The nodes of one trial: each a machine of the back end's, with our silicon and the target's node software."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import cast

from conformance.audit.pods import PodState
from conformance.backends.protocol import OutageMonitor, PowerSwitch
from conformance.harness import requeue
from conformance.harness.installed import InstalledTarget
from conformance.harness.waiter import Waiter
from conformance.harness.worker_cluster import WorkerCluster
from conformance.kube.api import ApiError, Obj, condition, quantity
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotStageError, HarnessError
from conformance.model.hardware import Hardware
from conformance.model.nodes import MAX_NODES, NODE_NAMES
from conformance.node.driver import DriverSocket
from conformance.node.silicon import Silicon
from conformance.node.software import NodeSoftware
from conformance.process.waiting import poll

_RESERVED = "reserved"
_BOOTING = {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}


class AcceleratorNode:
    def __init__(
        self, name: str, worker_cluster: WorkerCluster, target: InstalledTarget, waiter: Waiter, logs: Path
    ) -> None:
        self.name = name
        self._worker_cluster, self._target, self._waiter, self._logs = worker_cluster, target, waiter, logs
        self._side: NodeSoftware | None = None
        self._driver: DriverSocket | None = None
        self.lacks_claims_driver = False
        """Whether its DRA driver is away. Meanwhile the kubelet stops a pod that has claims, but does not end it."""
        self._stopped: list[PodState] = []

    @property
    def side(self) -> NodeSoftware:
        if self._side is None:
            raise CannotStageError(f"the plugin of {self.name} is not running at this point of the case")
        return self._side

    def as_seen(self) -> Obj | None:
        return next((node for node in self._worker_cluster.nodes.all() if node["metadata"]["name"] == self.name), None)

    def join(self, hardware: Hardware) -> None:
        """Switches a new machine on. `come_up` waits for it."""
        observer, reserved = self._target.observer, self.name == _RESERVED
        labels = {label: hardware.model} if (label := hardware.geometry.model_label) else {}
        labels |= self._target.spec.node_labels
        self.machine = self._worker_cluster.cluster.machine(self.name, labels, observer, self._logs, reserved=reserved)
        record = (lambda _: None) if reserved else self._waiter.recorder.record
        self.silicon = Silicon(self.name, self._named(hardware), record, partial(self._target.offered, self.name))
        if not reserved:
            observer.silicon[self.name] = self.silicon
        self._driver = DriverSocket(self.machine.driver_socket, self.silicon)
        self.machine.power_on()

    def come_up(self) -> None:
        self._waiter.for_kubernetes(self.as_seen, f"{self.name} to register")
        self.attach()
        self._target.installation.node_up(self.machine)

    @contextmanager
    def outage(self) -> Iterator[None]:
        """The power goes. It is for the caller to boot the machine afterwards."""
        cluster = self._worker_cluster.cluster
        with ExitStack() as monitoring:
            if isinstance(cluster, OutageMonitor):
                monitoring.enter_context(cluster.noticing_outages())
                cluster.keep_a_node_up(self._target.observer, self._logs)
            cast(PowerSwitch, self.machine).power_off()
            self._target.installation.node_down(self.machine)
            self.detach()
            self.lacks_claims_driver = False
            self.silicon.lose_power()
            yield

    def remove(self) -> None:
        self._target.installation.node_down(self.machine)
        self.close()
        self.machine.remove()
        self._worker_cluster.nodes.catch_up(self._waiter.deadlines.kubernetes)
        self._waiter.recorder.record(h.Inventory(self.name, None))

    def patch(self, change: Obj) -> None:
        self._worker_cluster.cluster.api.patch(f"/api/v1/nodes/{self.name}", change)

    def set_taint(self, taint: Obj, *, present: bool) -> None:
        """Taints are one list, which Kubernetes' controllers write too."""
        api, path = self._worker_cluster.cluster.api, f"/api/v1/nodes/{self.name}"

        def written() -> bool:
            node = api.get(path)
            taints = [each for each in node["spec"].get("taints", ()) if each["key"] != taint["key"]]
            unchanged = {"resourceVersion": node["metadata"]["resourceVersion"]}
            try:
                self.patch({"metadata": unchanged, "spec": {"taints": taints + [taint] * present}})
            except ApiError as error:
                if error.status != HTTPStatus.CONFLICT:
                    raise
                return False
            return True

        poll(written, seconds=self._waiter.deadlines.kubernetes, what=f"a write of the taints of {self.name}")

    def has_unadmitted_pod(self) -> bool:
        pods = (pod for pod in self._worker_cluster.pods.all() if pod["spec"].get("nodeName") == self.name)
        return any("startTime" not in pod["status"] for pod in pods)

    def attach(self) -> None:
        """Starts the node software, and waits until the node offers its devices."""
        side = self._target.node_software(self.machine, self.silicon)
        if side.serves_claims and self._worker_cluster.cluster.containers:
            raise CannotStageError("a real container runtime cannot resolve our CDI devices; use --cluster local")
        self._side = side
        side.start()
        self.await_plugins()
        # A pod that came before the plugin would be rejected, through no fault of the target's.
        self.machine.open_for_pods()
        self.await_ready()
        self.lacks_claims_driver = False
        while self._stopped:
            self._waiter.for_end_of(self._stopped.pop())

    def detach(self, *, grace: float = 0) -> None:
        side, self._side = self._side, None
        if side:
            self.lacks_claims_driver = side.serves_claims
            side.stop(grace=grace)

    def await_end(self, pod: PodState) -> None:
        """A pod that cannot end for want of its DRA driver is awaited once that is back."""
        if self.lacks_claims_driver and pod.wants_device:
            self._waiter.for_kubernetes(lambda: not pod.alive, f"the containers of pod {pod.name} to stop")
            self._stopped.append(pod)
        else:
            self._waiter.for_end_of(pod)

    def lose_plugin(self, *, grace: float = 0) -> None:
        """Returns once the kubelet misses it. Any sooner, it could take the next one's start for this one's end."""
        none_left = dict.fromkeys(self.side.healthy_counts(), 0)
        self.detach(grace=grace)
        self._waiter.for_kubernetes(lambda: self.advertises(none_left), f"{self.name} to miss its plugin")

    def change(self, hardware: Hardware, *, by_operator: bool) -> None:
        """Returns once the kubelet shows it, or the target's own plugin has had its time to tell the kubelet."""
        restart = by_operator and self.side.lists_once
        if restart:
            self.lose_plugin(grace=Seconds.STOP_GRACE)
        else:
            self.side.expect_news()
        self.silicon.change(self._named(hardware))
        if restart:
            self._waiter.recorder.record(h.Note(f"the plugin of {self.name} was restarted, as an operator would"))
            self.attach()
        else:
            self.await_plugins()
            self.await_ready()
        if not by_operator:
            self._waiter.sleep(self._target.dialect.report_period)

    def close(self) -> None:
        self.detach()
        driver, self._driver = self._driver, None
        if driver:
            driver.close()

    def await_plugins(self) -> None:
        side, tick = self.side, self._target.dialect.report_period
        if not side.real:
            self._waiter.for_kubernetes(lambda: side.settled, f"the plugins of {self.name} to register")
        elif not self._waiter.until(lambda: side.settled, self._waiter.deadlines.decide + tick):
            silence = f"the plugin of {self.name} has told the kubelet nothing"
            if not self._waiter.recorder.state.case_began:
                raise HarnessError(f"{silence}; {side.log_end()}")
            self._waiter.recorder.record(h.Note(silence))

    def await_ready(self) -> None:
        """Kubernetes' own part. A taint of the target's is for the audit to judge."""
        side = self.side

        def ready() -> bool:
            node = self.as_seen()
            if node is None or condition(node, "Ready").get("status") != "True":
                return False
            taints = {taint["key"] for taint in node["spec"].get("taints", ())}
            return not taints & _BOOTING and self.advertises(side.healthy_counts())

        self._waiter.for_kubernetes(ready, f"{self.name} to be Ready and to advertise its devices")

    def advertises(self, counts: dict[str, int]) -> bool:
        allocatable = (self.as_seen() or {}).get("status", {}).get("allocatable", {})
        return all(quantity(allocatable.get(resource, "0")) == count for resource, count in counts.items())

    def _named(self, hardware: Hardware) -> Hardware:
        """Real plugins take a card's id apart. Elsewhere, an id that names its node makes a report easier to read."""
        return hardware.with_uuids() if self._target.real_plugin else hardware


class Machines:
    def __init__(
        self, usual: Hardware, worker_cluster: WorkerCluster, target: InstalledTarget, waiter: Waiter, logs: Path
    ) -> None:
        self.usual = usual
        """The first node's kind."""
        self.nodes: dict[str, AcceleratorNode] = {}
        self._worker_cluster, self._target, self._waiter, self._logs = worker_cluster, target, waiter, logs

    @property
    def hardware(self) -> Hardware:
        """What the target may give out of the first node, as it is now."""
        return self.nodes["node-a"].silicon.offered

    @property
    def reserved_slots(self) -> int:
        node = self.nodes.get(_RESERVED)
        return len(node.silicon.hardware.devices) * node.silicon.hardware.split if node else 0

    def configured(self, kind: Hardware, node: str) -> Hardware:
        target = self._target
        if kind.unlike_cards and not target.dialect.unlike_cards:
            raise CannotStageError(
                f"the cards of {kind.name} differ, and this dialect takes a node's cards to be alike"
            )
        hardware = target.dialect.configure_node(kind.with_devices(len(kind.devices), node), node)
        if not target.offered(node, hardware).devices:
            raise CannotStageError(f"the target's settings leave {node} ({kind.name}) no device")
        return hardware

    def add(self, kinds: Sequence[Hardware]) -> list[AcceleratorNode]:
        """They boot side by side."""
        taken = len(self.nodes.keys() - {_RESERVED})
        if taken + len(kinds) > MAX_NODES:
            raise CannotStageError(f"a trial has at most {MAX_NODES} nodes")
        added = dict(zip(NODE_NAMES[taken:], kinds, strict=False))
        described = ", ".join(dict.fromkeys(kind.name for kind in kinds))
        with self._waiter.recorder.act(Act(Verb.ADD_NODES, names=tuple(added), kind=described)):
            joined = [self._join(name, self.configured(kind, name)) for name, kind in added.items()]
            for node in joined:
                node.come_up()
        return joined

    def add_reserved(self) -> None:
        """Room that counts towards a queue's total and that no pod can use, so that each card's own books decide."""
        usual = self.configured(self.usual, _RESERVED)
        self._join(_RESERVED, usual.with_devices(max(2, len(usual.devices)), _RESERVED)).come_up()

    def add_bare(self, name: str, annotations: dict[str, str]) -> None:
        """A node without devices."""
        machine = self._worker_cluster.cluster.machine(
            name, self._target.spec.node_labels, self._target.observer, self._logs
        )
        machine.power_on()
        machine.open_for_pods()

        def untainted() -> bool:
            nodes = (node for node in self._worker_cluster.nodes.all() if node["metadata"]["name"] == name)
            return any(not _BOOTING & {taint["key"] for taint in node["spec"].get("taints", ())} for node in nodes)

        self._waiter.for_kubernetes(untainted, f"the node {name} to be Ready")
        self._worker_cluster.cluster.api.patch(f"/api/v1/nodes/{name}", {"metadata": {"annotations": annotations}})

    def report(self) -> None:
        """After a start that is set-up, and not a fault. A target that needs this fails the restart cases alone."""
        for name in self.nodes:
            requeue.touch_node(self._worker_cluster.cluster.api, name, stamp=str(self._waiter.recorder.now()))

    def _join(self, name: str, hardware: Hardware) -> AcceleratorNode:
        node = self.nodes[name] = AcceleratorNode(name, self._worker_cluster, self._target, self._waiter, self._logs)
        node.join(hardware)
        return node
