"""Bugs in queues."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from conformance.reference.batch.jobs import Job, bound, priority, term
from conformance.reference.batch.preemption import Preemption
from conformance.reference.batch.queues import Queue, Queues
from conformance.reference.batch.scheduling import Batch, Plan
from conformance.reference.extender import Extender
from conformance.reference.kube import Obj, annotations, ended, pod_path, uid
from conformance.reference.ledger import Ledger, NoRoomError
from conformance.reference.mutants.registry import mutant
from conformance.reference.webhook import Webhook

_BINDS = "reference.conformance/binds"


@mutant(
    "limit-checked-before-adding",
    "queue-limit neuron,vgpu,mig,gpu=placed-without-room",
    "queue-limit/burst vgpu,gpu=placed-without-room",
    "queue-limit/fractions vgpu=placed-without-room",
)
class LimitCheckedBeforeAdding(Queues):
    """It asks whether a queue is over its limit, and not whether the pod would take it there."""

    def check(self, name: str, holders: Sequence[Obj]) -> None:
        super().check(name, holders[:-1])


@mutant("limit-is-exclusive", "queue-limit neuron,vgpu,mig=starved")
class LimitIsExclusive(Queues):
    """It refuses the pod that would fill a limit exactly."""

    def allows(self, queue: Queue, used: int) -> bool:
        return queue.limit is None or used < queue.limit


@mutant("queue-charges-one-device", "queue-limit/several-devices neuron,vgpu,mig,gpu=placed-without-room")
class QueueChargesOneDevice(Queues):
    """It charges a pod for its first device alone."""

    def charge(self, pod: Obj) -> int:
        return super().charge(pod) // len(self.ledger.record(pod)[0])


@mutant(
    "queue-charges-one-container",
    "queue-limit/containers vgpu,gpu=placed-without-room",
    "queue-limit/sidecar vgpu,gpu=placed-without-room",
)
class QueueChargesOneContainer(Queues):
    """It charges a pod for one of its containers alone."""

    def charge(self, pod: Obj) -> int:
        return super().charge(pod) // sum(map(bool, self.ledger.record(pod)))


@mutant("queue-keys-by-name", "queue-limit/namespaces vgpu,gpu=placed-without-room")
class QueueKeysByName(Queues):
    """It keeps a queue's charges by the pod's name, without its namespace."""

    def used(self, queue: Queue, holders: Sequence[Obj]) -> int:
        return super().used(queue, list({pod["metadata"]["name"]: pod for pod in holders}.values()))


@mutant("charge-stays-with-old-parent", "queue-limit/moved vgpu,gpu=starved")
class ChargeStaysWithOldParent(Queues):
    """A pod stays charged to the queues that were above it when it was placed."""

    @cached_property
    def lines(self) -> dict[str, list[str]]:
        return {}

    def used(self, queue: Queue, holders: Sequence[Obj]) -> int:
        for pod in holders:
            self.lines.setdefault(uid(pod), [each.name for each in self.line(term(pod, "queue"))])
        return sum(self.charge(pod) for pod in holders if queue.name in self.lines[uid(pod)])


@mutant("queue-charges-each-bind", "queue-refund/refused-bind vgpu,gpu=starved")
class QueueChargesEachBind(Extender):
    """It charges a queue at each attempt to bind a pod, and refunds none that fails."""

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        self.api.annotate(pod_path(pod), {_BINDS: annotations(pod).get(_BINDS, "") + "+"})
        super().commit(pod, node, notes)


@mutant("queue-charges-each-bind")
class CountsBinds(Queues):
    def charge(self, pod: Obj) -> int:
        return super().charge(pod) * len(annotations(pod).get(_BINDS, "+"))


@mutant("ignores-parent-queue", "queue-limit/parent neuron,vgpu,mig,gpu=placed-without-room")
class IgnoresParentQueue(Queues):
    """It looks no further than a pod's own queue."""

    def line(self, name: str) -> Iterator[Queue]:
        return islice(super().line(name), 1)


