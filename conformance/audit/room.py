"""The one answer to "is there room?": on the devices and the node, under the namespace's quota, and in the queue."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from math import inf
from typing import Self

from conformance.audit.pods import PodState
from conformance.audit.queues import under_limits
from conformance.audit.state import State
from conformance.devices.fit import pods_that_fit
from conformance.devices.shapes.amounts import memory_asked
from conformance.model.hardware import Hardware
from conformance.model.resources import DEVICE_MEMORY, headroom, total
from conformance.model.share import Container


@dataclass(frozen=True)
class Request:
    """What one pod asks for, and where."""

    containers: tuple[Container, ...]
    namespace: str | None = ""
    """None asks about the devices, whatever any quota says."""
    only_on: str = ""
    queue: str = ""
    own: Sequence[PodState] = field(default=(), compare=False)
    """The pods that ask, if they exist already. They are taken to hold nothing."""

    @classmethod
    def of(cls, pod: PodState, *alike: PodState) -> Self:
        return cls(pod.as_written, pod.namespace, pod.only_on, pod.terms.queue if pod.terms else "", (pod, *alike))


@dataclass(frozen=True)
class Room:
    """The room that a target *must* find, however it counts, or all that it *may*."""

    state: State
    _: KW_ONLY
    must: bool
    holders: Sequence[PodState] | None = None
    """The pods that would hold devices at some other moment. By default, those that do now."""
    since: float = inf
    """A queue has the loosest limit that it has had since then."""

    def nodes(self, request: Request) -> list[str]:
        """Those on which such a pod fits."""
        return [node for node in self.state.hardware if self._open(node, request) and self.on(node, request)]

    def count(self, request: Request, most: int, among: Collection[str] | None = None) -> int:
        """How many such pods fit together, up to `most`."""
        nodes = (node for node in self.state.hardware if (among is None or node in among) and self._open(node, request))
        places = {node: count for node in nodes if (count := self.on(node, request, most))}
        # A percentage costs a quota more on a larger card, and the target chooses the node.
        allowed = (min if self.must else max)((self._allowed(node, request) for node in places), default=0)
        return int(min(most, sum(places.values()), allowed))

    def on(self, node: str, request: Request, most: int = 1) -> int:
        """How many fit on this node, up to `most`, whether or not it takes pods."""
        state, must = self.state, self.must
        # A count of zero may be refused. Pods that the history does not show may hold a node's CPU and memory.
        if must and any(each.requests or (each.share and not each.share.count) for each in request.containers):
            return 0
        holders = state.pods_on(node) if self.holders is None else self.holders
        there = [pod for pod in self._holding(holders, request) if pod.seen.node == node]
        if must and any(pod.grant_unknown for pod in there):
            return 0
        hardware, containers = state.hardware[node], tuple(map(state.as_meant, request.containers))
        allocatable = state.nodes[node].allocatable if node in state.nodes else ()
        requests = total(pod.charge for pod in there if not pod.containers_finished)
        on_node = headroom(allocatable, requests, total([state.charge_for(containers)]))
        most = int(max(0, min(most, on_node, self._allowed(node, request))))
        return pods_that_fit(containers, hardware, state.held_by(there, node, at_most=must), must=must, most=most)

    def first_that_fits(self, waiting: Iterable[PodState]) -> PodState | None:
        """Of pods that are alike, only one is tried."""
        return next((each.own[0] for each in dict.fromkeys(map(Request.of, waiting)) if self.nodes(each)), None)

    def quota_used(self, request: Request, hardware: Hardware) -> Counter[str]:
        """Kubernetes' own quotas charge a pod that waits too, and nobody has to evict to free a quota."""
        state, pods = self.state, self.state.pods.values()
        holders = self._holding(pods if self.holders is None else self.holders, request)
        live = [pod for pod in pods if pod.ended_at is None and pod not in request.own] if self.must else []
        used = Counter[str]()
        for pod in (pod for pod in dict.fromkeys([*holders, *live]) if pod.namespace == request.namespace):
            asked = self._asked_of_quota(pod.containers, hardware)
            if pod.bound_at is not None:
                asked[DEVICE_MEMORY] = state.memory_in(pod.held(at_most=self.must), pod.seen.node)
            used += asked
        return used

    def _open(self, node: str, request: Request) -> bool:
        """A node that is shut now may be open at another moment."""
        seen = self.state.nodes.get(node)
        may = self.holders is not None or (seen is not None and seen.schedulable)
        return request.only_on in ("", node) and (self.state.in_service(node) if self.must else may)

    def _holding(self, pods: Iterable[PodState], request: Request) -> list[PodState]:
        return [pod for pod in pods if (pod.holds or self.holders is not None) and pod not in request.own]

    def _allowed(self, node: str, request: Request) -> float:
        """How many the quota and the queue let in. A queue need not count its terminating pods."""
        state, allowed = self.state, inf
        hardware, containers = state.hardware[node], tuple(map(state.as_meant, request.containers))
        created = request.own[0].created_at if request.own and not self.must else inf
        if request.namespace is not None and (quota := state.quota(request.namespace, since=created)):
            allowed = headroom(quota, self.quota_used(request, hardware), self._asked_of_quota(containers, hardware))
        if request.queue:
            holders = self._holding(state.pods.values() if self.holders is None else self.holders, request)
            counted = [pod for pod in holders if self.must or pod.left_at is None]
            allowed = min(
                allowed, under_limits(request.queue, state.charge_for(containers), counted, state, self.since)
            )
        return allowed

    def _asked_of_quota(self, containers: tuple[Container, ...], hardware: Hardware) -> Counter[str]:
        counted = [container for container in containers if self.must or container.role != "init"]
        largest = max((hardware.memory_of(each.id) for each in hardware.devices), default=0)
        card, asked = largest if self.must else hardware.memory, total(each.requests for each in counted)
        shares = (each.share for each in counted if each.share)
        asked[DEVICE_MEMORY] = sum(memory_asked(share, card, at_most=self.must) * share.count for share in shares)
        return asked
