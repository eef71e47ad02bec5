"""Ctrl-C, SIGTERM and SIGHUP, which may reach any or all of a run's processes, and more than once."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from conformance.model.deadlines import Seconds

SHIELD = ("sh", "-c", 'trap "" INT TERM HUP; exec "$@"', "sh")
"""Goes before a worker's command. A wrapper that died of a signal would take the worker with it, unsaved."""


@contextmanager
def interruptible() -> Iterator[None]:
    """Each signal raises KeyboardInterrupt. Those that follow it closely are dropped, so that work can be saved."""
    deaf_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal deaf_until
        _leave_closed_terminal()
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + Seconds.INTERRUPT_GRACE
            raise KeyboardInterrupt

    # Under nohup a run outlives its terminal, and a worker always hears of a hang-up from the first process.
    hangup = [signal.SIGHUP] if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN else []
    before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM, *hangup)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _leave_closed_terminal() -> None:
    """Printing to one fails, which would stop the clean-up at its first message."""
    for descriptor in (1, 2):
        try:
            os.write(descriptor, b"")
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
