"""Time past the target's timers, and the same step or fault many times over."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.dimensions.endings import WAYS
from conformance.scenarios.dimensions.faults import any_fault
from conformance.scenarios.steps import AddNodes, End, Fault, Heal, Idle, Step, Submit

_FEW_PODS = 4
_A_MINUTE_AND_MORE = 70
_AILMENTS = (Fault("plugin-down", lasts=True), Fault("device-failed", lasts=True))
"""Each has scenarios of its own. Together, a bug of one would end the wait before the other's could show."""


class Idling(Dimension):
    name = "idling"
    turns = len(_AILMENTS)

    def opening(self, draw: Draw) -> Iterator[Step]:
        """One wait can take minutes, so it comes early and several states share it, each on a node of its own."""
        states = [_AILMENTS[draw.turn], *[Fault("cordon", lasts=True)] * draw.happens(0.3)]
        faults = list(filter(draw.scene.allows, states))
        if missing := max(0, len(faults) - len(draw.scene.nodes)):
            yield AddNodes(missing)
        slow = replace(draw.pod(), lingers=True)
        if draw.happens(0.5):
            yield from (slow, End(slow.name, namespace=slow.namespace))
        yield from (replace(fault, node=node) for node, fault in enumerate(faults))
        for _ in range(40):
            if not draw.scene.has_room(draw.scene.unit()):
                break
            yield draw.plain(draw.scene.unit())
        yield replace(draw.plain(draw.scene.unit()), waits=True)
        # A target may have a timer that it has not declared. Those of a minute are common.
        lasting = draw.scene.state.deadlines.lasting
        yield Idle(math.ceil(_A_MINUTE_AND_MORE / lasting) if draw.happens(0.5) else 1)
        yield from (Heal() for _ in faults)
        yield End(slow.name, "finish", namespace=slow.namespace)
        yield from draw.at_the_edge()

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Idle):
            yield "idle time"

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Idle):
            yield Idle()


class Repetition(Dimension):
    name = "repetition"

    def offer(self, draw: Draw) -> Iterator[Step]:
        pod, how = draw.pod(), draw.chance.choice(WAYS)
        if draw.happens(0.3):
            yield pod
            yield from [any_fault(draw, ("target-down", "cut-off", "plugin-down", "cordon", "device-failed"))] * 3
        else:
            pod = replace(pod, fault=draw.chance.choice((None, None, "bind-refused", "bind-reply-lost")))
            same_name = draw.happens(0.3)
            for _ in range(draw.chance.choice((4, 12))):
                pod = pod if same_name else replace(pod, name=draw.name())
                yield from (pod, End(pod.name, how, namespace=pod.namespace))
        yield from draw.at_the_edge()

    def joint_traits(self, steps: Sequence[Step]) -> Iterator[str]:
        if sum(isinstance(step, Submit) for step in steps) > _FEW_PODS:
            yield "many pods"
        faults = [step.kind for step in steps if isinstance(step, Fault)]
        if len(set(faults)) < len(faults):
            yield "fault repeated"
