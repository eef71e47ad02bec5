"""The world as a history has shown it so far. The audit replays it; the lab keeps one up to date."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from conformance.audit.pods import PodState
from conformance.devices.counters import memory_in
from conformance.devices.shapes import amount, resource_of
from conformance.model import history as h
from conformance.model.batch import QueueLimits
from conformance.model.deadlines import Deadlines
from conformance.model.disruptions import Excuse
from conformance.model.grant import Part
from conformance.model.hardware import Hardware
from conformance.model.phrases import KubernetesSays
from conformance.model.resources import Resources, loosest, total, vector
from conformance.model.share import Container, Measures


@dataclass
class Window:
    """The time during which a fault was in force."""

    fault: h.Disruption
    subject: str
    began: float
    ended: float = float("inf")
    pod: str = ""
    fired_at: float | None = None
    """The last time that the history showed its effect."""
    blocking: bool = False

    @property
    def open(self) -> bool:
        return self.ended == float("inf")


@dataclass
class State:
    trial: h.TrialBegan | None = None
    hardware: dict[str, Hardware] = field(default_factory=dict)
    roomiest: dict[str, Hardware] = field(default_factory=dict)
    """Each node's hardware with the largest memory and split count that it has had."""
    first_hardware: Hardware | None = None
    """That on which a share is turned into what a queue is charged."""
    nodes: dict[str, h.NodeSeen] = field(default_factory=dict)
    pods: dict[str, PodState] = field(default_factory=dict)
    slices: set[tuple[str, str]] = field(default_factory=set)
    """By node and id."""
    made_slices: bool = False
    windows: list[Window] = field(default_factory=list)
    quotas: dict[str, list[h.QuotaSet]] = field(default_factory=dict)
    """By namespace, each that it has had."""
    queues: dict[str, list[h.QueueSet]] = field(default_factory=dict)
    """By name, each form that it has had."""
    gangs: dict[tuple[str, int], list[PodState]] = field(default_factory=dict)
    has_batch_pods: bool = False
    changed_at: float = 0.0
    """When a pod last came, was bound, was deleted or ended, or a queue changed."""
    denials: dict[str, h.Denied] = field(default_factory=dict)
    guessed: list[tuple[str, ...]] = field(default_factory=list)
    node_before: h.NodeSeen | None = None
    """What the latest NodeSeen has replaced."""
    pod_before: h.PodSeen | None = None
    case_began: bool = False
    attended: bool = False
    unjudged: set[tuple[str, str]] = field(default_factory=set)
    """By pod and rule."""
    disturbed_at: float = 0.0
    """When the target last started, or last had cause to doubt what it knew."""
    last_bind: float = 0.0
    _owners: dict[str, PodState] = field(default_factory=dict)
    _tenants: dict[str, dict[str, PodState]] = field(default_factory=dict)

    @property
    def deadlines(self) -> Deadlines:
        return self.trial.deadlines if self.trial else Deadlines()

    @property
    def measures(self) -> Measures:
        return self.trial.measures if self.trial else Measures()

    def apply(self, event: h.Event) -> None:
        if isinstance(event, h.CaseBegan | h.FaultEnded | h.Inventory):
            self.disturbed_at = event.at
        self._note_effect(event)
        match event:
            case h.TrialBegan():
                self.trial = event
            case h.CaseBegan():
                self.case_began = True
            case h.Attended():
                self.attended = True
            case h.Unjudged(_, uid, rules):
                self.unjudged |= {(uid, rule) for rule in rules}
            case h.Inventory(node, None):
                self.hardware.pop(node, None)
                self.nodes.pop(node, None)
            case h.Inventory(node, Hardware() as hardware):
                self.hardware[node], self.first_hardware = hardware, self.first_hardware or hardware
                self.roomiest[node] = _roomier(self.roomiest.get(node, hardware), hardware)
            case h.NodeSeen(node):
                self.node_before, self.nodes[node] = self.nodes.get(node), event
            case h.PodCreated():
                self._create(event)
            case h.Eviction(uid, component):
                self.pods[uid].evicted_by = self.pods[uid].evicted_by or component
            case h.QueueSet(name):
                self.queues.setdefault(name, []).append(event)
                self.changed_at = event.at
            case h.Denied(denial):
                self.denials[denial] = event
            case h.WebhookFailed(uid):
                self.pods[uid].slipped_past_webhook = True
            case h.Ending(uid):
                self.pods[uid].ending_at = self.pods[uid].ending_at or event.at
            case h.RecordLost(uid):
                self.pods[uid].record_lost = True
            case h.AnnotationsSeen(uid, submitted, found):
                self.pods[uid].lost_annotations = tuple(key for key, value in submitted if (key, value) not in found)
            case h.PodSeen():
                self._see(event)
            case h.Forced(uid):
                self.pods[uid].forced = True
            case h.Expected(h.Expect.WAITS | h.Expect.REFUSED, uid, True) if uid in self.pods:
                self.pods[uid].had_to_wait = True
            case h.Promised(uid, promise):
                self.pods[uid].promise, self.pods[uid].record_lost = promise, False
            case h.ContainerStarted(container_id, uid, container, _, grant):
                pod = self._owners[container_id] = self.pods[uid]
                pod.alive[container_id] = event
                pod.restarted = container in pod.grants
                pod.grants[container] = grant
                pod.starts += 1
            case h.ContainerEnded(container_id) if container_id in self._owners:
                del self._owners.pop(container_id).alive[container_id]
            case h.SliceMade(node, slice_id):
                self.slices.add((node, slice_id))
                self.made_slices = True
            case h.SliceDestroyed(node, slice_id):
                self.slices.discard((node, slice_id))
            case h.QuotaSet(_, namespace):
                self.quotas.setdefault(namespace, []).append(event)
            case h.Guessed(uids):
                self.guessed.append(uids)
            case h.Fired(h.Disruption.FAILED_ALLOCATE, _, node):
                # Any fault at a write can turn out to hit a device plugin in its Allocate call.
                self.windows.append(Window(h.Disruption.FAILED_ALLOCATE, node, event.at, event.at))
            case h.FaultBegan():
                self._begin(event)
            case h.FaultEnded(fault, subject):
                for window in self.windows:
                    if (window.fault, window.subject) == (fault, subject):
                        window.ended = min(window.ended, event.at)

    def _note_effect(self, event: h.Event) -> None:
        subject = ""
        match event:
            case h.Fired(fault, _, subject):
                faults = {fault}
            case h.Stopped():
                faults = {h.Disruption.TARGET_DOWN}
            case h.NodeSeen(subject, ready=False) | h.Inventory(subject, None):
                faults = {h.Disruption.POWER_CUT}
            case h.NodeSeen(subject, cordoned=True):
                faults = {h.Disruption.CORDON}
            case h.NodeSeen(subject, taints=[_, *_]):
                faults = {h.Disruption.TAINT}
            case _:
                return
        for window in self.windows:
            if window.open and window.fault in faults and subject in ("", window.subject):
                window.fired_at = event.at
                window.blocking |= isinstance(event, h.Fired) and event.blocking

    def _create(self, created: h.PodCreated) -> None:
        uid, written, terms = created.uid, created.containers, created.terms
        meant = tuple(map(self.as_meant, written))
        pod = PodState(uid, created.name, meant, created.at, h.PodSeen(uid), created.namespace, written, terms=terms)
        self.pods[uid], self.changed_at = pod, created.at
        pod.only_on, pod.runs_once, pod.shares_unknown = created.only_on, created.runs_once, created.shares_unknown
        pod.charge = self.charge_for(meant)
        self.has_batch_pods |= terms is not None
        if terms and terms.gang:
            name = f"{created.namespace}/{terms.gang.name}"
            live = (key for key, members in self.gangs.items() if not all(each.over for each in members))
            pod.gang_key = next((key for key in live if key[0] == name), (name, len(self.gangs)))
            self.gangs.setdefault(pod.gang_key, []).append(pod)

    def _see(self, seen: h.PodSeen) -> None:
        pod = self.pods[seen.uid]
        if seen.node and pod.bound_at is None:
            pod.bound_at = self.last_bind = seen.at
            pod.bound_in_calm = self.disturbed_at <= pod.created_at
            self._tenants.setdefault(seen.node, {})[pod.uid] = pod
        if seen.refusal == "Unschedulable" and (seen.refusal, seen.words) != (pod.seen.refusal, pod.seen.words):
            pod.refused_at = seen.at
        if pod.left_at is None and (seen.terminating or seen.gone):
            pod.left_at = seen.at
            pod.evicted_at = None if pod.ending or pod.forced or pod.ended_at is not None else seen.at
        if pod.ended_at is None and (seen.gone or seen.phase in ("Succeeded", "Failed")):
            pod.ended_at = seen.at
        if seen.at in (pod.bound_at, pod.left_at, pod.ended_at):
            self.changed_at = seen.at
        self.pod_before, pod.seen = pod.seen, seen

    def _begin(self, began: h.FaultBegan) -> None:
        self.windows.append(Window(began.fault, began.subject, began.at, pod=began.pod))
        if began.fault is h.Disruption.POWER_CUT:
            self.slices = {(node, slice_id) for node, slice_id in self.slices if node != began.subject}
            for started in list(self.containers_on(began.subject)):
                self.apply(h.ContainerEnded(started.id))

    def pods_on(self, node: str) -> list[PodState]:
        """Every pod that was ever bound there."""
        return list(self._tenants.get(node, {}).values())

    def containers_on(self, node: str) -> Iterator[h.ContainerStarted]:
        return (started for pod in self.pods_on(node) for started in pod.alive.values())

    def faults_on(self, node: str, since: float, until: float) -> set[h.Disruption]:
        return {w.fault for w in self.windows if w.subject == node and w.began <= until and since <= w.ended}

    def excuses(self, what: Excuse, node: str, since: float, until: float) -> bool:
        return any(what in disruption.excuses for disruption in self.faults_on(node, since, until))

    def windows_since(self, since: float) -> list[Window]:
        return [window for window in self.windows if window.ended >= since]

    def queue(self, name: str) -> QueueLimits | None:
        return self.queues[name][-1].queue if name in self.queues else None

    def has_quota(self, pod: PodState) -> bool:
        """Whether a target that admits by quota has let it in. It may still lack a node."""
        return self.trial is not None and self.trial.admits_by_quota and not pod.seen.gated

    @property
    def target_hindered(self) -> bool:
        """Whether the case keeps the target from working."""
        return self.hindered_at(float("inf"))

    def hindered_at(self, at: float) -> bool:
        return any(Excuse.INACTION in w.fault.excuses and w.began <= at <= w.ended for w in self.windows)

    def spoiled(self, denial: h.Denied) -> bool:
        """Whether the webhook may have failed because we had just killed the target at a write, or held that write."""
        hits = (w.fired_at for w in self.windows if w.fault is h.Disruption.WRITE and w.fired_at is not None)
        recent = any(0 <= denial.at - hit <= self.deadlines.decide for hit in hits)
        return recent and KubernetesSays.WEBHOOK_FAILED in denial.message

    def troubled(self, node: str) -> bool:
        """Whether the case has done something to the node that is not yet undone."""
        now, hardware = float("inf"), self.hardware.get(node)
        return bool(self.faults_on(node, now, now)) or not (hardware and all(d.healthy for d in hardware.devices))

    def shut_by_target(self, node: str) -> str:
        """How the node is kept from pods, if that is neither the case's doing nor Kubernetes' own."""
        seen = self.nodes.get(node)
        if seen is None or self.troubled(node) or self.target_hindered:
            return ""
        if seen.taints:
            return f"tainted with {', '.join(seen.taints)}"
        return "deleted" if seen.gone else "cordoned" if seen.cordoned else ""

    @property
    def stale_taint(self) -> bool:
        """Whether Kubernetes keeps pods from a sound node. Its controller can taint one that has just become Ready."""
        shut = (seen for seen in self.nodes.values() if seen.ready and not seen.schedulable)
        return any(not (seen.cordoned or seen.taints or seen.gone or self.troubled(seen.node)) for seen in shut)

    def in_service(self, node: str) -> bool:
        seen, now = self.nodes.get(node), float("inf")
        return seen is not None and seen.ready and seen.schedulable and not self.faults_on(node, now, now)

    def held_on(self, node: str, *, at_most: bool) -> list[Part]:
        return self.held_by([pod for pod in self.pods_on(node) if pod.holds], node, at_most=at_most)

    def held_by(self, holders: Sequence[PodState], node: str, *, at_most: bool) -> list[Part]:
        """Where the target drains cards, one that has only terminating pods is `at_most` full."""
        # A target may hear from the runtime that a pod has finished, before the kubelet reports it.
        holders = [pod for pod in holders if at_most or not pod.containers_finished]
        parts = [part for pod in holders for part in pod.held(at_most=at_most)]
        if not (at_most and self.measures.drains and self.hardware[node].has("amounts")):
            return parts
        in_use = {part.device for pod in holders if pod.left_at is None for part in pod.held(at_most=True)}
        draining = sorted({part.device for part in parts} - in_use)
        full = [Part(card, memory=self.hardware[node].memory_of(card)) for card in draining]
        return [*(part for part in parts if part.device in in_use), *full]

    def quota(self, namespace: str, *, since: float = float("inf")) -> Resources:
        """The loosest that has been in force since then. Kubernetes' own quotas judge a pod once, at its creation."""
        changes = self.quotas.get(namespace, [])
        before = [(), *(change.limit for change in changes if change.at <= since)]
        return loosest([before[-1], *(change.limit for change in changes if change.at > since)])

    def charge_for(self, containers: tuple[Container, ...]) -> Resources:
        lasting, hardware = [container for container in containers if container.role != "init"], self.first_hardware
        shares = (each.share for each in lasting if each.share)
        devices = [vector(resource_of(share.shape), amount(share, hardware)) for share in shares] if hardware else []
        return tuple(total([*devices, *(each.requests for each in lasting)]).items())

    def memory_in(self, parts: Iterable[Part], node: str) -> int:
        """The MiB of these parts of a node's cards. The node may be gone."""
        hardware = self.hardware.get(node) or self.roomiest.get(node)
        return sum(memory_in(part, hardware) if hardware else part.memory for part in parts)

    def as_meant(self, container: Container) -> Container:
        """To Kubernetes, a count of zero is no request."""
        if container.share and not container.share.count:
            return replace(container, share=None)
        return self.measures.as_asked(container)


def _roomier(old: Hardware, new: Hardware) -> Hardware:
    """The new devices, each with the larger of its two sizes."""
    cards = tuple(replace(card, memory=max(old.memory_of(card.id), new.memory_of(card.id))) for card in new.devices)
    return replace(new, devices=cards, memory=max(old.memory, new.memory), split=max(old.split, new.split))
