"""Amounts at the edges: of the type, of the card, and of the room that is left."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.devices.shapes import shape_of
from conformance.devices.shares import oddities, plainer
from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.dimensions.shapes import with_containers
from conformance.scenarios.steps import Step, Submit, containers_of, shares_of


class Quantities(Dimension):
    name = "quantities"

    def offer(self, draw: Draw) -> Iterator[Step]:
        for _ in range(3):
            yield self.vary(draw.pod(), draw)
        yield from draw.at_the_edge()

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        sort = draw.chance.choice(list(shape_of(draw.scene.hardware).odd_quantities().values()))
        share, containers = draw.chance.choice(sort), list(containers_of(submit))
        index = draw.chance.choice([number for number, each in enumerate(containers) if each.share])
        if len(containers) > 1 and (not share.count or type(share) is not type(containers[index].share)):
            return submit
        containers[index] = replace(containers[index], share=share)
        return with_containers(submit, containers)

    def traits(self, step: Step) -> Iterator[str]:
        for share in shares_of(step) if isinstance(step, Submit) else ():
            yield from oddities(share)

    def simpler(self, step: Step) -> Iterator[Step]:
        if not isinstance(step, Submit):
            return
        containers = containers_of(step)
        for share in dict.fromkeys(shares_of(step)):
            for plain in dict.fromkeys(plainer(share)):
                # Neuron's cores and devices do not mix in one pod.
                if plain != share and (type(plain) is type(share) or len(set(shares_of(step))) == 1):
                    changed = [replace(each, share=plain) if each.share == share else each for each in containers]
                    yield with_containers(step, changed)
