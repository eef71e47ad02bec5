"""The world as a history has shown it so far. The audit replays it; the lab keeps one up to date."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from conformance.audit.fit import pod_fits
from conformance.model import history as h
from conformance.model.grant import Grant, Part, Promise
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Vgpu


@dataclass
class PodState:
    uid: str
    name: str
    containers: tuple[Container, ...]
    created_at: float
    seen: h.PodSeen
    bound_at: float | None = None
    refused_at: float | None = None
    ended_at: float | None = None
    promise: Promise | None = None
    grants: dict[str, Grant] = field(default_factory=dict)
    starts: int = 0
    forced: bool = False
    had_to_wait: bool = False
    alive: dict[str, h.ContainerStarted] = field(default_factory=dict)
    """By container id."""

    @property
    def holds(self) -> bool:
        """A hold lasts from the bind until the pod is terminal or gone."""
        return self.bound_at is not None and self.ended_at is None

    @property
    def removed(self) -> bool:
        """The kubelet itself hands on the device of such a pod while its container stops."""
        return self.forced or self.seen.gone

    @property
    def waiting(self) -> bool:
        return self.bound_at is None and self.ended_at is None and not self.seen.terminating

    @property
    def running(self) -> bool:
        alive = {started.container for started in self.alive.values()}
        return all(container.name in alive for container in self.containers if container.role != "init")

    @property
    def asks(self) -> str:
        return " and ".join(str(container.share) for container in self.containers if container.share) or "no device"

    def container(self, name: str) -> Container | None:
        return next((container for container in self.containers if container.name == name), None)

    @property
    def opaque(self) -> bool:
        """Whether it holds something, and nothing says yet what."""
        unstarted = any(c.share and c.name not in self.grants for c in self.containers)
        return self.holds and unstarted and self.promise is None

    def held(self, *, at_most: bool) -> list[Part]:
        """Targets differ on whether a finished init container still counts: it does only `at_most`."""
        asking = [container for container in self.containers if container.share]
        if self.promise and any(container.name not in self.grants for container in asking):
            # The init containers come first, in a record that has them at all.
            skipped = 0 if at_most else max(0, len(self.promise.grants) - sum(c.role != "init" for c in asking))
            return [part for grant in self.promise.grants[skipped:] for part in grant]
        counted = [container for container in asking if at_most or container.role != "init"]
        return [part for container in counted for part in self.grants.get(container.name, ())]


@dataclass
class Window:
    """The time during which a fault was in force."""

    fault: h.Fault
    subject: str
    began: float
    ended: float = float("inf")


@dataclass
class State:
    hardware: dict[str, Hardware] = field(default_factory=dict)
    roomiest: dict[str, Hardware] = field(default_factory=dict)
    """Each node's hardware with the largest memory and split count that it has had."""
    nodes: dict[str, h.NodeSeen] = field(default_factory=dict)
    pods: dict[str, PodState] = field(default_factory=dict)
    slices: set[tuple[str, str]] = field(default_factory=set)
    """By node and id."""
    made_slices: bool = False
    windows: list[Window] = field(default_factory=list)
    quota: int | None = None
    guessed: set[str] = field(default_factory=set)
    _owners: dict[str, PodState] = field(default_factory=dict)
    _tenants: dict[str, dict[str, PodState]] = field(default_factory=dict)

    def apply(self, event: h.Event) -> None:
        match event:
            case h.Inventory(node, None):
                self.hardware.pop(node, None)
                self.nodes.pop(node, None)
            case h.Inventory(node, Hardware() as hardware):
                self.hardware[node] = hardware
                old = self.roomiest.get(node, hardware)
                self.roomiest[node] = replace(
                    hardware, memory=max(old.memory, hardware.memory), split=max(old.split, hardware.split)
                )
            case h.NodeSeen(node):
                self.nodes[node] = event
            case h.PodCreated(uid, name, containers):
                self.pods[uid] = PodState(uid, name, containers, event.at, h.PodSeen(uid))
            case h.PodSeen():
                self._see(event)
            case h.Forced(uid):
                self.pods[uid].forced = True
            case h.Expected(h.Expect.WAITS | h.Expect.REFUSED, uid, True) if uid:
                self.pods[uid].had_to_wait = True
            case h.Promised(uid, promise):
                self.pods[uid].promise = promise
            case h.ContainerStarted(container_id, uid, container, _, grant):
                pod = self._owners[container_id] = self.pods[uid]
                pod.alive[container_id] = event
                pod.grants[container] = grant
                pod.starts += 1
            case h.ContainerEnded(container_id) if container_id in self._owners:
                del self._owners.pop(container_id).alive[container_id]
            case h.SliceMade(node, slice_id):
                self.slices.add((node, slice_id))
                self.made_slices = True
            case h.SliceDestroyed(node, slice_id):
                self.slices.discard((node, slice_id))
            case h.QuotaSet(memory):
                self.quota = memory
            case h.Guessed(uids):
                self.guessed.update(uids)
            case h.FaultBegan():
                self._begin(event)
            case h.FaultEnded(fault, subject):
                for window in self.windows:
                    if (window.fault, window.subject) == (fault, subject):
                        window.ended = min(window.ended, event.at)

    def _see(self, seen: h.PodSeen) -> None:
        pod = self.pods[seen.uid]
        if seen.node and pod.bound_at is None:
            pod.bound_at = seen.at
            self._tenants.setdefault(seen.node, {})[pod.uid] = pod
        if seen.refusal == "Unschedulable" and (seen.refusal, seen.words) != (pod.seen.refusal, pod.seen.words):
            pod.refused_at = seen.at
        if pod.ended_at is None and (seen.gone or seen.phase in ("Succeeded", "Failed")):
            pod.ended_at = seen.at
        pod.seen = seen

    def _begin(self, began: h.FaultBegan) -> None:
        self.windows.append(Window(began.fault, began.subject, began.at))
        if began.fault is h.Fault.POWER_CUT:
            self.slices = {(node, slice_id) for node, slice_id in self.slices if node != began.subject}
            for started in list(self.containers_on(began.subject)):
                self.apply(h.ContainerEnded(started.id))

    def pods_on(self, node: str) -> list[PodState]:
        """Every pod that was ever bound there."""
        return list(self._tenants.get(node, {}).values())

    def containers_on(self, node: str) -> Iterator[h.ContainerStarted]:
        return (started for pod in self.pods_on(node) for started in pod.alive.values())

    def faults_on(self, node: str, since: float, until: float) -> set[h.Fault]:
        return {w.fault for w in self.windows if w.subject == node and w.began <= until and since <= w.ended}

    def in_service(self, node: str) -> bool:
        seen, now = self.nodes.get(node), float("inf")
        return seen is not None and seen.ready and seen.schedulable and not self.faults_on(node, now, now)

    def held_on(self, node: str, *, at_most: bool, but: str = "") -> list[Part]:
        holders = (pod for pod in self.pods_on(node) if pod.holds and pod.uid != but)
        return [part for pod in holders for part in pod.held(at_most=at_most)]

    def room_for(self, containers: tuple[Container, ...], *, must: bool, but: str = "") -> list[str]:
        """The nodes on which such a pod must fit, or may."""
        return [
            node
            for node in self.hardware
            if (self._predictable(node, but) if must else node in self.nodes and self.nodes[node].schedulable)
            and self.fits_on(node, containers, must=must, but=but)
        ]

    def fits_on(self, node: str, containers: tuple[Container, ...], *, must: bool, but: str = "") -> bool:
        """The pod `but` is taken to hold nothing."""
        hardware = self.hardware[node]
        if self.quota is not None:
            shares = [c.share for c in containers if isinstance(c.share, Vgpu) and (must or c.role != "init")]
            asked = sum(share.memory_on(hardware.memory) * share.count for share in shares)
            held = sum(part.memory for each in self.hardware for part in self.held_on(each, at_most=must, but=but))
            if asked + held > self.quota:
                return False
        return pod_fits(containers, hardware, self.held_on(node, at_most=must, but=but), must=must)

    def _predictable(self, node: str, but: str) -> bool:
        return self.in_service(node) and not any(pod.opaque for pod in self.pods_on(node) if pod.uid != but)
