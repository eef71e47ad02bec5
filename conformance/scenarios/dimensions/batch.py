"""Gang sizes, priorities and queue trees. These go only with each other, as their pods all count in one share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from conformance.audit.room import Request, Room
from conformance.model.batch import PRIORITIES, Gang, Queue
from conformance.model.hardware import Family
from conformance.model.share import Container, Share, Vgpu
from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.dimensions.endings import WAYS
from conformance.scenarios.steps import AddNodes, End, Fault, Heal, SetQueues, Step, Submit, WriteFault, shares_of

_MOST = 12


def _seat(draw: Draw) -> Share:
    """The scenario's one share: a whole device, or half a card."""
    if draw.seat is None:
        scene, unit = draw.scene, draw.scene.state.measures.memory_unit
        memory = scene.hardware.memory // draw.chance.choice((1, 1, 2)) // unit * unit
        on_cards = scene.hardware.has("amounts") and scene.can_ask(Vgpu(memory))
        draw.seat = Vgpu(memory) if on_cards else scene.unit()
    return draw.seat


def _seats(draw: Draw, *, free: bool) -> int:
    draw.scene.await_ends()
    room = Room(draw.scene.state, must=True, holders=None if free else [])
    return room.count(Request((Container(_seat(draw)),)), _MOST)


def _pod(draw: Draw, *, may_be_large: bool = True) -> Submit:
    large = replace(_seat(draw), count=2)
    share = large if may_be_large and draw.happens(0.25) and draw.scene.can_ask(large) else _seat(draw)
    # As a StatefulSet's pod comes back.
    gone = [pod.name for pod in draw.scene.state.pods.values() if pod.seen.gone and not (pod.terms and pod.terms.gang)]
    name = draw.chance.choice(gone) if gone and draw.happens(0.3) else draw.name()
    # Beside queues, the default one has whatever a target makes of it.
    return draw.varied(Submit(name, (share,), priority=0, queue=_any_leaf(draw)))


def _any_leaf(draw: Draw) -> str:
    parents = {queue.parent for queue in draw.queues}
    return draw.chance.choice([queue.name for queue in draw.queues if queue.name not in parents] or [""])


def _together(draw: Draw, pods: Sequence[Submit]) -> Iterator[Step]:
    """They come at once, and a fault may hit one of the writes that follow."""
    yield from (replace(pod, burst=True) for pod in pods[:-1])
    faults = [fault for fault in get_args(WriteFault) if fault != "write-held"]
    for last in pods[-1:]:
        hit = replace(last, fault=draw.chance.choice(faults), write=draw.chance.randint(1, 6))
        yield hit if draw.happens(0.2) else last


def _fill(draw: Draw) -> Iterator[Step]:
    count = _seats(draw, free=True) + draw.chance.choice((-1, 0, 0, 1))
    like = _pod(draw, may_be_large=False)
    alike = draw.happens(0.6)
    pods = [replace(like, name=draw.name()) if alike else _pod(draw, may_be_large=False) for _ in range(count)]
    yield from _together(draw, pods)


def _ending(draw: Draw) -> Iterator[Step]:
    """A pod ends, perhaps while the target cannot hear of it."""
    for pod in draw.chance.sample(draw.scene.live, min(1, len(draw.scene.live))):
        unheard = draw.happens(0.25)
        yield from [Fault(draw.chance.choice(("target-down", "cut-off")), lasts=True)] * unheard
        yield End(pod.name, draw.chance.choice(WAYS))
        yield from [Heal()] * unheard


class _Batch(Dimension):
    batch = True
    feature: str

    def applies(self, family: Family, features: Sequence[str]) -> bool:
        return self.feature in features

    def opening(self, draw: Draw) -> Iterator[Step]:
        if len(draw.scene.nodes) == 1 and not draw.queues and _seats(draw, free=False) < draw.chance.choice((3, 5)):
            yield AddNodes(draw.chance.randint(1, 2))


