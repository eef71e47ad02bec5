"""How soon a node counts as dead: too late for a busy machine to look so, except while a case waits for it."""

import math

from conformance.kube.api import Obj
from conformance.model.deadlines import Seconds


class Heartbeats:
    def __init__(self, scale: float) -> None:
        """`scale` is that of the deadlines. A fast machine gains little from a shorter beat."""
        scale = max(1, scale)
        self.kubelet: Obj = {
            # It is also the timeout of a heartbeat, so none arrives while every request takes longer than this.
            "nodeStatusUpdateFrequency": f"{500 * scale:.0f}ms",
            "nodeLeaseDurationSeconds": math.ceil(Seconds.NODE_LEASE * scale),
        }
        self.usual_monitor = _monitor(grace=Seconds.NODE_GRACE * scale)
        self.outage_monitor = _monitor(grace=Seconds.NODE_GRACE_IN_OUTAGE * scale)


def _monitor(*, grace: float) -> list[str]:
    """Flags of the controller manager."""
    return ["--node-monitor-period=500ms", f"--node-monitor-grace-period={grace:.1f}s", "--node-eviction-rate=100"]
