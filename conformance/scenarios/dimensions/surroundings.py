"""What has nothing to do with devices: a pod's owner, node selector and class, and what other programs do nearby."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.steps import Meddle, Step, Submit


class Surroundings(Dimension):
    name = "surroundings"

    def opening(self, draw: Draw) -> Iterator[Step]:
        yield from [Meddle("scrapes")] * draw.happens(0.3)

    def offer(self, draw: Draw) -> Iterator[Step]:
        yield self.vary(draw.pod(), draw)
        if draw.scene.state.quotas and draw.happens(0.5):
            namespace = draw.chance.choice(sorted(draw.scene.state.quotas))
            yield Meddle(draw.chance.choice(("unrelated-quota", "looser-quota")), namespace)
        else:
            yield Meddle("labels")
        yield from draw.at_the_edge()

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        cards, names = draw.scene.hardware.has("amounts"), [pod.name for pod in draw.scene.live]
        original = draw.chance.choice(names) if cards and names and draw.happens(0.2) else ""
        return replace(
            submit,
            copies=original if draw.scene.allows(replace(submit, copies=original)) else "",
            burstable=draw.happens(0.4),
            # A real runtime shows a privileged container every device file, which is how Neuron's are granted.
            privileged=cards and draw.happens(0.1),
            node=draw.chance.randrange(len(draw.scene.nodes)) if draw.happens(0.4) else None,
            owner="app" if draw.happens(0.5) else "",
        )

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Meddle):
            yield step.how
        if isinstance(step, Submit):
            marks = {"burstable": step.burstable, "privileged": step.privileged, "owner": step.owner}
            marks |= {"node selector": step.node is not None, "copied records": step.copies}
            yield from (mark for mark, on in marks.items() if on)

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Submit):
            yield from (replace(step, burstable=False), replace(step, privileged=False))
            yield from (replace(step, owner=""), replace(step, node=None), replace(step, copies=""))
