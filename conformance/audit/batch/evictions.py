"""For whom a pod may have been evicted. A target does not say, so whoever was waiting is tried as the cause."""

from collections.abc import Sequence

from conformance.audit.batch.demands import Demand, demands_of, gang_of, terms_of
from conformance.audit.batch.guarantees import adds_up, within_guarantee
from conformance.audit.batch.required_actions import may_evict, outranks
from conformance.audit.findings import Findings
from conformance.audit.pods import PodState
from conformance.audit.queues import queue_and_ancestors, usage
from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.disruptions import Excuse
from conformance.model.resources import exceeds
from conformance.model.verdict import Breach, Violation

_EVICTING = {"gangs", "preemption", "reclaim"}


def is_eviction(seen: h.PodSeen, state: State) -> bool:
    """Whether this is the first sign of one, by a target that may evict. Kubernetes clears a dead node by itself."""
    pod = state.pods[seen.uid]
    if pod.evicted_at != seen.at or not (state.trial and _EVICTING & set(state.trial.features)):
        return False
    return not state.excuses(Excuse.DELETED_POD, pod.seen.node, pod.bound_at or seen.at, seen.at)


def justified(seen: h.PodSeen, state: State) -> Findings:
    """Each eviction has a cause. A violation names the rule that rules out the last possible one."""
    victim = state.pods[seen.uid]
    if is_eviction(seen, state) and (objection := _objection(victim, state)):
        rule, why = objection
        yield disturbed(victim, seen.at, why, rule)


def disturbed(victim: PodState, at: float, why: str, rule: str = "") -> Violation:
    devices = tuple(dict.fromkeys(part.device for part in victim.held(at_most=True)))
    who = f"pod {victim.name} ({terms_of(victim)})" + (f" on {', '.join(devices)}" if devices else "")
    by = f" by {victim.evicted_by}" if victim.evicted_by else ""
    return Violation(Breach.DISTURBED, at, f"{who} was evicted{by}{why}", (victim.uid,), devices, rule)


def horizon(victim: PodState, state: State) -> float:
    """From how far back the target's view may have been when it chose this victim."""
    recent = (victim.evicted_at or 0.0) - state.deadlines.decide
    return min([recent, *(window.began for window in state.windows_since(recent))])


def suspects(victim: PodState, state: State) -> list[Demand]:
    """Whoever was waiting then."""
    since, at = horizon(victim, state), victim.evicted_at or 0.0
    waited = (
        pod
        for pod in state.pods.values()
        if pod is not victim and pod.created_at <= at and (pod.bound_at or pod.left_at or at) >= since
    )
    return demands_of((pod for pod in waited if not _placed_unaided(pod, at, state)), state)


def _placed_unaided(pod: PodState, by: float, state: State) -> bool:
    """Whether it was bound by then, on room that had been there all along."""
    if pod.bound_at is None or pod.bound_at > by or not pod.bound_in_calm:
        return False
    if any(not window.open for window in state.windows_since(pod.created_at)):
        return False
    since = pod.created_at - state.deadlines.decide
    ends = (other.ended_at for other in state.pods.values() if other.bound_at and other.ended_at)
    return not (_queues_changed(since, state) or any(since <= end <= pod.bound_at for end in ends))


def sole_cause(victim: PodState, state: State) -> Demand | None:
    able = [demand for demand in suspects(victim, state) if outranks(demand, victim, state)]
    return able[0] if len(able) == 1 else None


def victims_of(preemptor: PodState, state: State) -> list[PodState]:
    """The lone pods that can only have been evicted for this one."""
    evicted = (pod for pod in state.pods.values() if pod.evicted_at and pod.bound_at and not terms_of(pod).gang)
    return [pod for pod in evicted if (cause := sole_cause(pod, state)) and cause.pods == [preemptor]]


def defragments(victim: PodState, state: State) -> bool:
    """Whether a waiting pod lacks a place although enough is free in all, for which a target may move pods."""
    if not (state.trial and state.trial.defragments):
        return False
    holders = [pod for pod in state.pods.values() if pod.holds or pod is victim]
    return not terms_of(victim).protected and any(
        demand.complete
        and adds_up(demand, holders, state)
        and not demand.fits(Room(state, must=True, holders=holders), devices_only=True)
        and demand.fits(Room(state, must=False, holders=[]), devices_only=True)
        for demand in suspects(victim, state)
        if demand.first.bound_at is None
    )


