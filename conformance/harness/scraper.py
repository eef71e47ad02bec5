"""Reads a target's metrics as fast as it serves them. Collectors walk its books while other threads write them."""

import threading
from collections.abc import Callable

from conformance.targets.host.instance import answers

_PAUSE_SECONDS = 0.005


class Scraper:
    def __init__(self, urls: Callable[[], list[str]]) -> None:
        self.answered: set[str] = set()
        self._urls, self._stopping = urls, threading.Event()
        self._thread = threading.Thread(target=self._scrape, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _scrape(self) -> None:
        while not self._stopping.wait(_PAUSE_SECONDS):
            self.answered.update(filter(answers, self._urls()))
