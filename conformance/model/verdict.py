"""What the audit concludes."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"
    UNSUPPORTED = "unsupported"


class Breach(StrEnum):
    """The kinds of violation. Known-failures files name them."""

    OVERCOMMIT = "overcommit"
    WRONG_GRANT = "wrong-grant"
    ILLEGAL_LAYOUT = "illegal-layout"
    UNUSABLE_DEVICE = "unusable-device"
    BROKEN_PROMISE = "broken-promise"
    SLICE_LOST = "slice-lost"
    WRONG_CAPACITY = "wrong-capacity"
    REJECTED = "rejected"
    CRASHED = "crashed"
    STARVED = "starved"
    PLACED_WITHOUT_ROOM = "placed-without-room"
    NO_ANSWER = "no-answer"
    DISTURBED = "disturbed"
    NODE_OUT_OF_SERVICE = "node-out-of-service"
    PARTIAL_GANG = "partial-gang"
    ASSERTION = "assertion"


class Harm(StrEnum):
    """What a violation means to someone who runs pods. The worst comes first."""

    SHARED = "two pods on the same memory or cores"
    KILLED = "a running pod killed"
    DEVICE_LOST = "a running pod loses its device"
    CRASH = "a crash"
    WRONG_DEVICE = "a pod on a wrong or broken device"
    FAILED_START = "a pod fails at its start"
    CAPACITY_LOST = "capacity lost"
    STRANDED = "a pod stranded"
    LIMIT_IGNORED = "a limit or a cordon ignored"
    WRONG_RECORD = "a wrong record on a pod"
    OWN_CHECK = "a case's own check failed"


@dataclass(frozen=True)
class Violation:
    kind: Breach
    at: float
    message: str
    pods: tuple[str, ...] = ()
    """UIDs."""
    devices: tuple[str, ...] = ()
    rule: str = ""
    """The audit's rule that it breaks. Empty in a report of catalogue 1."""
    harm: Harm | None = None
    """Null where it does the usual harm of its kind."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    message: str = ""
    violations: tuple[Violation, ...] = ()
    reason: str = ""
    """Why it is unsupported: `not-claimed`, `cannot-express` or `cannot-stage`."""
