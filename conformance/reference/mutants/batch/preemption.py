"""Bugs in preemption."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from conformance.reference.batch.jobs import Job, age_order, leaving, priority, term, waiting
from conformance.reference.batch.preemption import Fits, Preemption
from conformance.reference.batch.queues import Queues
from conformance.reference.batch.scheduling import Batch, Plan
from conformance.reference.kube import Api, Obj, annotations, pod_path, uid
from conformance.reference.ledger import NoRoomError
from conformance.reference.mutants.memory import Trusting
from conformance.reference.mutants.registry import mutant

_NOMINATED = "reference.conformance/nominated"


@mutant("never-preempts", "preemptor-runs neuron,vgpu,mig,gpu=starved")
class NeverPreempts(Preemption):
    """It evicts nobody."""

    def evict(self, pod: Obj) -> None:
        return


@mutant("spoils-victim-status", "preemptor-runs vgpu=broken-promise")
class SpoilsVictimStatus(Preemption):
    """It marks a victim with the status of the pod that waits."""

    def evict(self, pod: Obj) -> None:
        self.api.request("PATCH", f"{pod_path(pod)}/status", {"status": {"phase": "Pending"}})
        super().evict(pod)


@mutant("evicts-only-its-own-qos", "preemptor-runs/other-qos vgpu,gpu=starved")
class EvictsOnlyItsOwnQos(Preemption):
    """Its eviction fails unless the victim has the preemptor's class of service."""

    def may_evict(self, job: Job, pod: Obj, holders: Sequence[Obj], *, reclaims: bool) -> bool:
        alike = job.pods[0]["status"]["qosClass"] == pod["status"]["qosClass"]
        return alike and super().may_evict(job, pod, holders, reclaims=reclaims)


@mutant(
    "one-victim-at-most",
    "preemptor-runs/several-devices neuron,vgpu,mig,gpu=starved",
    "preemptor-runs/shared-card vgpu=starved",
)
class OneVictimAtMost(Preemption):
    """It gives up where one victim is not enough."""

    def needed(self, taken: Sequence[Obj], staying: list[Obj], fits: Fits) -> list[Obj]:
        victims = super().needed(taken, staying, fits)
        return victims if len(victims) == 1 else []


@mutant("preempts-only-in-a-lull", "preemptor-runs/busy-queues vgpu,gpu=starved")
class PreemptsOnlyInALull(Batch):
    """It loses a queue's preemptors while another queue has pods that wait."""

    def to_evict(self, pods: Sequence[Obj], plan: Plan) -> list[Obj]:
        busy = {term(pod, "queue") for pod in pods if waiting(pod)}
        return super().to_evict(pods, plan) if len(busy) < 2 else []


@mutant("evicts-no-larger-pod", "preemptor-runs/large-victim vgpu,gpu=starved")
class EvictsNoLargerPod(Preemption):
    """It looks only at victims that hold no more devices than the preemptor asks for."""

    def may_evict(self, job: Job, pod: Obj, holders: Sequence[Obj], *, reclaims: bool) -> bool:
        ours, theirs = (sum(ask.count for ask in self.queues.ledger.reader.asks(each)) for each in (job.pods[0], pod))
        return theirs <= ours and super().may_evict(job, pod, holders, reclaims=reclaims)


@mutant("one-victim-for-two", "preemptor-runs/two-at-once vgpu,gpu=starved")
class OneVictimForTwo(Batch):
    """It promises the room of a victim that is leaving to each preemptor, and evicts no more for any of them."""

    @cached_property
    def promised(self) -> set[str]:
        return set()

    def to_evict(self, pods: Sequence[Obj], plan: Plan) -> list[Obj]:
        preemptors = {uid(pod) for pod in pods if waiting(pod)}
        if any(map(leaving, pods)):
            self.promised.update(preemptors)
        return super().to_evict(pods, plan) if preemptors - self.promised else []


