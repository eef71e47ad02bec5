"""What all sweeps share."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from allpairspy import AllPairs

from conformance.lab.lab import Lab
from conformance.model import history as h
from conformance.model.errors import CannotExpressError, CannotStageError
from conformance.model.share import Share, Vgpu
from conformance.scenarios.dimensions.base import Draw
from conformance.scenarios.player import Player
from conformance.scenarios.steps import Fault, Step, Submit

Sweep = Callable[[Draw], Iterator[Step]]


def sweep(lab: Lab, steps: Sweep) -> None:
    """It takes no seed: the same target gets the same pods."""
    player = Player(lab)
    player.play_all(steps(Draw(player.scene, random.Random(0))))
    if not any(isinstance(step, Submit) and player.scene.allows(step) for step in player.played):
        raise CannotExpressError("this dialect has words for none of the sweep's pods")
    lagged = any(isinstance(step, Fault) and step.kind == "lagging" for step in player.played)
    if lagged and not any(window.fault is h.Disruption.LAG for window in player.scene.state.windows):
        raise CannotStageError("no watch of the target's had an event to delay")


def pairs(*factors: Sequence[Any]) -> list[list[Any]]:
    """Rows in which each two values of two factors meet."""
    positions = AllPairs([range(len(factor)) for factor in factors])
    return [[factor[position] for factor, position in zip(factors, row, strict=True)] for row in positions]


def most_of_a_device(draw: Draw) -> Share:
    """Two of them need two devices, where the dialect has such a share."""
    hardware = draw.scene.hardware
    most = Vgpu(hardware.memory * 6 // 10) if hardware.has("amounts") else draw.scene.ordinary()[-1]
    return most if draw.scene.can_ask(most) else draw.scene.unit()


def is_live(submit: Submit, draw: Draw) -> bool:
    return any(pod.name == submit.name for pod in draw.scene.live)


def one_more(draw: Draw) -> Iterator[Step]:
    yield draw.plain(draw.scene.edges()[0][1])


def edges(draw: Draw) -> Iterator[Step]:
    """Before the fill, only a card's own books can refuse a pod. After it, a leak on any device shows."""
    yield from one_more(draw)
    yield from draw.fill()
    yield from one_more(draw)
