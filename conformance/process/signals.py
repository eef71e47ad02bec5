"""Ctrl-C and SIGTERM, which may reach any or all of a run's processes, and more than once."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

SHIELD = ("sh", "-c", 'trap "" INT TERM; exec "$@"', "sh")
"""Goes before a worker's command. A wrapper that died of a signal would take the worker with it, unsaved."""
_GRACE_SECONDS = 15


@contextmanager
def interruptible() -> Iterator[None]:
    """Either signal raises KeyboardInterrupt. Those that follow it closely are dropped, so that work can be saved."""
    deaf_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal deaf_until
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + _GRACE_SECONDS
            raise KeyboardInterrupt

    before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
