"""Wakes the threads of one node when it changes, so that an idle node costs next to nothing."""

import threading

_LOOK_ANYWAY_SECONDS = 0.5
"""A dialect's plugin may depend on more than the silicon."""


class Bell:
    def __init__(self) -> None:
        self.rings = 0
        """Read this before looking, and pass it to `wait` afterwards: then no change is missed."""
        self._rung = threading.Condition()

    def ring(self) -> None:
        with self._rung:
            self.rings += 1
            self._rung.notify_all()

    def wait(self, heard: int, seconds: float = _LOOK_ANYWAY_SECONDS) -> None:
        with self._rung:
            self._rung.wait_for(lambda: self.rings != heard, min(seconds, _LOOK_ANYWAY_SECONDS))
