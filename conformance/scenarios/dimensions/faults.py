"""Faults of the target, of its writes and of the nodes: alone, and two or more together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, get_args

from conformance.faults import FAULTS, names
from conformance.faults.injector import Group
from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.dimensions.endings import WAYS
from conformance.scenarios.steps import (
    AddNodes,
    End,
    Fault,
    Heal,
    Quota,
    Step,
    Submit,
    WriteFault,
    lasts_until_healed,
)


def _weighted(*groups: Group) -> list[Any]:
    return [name for name in names(*groups) for _ in range(FAULTS[name].weight)]


def any_fault(draw: Draw, kinds: Sequence[Any] = ()) -> Fault:
    faults = [
        Fault(kind, node=0 if FAULTS[kind].group == "target" else draw.chance.randrange(len(draw.scene.nodes)))
        for kind in kinds or _weighted("target", "node", "plugin", "change")
    ]
    fault = draw.chance.choice([each for each in faults if draw.scene.allows(each)] or faults)
    return replace(fault, device=draw.chance.randrange(8)) if FAULTS[fault.kind].of_device else fault


def meanwhile(draw: Draw) -> Iterator[Step]:
    """What happens while a fault lasts."""
    for _ in range(draw.chance.randint(1, 3)):
        live = draw.scene.live
        if live and draw.happens(0.5):
            pod = draw.chance.choice(live)
            yield End(pod.name, draw.chance.choice(WAYS), namespace=pod.namespace)
        elif draw.happens(0.25):
            yield any_fault(draw)
        elif draw.happens(0.25):
            yield from _change(draw)
        elif draw.happens(0.25):
            yield from draw.at_the_edge()
        else:
            yield replace(draw.pod(), waits=draw.happens(0.5))


def _change(draw: Draw) -> Iterator[Step]:
    """One that a target may learn of only from a new list."""
    scene = draw.scene
    if scene.state.quotas:
        memory = draw.chance.choice((None, scene.hardware.memory // 4, scene.hardware.memory))
        yield Quota(memory, draw.chance.choice(sorted(scene.state.quotas)))
    elif len(scene.nodes) < 3:
        yield AddNodes()


class Faults(Dimension):
    name = "faults"

    def offer(self, draw: Draw) -> Iterator[Step]:
        yield draw.pod()
        faults = [any_fault(draw) for _ in range(draw.chance.choice((1, 1, 2)))]
        for fault in faults:
            if FAULTS[fault.kind].ends and FAULTS[fault.kind].may_last and draw.happens(0.6):
                yield replace(fault, lasts=True)
                yield from meanwhile(draw)
            else:
                yield fault
        yield from (Heal() for _ in faults)
        yield from draw.at_the_edge()

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Fault):
            yield step.kind

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Fault):
            if simpler := FAULTS[step.kind].simpler:
                yield replace(step, kind=simpler, reads="pods")
            yield from (replace(step, lasts=False), replace(step, node=0, device=0))


class Writes(Dimension):
    name = "writes"

    def offer(self, draw: Draw) -> Iterator[Step]:
        pod, write = draw.pod(), draw.chance.randint(1, 4)
        if draw.happens(0.3):
            yield pod
            fault = draw.chance.choice(get_args(WriteFault))
            yield End(pod.name, draw.chance.choice(WAYS), namespace=pod.namespace, fault=fault, write=min(write, 2))
        else:
            fault = draw.chance.choice(_weighted("pod", "write"))
            yield replace(pod, fault=fault, write=write if fault in get_args(WriteFault) else 1)
        if lasts_until_healed(fault):
            yield from meanwhile(draw)
            yield Heal()
        yield from draw.at_the_edge()

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Submit | End) and step.fault:
            yield step.fault

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Submit | End):
            yield replace(step, fault=None, write=1)
