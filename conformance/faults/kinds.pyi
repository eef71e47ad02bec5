# Made by `python scripts/reference_pages.py`. Edit the classes of `conformance/faults/`, not this file.
from typing import Literal

TargetFault = Literal["target-down", "cut-off", "uninstalled", "slow-start", "lagging"]
NodeFault = Literal["device-failed", "plugin-down", "cordon", "taint", "power-cut"]
PluginFault = Literal["device-lost", "node-write-refused"]
Change = Literal[
    "device-added", "device-removed", "memory-halved", "split-halved", "kubelet-restart", "node-recreated", "failover"
]
PodFault = Literal[
    "allocate-held",
    "allocate-fails",
    "kubelet-rejects",
    "bind-refused",
    "bind-reply-lost",
    "bind-held",
    "write-refused",
    "write-reply-lost",
    "write-kills",
    "write-held",
    "read-refused",
]
WriteFault = Literal["write-refused", "write-reply-lost", "write-kills", "write-held", "read-refused"]
