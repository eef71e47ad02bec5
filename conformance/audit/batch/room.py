"""Whether a demand has room, on the devices and in its queue, beside a given set of holders."""

from collections import Counter
from collections.abc import Iterator, Sequence

from conformance.audit.batch.demands import Demand, terms_of
from conformance.audit.pods import PodState
from conformance.audit.state import State
from conformance.devices.fit import placements, pod_fits
from conformance.devices.shapes import amount, shape_of
from conformance.model.batch import Queue
from conformance.model.grant import Part
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Share

_NOW = float("inf")


def pods_that_fit(
    containers: tuple[Container, ...], hardware: Hardware, used: Sequence[Part], *, must: bool, most: int
) -> int:
    """How many such pods fit on one node, up to `most`."""
    shares, taken = [container.share for container in containers if container.share], list(used)
    for count in range(most):
        if len(shares) == 1 and shares[0].count == 1:
            # Wherever one goes, it leaves as much for the others.
            if (grant := next(placements(shares[0], hardware, taken, must=must), None)) is None:
                return count
            taken += grant
        elif shares and not pod_fits(containers * (count + 1), hardware, used, must=must):
            return count
    return most


def room_on(
    node: str, containers: tuple[Container, ...], holders: Sequence[PodState], state: State, *, must: bool, most: int
) -> int:
    there = [pod for pod in holders if pod.seen.node == node]
    if must and (not state.in_service(node) or any(pod.grant_unknown for pod in there)):
        return 0
    used = state.held_by(there, node, at_most=must)
    return pods_that_fit(containers, state.hardware[node], used, must=must, most=most)


def room(containers: tuple[Container, ...], holders: Sequence[PodState], state: State, *, must: bool, most: int) -> int:
    return min(most, sum(room_on(node, containers, holders, state, must=must, most=most) for node in state.hardware))


def room_now(share: Share, state: State, most: int) -> int:
    """How many pods of this share must fit beside those that hold devices, up to `most`."""
    holders = [pod for pod in state.pods.values() if pod.holds]
    return room((Container(share),), holders, state, must=True, most=most)


def fits_devices(demand: Demand, holders: Sequence[PodState], state: State, *, must: bool) -> bool:
    """Nobody has to find a packing of unlike members, and anybody may."""
    if not (demand.complete and demand.alike):
        return demand.complete and not must
    return room(demand.first.containers, holders, state, must=must, most=demand.count) == demand.count


def queue_and_ancestors(name: str, state: State) -> Iterator[Queue]:
    """The queue and its ancestors, as far as they exist."""
    for _ in state.queues:
        if (queue := state.queue(name)) is None:
            return
        yield queue
        name = queue.parent


def charge(pod: PodState, state: State) -> int:
    return sum(_amount(each.share, state) for each in pod.containers if each.share and each.role != "init")


def worth(queue: Queue, pods: int, state: State) -> int:
    return pods * _amount(queue.share, state)


def tenants(queue: Queue, holders: Sequence[PodState], state: State) -> list[PodState]:
    return [
        pod
        for pod in holders
        if any(queue.name == each.name for each in queue_and_ancestors(terms_of(pod).queue, state))
    ]


def usage(queue: Queue, holders: Sequence[PodState], state: State) -> int:
    return sum(charge(pod, state) for pod in tenants(queue, holders, state))


def limit_of(queue: Queue, state: State, *, since: float = _NOW) -> float:
    """The loosest that has been in force since then. A pod may be let in long before it is bound."""
    changes = state.queues[queue.name]
    first = max((place for place, change in enumerate(changes) if change.at <= since), default=0)
    return max(
        worth(then, then.limit, state) if (then := change.queue) and then.limit is not None else float("inf")
        for change in changes[first:]
    )


def spare(demand: Demand, holders: Sequence[PodState], state: State, *, since: float = _NOW) -> float:
    """What the tightest limit above the demand would have left. None binds a pod that asks for no device."""
    asked = demand.count * charge(demand.first, state)
    queues = queue_and_ancestors(demand.terms.queue, state) if demand.first.wants_device else ()
    left = (limit_of(queue, state, since=since) - usage(queue, holders, state) - asked for queue in queues)
    return min(left, default=float("inf"))


def within_guarantee(demand: Demand, holders: Sequence[PodState], state: State) -> bool:
    asked = demand.count * charge(demand.first, state)
    queues = queue_and_ancestors(demand.terms.queue, state)
    return all(usage(queue, holders, state) + asked <= worth(queue, queue.guarantee, state) for queue in queues)


def guarantees_fit(state: State) -> bool:
    """Those that add up to more than the cluster, or than their parent's, may be scaled down."""
    queues = [queue for name in state.queues if (queue := state.queue(name))]
    promised_below = Counter[str]()
    for queue in queues:
        promised_below[queue.parent] += worth(queue, queue.guarantee, state)

    def cluster_in(share: Share) -> int:
        each = _amount(share, state)
        return each * room((Container(share),), [], state, must=True, most=-(-promised_below[""] // each))

    return all(promised_below[queue.name] <= worth(queue, queue.guarantee, state) for queue in queues) and all(
        promised_below[""] <= cluster_in(share) for share in {queue.share for queue in queues}
    )


def adds_up(demand: Demand, holders: Sequence[PodState], state: State) -> bool:
    """Whether the free parts of all devices together come to what it asks for."""
    total = sum(shape_of(node).capacity(each) for node in state.hardware.values() for each in node.devices)
    return demand.count * charge(demand.first, state) <= total - sum(charge(pod, state) for pod in holders)


def _amount(share: Share, state: State) -> int:
    return amount(share, next(iter(state.roomiest.values())))
