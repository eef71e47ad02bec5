"""A scenario in play, as whoever chooses its next step sees it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from conformance.audit.pods import PodState
from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.devices.counters import left_on_cards
from conformance.devices.shapes import shape_of
from conformance.harness.manifests import named
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Share, Vgpu
from conformance.scenarios.needs import needs
from conformance.scenarios.steps import Step, Submit


@dataclass(frozen=True)
class Scene:
    state: State
    """Only to be read while no event is being recorded."""
    unit: Callable[[], Share]
    can_submit: Callable[[tuple[Container, ...]], bool]
    """Whether the dialect can express such a pod."""
    await_ends: Callable[[], None] = lambda: None
    """The room that is left is known only once the pods that are ending have ended."""

    @property
    def nodes(self) -> list[Hardware]:
        return [self.state.hardware[name] for name in sorted(self.state.hardware)]

    @property
    def hardware(self) -> Hardware:
        return self.nodes[0]

    @property
    def live(self) -> list[PodState]:
        return [pod for pod in self.state.pods.values() if pod.ended_at is None and not (pod.ending or pod.forced)]

    def allows(self, step: Step) -> bool:
        """Whether the target claims what the step needs, and its dialect can say it."""
        claimed = self.state.trial.features if self.state.trial else ()
        expressible = not isinstance(step, Submit) or self.can_submit(named(step.parts))
        return expressible and needs(step, self.unit()) <= set(claimed)

    def can_ask(self, share: Share) -> bool:
        return self.allows(Submit("sample", (share,)))

    def has_room(self, *parts: Share | Container, namespace: str = "") -> bool:
        self.await_ends()
        return bool(Room(self.state, must=True).nodes(Request(named(parts), namespace)))

    def room_for(self, share: Share, most: int) -> int:
        """How many pods of this share must fit."""
        self.await_ends()
        return Room(self.state, must=True).count(Request(named([share])), most)

    def ordinary(self) -> list[Share]:
        """Everyday shares of this hardware that the target can be asked for, `unit` first."""
        return list(dict.fromkeys([self.unit(), *filter(self.can_ask, shape_of(self.hardware).everyday())]))

    def edges(self) -> list[tuple[Share | None, Share]]:
        """For each measure of a device: the most that must still fit, if anything does, and one unit more."""
        self.await_ends()
        pairs = [
            (most if most and self.can_ask(most) and self.has_room(most) else None, over)
            for most, over in self._edges()
            if self.can_ask(over)
        ]
        return pairs or [(self.unit() if self.has_room(self.unit()) else None, self.unit())]

    def _edges(self) -> Iterator[tuple[Share | None, Share]]:
        if self.hardware.has("amounts"):
            held = ((each, self.state.held_on(node, at_most=False)) for node, each in self.state.hardware.items())
            left = [card for hardware, used in held for card in left_on_cards(hardware, used)]
            memory = max(0, *(memory for memory, _ in left))
            yield Vgpu(memory) if memory else None, Vgpu(memory + 1)
            if (compute := max(0, *(compute for _, compute in left))) < 100:
                yield Vgpu(1, compute=compute) if compute else None, Vgpu(1, compute=compute + 1)
            return
        for single in shape_of(self.hardware).singles() or self.ordinary():
            fitting = list(takewhile(self.has_room, (replace(single, count=count) for count in range(1, 5))))
            yield fitting[-1] if fitting else None, replace(single, count=len(fitting) + 1)
