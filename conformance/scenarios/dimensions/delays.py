"""Caches that are behind: lists that are slow at the target's start, and watches that lag under arriving pods."""

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from conformance.model.share import Share
from conformance.proxy.delays import Reads
from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.dimensions.faults import meanwhile
from conformance.scenarios.steps import Fault, Heal, Step

_MOST_AT_ONCE = 16


def overflow(draw: Draw, share: Share) -> Iterator[Step]:
    """One pod more than there is room for. They are counted first, as none need be placed before the next comes."""
    for _ in range(draw.scene.room_for(share, _MOST_AT_ONCE) + 1):
        yield draw.plain(share)


class Delays(Dimension):
    name = "delays"

    def offer(self, draw: Draw) -> Iterator[Step]:
        yield draw.pod()
        reads: Reads = draw.chance.choice(("pods", *get_args(Reads)))
        if draw.happens(0.5):
            # A target that answers too early needs someone to answer.
            yield replace(draw.plain(draw.chance.choice(draw.scene.edges())[1]), waits=True)
            yield Fault("slow-start", reads=reads)
        else:
            yield Fault("lagging", reads=reads, lasts=True)
            yield from meanwhile(draw) if draw.happens(0.5) else overflow(draw, draw.share())
            yield Heal()
        yield from draw.at_the_edge()

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Fault) and step.reads != "pods":
            yield f"late {step.reads}"

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Fault):
            yield replace(step, reads="pods")
