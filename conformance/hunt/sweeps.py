"""Fixed scenarios in which every two values of two dimensions meet. The catalogue's sweeps play them."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, get_args

from allpairspy import AllPairs

from conformance.audit.fit import pod_fits
from conformance.hunt.dimensions import quotas
from conformance.hunt.dimensions.base import Draw
from conformance.hunt.dimensions.endings import Stage, life
from conformance.hunt.dimensions.names import NAMES
from conformance.hunt.dimensions.quantities import odd_quantities
from conformance.hunt.dimensions.shapes import with_containers
from conformance.hunt.player import Player
from conformance.hunt.steps import AddNodes, Drain, End, Fault, Heal, Quota, Step, Submit
from conformance.lab.lab import Lab
from conformance.model.share import Container, Role, Share, Vgpu

Sweep = Callable[[Draw], Iterator[Step]]
_ROLES: dict[str, Role] = {"m": "main", "i": "init", "s": "sidecar"}


def sweep(lab: Lab, steps: Sweep) -> None:
    """It takes no seed: the same target gets the same pods."""
    player = Player(lab)
    player.play_all(steps(Draw(player.scene, random.Random(0))))


def quantities(*sorts: str, without: str = "") -> Sweep:
    """Each odd quantity on a full node, then beside the ones before it, and alone where it was refused there."""

    def steps(draw: Draw) -> Iterator[Step]:
        every = odd_quantities(draw.scene.hardware)
        shares = [share for sort in sorts or every if sort != without for share in every[sort]]
        shares = list(filter(draw.scene.can_ask, shares))
        yield from draw.fill()
        yield from map(draw.plain, shares)
        yield Drain()
        possible = [share for share in shares if pod_fits([Container(share)], draw.scene.hardware, [], must=False)]
        yield from (draw.plain(share) for share in shares if share not in possible)
        for share in possible:
            yield (pod := draw.plain(share))
            if not _is_live(pod, draw):
                yield from (Drain(), draw.plain(share))
            yield from _one_more(draw)

    return steps


def shapes(*layouts: str) -> Sweep:
    """A layout has a letter for each container: main, init or sidecar, and a capital where it has a share."""

    def steps(draw: Draw) -> Iterator[Step]:
        unit = draw.scene.unit()
        sizes = dict.fromkeys([_most_of_a_device(draw), replace(unit, count=2), unit])
        shares = list(filter(draw.scene.can_ask, sizes))[:2]
        for layout, share, then in _pairs(layouts, shares, ("restart", "finish")):
            containers = [
                Container(share if letter.isupper() else None, role=_ROLES[letter.lower()]) for letter in layout
            ]
            pod = with_containers(draw.plain(), containers)
            if draw.scene.allows(pod):
                yield from [draw.plain(unit)] if then == "finish" else []
                yield pod
                if then == "restart":
                    # Its record now has to be read back.
                    yield Fault("target-down")
                yield from _edges(draw)
                if then == "finish":
                    yield End(pod.name, "finish")
                    yield from draw.fill()
                yield Drain()

    return steps


def quota_edges(*splits: str, zero: bool = False) -> Sweep:
    """Quotas of part of a card, of more than one and of `zero`: met exactly, missed by one, raced for and lowered."""

    def steps(draw: Draw) -> Iterator[Step]:
        card = draw.scene.hardware.memory
        limits = {"part": card // 2, "more": card * 3 // 2} | ({"none": 0} if zero else {})
        yield AddNodes()
        yield from (Quota(memory, namespace) for namespace, memory in limits.items())
        yield from (replace(draw.plain(Vgpu(card // 3)), namespace="part", burst=True) for _ in range(2))
        yield draw.plain(Vgpu(1))
        yield Drain()
        for namespace, how, used in _pairs(list(limits), splits, (0, card * 2 // 5)):
            yield from [replace(draw.plain(Vgpu(used)), namespace=namespace)] if used else []
            for extra in (1, 0):
                if memory := quotas.left(draw.scene, namespace) + extra:
                    yield replace(draw.plain(*quotas.split(memory, how)), namespace=namespace)
            yield Drain()
        yield draw.plain(Vgpu(3000))
        yield replace(draw.plain(Vgpu(3000)), namespace="part")
        yield Quota(2000, "part")
        yield replace(draw.plain(*quotas.split(2, splits[0])), namespace="part")

    return steps


def endings(draw: Draw) -> Iterator[Step]:
    """Each stage of a pod's life with each way to end it, under names that come again and are alike elsewhere."""
    # Catalogue cases of their own have a rejected pod and a crashing container, which takes the kubelet ten seconds.
    stages = [stage for stage in get_args(Stage) if stage not in ("rejected", "crashing")]
    names = cycle(NAMES)
    for stage, how, namesake in _pairs(stages, ("delete", "force"), (False, True)):
        pod = replace(draw.plain(draw.scene.unit()), name=next(names))
        yield from [replace(pod, namespace="other")] if namesake else []
        yield from life(pod, stage, how, draw)
        yield Drain()


def faults(draw: Draw) -> Iterator[Step]:
    """Each fault of the target, with each thing that can happen to a pod while it lasts, on two nodes."""
    yield AddNodes()
    unit = draw.scene.unit()
    for kind, how, at_bind in _pairs(("target-down", "cut-off"), ("finish", "force"), (None, "bind-held")):
        leaver = draw.plain(unit)
        yield from (leaver, draw.plain(unit))
        yield replace(draw.plain(unit), fault=at_bind)
        yield from (Fault(kind, lasts=True), End(leaver.name, how), Heal(), Heal())
        yield from draw.fill()
        yield from _one_more(draw)
        yield Drain()


def _pairs(*factors: Sequence[Any]) -> list[list[Any]]:
    """Rows in which each two values of two factors meet."""
    positions = AllPairs([range(len(factor)) for factor in factors])
    return [[factor[position] for factor, position in zip(factors, row, strict=True)] for row in positions]


def _most_of_a_device(draw: Draw) -> Share:
    """Two of them need two devices, where the dialect has such a share."""
    hardware = draw.scene.hardware
    most = Vgpu(hardware.memory * 6 // 10) if hardware.family == "vgpu" else draw.scene.ordinary()[-1]
    return most if draw.scene.can_ask(most) else draw.scene.unit()


def _is_live(submit: Submit, draw: Draw) -> bool:
    return any(pod.name == submit.name for pod in draw.scene.live)


def _one_more(draw: Draw) -> Iterator[Step]:
    yield draw.plain(draw.scene.edges()[0][1])


def _edges(draw: Draw) -> Iterator[Step]:
    """Before the fill, only a card's own books can refuse a pod. After it, a leak on any device shows."""
    yield from _one_more(draw)
    yield from draw.fill()
    yield from _one_more(draw)
