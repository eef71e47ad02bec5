"""Wakes the threads of one node when it changes, so that an idle node costs next to nothing."""

import threading

from conformance.model.deadlines import Seconds


class Bell:
    def __init__(self) -> None:
        self.rings = 0
        """Read this before looking, and pass it to `wait` afterwards: then no change is missed."""
        self._rung = threading.Condition()

    def ring(self) -> None:
        with self._rung:
            self.rings += 1
            self._rung.notify_all()

    def wait(self, heard: int, seconds: float = Seconds.PLUGIN_RESYNC) -> None:
        with self._rung:
            self._rung.wait_for(lambda: self.rings != heard, min(seconds, Seconds.PLUGIN_RESYNC))
