"""Queues, whatever the policy. The order in which pods are served, and fair shares, are the target's own affair."""

from conformance.audit.batch import evictions, overdue, room
from conformance.audit.batch.demands import terms_of
from conformance.audit.findings import Findings
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.verdict import Breach, Violation


def within_limit(seen: h.PodSeen, state: State) -> Findings:
    """Q1: No pod is bound that takes its queue, or one above it, past the limit. Terminating pods need not count."""
    pod = state.pods[seen.uid]
    if pod.bound_at != seen.at or not terms_of(pod).queue or not pod.wants_device:
        return
    holders = [other for other in state.pods.values() if other.settled_in]
    for queue in room.queue_and_ancestors(terms_of(pod).queue, state):
        if room.usage(queue, holders, state) > room.limit_of(queue, state, since=pod.created_at):
            names = "; ".join(f"pod {each.name} has {each.asks}" for each in room.tenants(queue, holders, state))
            message = f"pod {pod.name} took {queue} over that limit: {names}"
            yield Violation(Breach.PLACED_WITHOUT_ROOM, seen.at, message, (pod.uid,))


def exact_fit(expected: h.Expected, state: State) -> Findings:
    """Q2: A pod that exactly fills its queue's limit runs, if the devices are free."""
    return overdue.under("Q2", expected, state)


def quota_returns(expected: h.Expected, state: State) -> Findings:
    """Q3: A queue gets a pod's share back when the pod ends, in any way, also while the target cannot hear of it."""
    return overdue.under("Q3", expected, state)


def reclaims(expected: h.Expected, state: State) -> Findings:
    """Q4: Under `reclaim`, a queue within its guarantee gets devices back from a borrower."""
    return overdue.under("Q4", expected, state)


def guarantee_kept(seen: h.PodSeen, state: State) -> Findings:
    """Q5: No pod is evicted for another queue while its own is within its guarantee."""
    return evictions.under("Q5", seen, state)


def independent(expected: h.Expected, state: State) -> Findings:
    """Q6: A full, missing or deleted queue stops no other queue."""
    return overdue.under("Q6", expected, state)


def wakes(expected: h.Expected, state: State) -> Findings:
    """Q7: A raised limit or a new queue wakes the pods that waited for it."""
    return overdue.under("Q7", expected, state)


def lends(expected: h.Expected, state: State) -> Findings:
    """Q8: While a device is idle and a pod may have it, some such pod runs."""
    return overdue.under("Q8", expected, state)
