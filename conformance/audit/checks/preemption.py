"""Preemption, whatever the policy. Which pods a target evicts is its own choice, within these bounds."""

from conformance.audit.batch import evictions
from conformance.audit.batch.demands import Demand, terms_of
from conformance.audit.batch.guarantees import within_guarantee
from conformance.audit.checks import grants, placement
from conformance.audit.findings import Findings
from conformance.audit.pods import PodState
from conformance.audit.room import Room
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.verdict import Breach, Violation

_MOST_ROUNDS = 2
"""A preemptor may lose its room once."""


def victims_leave_first(event: h.ContainerStarted | h.PodSeen, state: State) -> Findings:
    """P1: A preemptor gets its share only when the victims' containers have left it."""
    pod = state.pods[event.uid]
    leaving = (other for other in state.pods_on(pod.seen.node) if other.evicted_at and other is not pod)
    if any((other.ended_at or event.at) >= (pod.bound_at or event.at) for other in leaving):
        if isinstance(event, h.PodSeen):
            yield from placement.admitted_by_kubelet(event, state)
        else:
            yield from grants.within_capacity(event, state)


def victim_in_the_way(seen: h.PodSeen, state: State) -> Findings:
    """P5: Each victim stands on the preemptor's node, or in a queue, or in a gang."""
    pod = state.pods[seen.uid]
    for victim in _of_a_still_scene(seen, state):
        if victim.seen.node != seen.node and not evictions.shares_quota(victim, Demand([pod]), state):
            yield evictions.disturbed(victim, seen.at, f" for pod {pod.name}, which then went to {seen.node}")


def fewest_victims(seen: h.PodSeen, state: State) -> Findings:
    """Under `fewest-victims`, no victim could have stayed beside the pod for which it was evicted."""
    if not (state.trial and "fewest-victims" in state.trial.features):
        return
    pod = state.pods[seen.uid]
    holders, demand = [other for other in state.pods.values() if other.holds and other is not pod], Demand([pod])
    for victim in _of_a_still_scene(seen, state):
        beside = holders if victim in holders else [*holders, victim]
        fits = seen.node in Room(state, must=True, holders=beside).nodes(demand.request)
        if fits and within_guarantee(demand, beside, state):
            yield evictions.disturbed(victim, seen.at, f" for pod {pod.name}, which would have had room beside it")
            return


def eviction_ends(seen: h.PodSeen, state: State) -> Findings:
    """P7: The pods that come in the place of a preemptor's victims take its room at most once."""
    victim = state.pods[seen.uid]
    if not evictions.is_eviction(seen, state):
        return
    if (cause := evictions.sole_cause(victim, state)) is None or cause.first.bound_at is not None:
        return
    rounds, latest = 0, 0.0
    for each in sorted(evictions.victims_of(cause.first, state), key=lambda pod: pod.evicted_at or 0.0):
        if (each.bound_at or 0.0) > latest or not rounds:
            rounds, latest = rounds + 1, each.evicted_at or 0.0
    if rounds > _MOST_ROUNDS and not state.windows_since(cause.first.created_at):
        yield evictions.disturbed(victim, seen.at, f" for {cause}, whose room others have now taken {rounds - 1} times")


def grace_kept(seen: h.PodSeen, state: State) -> Findings:
    """P9: A victim keeps its grace period."""
    victim, before = state.pods[seen.uid], state.pod_before
    hurried = seen.hurried and not (before and before.hurried)
    if state.attended and victim.evicted_at != seen.at:
        # The user may have cut it short.
        return
    if victim.evicted_at and victim.alive and hurried and not (victim.ending or victim.forced):
        yield evictions.disturbed(victim, seen.at, " with less than its grace period, while its containers ran")


def status_kept(seen: h.PodSeen, state: State) -> Findings:
    """Nobody writes over the status of a batch pod that runs, as a scheduler does that marks its victim carelessly."""
    pod, before = state.pods[seen.uid], state.pod_before
    went_back = before is not None and (before.phase, seen.phase) == ("Running", "Pending")
    if went_back and pod.terms and pod.running and not state.faults_on(seen.node, pod.bound_at or 0.0, seen.at):
        message = f"the status of pod {pod.name} was set back to Pending while its containers ran on {seen.node}"
        yield Violation(Breach.BROKEN_PROMISE, seen.at, message, (pod.uid,))


def _of_a_still_scene(seen: h.PodSeen, state: State) -> list[PodState]:
    """At a lone preemptor's bind, its victims; unless anything else changed since it came, which would excuse them."""
    pod = state.pods[seen.uid]
    if pod.bound_at != seen.at or pod.terms is None or terms_of(pod).gang or state.windows_since(pod.created_at):
        return []
    victims, since = evictions.victims_of(pod, state), pod.created_at - state.deadlines.notice
    for other in state.pods.values():
        if other is not pod and other not in victims and max(other.ended_at or 0, other.evicted_at or 0) > since:
            return []
        if other is not pod and (other.bound_at or 0) > pod.created_at:
            return []
    return victims
