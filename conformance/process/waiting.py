"""Waiting for something that has no watch, such as a port."""

from collections.abc import Callable

from tenacity import RetryError, Retrying, retry_if_not_result, stop_after_delay, wait_fixed

from conformance.model.errors import HarnessError


def poll(ready: Callable[[], object], *, seconds: float, what: str | Callable[[], str], every: float = 0.05) -> None:
    """Calls `ready` until it is true. It may raise to end the wait early."""
    try:
        Retrying(retry=retry_if_not_result(bool), stop=stop_after_delay(seconds), wait=wait_fixed(every))(ready)
    except RetryError:
        raise HarnessError(f"waited {seconds:.0f} s for {what() if callable(what) else what}") from None
