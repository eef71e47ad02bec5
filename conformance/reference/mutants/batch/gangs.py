"""Bugs in gangs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from conformance.reference.batch.gangs import Gangs
from conformance.reference.batch.jobs import Job, age_order, bound, term, waiting
from conformance.reference.batch.planner import Planner
from conformance.reference.batch.preemption import Preemption
from conformance.reference.batch.queues import Queues
from conformance.reference.batch.scheduling import Batch, Plan
from conformance.reference.extender import Extender
from conformance.reference.kube import Obj, annotations, pod_path, uid
from conformance.reference.ledger import NoRoomError
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record

_SENT = "reference.conformance/sent"


class NeverRollsBack(Gangs):
    def to_roll_back(self, members: Sequence[Obj], *, can_finish: bool) -> list[Obj]:
        return []


@mutant(
    "ignores-gangs",
    "gang-waits/too-large neuron,vgpu,mig,gpu=partial-gang",
    "gang-waits/not-all-created neuron,vgpu,mig,gpu=partial-gang",
    "gangs-take-turns neuron,vgpu,mig,gpu=partial-gang",
)
class IgnoresGangs(NeverRollsBack):
    """It places each member by itself."""

    def jobs(self, members: Sequence[Obj]) -> Iterator[Job]:
        return (Job([member]) for member in members if waiting(member))


@mutant("counts-deleted-members", "gang-waits/missed-deletion vgpu,gpu=partial-gang")
class CountsDeletedMembers(NeverRollsBack):
    """It counts each member that it has ever seen towards the minimum."""

    @cached_property
    def seen(self) -> set[str]:
        return set()

    def jobs(self, members: Sequence[Obj]) -> Iterator[Job]:
        self.seen.update(map(uid, members))
        if len(self.seen) >= int(term(members[0], "minimum")):
            yield from (Job([member]) for member in members if waiting(member))


@mutant(
    "gang-starts-once",
    "gang-waits/name-reused vgpu,gpu=partial-gang",
    "gang-waits/member-deleted vgpu,gpu=partial-gang",
)
class GangStartsOnce(NeverRollsBack):
    """It remembers by name that a gang has been complete, and from then on places each member by itself."""

    @cached_property
    def complete(self) -> set[str]:
        return set()

    def jobs(self, members: Sequence[Obj]) -> Iterator[Job]:
        if (name := term(members[0], "gang")) in self.complete:
            return (Job([member]) for member in members if waiting(member))
        if len(members) >= int(term(members[0], "minimum")):
            self.complete.add(name)
        return super().jobs(members)


@mutant("gangs-span-namespaces", "gang-waits/other-namespace vgpu,gpu=partial-gang")
class GangsSpanNamespaces(NeverRollsBack):
    """It knows a gang by its name alone."""

    def of(self, pods: Sequence[Obj]) -> list[list[Obj]]:
        names = sorted({term(pod, "gang") for pod in pods} - {""})
        return [sorted((pod for pod in pods if term(pod, "gang") == name), key=age_order) for name in names]


@mutant("restart-lets-gangs-go", "gang-waits/restart vgpu,gpu=partial-gang")
class RestartLetsGangsGo(Batch):
    """It takes the gangs that it finds at its start to have begun, and places each of their members by itself."""

    def __init__(self, planner: Planner, gangs: Gangs, queues: Queues, preemption: Preemption) -> None:
        super().__init__(planner, NeverRollsBack(), queues, preemption)
        self.found = {uid(pod) for pod in self.ledger.pods()}

    def jobs(self, pods: Sequence[Obj]) -> list[Job]:
        alone = [Job([pod]) for pod in pods if uid(pod) in self.found and term(pod, "gang") and waiting(pod)]
        return alone or super().jobs(pods)


@mutant("gang-needs-spare-room", "gang-fits neuron,vgpu,mig,gpu=starved")
class GangNeedsSpareRoom(Planner):
    """It starts a gang only if there is room for one member more."""

    def plan(self, job: Job, nodes: dict[str, Obj], holders: Sequence[Obj]) -> list[Obj]:
        spare = job.pods[:1] if term(job.pods[0], "gang") else []
        return super().plan(replace(job, pods=job.pods + spare), nodes, holders)[: len(job.pods)]


@mutant("gang-on-one-node", "gang-fits/across-nodes neuron,vgpu,mig,gpu=starved")
class GangOnOneNode(Planner):
    """It looks for a gang's room on the first node alone."""

    def plan(self, job: Job, nodes: dict[str, Obj], holders: Sequence[Obj]) -> list[Obj]:
        return super().plan(job, {min(nodes): nodes[min(nodes)]}, holders)


@mutant("gang-wants-every-member", "gang-fits/minimum vgpu,gpu=starved")
class GangWantsEveryMember(Gangs):
    """It takes a gang's size for its minimum."""

    def missing(self, members: Sequence[Obj]) -> int:
        return max(super().missing(members), sum(map(waiting, members)))


@mutant("members-overlap", "gang-fits/shared-cards vgpu=overcommit")
class MembersOverlap(Extender):
    """It chooses each member's devices as if the other members had none."""

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        others = [each for each in holders if not term(pod, "gang") or term(each, "gang") != term(pod, "gang")]
        return super().place(pod, name, nodes, others)


