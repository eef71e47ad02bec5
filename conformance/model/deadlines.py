"""Every time limit of a trial, in seconds. Reports print this table."""

from dataclasses import asdict, dataclass, replace
from typing import Self

MAX_PERIOD = 60.0
"""The longest period of its own that a target may add to the deadlines."""
MAX_EXPIRY = 300.0
"""The longest timer that it may declare."""


@dataclass(frozen=True)
class Deadlines:
    start: float = 60.0
    """For a cluster, a node or a target to come up. Missing it is `error`."""
    kubernetes: float = 40.0
    """For Kubernetes to do its own part, such as to end a pod. Missing it is `error`."""
    decide: float = 15.0
    """For the target to place a pod that fits, or to refuse one that does not."""
    dwell: float = 2.0
    """How long a pod is watched when the refusal alone proves too little."""
    notice: float = 1.0
    """What a target gets to hear of a change on a node, once it is published."""
    lasting: float = 12.0
    """How long a lasting state, such as a dead plugin, is watched. Twice the target's longest timer is added."""

    def stretched(self, *, scale: float, period: float = 0, release_delay: float = 0, expiry: float = 0) -> Self:
        """These deadlines for a slower machine, and for a target with periods of its own."""
        scaled = replace(self, **{name: seconds * scale for name, seconds in asdict(self).items()})
        decide = scaled.decide + period + release_delay
        lasting = scaled.lasting + 2 * max(period, release_delay, expiry)
        return replace(
            scaled, decide=decide, dwell=scaled.dwell + period, notice=scaled.notice + period, lasting=lasting
        )


class Seconds:
    """The time limits that are the same for every target and every run. `--timeout-scale` leaves them alone."""

    LIVE_WORKER_EXIT = 5