@mutant("queue-starts-empty", "queue-limit/restart neuron,vgpu,mig,gpu=placed-without-room")
class QueueStartsEmpty(Queues):
    """It charges only the pods that it has placed since it started."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self.before = {uid(pod) for pod in ledger.holders()}

    def charge(self, pod: Obj) -> int:
        return 0 if uid(pod) in self.before else super().charge(pod)


@mutant(
    "reads-queues-once",
    "queue-wakes/raised neuron,vgpu,mig,gpu=starved",
    "queue-wakes/created vgpu,gpu=starved",
    "queue-limit/lowered vgpu,gpu=placed-without-room",
    "queue-limit/recreated vgpu,gpu=placed-without-room",
)
class ReadsQueuesOnce(Queues):
    """It reads the queues for the first pod, and never again."""

    read = False

    def refresh(self) -> None:
        if not self.read:
            super().refresh()
            self.read = True


@mutant("queue-keeps-failed-pods", "queue-refund neuron,vgpu,mig,gpu=starved")
class QueueKeepsFailedPods(Queues):
    """A pod that has failed stays charged to its queue until it is deleted."""

    def used(self, queue: Queue, holders: Sequence[Obj]) -> int:
        failed = [pod for pod in self.ledger.pods() if bound(pod) and pod["status"]["phase"] == "Failed"]
        return super().used(queue, [*holders, *failed])


@mutant("queue-misses-deletions", "queue-refund/unheard neuron,vgpu,mig,gpu=starved")
class QueueMissesDeletions(Queues):
    """It refunds a pod when it sees it end, so one that has gone meanwhile stays charged."""

    @cached_property
    def charged(self) -> dict[str, Obj]:
        return {}

    def used(self, queue: Queue, holders: Sequence[Obj]) -> int:
        self.charged.update({uid(pod): pod for pod in [*holders, *filter(bound, self.ledger.pods())]})
        present = set(map(uid, holders))
        unseen = [pod for key, pod in self.charged.items() if key not in present and not ended(pod)]
        return super().used(queue, [*holders, *unseen])


@mutant(
    "never-reclaims",
    "reclaim neuron,vgpu,mig,gpu=starved",
    "reclaim/fractions vgpu=starved",
    "reclaim/gang vgpu,gpu=starved",
    "reclaim/beside-bystander vgpu,gpu=starved",
)
class NeverReclaims(Queues):
    """What a queue has borrowed is its own."""

    def borrowed(self, pod: Obj, holders: Sequence[Obj]) -> bool:
        return False


@mutant("reclaims-among-siblings", "reclaim/across-levels neuron,vgpu,mig,gpu=starved")
class ReclaimsAmongSiblings(Preemption):
    """It looks for borrowers only below the owner's own parent."""

    def may_evict(self, job: Job, pod: Obj, holders: Sequence[Obj], *, reclaims: bool) -> bool:
        parents = {queue.parent for queue in map(self.queues.known.get, (job.queue, term(pod, "queue"))) if queue}
        return len(parents) < 2 and super().may_evict(job, pod, holders, reclaims=reclaims)


@mutant("priority-beats-guarantee", "guarantee-kept neuron,vgpu,mig,gpu=disturbed")
class PriorityBeatsGuarantee(Preemption):
    """It evicts a lower pod of any queue."""

    def may_evict(self, job: Job, pod: Obj, holders: Sequence[Obj], *, reclaims: bool) -> bool:
        return priority(pod) < job.priority


@mutant(
    "one-line-for-all-queues",
    "queues-independent/full neuron,vgpu,mig,gpu=starved",
    "queues-independent/gone neuron,vgpu,mig,gpu=starved",
)
class OneLineForAllQueues(Batch):
    """It stops at the oldest pod that it cannot place."""

    def plan(self, pods: Sequence[Obj], nodes: dict[str, Obj], holders: Sequence[Obj]) -> Plan:
        plan = super().plan(pods, nodes, holders)
        planned = set(map(uid, plan.placed))
        stuck = [_created(job.pods[0]) for job in self.jobs(pods) if uid(job.pods[0]) not in planned]
        return Plan([pod for pod in plan.placed if all(_created(pod) <= at for at in stuck)], plan.victims)


@mutant("never-lends", "queue-borrows neuron,vgpu,mig,gpu=starved", "queue-borrows/no-guarantees vgpu,gpu=starved")
class NeverLends(Queues):
    """It takes a queue's guarantee for its limit."""

    def allows(self, queue: Queue, used: int) -> bool:
        return used <= queue.guarantee


def _created(pod: Obj) -> str:
    return str(pod["metadata"]["creationTimestamp"])


@mutant("full-queue-bars-every-pod", "queue-limit/plain-pod vgpu,gpu=starved")
class FullQueueBarsEveryPod(Webhook):
    """It turns a pod away from a queue that is at its limit, even one that asks for no device."""

    def mutate(self, review: Obj) -> Obj:
        answer, queues = super().mutate(review), Queues(ledger := Ledger(self.api, self.reader, ""))
        queues.refresh()
        for queue in queues.line(term(review["request"]["object"], "queue")):
            if not queues.allows(queue, queues.used(queue, ledger.holders()) + 1):
                answer["response"] = {"uid": review["request"]["uid"], "allowed": False}
        return answer


@mutant("halts-on-unsound-queues", "queues-independent/cluster-shrinks vgpu,gpu=starved")
class HaltsOnUnsoundQueues(Queues):
    """It places no pod while the guarantees add up to more than the cluster has."""

    def check(self, name: str, holders: Sequence[Obj]) -> None:
        nodes = map(self.ledger.hardware, self.ledger.nodes().values())
        size = sum((1 if node.has("counts") else node.memory) * len(node.devices) for node in nodes)
        if sum(queue.guarantee for queue in self.known.values()) > size:
            raise NoRoomError("the queues are inconsistent")
        super().check(name, holders)


@mutant("looks-one-level-up", "queue-limit/grandparent vgpu,gpu=placed-without-room")
class LooksOneLevelUp(Queues):
    """It looks at a pod's queue and at its parent, and no further."""

    def line(self, name: str) -> Iterator[Queue]:
        return islice(super().line(name), 2)


@mutant("judges-borrowing-once", "guarantee-kept/two-borrowers vgpu,gpu=disturbed")
class JudgesBorrowingOnce(Preemption):
    """It works out who borrows before it takes any victim, so one reclaim can take a queue below its guarantee."""

    def may_evict(self, job: Job, pod: Obj, holders: Sequence[Obj], *, reclaims: bool) -> bool:
        return super().may_evict(job, pod, self.queues.ledger.holders(), reclaims=reclaims)