@mutant("keeps-room-of-deleted-gang", "gang-gives-back/deleted neuron,vgpu,mig,gpu=starved")
class KeepsRoomOfDeletedGang(Batch):
    """The room of a gang's members stays reserved after they have gone."""

    @cached_property
    def members(self) -> dict[str, Obj]:
        return {}

    def plan(self, pods: Sequence[Obj], nodes: dict[str, Obj], holders: Sequence[Obj]) -> Plan:
        self.members.update({uid(pod): pod for pod in holders if term(pod, "gang")})
        gone = [pod for key, pod in self.members.items() if key not in map(uid, holders)]
        kept = [
            {**pod, "metadata": {k: v for k, v in pod["metadata"].items() if k != "deletionTimestamp"}} for pod in gone
        ]
        return super().plan(pods, nodes, [*holders, *kept])


@mutant("waiting-gang-blocks", "gang-gives-back/refused neuron,vgpu,mig,gpu=starved")
class WaitingGangBlocks(Batch):
    """It places no lone pod while a gang waits."""

    def jobs(self, pods: Sequence[Obj]) -> list[Job]:
        jobs = super().jobs(pods)
        return [job for job in jobs if term(job.pods[0], "gang")] or jobs


@mutant(
    "binds-each-member-once",
    "gang-mid-bind/refused neuron,vgpu,mig,gpu=starved",
    "gang-mid-bind/restart neuron,vgpu,mig,gpu=starved",
)
class BindsEachMemberOnce(Extender):
    """It marks a member as sent before it binds it, and never tries a marked one again."""

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        self.api.annotate(pod_path(pod), {_SENT: "true"})
        super().commit(pod, node, notes)

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        if term(pod, "gang") and _SENT in annotations(pod):
            raise NoRoomError("it has been sent to a node")
        return super().place(pod, name, nodes, holders)


@mutant("success-breaks-gang", "gang-member-succeeds neuron,vgpu,mig,gpu=disturbed")
class SuccessBreaksGang(Gangs):
    """It takes a member that has succeeded for lost, and ends the rest."""

    def to_roll_back(self, members: Sequence[Obj], *, can_finish: bool) -> list[Obj]:
        return self.holding(members) if any(each["status"]["phase"] == "Succeeded" for each in members) else []


@mutant("success-breaks-gang")
class WatchesRunningGangs(Batch):
    def has_work(self, pods: Sequence[Obj]) -> bool:
        return any(term(pod, "gang") for pod in pods)


@mutant(
    "no-replacements",
    "gang-replacement neuron,vgpu,mig,gpu=starved",
    "gang-replacement/reboot neuron,vgpu,mig,gpu=starved",
)
class NoReplacements(NeverRollsBack):
    """Once a member has failed, it waits for a whole new minimum of members."""

    def counts(self, member: Obj) -> bool:
        return bound(member)

    def jobs(self, members: Sequence[Obj]) -> Iterator[Job]:
        return super().jobs(members) if self.missing(members) else iter(())


@mutant("members-charged-singly", "gang-in-queue neuron,vgpu,mig,gpu=placed-without-room")
class MembersChargedSingly(Batch):
    """It holds each member against its queue's limit as if the others were not there."""

    def placed(self, job: Job, nodes: dict[str, Obj], holders: Sequence[Obj]) -> list[Obj]:
        planned = self.planner.plan(job, nodes, holders)
        self.queues.check(job.queue, [*(pod for pod in holders if not term(pod, "gang")), planned[0]])
        return planned

    def beside(self, pod: Obj, ahead: list[Obj], holders: list[Obj]) -> list[Obj]:
        return [*holders, *ahead]


@mutant("plans-on-tainted-nodes", "gang-waits/closed-node vgpu,gpu=partial-gang")
class PlansOnTaintedNodes(Planner):
    """Its plan leaves out cordoned nodes and not tainted ones, so it counts room that no member can use."""

    def takes_pods(self, node: Obj) -> bool:
        return super().takes_pods({**node, "spec": {**node["spec"], "taints": []}})


@mutant("members-planned-alike", "gang-waits/unlike-members vgpu,gpu=partial-gang")
class MembersPlannedAlike(Planner):
    """It plans a gang as copies of its first member."""

    def plan(self, job: Job, nodes: dict[str, Obj], holders: Sequence[Obj]) -> list[Obj]:
        alike = [{**pod, "spec": job.pods[0]["spec"]} for pod in job.pods]
        return super().plan(replace(job, pods=alike), nodes, holders)


@mutant("members-planned-alike")
class KeepsWhatItHas(NeverRollsBack):
    pass


@mutant("groups-adjacent-members", "gang-fits/interleaved vgpu,gpu=starved")
class GroupsAdjacentMembers(Gangs):
    """It groups pods that follow each other in age, so another gang's member in between splits a gang."""

    def of(self, pods: Sequence[Obj]) -> list[list[Obj]]:
        members = sorted((pod for pod in pods if term(pod, "gang")), key=age_order)
        return [list(run) for _, run in groupby(members, lambda pod: term(pod, "gang"))]
