"""How long threads that had work to do were kept from a CPU."""

from contextlib import suppress
from pathlib import Path


def queued_seconds() -> dict[str, float]:
    """By thread, since each began. In a local worker, /proc shows just its own cluster and target."""
    waits = {}
    for process in Path("/proc").glob("[0-9]*"):
        # A thread may end at any moment, and a kernel may keep no such count.
        with suppress(OSError, IndexError):
            for thread in (process / "task").iterdir():
                waits[thread.name] = int((thread / "schedstat").read_text().split()[1]) / 1e9
    return waits


def longest_since(earlier: dict[str, float]) -> float:
    return max((seconds - earlier.get(thread, 0) for thread, seconds in queued_seconds().items()), default=0.0)
