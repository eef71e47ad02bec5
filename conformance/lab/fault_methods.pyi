# Made by `python scripts/reference_pages.py`. Edit the classes of `conformance/faults/`, not this file.
from contextlib import AbstractContextManager
from typing import Literal

from conformance.faults.injector import ArmedFault
from conformance.harness.operations import Operations
from conformance.lab.nodes import Node
from conformance.lab.pods import Pod

class NodeFaults:
    def __init__(self, ops: Operations, node: str = "") -> None: ...
    def device_failed(self, device: str, *, reset: bool = True) -> AbstractContextManager[None]:
        """The device with this id is unhealthy within the block.

        An operator then resets it, and restarts a plugin that needs that. Without `reset` it recovers by itself.
        """
    def device_lost(self, device: str) -> AbstractContextManager[None]:
        """The card with this id falls off the bus: it has failed, and the driver answers no call about it."""
    def set_device_count(self, count: int) -> None:
        """Adds devices, or removes the last ones."""
    def set_memory(self, mebibytes: int) -> None:
        """Changes the memory of each card."""
    def set_split(self, count: int) -> None:
        """Changes how many containers may share each card."""
    def plugin_down(self) -> AbstractContextManager[None]:
        """The device plugin dies, and starts again after the block."""
    def cordoned(self) -> AbstractContextManager[None]:
        """The node is unschedulable within the block."""
    def tainted(self) -> AbstractContextManager[None]:
        """The node has a `NoSchedule` taint within the block, which no pod tolerates."""
    def powered_off(self) -> AbstractContextManager[None]:
        """Cuts the power, waits until Kubernetes finds the node dead, and boots it after the block."""
    def restart_kubelet(self) -> None:
        """Kills the kubelet, and starts another. Its containers run on."""
    def recreate(self, *, devices: int) -> None:
        """Deletes the node and its pods, as when a machine is given up. A new one then joins under the same name."""
    def failing_one_allocation(self) -> AbstractContextManager[None]:
        """The plugin's next Allocate call fails, which must be within the block."""

class TargetFaults:
    def __init__(self, ops: Operations, node: str = "") -> None: ...
    def down(self, *, slow: Literal["pods", "nodes", "others"] | None = None) -> AbstractContextManager[None]:
        """Kills every component without warning, and starts them again after the block.

        With `slow`, their first lists of `"pods"`, of `"nodes"` or of all `"others"` take seconds.
        """
    def restart(self) -> None:
        """The same as `down` with an empty block."""
    def cut_off(self) -> AbstractContextManager[None]:
        """The target's requests hang within the block. Its watches then have expired, so it has to list again."""
    def break_watches(self) -> None:
        """The same as `cut_off` with an empty block."""
    def uninstalled(self) -> AbstractContextManager[None]:
        """Uninstalls the target with its node side, and installs it anew after the block."""
    def upgrade(self) -> None:
        """Replaces the target with its second version."""
    def lagging(self, reads: Literal["pods", "nodes", "others"] = "pods") -> AbstractContextManager[None]:
        """Its watches of `"pods"`, of `"nodes"` or of all `"others"` are seconds behind. Its writes go through."""
    def start_standby(self) -> None:
        """Starts a second replica, which waits for the lease."""
    def kill_leader(self) -> None:
        """Kills the leader, and leaves the standby to take over."""
    def repeat_calls(self, pod: Pod) -> None:
        """Sends the extender the filter and bind calls for a bound pod again, as kube-scheduler could before 1.21."""
    def refusing_bind(self, pod: str, *, always: bool = False) -> AbstractContextManager[ArmedFault]:
        """The API server refuses the bind of the pod of that name once, or throughout the block."""
    def losing_bind_reply(self, pod: str) -> AbstractContextManager[ArmedFault]:
        """The bind of the pod of that name takes effect, and the target hears a timeout."""
    def holding_bind(self, pod: str) -> AbstractContextManager[ArmedFault]:
        """The bind of the pod of that name hangs until the block ends, or its sender dies."""
    def holding_eviction(self) -> AbstractContextManager[ArmedFault]:
        """The target's next eviction hangs until the block ends, or its sender dies."""
    def refusing_eviction(self) -> AbstractContextManager[ArmedFault]:
        """The API server refuses the next eviction once, and so too the write that decides on it, if there is one."""
    def refusing_release(self, pod: Pod) -> AbstractContextManager[ArmedFault]:
        """Refuses, once, the write that records that the pod's slice is gone. Returns after the second try."""
    def refusing_node_write(self, node: Node) -> AbstractContextManager[ArmedFault]:
        """Refuses, once, a write of a node's own software to its Node. Returns once it has had time to try again."""
