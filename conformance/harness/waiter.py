"""Waits on the history. Each wait watches over the cluster and the target, too."""

import time
from collections.abc import Callable

from tenacity import RetryCallState, Retrying, retry_if_not_result, wait_fixed

from conformance.audit.pods import PodState
from conformance.harness.recorder import Recorder
from conformance.model.deadlines import Deadlines, Seconds
from conformance.model.errors import HarnessError
from conformance.process import run_queue

_TICK_SECONDS = 0.2


class SettledError(AssertionError):
    """The history holds enough for a verdict other than `pass`, so the case stops here."""


class Waiter:
    def __init__(
        self, recorder: Recorder, requeue: Callable[[], None], check: Callable[[], None], deadlines: Deadlines
    ) -> None:
        self.recorder, self.deadlines, self.check = recorder, deadlines, check
        self.audits = True
        """Whether a long wait ends at a violation."""
        self.stops_at_once = False
        """Whether every wait does, so that the cluster stays as it was at the first violation."""
        self._requeue = requeue

    def until(self, reached: Callable[[], object], seconds: float, *, requeue: bool = False) -> bool:
        """Whether `reached` came true in time. It is called with the state locked, so it must not call the API.

        Time that the cluster or the target spent queueing for a CPU is given back, once.
        """
        if self.stops_at_once and self.recorder.violations():
            time.sleep(Seconds.EVENT_SKEW)
            self.stop_if_failed(Seconds.EVENT_SKEW)
        prompt = min(seconds, Seconds.PROMPT_WAIT)
        if (met := self._wait(reached, prompt, requeue=requeue)) or seconds == prompt:
            return met
        before = run_queue.queued_seconds()
        return self._wait(reached, seconds - prompt, requeue=requeue) or self._wait(
            reached, min(seconds, run_queue.longest_since(before)), requeue=requeue
        )

    def _wait(self, reached: Callable[[], object], seconds: float, *, requeue: bool) -> bool:
        spent = requeued = audited = 0.0
        last = time.monotonic()

        def attempt() -> bool:
            nonlocal requeued, audited
            self.check()
            if self.audits and spent - audited >= Seconds.AUDIT_PERIOD:
                audited = spent
                self.stop_if_failed(Seconds.AUDIT_PERIOD)
            if requeue and spent - requeued >= Seconds.REQUEUE_PERIOD:
                requeued = spent
                self._requeue()
            return bool(self.recorder.read(reached))

        def out_of_time(_: RetryCallState) -> bool:
            nonlocal spent, last
            now = time.monotonic()
            # While this machine or the API server stalls, the target's clock stands still.
            spent, last = spent + min(now - last, 2 * _TICK_SECONDS), now
            return spent >= seconds

        def sleep(at_most: float) -> None:
            self.recorder.await_event(at_most, unless=reached)

        retrying = Retrying(
            retry=retry_if_not_result(bool),
            stop=out_of_time,
            wait=wait_fixed(_TICK_SECONDS),
            sleep=sleep,
            retry_error_callback=lambda _: False,
        )
        return retrying(attempt)

    def for_kubernetes(self, reached: Callable[[], object], what: str) -> None:
        """For what is no target's doing."""
        if not self.until(reached, self.deadlines.kubernetes):
            raise HarnessError(f"waited {self.deadlines.kubernetes:.0f} s for {what}")

    def sleep(self, seconds: float, *, requeue: bool = False) -> None:
        self._wait(lambda: False, seconds, requeue=requeue)

    def stop_if_failed(self, age: float) -> None:
        """A long wait after a violation adds nothing. A fresh one may only be one watch ahead of another."""
        violations = self.recorder.violations()
        if violations and violations[0].at < self.recorder.now() - age:
            raise SettledError(violations[0].message)

    def for_end_of(self, pod: PodState) -> None:
        self.for_kubernetes(lambda: pod.ended_at is not None, f"pod {pod.name} to end")

    def for_untainted_nodes(self) -> None:
        self.for_kubernetes(lambda: not self.recorder.state.stale_taint, "Kubernetes to untaint a Ready node")
