"""What a dimension is, and what it draws from."""

import random
from collections.abc import Iterator, Sequence
from itertools import count
from typing import ClassVar

from conformance.model.batch import Queue
from conformance.model.hardware import Family
from conformance.model.share import Container, Share, Vgpu
from conformance.scenarios.scene import Scene
from conformance.scenarios.steps import Step, Submit

_MOST_SLOTS = 13


class Draw:
    """The chance, the names and the scene of one scenario."""

    def __init__(
        self,
        scene: Scene,
        chance: random.Random,
        dimensions: Sequence["Dimension"] = (),
        shape: tuple[Container, ...] = (),
        turn: int = 0,
    ) -> None:
        self.turn = turn
        """Which of its leading dimension's `turns` it is."""
        self._shape = tuple(each.share if each.share and each.role == "main" else each for each in shape)
        self.scene, self.chance, self._dimensions = scene, chance, dimensions
        self.seat: Share | None = None
        """The share in which its batch pods and queues count, once it has any."""
        self.queues: list[Queue] = []
        self._numbers = count(1)

    def happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def name(self, stem: str = "pod") -> str:
        return f"{stem}-{next(self._numbers)}"

    def share(self) -> Share:
        return self.chance.choice(self.scene.ordinary())

    def plain(self, *parts: Share | Container) -> Submit:
        if not parts and self._shape and self.happens(0.7) and self.scene.allows(Submit("sample", self._shape)):
            parts = self._shape
        return Submit(self.name(), parts or (self.share(),))

    def pod(self, *parts: Share | Container) -> Submit:
        return self.varied(self.plain(*parts))

    def varied(self, submit: Submit) -> Submit:
        """As some of the scenario's dimensions change it. A change that the target has no words for is dropped."""
        for dimension in self._dimensions:
            if self.happens(0.6) and self.scene.allows(varied := dimension.vary(submit, self)):
                submit = varied
        return submit

    def at_the_edge(self) -> Iterator[Submit]:
        """One unit more than is left, and then all that is left. A leak or a free ride fails one of the two."""
        if self.scene.hardware.has("amounts") and self.happens(0.12):
            yield from self.every_slot()
            return
        most, over = self.chance.choice(self.scene.edges())
        yield self.plain(over)
        if most:
            yield self.plain(most)

    def every_slot(self) -> Iterator[Submit]:
        """The smallest vGPU shares, until one has had no room."""
        for _ in range(_MOST_SLOTS):
            last = not self.scene.has_room(Vgpu(1))
            yield self.plain(Vgpu(1))
            if last:
                return

    def fill(self) -> Iterator[Submit]:
        for _ in range(40):
            fitting = [most for most, _ in self.scene.edges() if most]
            if not fitting:
                return
            yield self.plain(fitting[0])


class Dimension:
    """One way in which scenarios differ. It offers steps or changes pods, and knows how to undo either."""

    name: ClassVar[str]
    hardware: ClassVar[str] = ""
    """That of a scenario which it leads, if not any will do."""
    turns: ClassVar[int] = 1
    """How many scenarios it leads, for each one that another does."""
    batch: ClassVar[bool] = False
    """Whether its pods are batch pods. A scenario has only such dimensions, or none."""

    def applies(self, family: Family, features: Sequence[str]) -> bool:
        return True

    def opening(self, draw: Draw) -> Iterator[Step]:
        return iter(())

    def offer(self, draw: Draw) -> Iterator[Step]:
        """A few steps. Each is played before the next is drawn."""
        yield draw.pod()

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        return submit

    def traits(self, step: Step) -> Iterator[str]:
        """What is special about a step. Findings are told apart by these, and coverage is counted in them."""
        return iter(())

    def joint_traits(self, steps: Sequence[Step]) -> Iterator[str]:
        """What is special about some steps together, and about none alone."""
        return iter(())

    def simpler(self, step: Step) -> Iterator[Step]:
        """Steps with less that is special, the simplest first."""
        return iter(())
