"""Sweeps over faults, with what happens to pods, quotas and nodes while they last."""

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from conformance.model.share import Vgpu
from conformance.proxy.delays import Reads
from conformance.scenarios.dimensions.base import Draw
from conformance.scenarios.dimensions.delays import overflow
from conformance.scenarios.steps import AddNodes, Drain, End, Fault, Heal, Quota, Step, Submit, WriteFault
from conformance.scenarios.sweeps.base import Sweep, edges, most_of_a_device, one_more, pairs

_MOST_WRITES = 20
"""KAI's bind is about its twelfth write for a pod. A sweep ends sooner if the target has no more."""


def faults(draw: Draw) -> Iterator[Step]:
    """Each fault of the target, with each thing that can happen to a pod while it lasts, on two nodes."""
    yield AddNodes()
    unit = draw.scene.unit()
    for kind, how, at_bind in pairs(("target-down", "cut-off"), ("finish", "force"), (None, "bind-held")):
        leaver = draw.plain(unit)
        yield from (leaver, draw.plain(unit))
        yield replace(draw.plain(unit), fault=at_bind)
        yield from (Fault(kind, lasts=True), End(leaver.name, how), Heal(), Heal())
        yield from draw.fill()
        yield from one_more(draw)
        yield Drain()


def writes(fault: WriteFault) -> Sweep:
    """The fault hits each of the writes for a pod in turn, beside a neighbour. Any quota has room for one pod."""

    def steps(draw: Draw) -> Iterator[Step]:
        share = most_of_a_device(draw)
        if draw.scene.has_room(share, draw.scene.unit()):
            yield replace(draw.plain(draw.scene.unit()), namespace="neighbour")
        if share.memory and draw.scene.allows(quota := Quota(share.memory)):
            yield quota
        for write in range(1, _MOST_WRITES + 1):
            before = len(draw.scene.state.windows)
            yield (pod := replace(draw.plain(share), fault=fault, write=write))
            was_hit = len(draw.scene.state.windows) > before
            yield End(pod.name, "finish" if write % 2 else "delete", fault=fault if write < 3 else None, write=write)
            if not was_hit:
                break
        yield draw.plain(share)

    return steps


def slow_allocate(draw: Draw) -> Iterator[Step]:
    """A second pod comes while the first waits for the plugin. Its name is a part of the first's, or the same."""
    ordinary = draw.scene.ordinary()
    for name, namespace in (("job-1", ""), ("job-10", "other")):
        yield replace(draw.plain(ordinary[0]), name="job-10", fault="allocate-held")
        yield replace(draw.plain(ordinary[:2][-1]), name=name, namespace=namespace)
        yield from (Heal(), Drain())


def failed_devices(draw: Draw) -> Iterator[Step]:
    """A device fails between two sound ones, and pods for two devices take what is left."""
    pair = replace(most_of_a_device(draw) if draw.scene.hardware.has("amounts") else draw.scene.unit(), count=2)
    yield Fault("device-failed", device=1, lasts=True)
    while draw.scene.can_ask(pair) and draw.scene.has_room(pair):
        yield draw.plain(pair)
    yield draw.plain(pair)
    yield from edges(draw)
    yield Heal()


def unheard_quotas(draw: Draw) -> Iterator[Step]:
    """A quota is set, raised and lifted while the target is cut off, and its charges are counted after a restart."""
    third = draw.scene.hardware.memory // 3
    for memory in (third, 2 * third, None):
        yield from (Fault("cut-off", lasts=True), Quota(memory), Heal())
        yield from [Fault("target-down")] * (memory == 2 * third)
        yield from (draw.plain(Vgpu(size)) for size in (third + 1, third) if memory or size == third)


def unheard_nodes(draw: Draw) -> Iterator[Step]:
    """While the target is cut off, a node is replaced under its pods and loses a device, and another joins."""
    yield from draw.fill()
    yield Fault("cut-off", lasts=True)
    yield from (Fault("node-recreated"), Fault("device-removed"), AddNodes(), Heal())


def unheard_failure(draw: Draw) -> Iterator[Step]:
    """A device fails while the target is down, and recovers while it is down again."""
    yield from (Fault("target-down", lasts=True), Fault("device-failed", lasts=True), Heal())
    yield from edges(draw)
    yield from (Drain(), Fault("target-down", lasts=True), Heal(), Heal())


def quota_over_nodes(draw: Draw) -> Iterator[Step]:
    """A quota for one pod, beside a namespace of a longer name: with its pod on a closed node, and raced for."""
    share = Vgpu(draw.scene.hardware.memory // 4)

    def tenant(node: int) -> Submit:
        return replace(draw.plain(share), namespace="team", node=node)

    yield from (AddNodes(), replace(draw.plain(share), namespace="team-b"), Quota(share.memory, "team"))
    yield from (first := tenant(0), Fault("cordon", lasts=True), tenant(1), Heal())
    yield End(first.name, namespace="team")
    yield from (replace(tenant(0), fault="bind-held"), tenant(1), Heal())
    yield from (Quota(None, "team", kept=True), tenant(1))


def slow_start(draw: Draw) -> Iterator[Step]:
    """One pod waits for a device and one for any quota, while the target starts with each sort of list slow in turn."""
    share, small = most_of_a_device(draw), Vgpu(1000)
    if share.memory and draw.scene.allows(quota := Quota(small.memory, "team")):
        yield quota
        yield from (replace(draw.plain(small), namespace="team", waits=True) for _ in range(2))
    while draw.scene.has_room(share):
        yield draw.plain(share)
    yield replace(draw.plain(share), waits=True)
    for reads in get_args(Reads):
        yield from (Fault("slow-start", reads=reads), draw.plain(share))
    yield Drain()


def lagging_watches(draw: Draw) -> Iterator[Step]:
    """More pods come than fit, before the target has seen its own writes for the first."""
    for reads in ("pods", "others"):
        yield from (Drain(), Fault("lagging", reads=reads, lasts=True))
        yield from overflow(draw, most_of_a_device(draw))
        yield Heal()