class QueueTrees(_Batch):
    name, feature = "queue-trees", "queues"

    def opening(self, draw: Draw) -> Iterator[Step]:
        yield from super().opening(draw)
        draw.queues = level = self._children(draw, "", _seats(draw, free=False), None)
        for _ in range(draw.chance.choice((0, 0, 1, 1, 2))):
            parent = max(level, key=lambda queue: queue.guarantee)
            level = self._children(draw, parent.name, parent.guarantee, self._tightest(draw, parent.name))
            if draw.scene.allows(SetQueues(tuple(level))):
                draw.queues = [*draw.queues, *level]
        yield SetQueues(tuple(draw.queues))

    def offer(self, draw: Draw) -> Iterator[Step]:
        yield from _fill(draw)
        yield from (_pod(draw) for _ in range(draw.chance.randint(1, 2)))
        if draw.happens(0.3):
            name, by_name = _any_leaf(draw), {queue.name: queue for queue in draw.queues}
            limit = self._limit(draw, by_name[name].guarantee, self._tightest(draw, by_name[name].parent))
            draw.queues = [replace(queue, limit=limit) if queue.name == name else queue for queue in draw.queues]
            yield SetQueues(tuple(draw.queues))
        yield from _ending(draw)

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, SetQueues):
            yield "queues"
            yield from ["queue tree"] * any(queue.parent for queue in step.queues)
            yield from ["queue limit"] * any(queue.limit is not None for queue in step.queues)

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, SetQueues):
            parents = {queue.parent for queue in step.queues}
            yield SetQueues(tuple(replace(queue, parent="") for queue in step.queues if queue.name not in parents))
            yield SetQueues(tuple(replace(queue, limit=None) for queue in step.queues))

    def _children(self, draw: Draw, parent: str, guarantee: int, limit: int | None) -> list[Queue]:
        """Two or three, which share all of the guarantee or only some."""
        cuts = sorted(draw.chance.randint(0, guarantee) for _ in range(draw.chance.randint(2, 3)))
        cuts[-1] = guarantee if draw.happens(0.7) else cuts[-1]
        sizes = [upper - lower for lower, upper in zip([0, *cuts], cuts, strict=False)]
        return [
            Queue(draw.name("queue"), _seat(draw), guarantee=size, limit=self._limit(draw, size, limit), parent=parent)
            for size in sizes
        ]

    def _tightest(self, draw: Draw, name: str) -> int | None:
        """The limit of the queue, or else of its nearest ancestor that has one."""
        queue = next((queue for queue in draw.queues if queue.name == name), None)
        if queue is None:
            return None
        return self._tightest(draw, queue.parent) if queue.limit is None else queue.limit

    def _limit(self, draw: Draw, guarantee: int, above: int | None) -> int | None:
        limit = draw.chance.choice((None, None, guarantee, guarantee + 1))
        return limit if limit is None or above is None else min(limit, above)


class Gangs(_Batch):
    name = feature = "gangs"

    def offer(self, draw: Draw) -> Iterator[Step]:
        closes = len(draw.scene.nodes) > 1 and draw.happens(0.25)
        if closes:
            node = draw.chance.randrange(len(draw.scene.nodes))
            yield Fault(draw.chance.choice(("cordon", "taint")), node=node, lasts=True)
        free, like = _seats(draw, free=True), _pod(draw)
        free //= max(1, shares_of(like)[0].count)
        gang = Gang(draw.name("gang"), max(2, draw.chance.choice((2, free - 1, free, free, free + 1))))
        if draw.happens(0.25) and draw.scene.allows(replace(like, gang=replace(gang, optional=1))):
            gang = replace(gang, size=gang.size + 1, optional=1)
        members = [replace(like, name=f"{gang.name}-{number}", gang=gang) for number in range(gang.size + 1)]
        first = gang.minimum - 1 if draw.happens(0.3) else gang.size
        yield from _together(draw, members[:first])
        yield from _together(draw, members[first:-1])
        yield from [Heal()] * closes
        if draw.happens(0.5):
            how = draw.chance.choice(WAYS)
            yield End(members[0].name, how)
            # Its controller replaces a member that is lost, and not one that is done.
            if how != "finish" and all(pod.name != members[0].name for pod in draw.scene.live):
                yield members[-1]
        yield _pod(draw)

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Submit) and step.gang:
            yield "gang with optional members" if step.gang.optional else "gang"

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Submit):
            yield replace(step, gang=None)


class Priorities(_Batch):
    name, feature = "priorities", "preemption"

    def offer(self, draw: Draw) -> Iterator[Step]:
        yield from _fill(draw)
        for _ in range(draw.chance.randint(1, 3)):
            yield from _together(draw, [replace(_pod(draw), priority=draw.chance.choice(PRIORITIES[1:]))])
        yield from _ending(draw)

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        return replace(submit, priority=draw.chance.choice(PRIORITIES[:-1]), protected=draw.happens(0.15))

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Submit):
            yield from (mark for mark, on in {"priority": step.priority, "protected": step.protected}.items() if on)

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Submit) and step.priority is not None:
            yield from (replace(step, protected=False), replace(step, priority=0))
