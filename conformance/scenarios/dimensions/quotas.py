"""Quotas of zero, exact ones and changed ones, over several containers, cards, nodes and namespaces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from conformance.audit.room import Request, Room
from conformance.model.hardware import Family
from conformance.model.resources import DEVICE_MEMORY
from conformance.model.share import Container, Share, Vgpu
from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.scene import Scene
from conformance.scenarios.steps import Quota, Step, Submit

_NAMESPACES = ("team", "team-b")
"""One name is the start of the other."""
SPLITS = ("one", "containers", "cards", "sidecar", "init")


def left(scene: Scene, namespace: str) -> int:
    scene.await_ends()
    return max(0, dict(scene.state.quota(namespace)).get(DEVICE_MEMORY, 0) - _used(scene, namespace))


def _used(scene: Scene, namespace: str) -> int:
    return Room(scene.state, must=False).quota_used(Request((), namespace), scene.hardware)[DEVICE_MEMORY]


def split(memory: int, how: str) -> tuple[Share | Container, ...]:
    """A pod that is charged that much, or one MiB more where it must be even."""
    half = max(1, memory // 2)
    rest = Vgpu(max(1, memory - half))
    return {
        "one": (Vgpu(memory),),
        "containers": (Vgpu(half), rest),
        "cards": (replace(rest, count=2),),
        "sidecar": (Container(Vgpu(half), role="sidecar"), rest),
        "init": (Container(Vgpu(memory), role="init"), Vgpu(memory)),
    }[how]


class Quotas(Dimension):
    name = "quotas"

    def applies(self, family: Family, features: Sequence[str]) -> bool:
        return "quota" in features

    def opening(self, draw: Draw) -> Iterator[Step]:
        """Both ends of the range, in either order, as a bug at the first hides the second."""
        ends = [self._of_zero(draw), self._of_some(draw)]
        draw.chance.shuffle(ends)
        yield from chain(*ends)

    def _of_zero(self, draw: Draw) -> Iterator[Step]:
        yield Quota(0, _NAMESPACES[1])
        yield replace(draw.plain(draw.share()), namespace=_NAMESPACES[1])

    def _of_some(self, draw: Draw) -> Iterator[Step]:
        memory = draw.scene.hardware.memory * draw.chance.choice((3, 5, 12)) // 10
        yield Quota(memory, _NAMESPACES[0])
        for how in draw.chance.sample(SPLITS, len(SPLITS)):
            yield replace(draw.plain(*split(memory + 1, how)), namespace=_NAMESPACES[0])

    def offer(self, draw: Draw) -> Iterator[Step]:
        scene, namespace = draw.scene, _NAMESPACES[0]
        # A target gets its whole period to hear of each change, so there are few.
        if draw.happens(0.25):
            namespace = draw.chance.choice(_NAMESPACES)
            used = _used(scene, namespace)
            yield Quota(
                draw.chance.choice((0, 0, used, used // 2, used + 3000, None)), namespace, kept=draw.happens(0.5)
            )
        for extra in (1, 1, 0):
            if memory := left(scene, namespace) + extra:
                parts = split(memory if extra or draw.happens(0.5) else max(1, memory // 2), draw.chance.choice(SPLITS))
                yield replace(draw.plain(*parts), namespace=namespace)

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        return replace(submit, namespace=draw.chance.choice(_NAMESPACES))

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Quota):
            yield "quota lifted" if step.memory is None else "quota" if step.memory else "quota of zero"

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Quota) and step.memory == 0:
            yield replace(step, memory=1)
        if isinstance(step, Quota):
            yield replace(step, kept=False)
