"""What the audit knows of a fault: the disruption that the history shows while it lasts, and what that excuses."""

from enum import Enum, StrEnum
from typing import Self


class Excuse(Enum):
    """What does not count against a target. The first three hold only on the disrupted node."""

    REJECTED_POD = "the kubelet rejects a pod"
    OUTAGE = "the node is NotReady, or a pod on it fails or restarts"
    DELETED_POD = "a pod on the node is deleted"
    INACTION = "the target does nothing"


class Disruption(StrEnum):
    excuses: tuple[Excuse, ...]

    def __new__(cls, value: str, *excuses: Excuse) -> Self:
        disruption = str.__new__(cls, value)
        disruption._value_, disruption.excuses = value, excuses
        return disruption

    POWER_CUT = "power-cut", Excuse.REJECTED_POD, Excuse.OUTAGE, Excuse.DELETED_POD
    KUBELET_RESTART = "kubelet-restart", Excuse.REJECTED_POD, Excuse.OUTAGE
    NODE_CHANGE = "node-change", Excuse.REJECTED_POD
    """From a change of devices or plugins until the target has had time to hear of it."""
    FAILED_ALLOCATE = "failed-allocate", Excuse.REJECTED_POD
    SLOW_ALLOCATE = "slow-allocate"
    PLUGIN_DOWN = "plugin-down"
    TARGET_DOWN = "target-down", Excuse.INACTION
    CUT_OFF = "cut-off", Excuse.INACTION
    LAG = "lag"
    """The target's watches deliver their events late."""
    WRITE = "write"
    CORDON = "cordon"
    TAINT = "taint"
    GARBLED = "garbled"
    REPEATED_CALL = "repeated-call"
