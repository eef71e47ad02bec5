"""What a target owes as things stand: only what every policy has to do, and only where nothing is under way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from conformance.audit.batch.demands import Demand, GangState, gang_of, gangs, terms_of, waiting
from conformance.audit.batch.guarantees import adds_up, borrows, guarantees_fit, within_guarantee
from conformance.audit.pods import PodState
from conformance.audit.queues import queue_and_ancestors, usage
from conformance.audit.room import Room
from conformance.audit.state import State
from conformance.model import history as h

Remedy = Literal["place", "preempt", "reclaim", "roll back"]


@dataclass(frozen=True)
class RequiredAction:
    remedy: Remedy
    demand: Demand
    """To `roll back`, the members that hold devices."""
    victims: Sequence[PodState] = ()
    """One set whose eviction would do."""


def progress_timeout(state: State) -> float:
    """The seconds of quiet after which a required action is overdue."""
    return state.deadlines.decide + (state.trial.gang_timeout if state.trial and state.gangs else 0)


def required_actions(state: State) -> list[RequiredAction]:
    held_back = any(window.open and window.fault is h.Disruption.WRITE for window in state.windows)
    if state.target_hindered or held_back:
        return []
    demands = waiting(state)
    owed = [
        action
        for demand in demands
        if (action := _owed_to(demand, state))
        and not any(_may_block(rival, demand, state) for rival in demands if rival is not demand)
    ]
    # Whoever is placed changes what the others lack.
    placements = [action for action in owed if action.remedy == "place"]
    return [*(placements or owed), *_partial_gangs(state, owed)]


def _owed_to(demand: Demand, state: State) -> RequiredAction | None:
    """If nobody else were waiting."""
    if not _entitled(demand, state):
        return None
    holders = _charged(demand, state)
    if _must_run(demand, holders, state):
        return RequiredAction("place", demand)
    if any(not pod.settled_in for pod in holders):
        return None
    # To make room on a node is up to the scheduler below, which need not preempt.
    if state.has_quota(demand.first):
        return None
    claimed = state.trial.features if state.trial else ()
    if "preemption" in claimed and (victims := _lower_pods_in_the_way(demand, holders, state)):
        return RequiredAction("preempt", demand, victims)
    if "reclaim" in claimed and (victims := _borrowers_in_the_way(demand, holders, state)):
        return RequiredAction("reclaim", demand, victims)
    return None


def _entitled(demand: Demand, state: State) -> bool:
    """Whether all targets agree on what it asks for, and that it may have that if there is room."""
    if (gang := demand.gang) and (not gang.missing or gang.succeeded or any(pod.holds for pod in gang.lost)):
        return False
    if not (name := demand.terms.queue):
        return not demand.first.only_on
    line = list(queue_and_ancestors(name, state))
    shares = [replace(each.share, count=1) for each in demand.first.containers if each.share]
    return bool(line) and not line[-1].parent and all(share == queue.share for share in shares for queue in line)


def _charged(demand: Demand, state: State) -> list[PodState]:
    """The holders, and the members of other gangs whose room may be kept until their whole gang ends."""

    def kept(pod: PodState) -> bool:
        gang = gang_of(pod, state)
        if gang is None or (demand.gang and demand.gang.members is gang.members):
            return False
        if pod.bound_at is None:
            # A gang that has started may have been charged for a member that went before its bind.
            return pod.over and bool(gang.placed)
        return not all(member.over for member in gang.members)

    return [pod for pod in state.pods.values() if pod.holds or kept(pod)]


def _must_run(demand: Demand, holders: Sequence[PodState], state: State) -> bool:
    if demand.terms.protected and not within_guarantee(demand, holders, state):
        return False
    return demand.fits(Room(state, must=True, holders=holders))


def _may_block(rival: Demand, demand: Demand, state: State) -> bool:
    """Whether room may be held for a rival that cannot have it yet. One that can has its own required action."""
    holders = _charged(rival, state)
    if _entitled(rival, state) and _must_run(rival, holders, state):
        return False
    if rival.terms.queue and state.queue(rival.terms.queue) is None:
        return False
    trial = state.trial
    if trial and rival.gang and "backfill" not in trial.features:
        return True
    if state.has_quota(rival.first):
        return True
    ours, theirs = demand.terms, rival.terms
    if ours.queue == theirs.queue and theirs.priority <= ours.priority:
        return False
    # A rival that may get its room by eviction may keep what is free meanwhile.
    staying = [pod for pod in holders if pod.settled_in and not may_evict(rival, pod, holders, state)]
    return rival.fits(Room(state, must=False, holders=staying))


def outranks(demand: Demand, pod: PodState, state: State) -> bool:
    """Within a queue it takes a higher priority. Between queues, priorities need not count."""
    ours, theirs = demand.terms, terms_of(pod)
    if theirs.protected or (demand.gang and pod in demand.gang.members):
        return False
    return ours.queue != theirs.queue or ours.priority > theirs.priority


def may_evict(demand: Demand, pod: PodState, holders: Sequence[PodState], state: State) -> bool:
    if not outranks(demand, pod, state):
        return False
    # A pod whose queue is missing may count as one of any other.
    named = demand.terms.queue
    same_queue = named == terms_of(pod).queue or (bool(named) and state.queue(named) is None)
    return same_queue or borrows(pod, holders, state) or not guarantees_fit(state)


def _unshielded(pod: PodState) -> bool:
    """A target may spare a gang, and a pod that is not yet running or was never in its queues."""
    return pod.terms is not None and not pod.terms.gang and pod.seen.phase == "Running"


def _lower_pods_in_the_way(demand: Demand, holders: Sequence[PodState], state: State) -> list[PodState]:
    # Beside other queues, the default one may be borrowing all that it has.
    if not (queue := demand.terms.queue) and state.queues:
        return []
    lower = [p for p in holders if _unshielded(p) and terms_of(p).queue == queue and outranks(demand, p, state)]
    return lower if _runs_without(lower, demand, holders, state) else []


def _borrowers_in_the_way(demand: Demand, holders: Sequence[PodState], state: State) -> list[PodState]:
    if not (demand.terms.queue and guarantees_fit(state)):
        return []
    # A guarantee is an amount. Nobody has to reclaim while that much is idle, in whatever pieces.
    if adds_up(demand, holders, state):
        return []
    own = {queue.name for queue in queue_and_ancestors(demand.terms.queue, state)}
    for first in state.hardware:
        victims: list[PodState] = []
        for pod in sorted(holders, key=lambda pod: pod.seen.node != first):
            theirs, left = terms_of(pod), [each for each in holders if each is not pod and each not in victims]
            # Every queue between the pod and the common ancestor has to keep its guarantee.
            apart = [queue for queue in queue_and_ancestors(theirs.queue, state) if queue.name not in own]
            spared = any(usage(q, left, state)[name] < its_own for q in apart for name, its_own in q.guarantee)
            if apart and not (spared or theirs.protected or theirs.priority > demand.terms.priority):
                victims += [pod] * _unshielded(pod)
        if _runs_without(victims, demand, holders, state):
            return victims
    return []


def _runs_without(victims: Sequence[PodState], demand: Demand, holders: Sequence[PodState], state: State) -> bool:
    """Nobody has to evict for a pod that would then be borrowing."""
    staying = [pod for pod in holders if pod not in victims]
    return bool(victims) and within_guarantee(demand, staying, state) and _must_run(demand, staying, state)


def _partial_gangs(state: State, owed: Sequence[RequiredAction]) -> Iterator[RequiredAction]:
    # A gang may start on what is free while it waits for a terminating pod's room.
    if any(pod.holds and not pod.settled_in for pod in state.pods.values()):
        return
    completable = [action.demand.gang.members for action in owed if action.demand.gang]
    for gang in gangs(state):
        if gang.placed and not gang.was_whole and gang.members not in completable and not _cut_short(gang, state):
            yield RequiredAction("roll back", Demand(gang.placed, gang.missing, gang))


def _cut_short(gang: GangState, state: State) -> bool:
    """Whether the case ended a member too late for the target to know. Such a gang may run short."""
    began = min(pod.bound_at or 0.0 for pod in gang.members if pod.bound_at is not None)
    ends = [pod.ending_at for pod in gang.members if pod.ending_at is not None]
    return any(end + state.deadlines.notice > began or _unheard(end, began, state) for end in ends)


def _unheard(end: float, until: float, state: State) -> bool:
    outages = (window for window in state.windows if window.began <= end <= window.ended)
    return any(window.ended + state.deadlines.notice > until for window in outages)
