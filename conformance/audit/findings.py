"""What a check can find."""

from collections.abc import Iterator
from dataclasses import dataclass

from conformance.model.verdict import Violation


@dataclass(frozen=True)
class Inconclusive:
    """A reason why the trial proves nothing."""

    message: str
    case_does_not_fit: bool = False
    """Whether it is that the case's shares, on this hardware, do not lead to what the case expects."""
    rule: str = ""


Observation = Violation | Inconclusive
Findings = Iterator[Observation]
