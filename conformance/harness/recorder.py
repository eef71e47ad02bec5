"""Collects a trial's history from every thread, and keeps the state that it implies."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import allure

from conformance.audit.judge import Audit
from conformance.audit.pods import PodState
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.acts import Act
from conformance.model.verdict import Violation

T = TypeVar("T")


class Recorder:
    def __init__(self) -> None:
        self.state = State()
        """Events change it from several threads, so whatever loops over it goes through `read`."""
        self._changed = threading.Condition()
        self.troubles: list[str] = []
        self._events: list[h.Event] = []
        self._began = time.monotonic()
        self._open = True
        self._audit, self._audited, self._auditing = Audit(), 0, threading.Lock()

    def now(self) -> float:
        return round(time.monotonic() - self._began, 6)

    def record(self, event: h.Event) -> None:
        with self._changed:
            if self._open:
                event = replace(event, at=self.now())
                self.state.apply(event)
                self._events.append(event)
                self._changed.notify_all()

    def read(self, query: Callable[[], T]) -> T:
        """No event changes the state while the query runs, so it must not call the API."""
        with self._changed:
            return query()

    def pods(self, where: Callable[[PodState], object]) -> list[PodState]:
        return self.read(lambda: list(filter(where, self.state.pods.values())))

    def wait_for(self, reached: Callable[[], object], seconds: float) -> bool:
        """Asks after each event, as `read` would."""
        with self._changed:
            return bool(self._changed.wait_for(reached, seconds))

    def await_event(self, seconds: float, *, unless: Callable[[], object]) -> None:
        with self._changed:
            if not unless():
                self._changed.wait(seconds)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """For whoever decides from the state what to record: no other thread's event comes between the two."""
        with self._changed:
            yield
            self._changed.notify_all()

    def report_harness_error(self, error: Exception) -> None:
        """A background thread of ours has failed."""
        self.troubles.append(f"{type(error).__name__}: {error}")
        self.record(h.Trouble(self.troubles[-1]))

    @contextmanager
    def act(self, act: Act) -> Iterator[None]:
        """Records the act, which the block carries out."""
        self.record(act)
        with allure.step(str(act)):
            yield

    @contextmanager
    def fault(self, fault: h.Disruption, subject: str, *, pod: str = "") -> Iterator[None]:
        """A fault that is left by an exception stays in force: the trial ends there."""
        self.record(h.FaultBegan(fault, subject, pod))
        yield
        self.record(h.FaultEnded(fault, subject, self.has_fired(fault, subject)))

    def has_fired(self, fault: h.Disruption, subject: str) -> bool:
        """For a fault that is in force."""
        with self._changed:
            windows = (w for w in self.state.windows if w.open and (w.fault, w.subject) == (fault, subject))
            return fault is h.Disruption.NODE_CHANGE or any(window.fired_at is not None for window in windows)

    def violations(self) -> tuple[Violation, ...]:
        """Those so far. Whoever asks feeds the audit the new events, so that no check delays or loses an event."""
        with self._auditing:
            for event in self._events[self._audited :]:
                self._audited += 1
                self._audit.feed(event)
            return self._audit.judgement().violations

    def so_far(self) -> list[h.Event]:
        with self._changed:
            return list(self._events)

    def close(self) -> list[h.Event]:
        with self._changed:
            self._open = False
            return self._events
