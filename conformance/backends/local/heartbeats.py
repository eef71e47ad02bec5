"""How soon a node counts as dead: late enough that a busy machine seldom looks so, soon enough to wait for."""

import math

from conformance.kube.api import Obj


class Heartbeats:
    def __init__(self, scale: float) -> None:
        """`scale` is that of the deadlines. A fast machine gains little from a shorter beat."""
        scale = max(1, scale)
        self.kubelet: Obj = {
            # It is also the timeout of a heartbeat, so a node dies if every request takes longer than this.
            "nodeStatusUpdateFrequency": f"{500 * scale:.0f}ms",
            "nodeLeaseDurationSeconds": math.ceil(4 * scale),
        }
        self.controller_manager = ["--node-monitor-period=500ms", f"--node-monitor-grace-period={6000 * scale:.0f}ms"]
