"""Lists and watch events that reach a target late, as in a large cluster or from a busy API server."""

import asyncio
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal

from conformance.faults.writes import Write

Reads = Literal["pods", "nodes", "others"]
"""`others` is every further resource, such as quotas, claims and the target's own."""
_LIST_SECONDS = 4.0
"""Enough for kube-scheduler to start and ask, and under the 5 s that it gives an extender by default."""
_EVENT_SECONDS = 1.5


def sort_of(resource: str) -> Reads:
    return "pods" if resource == "pods" else "nodes" if resource == "nodes" else "others"


def slowed_among(components: Collection[str]) -> frozenset[str]:
    """kube-scheduler stays quick beside any other component, or it would ask nothing until the other had caught up."""
    return frozenset([name for name in components if not name.startswith("kube-scheduler")] or components)


@dataclass(eq=False)
class Delay:
    reads: Reads
    components: Collection[str]
    first_hit: Callable[[str], None]
    hit_at: float | None = None

    def hits(self, read: Write) -> bool:
        if read.routine or read.component not in self.components or sort_of(read.resource) != self.reads:
            return False
        if self.hit_at is None:
            self.hit_at = time.monotonic()
            self.first_hit(f"late: {read.component}: {read.resource}")
        return True


class SlowLists(Delay):
    """Those of a target that starts. All are answered at one moment, so that the start is only that much longer."""

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.hit_at is None else max(0.0, self.hit_at + _LIST_SECONDS - time.monotonic())

    async def hold(self, read: Write) -> None:
        if not read.name and self.hits(read):
            await asyncio.sleep(self.seconds_left)


class LaggingWatches(Delay):
    """No event is lost, and those of one watch keep their order."""

    most_seconds = 2 * _EVENT_SECONDS
    """An event that comes while an earlier one is held waits for that, and then for its own turn."""

    async def hold(self, watch: Write) -> None:
        if self.hits(watch):
            await asyncio.sleep(_EVENT_SECONDS)
