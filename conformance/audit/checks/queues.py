"""Queues, whatever the policy. The order in which pods are served, and fair shares, are the target's own affair."""

from conformance.audit.batch.demands import terms_of
from conformance.audit.findings import Findings
from conformance.audit.queues import limit_of, queue_and_ancestors, tenants, usage
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.resources import describe_resources, exceeds
from conformance.model.verdict import Breach, Violation


def within_limit(seen: h.PodSeen, state: State) -> Findings:
    """Q1: No pod is bound that takes its queue, or one above it, past the limit. Terminating pods need not count."""
    pod = state.pods[seen.uid]
    if pod.bound_at != seen.at or not terms_of(pod).queue:
        return
    holders = [other for other in state.pods.values() if other.settled_in]
    for queue in queue_and_ancestors(terms_of(pod).queue, state):
        limit = tuple(each for each in limit_of(queue, state, since=pod.created_at) if each[0] in dict(pod.charge))
        if exceeds(usage(queue, holders, state), limit):
            names = "; ".join(f"pod {each.name} has {each.asks}" for each in tenants(queue, holders, state))
            message = f"pod {pod.name} took queue {queue.name} over its limit of {describe_resources(limit)}: {names}"
            yield Violation(Breach.PLACED_WITHOUT_ROOM, seen.at, message, (pod.uid,))
