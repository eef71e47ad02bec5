"""Sweeps over what pods ask for, how they are written, and how they end."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, product
from typing import get_args

from conformance.devices.fit import pod_fits
from conformance.devices.shapes import shape_of
from conformance.model.share import Container, Role, Share, Vgpu
from conformance.scenarios.dimensions import quotas
from conformance.scenarios.dimensions.base import Draw
from conformance.scenarios.dimensions.endings import Stage, life
from conformance.scenarios.dimensions.names import NAMES
from conformance.scenarios.dimensions.selection import combined
from conformance.scenarios.dimensions.shapes import with_containers
from conformance.scenarios.steps import AddNodes, Drain, End, Fault, Idle, Meddle, Quota, Step, Submit
from conformance.scenarios.sweeps.base import Sweep, edges, is_live, most_of_a_device, one_more, pairs

_ROLES: dict[str, Role] = {"m": "main", "i": "init", "s": "sidecar"}


def quantities(*sorts: str, only: Callable[[Share], bool] = bool) -> Sweep:
    """Each odd quantity on a full node, then beside the ones before it, and alone where it was refused there."""

    def steps(draw: Draw) -> Iterator[Step]:
        every = shape_of(draw.scene.hardware).odd_quantities()
        shares = [share for sort in every if sort in sorts for share in filter(only, every[sort])]
        shares = list(filter(draw.scene.can_ask, shares))
        yield from draw.fill()
        yield from map(draw.plain, shares)
        yield Drain()
        possible = [share for share in shares if pod_fits([Container(share)], draw.scene.hardware, [], must=False)]
        yield from (draw.plain(share) for share in shares if share not in possible)
        for share in possible:
            yield (pod := draw.plain(share))
            if not is_live(pod, draw):
                yield from (Drain(), draw.plain(share))
            yield from one_more(draw)

    return steps


def shapes(*layouts: str) -> Sweep:
    """A layout has a letter for each container: main, init or sidecar, and a capital where it has a share."""

    def steps(draw: Draw) -> Iterator[Step]:
        unit = draw.scene.unit()
        sizes = dict.fromkeys([most_of_a_device(draw), replace(unit, count=2), unit])
        shares = list(filter(draw.scene.can_ask, sizes))[:2]
        for layout, share, then in pairs(layouts, shares, ("restart", "finish")):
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
                yield from edges(draw)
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
        for namespace, how, used in pairs(list(limits), splits, (0, card * 2 // 5)):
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
    for stage, how, namesake in pairs(stages, ("delete", "force"), (False, True)):
        pod = replace(draw.plain(draw.scene.unit()), name=next(names))
        yield from [replace(pod, namespace="other")] if namesake else []
        yield from life(pod, stage, how, draw)
        yield Drain()


def measures(*splits: str) -> Sweep:
    """A pod in each form, then the last percent and the last slot of every card, before a restart and after one."""

    def steps(draw: Draw) -> Iterator[Step]:
        small = Vgpu(draw.scene.hardware.memory // 10, compute=30 if draw.scene.state.measures.compute else 0)
        forms = {"cards": (replace(small, count=2),), "two": (small, small), "three": (small, small, small)}
        for split, restarts in zip(splits, cycle((False, True))):
            if not draw.scene.allows(pod := draw.plain(*forms[split])):
                continue
            yield pod
            yield from [Fault("target-down")] * restarts
            for most, over in draw.scene.edges()[1:]:
                yield from (draw.plain(share) for share in (over, most) if share)
            yield from draw.every_slot()
            yield Drain()

    return steps


def neighbours(draw: Draw) -> Iterator[Step]:
    """Pods that differ only in their device or their node leave one at a time. Each frees its own share alone."""
    yield AddNodes()
    share, holders = most_of_a_device(draw), list[Submit]()
    while draw.scene.has_room(share):
        holders.append(draw.plain(share))
        yield holders[-1]
    for place in (-1, 1, -2, 0):
        yield End(holders[place % len(holders)].name, "finish" if place < 0 else "delete")
        yield from (draw.plain(share) for _ in range(2))


def selections(draw: Draw) -> Iterator[Step]:
    """Each two lists of a selection together, with pods that fill what they admit."""
    hardware = draw.scene.hardware
    ids = tuple(card.id for card in hardware.devices)
    for cards in combined(ids[:-1], (hardware.model_of(ids[0]),)):
        share = Vgpu(hardware.memory * 3 // 10, compute=60, cards=cards)
        if draw.scene.can_ask(share):
            while draw.scene.has_room(share):
                yield draw.plain(share)
            yield from (draw.plain(share), Drain())


def owners(draw: Draw) -> Iterator[Step]:
    """One controller has pods of every size, side by side and one after the other."""
    shares = [*draw.scene.ordinary()[:3], replace(draw.scene.unit(), count=2)]
    for share, burstable in zip(shares, cycle((False, True))):
        yield replace(draw.plain(share), owner="app", burstable=burstable)
    yield from (End(pod.name) for pod in draw.scene.live)
    for share in shares[:-3:-1]:
        yield replace(draw.plain(share), owner="app")


def node_selectors(draw: Draw) -> Iterator[Step]:
    """Pods that select a node fill it and wait beside the other, whichever of the two a target would have chosen."""
    yield AddNodes()
    share = most_of_a_device(draw)
    for node in (1, 0):
        holders = [replace(draw.plain(share), node=node)]
        yield holders[0]
        while is_live(holders[-1], draw):
            holders.append(replace(draw.plain(share), node=node))
            yield holders[-1]
        yield replace(draw.plain(share), node=node, waits=True)
        yield End(holders[0].name, "finish")
        yield replace(draw.plain(share), node=1 - node)


def meddling(draw: Draw) -> Iterator[Step]:
    """Pods come and go in crowds while metrics are scraped, labels change and a node joins."""
    yield Meddle("scrapes")
    share = draw.scene.ordinary()[:2][-1]
    for joins in (False, True, False):
        yield from (replace(draw.plain(share), burst=True) for _ in range(6))
        yield from [AddNodes()] * joins
        yield from (Meddle("labels"), Meddle("labels"))
        yield from one_more(draw)
        yield from (End(pod.name) for pod in draw.scene.live[2:])


def other_quota(meddle: Meddle) -> Sweep:
    """A quota holds when a second one comes to its namespace, and when that goes."""

    def steps(draw: Draw) -> Iterator[Step]:
        half = draw.scene.hardware.memory // 2
        yield from (Quota(half), draw.plain(Vgpu(half - 1)))
        for _ in range(2):
            yield from (meddle, draw.plain(Vgpu(2)))
        yield draw.plain(Vgpu(1))

    return steps


def unlike_containers(*roles: tuple[Role, Role, Role]) -> Sweep:
    """Three containers that differ in every amount, in several orders. None may get, or be charged, another's."""

    def steps(draw: Draw) -> Iterator[Step]:
        card = draw.scene.hardware.memory
        shares = [Vgpu(card * 11 // 20, compute=60), Vgpu(card // 10, count=2), Vgpu(card // 2, compute=30)]
        wide_first = [Vgpu(card * 11 // 20, count=2), Vgpu(card // 10), Vgpu(card // 2)]
        for order, layout in product((shares, shares[::-1], wide_first), roles):
            pod = with_containers(draw.plain(), [Container(s, role=r) for s, r in zip(order, layout, strict=True)])
            if draw.scene.allows(pod):
                yield pod
                yield from (draw.plain(share) for _, share in draw.scene.edges())
                yield from draw.fill()
                yield Drain()

    return steps


def copies(draw: Draw) -> Iterator[Step]:
    """Pods are made from a running one's manifest, with its records: as large, then too large, then smaller."""
    share, ordinary = most_of_a_device(draw), draw.scene.ordinary()
    yield (original := draw.plain(share))
    yield from (replace(draw.plain(each), copies=original.name) for each in (share, share, ordinary[:2][-1]))
    yield End(original.name)


def crowd(draw: Draw) -> Iterator[Step]:
    """The target starts among many pods, with one that waits for it. It has to know the holders before it answers."""
    yield from draw.fill()
    yield replace(draw.plain(draw.scene.unit()), waits=True)
    yield from (Meddle("crowd"), Fault("target-down"))
    yield from one_more(draw)


def age(draw: Draw) -> Iterator[Step]:
    """A pod comes after each of three long silences, and the one before it leaves."""
    yield (last := draw.plain(draw.scene.unit()))
    for _ in range(3):
        yield from (Idle(), End(last.name, "finish"), last := draw.plain(draw.scene.unit()))
