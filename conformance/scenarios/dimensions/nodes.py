"""Several nodes with several devices each, filled to the last one, by pods that come alone or all at once."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.model.share import Vgpu
from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.steps import AddNodes, Step, Submit

_MOST_AT_ONCE = 24


class Nodes(Dimension):
    name = "nodes"

    def opening(self, draw: Draw) -> Iterator[Step]:
        yield AddNodes(draw.chance.choice((1, 2)))

    def offer(self, draw: Draw) -> Iterator[Step]:
        yield draw.pod()
        yield from draw.fill()
        yield from draw.at_the_edge()
        if len(draw.scene.nodes) < 4 and draw.happens(0.15):
            yield replace(draw.pod(), waits=True)
            yield AddNodes()

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, AddNodes):
            yield "several nodes"

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, AddNodes) and step.count > 1:
            yield AddNodes()


class Arrivals(Dimension):
    name = "arrivals"

    def offer(self, draw: Draw) -> Iterator[Step]:
        if draw.happens(0.3):
            # Small shares, until a card has no slot left.
            share = Vgpu(100) if draw.scene.hardware.has("amounts") else draw.share()
            pods = [draw.plain(share) for _ in range(min(max(4, draw.scene.hardware.split + 1), _MOST_AT_ONCE))]
        else:
            pods = [draw.pod() for _ in range(draw.chance.randint(2, 6))]
        yield from (replace(pod, burst=True) for pod in pods)
        yield from draw.at_the_edge()

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        waiting = sum(pod.waiting for pod in draw.scene.live)
        return replace(submit, waits=waiting < 3 and draw.happens(0.5))

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Submit):
            yield from (mark for mark, present in {"burst": step.burst, "waiting pod": step.waits}.items() if present)

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Submit):
            yield from (replace(step, burst=False), replace(step, waits=False))