def _objection(victim: PodState, state: State) -> tuple[str, str] | None:
    """The rule that rules the last of the suspects out, and how."""
    if _needs_no_cause(victim, state) or defragments(victim, state):
        return None
    since, everyone = horizon(victim, state), suspects(victim, state)
    charged = (pod for pod in state.pods.values() if pod.bound_at or state.has_quota(pod))
    # Whoever has ended of late may still count for the target, unless it evicted them itself.
    recent = [pod for pod in charged if (pod.ended_at or float("inf")) >= since]
    counted = [pod for pod in recent if pod is victim or not pod.evicted_at]
    gang = gang_of(victim, state)
    if not (able := [demand for demand in everyone if outranks(demand, victim, state)]):
        if gang and gang.succeeded:
            return (
                "gang-outlives-success",
                f" when nothing had happened to its gang but that {gang.succeeded[0].name} succeeded",
            )
        if not (rivals := [demand for demand in everyone if demand.first.bound_at is None]):
            return "eviction-only-in-need", ", and no pod was waiting"
        shield = "protected from" if terms_of(victim).protected else "no lower than"
        return "victim-is-lower", f", and it is {shield} {_all(rivals)}"
    if not (entitled := [d for d in able if _queues_changed(since, state) or may_evict(d, victim, counted, state)]):
        return "guarantee-kept", f" for {_all(able)}, although its own queue was within its guarantee"
    if any(window.subject in state.roomiest for window in state.windows_since(since)):
        return None
    if not (
        needy := [
            demand
            for demand in entitled
            if _queues_changed(since, state) or not _fitted(demand, everyone, recent, state)
        ]
    ):
        return "eviction-only-in-need", f" for {_all(entitled)}, which had room as things were"
    rooms = ((demand, Room(state, must=False, holders=_staying(demand, state), since=since)) for demand in needy)
    if not (hopeful := [(demand, room) for demand, room in rooms if demand.fits(room)]):
        rule = "gang-evicts-only-to-fit" if any(demand.gang for demand in needy) else "eviction-not-in-vain"
        return rule, f" for {_all(needy)}, which could not run even without every pod that it may evict"
    if not any(_in_the_way(victim, demand, room, state) for demand, room in hopeful):
        return (
            "victim-in-the-way",
            f" from {victim.seen.node}, where {_all([demand for demand, _ in hopeful])} could not run",
        )
    return None


def _all(demands: Sequence[Demand]) -> str:
    return " or ".join(map(str, demands[:3]))


def _needs_no_cause(victim: PodState, state: State) -> bool:
    """A gang that is not whole may be ended, and so may the pods of a queue that is gone or has shrunk."""
    if gang := gang_of(victim, state):
        others_lost = any(pod is not victim for pod in gang.lost)
        if others_lost or not gang.was_whole or any(pod.holds and not pod.starts for pod in gang.members):
            return True
    name, holders = terms_of(victim).queue, [pod for pod in state.pods.values() if pod.holds or pod is victim]
    over = any(exceeds(usage(q, holders, state), q.limit) for q in queue_and_ancestors(name, state))
    return over or (bool(name) and state.queue(name) is None)


def _queues_changed(since: float, state: State) -> bool:
    return any(change.at >= since for changes in state.queues.values() for change in changes[1:])


def _fitted(demand: Demand, everyone: Sequence[Demand], recent: Sequence[PodState], state: State) -> bool:
    """Whether it had room all along, within its own quota, on nodes that the target had shown that it knew."""
    others = [each for each in everyone if each is not demand and each.first.bound_at is None]
    if others or not demand.alike:
        return False
    holders, whole = [pod for pod in recent if pod not in demand.pods], Demand(demand.pods, len(demand.pods))
    # Those with a quota and no node may have used up the cluster's, although devices are free.
    if any(pod.bound_at is None for pod in holders):
        return False
    known = [node for node in state.hardware if state.pods_on(node)]
    places = Room(state, must=True, holders=holders).count(whole.request, whole.count, among=known)
    return places == whole.count and within_guarantee(whole, holders, state)


def _staying(demand: Demand, state: State) -> list[PodState]:
    """The holders that it has no way to remove. One victim may take its whole gang along."""
    holders = [pod for pod in state.pods.values() if pod.settled_in and not pod.ending and pod not in demand.pods]
    return [pod for pod in holders if not outranks(demand, pod, state)]


def shares_quota(victim: PodState, demand: Demand, state: State) -> bool:
    """Whether the victim's end may free quota for it, wherever the victim stands."""
    return bool(demand.terms.queue or terms_of(victim).queue or (state.trial and state.trial.admits_by_quota))


def _in_the_way(victim: PodState, demand: Demand, room: Room, state: State) -> bool:
    if shares_quota(victim, demand, state) or terms_of(victim).gang or victim.seen.node not in state.hardware:
        return True
    node = victim.seen.node
    return any(pod.only_on in ("", node) and room.on(node, Request.of(pod)) for pod in demand.pods)
