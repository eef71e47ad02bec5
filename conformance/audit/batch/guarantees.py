"""What is a queue's own, and what it borrows."""

from collections.abc import Sequence

from conformance.audit.batch.demands import Demand, terms_of
from conformance.audit.pods import PodState
from conformance.audit.queues import queue_and_ancestors, usage
from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.devices.shapes import resource_of, shape_of
from conformance.model.resources import exceeds, total
from conformance.model.share import Container, Share


def borrows(pod: PodState, holders: Sequence[PodState], state: State) -> bool:
    """Whether its queue, with these holders, has more than is its own."""
    queue = state.queue(terms_of(pod).queue)
    return queue is None or exceeds(usage(queue, holders, state), queue.guarantee)


def within_guarantee(demand: Demand, holders: Sequence[PodState], state: State) -> bool:
    asked, queues = total([demand.first.charge] * demand.count), queue_and_ancestors(demand.terms.queue, state)
    return not any(exceeds(usage(queue, holders, state) + asked, queue.guarantee) for queue in queues)


def guarantees_fit(state: State) -> bool:
    """Those that add up to more than the cluster, or than their parent's, may be scaled down."""
    queues = [queue for name in state.queues if (queue := state.queue(name))]
    below = {name: total(q.guarantee for q in queues if q.parent == name) for name in ("", *state.queues)}

    def cluster_holds_them(share: Share) -> bool:
        pod = (Container(share),)
        needed = max(-(-below[""][name] // each) for name, each in state.charge_for(pod))
        return Room(state, must=True, holders=[]).count(Request(pod, namespace=None), needed) == needed

    fit_parents = not any(exceeds(below[queue.name], queue.guarantee) for queue in queues)
    return fit_parents and all(map(cluster_holds_them, {queue.share for queue in queues}))


def adds_up(demand: Demand, holders: Sequence[PodState], state: State) -> bool:
    """Whether the free parts of all devices together come to what it asks for."""
    nodes = state.hardware.values()
    cluster = total(((resource_of(n.geometry.shape), shape_of(n).capacity(d)),) for n in nodes for d in n.devices)
    charges = [*(pod.charge for pod in holders), *[demand.first.charge] * demand.count]
    return bool(cluster) and not exceeds(total(charges), tuple(cluster.items()))
