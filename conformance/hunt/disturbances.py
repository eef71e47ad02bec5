"""The faults of a scenario: which may begin, which are in force, and what can fairly be expected meanwhile."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from typing import get_args

from conformance.audit.pods import PodState
from conformance.harness.waiter import Waiter
from conformance.harness.workloads import Workloads
from conformance.hunt.steps import Fault, NodeFault, TargetFault
from conformance.lab.lab import Lab
from conformance.lab.nodes import Node
from conformance.model.deadlines import Seconds

_HELD = "held"
_HEALED_FIRST = (_HELD, "lagging")
"""Under these a decision may be on its way, and a node must not change."""
_OF_CARDS = ("device-failed", "device-lost")
_MOST_DEVICES = 8


@dataclass(frozen=True)
class _InForce:
    kind: str
    node: str
    undo: ExitStack
    stalled: str = ""
    """The node whose kubelet waits for a held call."""


class Disturbances:
    def __init__(self, lab: Lab, workloads: Workloads, waiter: Waiter) -> None:
        self.lasting: list[_InForce] = []
        self.unheard = False
        """A node or a quota has changed while the target could not hear. No pod may come until it has had time to."""
        self._lab, self._workloads, self._waiter, self._state = lab, workloads, waiter, waiter.recorder.state
        self._has_standby = False

    @property
    def holding(self) -> bool:
        return self._any(_HELD)

    @property
    def calm(self) -> bool:
        """Whether the target is free to work."""
        return not self._any(_HELD, *get_args(TargetFault))

    @property
    def nodes_off(self) -> set[str]:
        """Those whose kubelet can end no pod."""
        driverless = {node.name for node in self._lab.nodes if node.lacks_claims_driver}
        return {fault.node for fault in self.lasting if fault.kind == "power-cut"} | self._stalled | driverless

    @property
    def _stalled(self) -> set[str]:
        return {fault.stalled for fault in self.lasting if fault.stalled}

    @property
    def may_change(self) -> bool:
        """Whether a node or a quota may. It must not under a decision that is on its way."""
        return not self._any(*_HEALED_FIRST, "uninstalled")

    def space_out(self) -> None:
        """Lets a target whose watches lag decide on one pod before the next comes."""
        if self._any("lagging"):
            self._waiter.sleep(Seconds.POD_SPACING)

    def hold(self, call: ExitStack, stalled: str = "") -> None:
        self.lasting.append(_InForce(_HELD, "", call, stalled))

    def begin(self, step: Fault) -> None:
        nodes = self._lab.nodes
        node = nodes[step.node % len(nodes)]
        if step.kind in get_args(TargetFault):
            fault, name = self._of_target(step), ""
        elif not self.may_change or self._clashes(step, node):
            return None
        elif step.kind in (*get_args(NodeFault), "device-lost"):
            fault, name = self._of_node(step, node), node.name
        else:
            return self._change(step, node)
        if fault:
            if name:
                self.before_change()
            undo = ExitStack()
            undo.enter_context(fault)
            self.lasting.append(_InForce(step.kind, name, undo))
            if not step.lasts:
                self._undo(self.lasting[-1])
        return None

    def heal(self) -> None:
        if self.holding and not self._stalled and len(self._waiting()) > 1:
            self._waiter.sleep(Seconds.OVERTAKING, requeue=True)
        first = [fault for kind in _HEALED_FIRST for fault in self.lasting if fault.kind == kind]
        for fault in (first or self.lasting)[:1]:
            self._undo(fault)

    def _any(self, *kinds: str) -> bool:
        return any(fault.kind in kinds for fault in self.lasting)

    def _clashes(self, step: Fault, node: Node) -> bool:
        """A node has one fault at a time, but its kubelet may restart beside a failed card."""
        beside = _OF_CARDS if step.kind == "kubelet-restart" else ()
        return any(each.node == node.name and each.kind not in beside for each in self.lasting)

    def _holders(self, node: Node) -> list[PodState]:
        with self._waiter.recorder.changed:
            return [pod for pod in self._state.pods_on(node.name) if pod.holds]

    def _of_target(self, step: Fault) -> AbstractContextManager[object] | None:
        target = self._lab.target
        if self._any(*get_args(TargetFault)) or self._has_standby:
            return None
        if step.kind == "uninstalled":
            return None if self.lasting or step.lasts else target.uninstalled()
        if step.kind == "lagging":
            return target.lagging_if_watched(step.reads)
        if step.kind == "cut-off":
            return target.cut_off()
        return target.down(slow=step.reads if step.kind == "slow-start" else None)

    def _of_node(self, step: Fault, node: Node) -> AbstractContextManager[None] | None:
        if step.kind in _OF_CARDS:
            device = node.hardware.devices[step.device % len(node.hardware.devices)].id
            busy = any(part.device == device for pod in self._holders(node) for part in pod.held(at_most=True))
            # While a device fails under a pod, Kubernetes itself strands an idle one.
            if busy and (step.lasts or self._waiting()):
                return None
            return node.device_lost(device) if step.kind == "device-lost" else node.device_failed(device)
        if step.kind == "power-cut":
            # Whether such a pod comes back depends on a race between the kubelet and the plugin.
            for pod in self._holders(node):
                if self._workloads.manifest(pod.uid)["spec"]["restartPolicy"] == "Always":
                    return None
            return node.powered_off()
        return {"plugin-down": node.plugin_down, "cordon": node.cordoned, "taint": node.tainted}[step.kind]()

    def _change(self, step: Fault, node: Node) -> None:
        hardware, idle = node.hardware, not self._holders(node)
        count, cards_alike = len(hardware.devices), hardware.has("amounts") and not hardware.unlike_cards
        alone = idle and cards_alike and len(self._lab.nodes) == 1
        changes: dict[str, tuple[bool, Callable[[], None]]] = {
            "kubelet-restart": (True, node.restart_kubelet),
            "failover": (not (self.lasting or self._has_standby), self._fail_over),
            "device-added": (count < _MOST_DEVICES and not hardware.groups, lambda: node.set_device_count(count + 1)),
            "device-removed": (idle and count > 1 and not hardware.groups, lambda: node.set_device_count(count - 1)),
            "memory-halved": (alone and hardware.memory > 4096, lambda: node.set_memory(hardware.memory // 2)),
            "split-halved": (alone and hardware.split > 1, lambda: node.set_split(hardware.split // 2)),
            "node-write-refused": (alone and self.calm, lambda: self._grow_unheard(node)),
            "node-recreated": (True, lambda: node.recreate(devices=count)),
        }
        possible, change = changes[step.kind]
        if possible:
            self.before_change()
            change()

    def _grow_unheard(self, node: Node) -> None:
        with self._lab.target.refusing_node_write(node):
            node.set_memory(node.hardware.memory + 1024)

    def _fail_over(self) -> None:
        self._has_standby = True
        self._lab.target.start_standby()
        self._lab.target.kill_leader()

    def _waiting(self) -> list[PodState]:
        with self._waiter.recorder.changed:
            return [pod for pod in self._state.pods.values() if pod.waiting]

    def before_change(self) -> None:
        """A target that cannot hear of the change would place a waiting pod by what it knew, and be right to."""
        if not self.calm:
            self.unheard = True
            for pod in self._waiting():
                self._workloads.delete(pod.uid)

    def _undo(self, fault: _InForce) -> None:
        if fault.node:
            self.before_change()
        lost = [pod for pod in self._state.pods_on(fault.node) if pod.holds and fault.kind == "power-cut"]
        fault.undo.close()
        self.lasting.remove(fault)
        self._waiter.for_kubernetes(lambda: not any(pod.holds for pod in lost), "the kubelet to fail the lost pods")
        if self.unheard and self.calm:
            self._lab.await_notice()
            self.unheard = False
