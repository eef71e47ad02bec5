"""What a check can find."""

from collections.abc import Iterator
from dataclasses import dataclass

from conformance.model.verdict import Violation


@dataclass(frozen=True)
class Doubt:
    """A reason why the trial proves nothing."""

    message: str
    miscast: bool = False
    """Whether it is that the case's shares, on this hardware, do not lead to what the case expects."""


Finding = Violation | Doubt
Findings = Iterator[Finding]
