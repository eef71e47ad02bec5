"""Lists and watch events that reach a target late, as in a large cluster or from a busy API server."""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from conformance.model.deadlines import Seconds
from conformance.proxy.writes import Write

Reads = Literal["pods", "nodes", "others"]
"""`others` is every further resource, such as quotas, claims and the target's own."""


def sort_of(read: Write) -> Reads:
    return "pods" if read.resource == "pods" else "nodes" if read.resource == "nodes" else "others"


@dataclass(eq=False)
class Delay:
    reads: Reads
    components: Callable[[], Collection[str]]
    """Asked at each read: one that has just started may open its watch only now."""
    first_hit: Callable[[str], None]
    hit_at: float | None = None

    def hits(self, read: Write) -> bool:
        if read.routine or sort_of(read) != self.reads or read.component not in self.components():
            return False
        if self.hit_at is None:
            self.hit_at = time.monotonic()
            self.first_hit(f"late: {read.component}: {read.resource}")
        return True


@dataclass(eq=False)
class SlowLists(Delay):
    """The first of each, which fills a cache. All are answered at one moment, so a start is only that much longer."""

    _asked: set[tuple[object, ...]] = field(default_factory=set)

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.hit_at is None else max(0.0, self.hit_at + Seconds.SLOW_LIST - time.monotonic())

    async def hold(self, read: Write, watching: bool, query: Mapping[str, str]) -> None:
        """A watch may bring the list, as its first events."""
        asked = read, watching, query.get("fieldSelector"), query.get("labelSelector")
        if not read.name and asked not in self._asked and self.hits(read):
            self._asked.add(asked)
            await asyncio.sleep(self.seconds_left)


class LaggingWatches(Delay):
    """No event is lost, and those of one watch keep their order."""

    most_seconds = 2 * Seconds.LATE_EVENT
    """An event that comes while an earlier one is held waits for that, and then for its own turn."""

    async def hold(self, watch: Write) -> None:
        if self.hits(watch):
            await asyncio.sleep(Seconds.LATE_EVENT)
