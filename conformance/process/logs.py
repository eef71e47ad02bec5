"""Logs that keep their start and their end, however much a program writes.

A program writes straight to its file, so an ordinary log costs one look at its size ten times a second. Of a long one
the middle is given back to the file system. That leaves a hole, which moves no offset and so needs no word with the
writer. Read a log only through `read_log`, which steps over the hole.
"""

import mmap
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

KEPT_BYTES = 4 * 2**20
"""At each end."""
_LOOK_SECONDS, _FLOODED_LOOK_SECONDS = 0.1, 0.01
_cutting = threading.Lock()


def read_log(path: Path, start: int = 0) -> str:
    """From `start` on."""
    with _cutting, path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        file.seek(start)
        if not (missing := _beyond_cap(size - start)):
            return file.read(size - start).decode(errors="replace")
        head = file.read(KEPT_BYTES)
        file.seek(size - KEPT_BYTES)
        return (head + f"\n[{missing} bytes left out]\n".encode() + file.read(KEPT_BYTES)).decode(errors="replace")


def bytes_left_out(path: Path) -> int:
    return _beyond_cap(path.stat().st_size)


def _beyond_cap(size: int) -> int:
    return max(0, size - 2 * KEPT_BYTES)


class Cap:
    """Holds what is appended to a log after `start` to its two ends, until it is closed."""

    def __init__(self, path: Path, start: int) -> None:
        self._path = path
        self._cut_to = _page_below(start + KEPT_BYTES) + mmap.PAGESIZE
        _WATCH.add(self)

    def close(self) -> None:
        _WATCH.discard(self)
        self.cut()

    def cut(self) -> bool:
        """Whether there was anything to cut."""
        # The log may be gone with its trial, and a file system may have no holes.
        with suppress(OSError, ValueError):
            if (end := _page_below(self._path.stat().st_size - KEPT_BYTES)) > self._cut_to:
                with _cutting, self._path.open("r+b") as file:
                    with mmap.mmap(file.fileno(), end - self._cut_to, offset=self._cut_to) as middle:
                        middle.madvise(mmap.MADV_REMOVE)
                    self._cut_to = end
                return True
        return False


def _page_below(offset: int) -> int:
    return offset - offset % mmap.PAGESIZE


class _Watch:
    """One thread for all logs, which ends with the last of them."""

    def __init__(self) -> None:
        self._caps: set[Cap] = set()
        self._lock = threading.Lock()
        self._running = False

    def add(self, cap: Cap) -> None:
        with self._lock:
            self._caps.add(cap)
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, name="log caps", daemon=True).start()

    def discard(self, cap: Cap) -> None:
        with self._lock:
            self._caps.discard(cap)

    def _run(self) -> None:
        while caps := self._open_caps():
            flooded = [cap for cap in caps if cap.cut()]
            time.sleep(_FLOODED_LOOK_SECONDS if flooded else _LOOK_SECONDS)

    def _open_caps(self) -> list[Cap]:
        with self._lock:
            self._running = bool(self._caps)
            return list(self._caps)


_WATCH = _Watch()