@mutant("restart-forgets-priorities", "victim-is-lower/restart vgpu,gpu=disturbed")
class RestartForgetsPriorities(Preemption):
    """It gives the pods that run at its start the lowest priority, and so evicts the youngest of them."""

    def __init__(self, api: Api, queues: Queues) -> None:
        super().__init__(api, queues)
        self.found = {uid(pod) for pod in queues.ledger.holders()}

    def victims(self, job: Job, holders: Sequence[Obj], fits: Fits, *, reclaims: bool) -> list[Obj]:
        seen = [{**pod, "spec": {**pod["spec"], "priority": 0}} if uid(pod) in self.found else pod for pod in holders]
        chosen = set(map(uid, super().victims(job, seen, fits, reclaims=reclaims)))
        return [pod for pod in holders if uid(pod) in chosen]


@mutant("binds-over-victims", "victim-leaves-first neuron,vgpu,mig,gpu=overcommit|rejected")
class BindsOverVictims(Trusting):
    """It takes a victim's share to be free as soon as it has evicted the victim."""

    def holds(self, pod: Obj) -> bool:
        evicted = any(each["type"] == "DisruptionTarget" for each in pod["status"].get("conditions", ()))
        return super().holds(pod) and not (evicted and leaving(pod))


@mutant("kills-victims", "victim-leaves-first neuron,vgpu,mig=disturbed")
class KillsVictims(Preemption):
    """It deletes a victim with a grace period of one second."""

    def evict(self, pod: Obj) -> None:
        self.api.request("DELETE", f"{pod_path(pod)}?gracePeriodSeconds=1")


@mutant(
    "evicts-in-hope",
    "no-eviction-in-vain/too-large neuron,vgpu,mig,gpu=disturbed",
    "no-eviction-in-vain/over-limit vgpu,gpu=disturbed",
    "no-eviction-in-vain/barred vgpu=disturbed",
    "gang-preempts neuron,vgpu,mig,gpu=disturbed",
)
class EvictsInHope(Preemption):
    """It evicts lower pods without asking whether the job will then fit."""

    def victims(self, job: Job, holders: Sequence[Obj], fits: Fits, *, reclaims: bool) -> list[Obj]:
        lower = [pod for pod in holders if self.may_evict(job, pod, holders, reclaims=reclaims)]
        return super().victims(job, holders, fits, reclaims=reclaims) or lower[:1]


@mutant("evicts-first", "no-eviction-with-room neuron,vgpu,mig,gpu=disturbed")
class EvictsFirst(Batch):
    """It evicts a lower pod for each pod that comes, before it looks for room."""

    @cached_property
    def served(self) -> set[str]:
        return set()

    def admit(self, pod: Obj, nodes: dict[str, Obj], holders: list[Obj]) -> list[Obj]:
        if uid(pod) not in self.served:
            self.served.add(uid(pod))
            for victim in [each for each in holders if priority(each) < priority(pod)][:1]:
                self.preemption.evict(victim)
        return super().admit(pod, nodes, holders)


@mutant("evicts-on-every-node", "victims-on-one-node neuron,vgpu,mig,gpu=disturbed")
class EvictsOnEveryNode(Preemption):
    """It evicts the victims that it found on each node, and not only those of the node that it chose."""

    def victims(self, job: Job, holders: Sequence[Obj], fits: Fits, *, reclaims: bool) -> list[Obj]:
        lower = (pod for pod in holders if self.may_evict(job, pod, holders, reclaims=reclaims))
        return list({pod["spec"]["nodeName"]: pod for pod in lower}.values())


@mutant(
    "one-victim-too-many", "fewest-victims neuron,vgpu,mig,gpu=disturbed", "reclaim/fewest-victims vgpu,gpu=disturbed"
)
class OneVictimTooMany(Preemption):
    """It goes on for one victim after the job fits."""

    def victims(self, job: Job, holders: Sequence[Obj], fits: Fits, *, reclaims: bool) -> list[Obj]:
        victims = super().victims(job, holders, fits, reclaims=reclaims)
        more = [pod for pod in holders if pod not in victims and self.may_evict(job, pod, holders, reclaims=reclaims)]
        return victims and victims + more[:1]


@mutant("evicts-equals", "victim-is-lower neuron,vgpu,mig,gpu=disturbed")
class EvictsEquals(Preemption):
    """It evicts a pod of the same priority."""

    def may_evict(self, job: Job, pod: Obj, holders: Sequence[Obj], *, reclaims: bool) -> bool:
        return priority(pod) <= job.priority


