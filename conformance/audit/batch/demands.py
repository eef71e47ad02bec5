"""Who wants devices: a lone pod, or the members that a gang still needs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from conformance.audit.pods import PodState
from conformance.audit.queues import under_limits
from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.model.batch import Gang, Terms


@dataclass(frozen=True)
class GangState:
    gang: Gang
    members: list[PodState]
    """Every one that it has had since it last had none."""

    @property
    def placed(self) -> list[PodState]:
        return [pod for pod in self.members if pod.settled_in]

    @property
    def succeeded(self) -> list[PodState]:
        return [pod for pod in self.members if pod.seen.phase == "Succeeded" and pod.left_at is None]

    @property
    def missing(self) -> int:
        return max(0, self.gang.minimum - len(self.placed) - len(self.succeeded))

    @property
    def was_whole(self) -> bool:
        return sum(pod.bound_at is not None for pod in self.members) >= self.gang.minimum

    @property
    def lost(self) -> list[PodState]:
        """Those that have failed or were deleted."""
        return [pod for pod in self.members if pod.left_at is not None or pod.seen.phase == "Failed"]


@dataclass(frozen=True)
class Demand:
    pods: list[PodState]
    count: int = 1
    """How many of them have to be placed together."""
    gang: GangState | None = None

    @property
    def first(self) -> PodState:
        return self.pods[0]

    @property
    def terms(self) -> Terms:
        return terms_of(self.first)

    @property
    def complete(self) -> bool:
        """Whether as many exist as have to be placed."""
        return len(self.pods) >= self.count

    @property
    def alike(self) -> bool:
        return all((pod.containers, pod.only_on) == (self.first.containers, self.first.only_on) for pod in self.pods)

    @property
    def request(self) -> Request:
        return Request.of(*self.pods[: self.count])

    def fits(self, room: Room, *, devices_only: bool = False) -> bool:
        """Nobody has to find a packing of unlike members, and anybody may, within the queue's limit."""
        request = replace(self.request, namespace=None, queue="") if devices_only else self.request
        if self.complete and self.alike:
            return room.count(request, self.count) == self.count
        allowed = under_limits(request.queue, self.first.charge, room.holders or [], room.state, room.since)
        return self.complete and not room.must and allowed >= self.count

    def __str__(self) -> str:
        if self.gang is None:
            return f"pod {self.first.name} ({self.first.asks}, {self.terms})"
        return f"gang {self.gang.gang.name} ({self.count} more of {self.first.asks}, {self.terms})"


def terms_of(pod: PodState) -> Terms:
    return pod.terms or Terms()


def gang_of(pod: PodState, state: State) -> GangState | None:
    gang = terms_of(pod).gang
    return GangState(gang, state.gangs[pod.gang_key]) if gang else None


def gangs(state: State) -> list[GangState]:
    return [gang for members in state.gangs.values() if (gang := gang_of(members[-1], state))]


def demands_of(pods: Iterable[PodState], state: State) -> list[Demand]:
    """What these pods come to. Members above a gang's minimum are one demand for a single pod."""
    lone, by_gang = [], dict[tuple[str, int], list[PodState]]()
    for pod in pods:
        if terms_of(pod).gang:
            by_gang.setdefault(pod.gang_key, []).append(pod)
        else:
            lone.append(Demand([pod]))
    together = ((members, gang_of(members[0], state)) for members in by_gang.values())
    return [*lone, *(Demand(members, max(1, gang.missing), gang) for members, gang in together if gang)]


def waiting(state: State) -> list[Demand]:
    return demands_of((pod for pod in state.pods.values() if pod.waiting and not pod.ending), state)
