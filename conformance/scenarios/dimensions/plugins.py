"""What only a target's own device plugin can get wrong: failures that it hears of once, and refused writes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from conformance.model.features import OWN_PLUGIN
from conformance.model.hardware import Family
from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.steps import Drain, Fault, Heal, PluginFault, Step


class Plugins(Dimension):
    name = "plugins"

    def applies(self, family: Family, features: Sequence[str]) -> bool:
        return OWN_PLUGIN in features

    def offer(self, draw: Draw) -> Iterator[Step]:
        node = draw.chance.randrange(len(draw.scene.nodes))
        restart = Fault("kubelet-restart", node=node)
        yield Drain()
        if draw.happens(0.25):
            yield Fault("node-write-refused")
        else:
            yield from [restart] * draw.happens(0.4)
            kind = draw.chance.choice((Fault("device-failed"), Fault("device-lost")))
            yield replace(kind, node=node, device=draw.chance.randrange(8), lasts=True)
            yield from [restart] * draw.happens(0.4)
            yield from draw.fill()
            yield replace(draw.pod(), waits=True)
            yield Heal()
        yield from draw.at_the_edge()

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Fault) and step.kind in get_args(PluginFault):
            yield step.kind