@mutant("evicts-protected-pods", "victim-is-lower/protected neuron,vgpu,mig,gpu=disturbed")
class EvictsProtectedPods(Preemption):
    """It does not read a pod's protection."""

    def protected(self, pod: Obj) -> bool:
        return False


@mutant("newest-first", "eviction-ends neuron,vgpu,mig,gpu=disturbed")
class NewestFirst(Batch):
    """It keeps no room for a preemptor, and serves the newest pod first, which is its victim's replacement."""

    def jobs(self, pods: Sequence[Obj]) -> list[Job]:
        return sorted(super().jobs(pods), key=lambda job: (age_order(job.pods[0])[0], -job.priority))[-1:]


@mutant(
    "nominates-once",
    "eviction-interrupted/refused neuron,vgpu,mig,gpu=starved",
    "eviction-interrupted/restart neuron,vgpu,mig,gpu=starved",
)
class NominatesOnce(Preemption):
    """It marks a victim before it evicts it, and takes a marked one to be on its way out."""

    def evict(self, pod: Obj) -> None:
        if _NOMINATED not in annotations(pod):
            self.api.annotate(pod_path(pod), {_NOMINATED: "true"})
            super().evict(pod)


@mutant("keeps-room-of-deleted-preemptor", "eviction-interrupted/preemptor-deleted neuron,vgpu,mig,gpu=starved")
class KeepsRoomOfDeletedPreemptor(Batch):
    """A preemptor that is deleted while it waits keeps its place in the line."""

    @cached_property
    def unplaced(self) -> dict[str, Job]:
        return {}

    def jobs(self, pods: Sequence[Obj]) -> list[Job]:
        jobs = super().jobs(pods)
        self.unplaced.update({uid(job.pods[0]): job for job in jobs if job.priority})
        return [*jobs, *(job for key, job in self.unplaced.items() if key not in map(uid, pods))]


@mutant("keeps-needless-victims", "victims-on-one-node/too-few vgpu,gpu=disturbed")
class KeepsNeedlessVictims(Preemption):
    """It evicts every pod that it took away on paper, also those whose room it then did not use."""

    def needed(self, taken: Sequence[Obj], staying: list[Obj], fits: Fits) -> list[Obj]:
        return list(taken)


@mutant("evicts-plain-pods", "fewest-victims/plain-pods vgpu,gpu=disturbed")
class EvictsPlainPods(Preemption):
    """It evicts the lowest pods of the node first, whether or not they have a device."""

    def victims(self, job: Job, holders: Sequence[Obj], fits: Fits, *, reclaims: bool) -> list[Obj]:
        victims = super().victims(job, holders, fits, reclaims=reclaims)
        running = (pod for pod in self.api.items("/api/v1/pods") if "nodeName" in pod["spec"] and not leaving(pod))
        return [*victims, *(pod for pod in running if any(priority(pod) < priority(each) for each in victims))]


@mutant("evicts-each-name-once", "preemptor-runs/returning-victim vgpu,gpu=starved")
class EvictsEachNameOnce(Preemption):
    """It remembers by name whom it has evicted, and does not evict such a pod again."""

    @cached_property
    def evicted(self) -> set[str]:
        return set()

    def evict(self, pod: Obj) -> None:
        if pod_path(pod) not in self.evicted:
            super().evict(pod)
            self.evicted.add(pod_path(pod))


@mutant("stops-at-protected-pod", "preemptor-runs/past-protected vgpu,gpu=starved")
class StopsAtProtectedPod(Preemption):
    """Its search for victims ends at the first protected pod."""

    def may_evict(self, job: Job, pod: Obj, holders: Sequence[Obj], *, reclaims: bool) -> bool:
        shielded = any(self.protected(other) and age_order(other) > age_order(pod) for other in holders)
        return not shielded and super().may_evict(job, pod, holders, reclaims=reclaims)


@mutant("evicts-by-devices-alone", "no-eviction-in-vain/over-limit-on-full-node vgpu,gpu=disturbed")
class EvictsByDevicesAlone(Batch):
    """It chooses victims by the room on the devices, and asks the queue only afterwards."""

    def fits(self, job: Job, nodes: dict[str, Obj], planned: Sequence[Obj], holders: Sequence[Obj]) -> bool:
        with suppress(NoRoomError):
            return bool(self.planner.plan(job, nodes, [*holders, *planned]))
        return False
