"""What a queue holds, and what its limit and its guarantee leave, beside a given set of holders."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf

from conformance.audit.pods import PodState
from conformance.audit.state import State
from conformance.model.batch import QueueLimits
from conformance.model.resources import Resources, headroom, loosest, total


def queue_and_ancestors(name: str, state: State) -> Iterator[QueueLimits]:
    """The queue and its ancestors, as far as they exist."""
    for _ in state.queues:
        if (queue := state.queue(name)) is None:
            return
        yield queue
        name = queue.parent


def tenants(queue: QueueLimits, holders: Sequence[PodState], state: State) -> list[PodState]:
    return [pod for pod in holders if pod.terms and queue in queue_and_ancestors(pod.terms.queue, state)]


def usage(queue: QueueLimits, holders: Sequence[PodState], state: State) -> Counter[str]:
    return total(pod.charge for pod in tenants(queue, holders, state))


def limit_of(queue: QueueLimits, state: State, *, since: float = inf) -> Resources:
    """The loosest that has been in force since then. A pod may be let in long before it is bound."""
    changes = state.queues[queue.name]
    first = max((place for place, change in enumerate(changes) if change.at <= since), default=0)
    return loosest(change.queue.limit if change.queue else () for change in changes[first:])


def under_limits(name: str, charge: Resources, holders: Sequence[PodState], state: State, since: float = inf) -> float:
    """How many pods of that charge the tightest limit, of the queue or of one above it, lets in."""
    queues, asked = queue_and_ancestors(name, state), total([charge])
    return min(
        (headroom(limit_of(q, state, since=since), usage(q, holders, state), asked) for q in queues), default=inf
    )
