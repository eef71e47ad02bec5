"""A node as a case holds it, with the faults that can befall it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace

from conformance.harness.expectations import Expectations
from conformance.harness.machines import AcceleratorNode
from conformance.harness.waiter import Waiter
from conformance.harness.workloads import Workloads
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotStageError, HarnessError
from conformance.model.hardware import Hardware
from conformance.model.nodes import MAINTENANCE_TAINT


class Node:
    """Each method returns once Kubernetes shows the change, and the target has had time to hear of it."""

    def __init__(self, node: AcceleratorNode, workloads: Workloads, expect: Expectations, waiter: Waiter) -> None:
        self.name = node.name
        self._node, self._workloads, self._expect, self._waiter = node, workloads, expect, waiter
        self._recorder = waiter.recorder

    @property
    def hardware(self) -> Hardware:
        """As the driver shows it now."""
        return self._node.silicon.hardware

    @contextmanager
    def powered_off(self) -> Iterator[None]:
        """Cuts the power, waits until Kubernetes finds the node dead, and boots it after the block."""
        with self._recorder.fault(h.Fault.POWER_CUT, self.name):
            with ExitStack() as outage:
                with self._recorder.act(Act(Verb.POWER_OFF, node=self.name)):
                    outage.enter_context(self._node.outage())
                    self._waiter.for_kubernetes(lambda: not self._seen.ready, f"{self.name} to be NotReady")
                yield
            with self._recorder.act(Act(Verb.BOOT, node=self.name)):
                self._node.machine.power_on()
                self._node.come_up()
        self._expect.in_service()

    def restart_kubelet(self) -> None:
        """Its containers run on."""
        node, fault = self._node, h.Fault.KUBELET_RESTART
        with self._recorder.act(Act(Verb.RESTART_KUBELET, node=self.name)), self._recorder.fault(fault, self.name):
            node.machine.restart_kubelet()
            self._recorder.record(h.Fired(fault, "the kubelet was killed, and another started", self.name))
            node.side.kubelet_restarted()
            node.await_plugins()
            # The new kubelet's first status may not differ from the old one's last, so there is no sign of it.
            self._waiter.sleep(self._waiter.deadlines.notice)
            node.await_ready()
        self._expect.in_service()

    @contextmanager
    def plugin_down(self) -> Iterator[None]:
        """The device plugin dies, and starts again after the block."""
        node, fault = self._node, h.Fault.PLUGIN_DOWN
        if not (node.side.real or node.side.healthy_counts() or node.side.serves_claims):
            raise CannotStageError("this dialect has no plugin on its nodes")
        with self._recorder.fault(fault, self.name):
            with self._changing(Act(Verb.STOP_PLUGIN)):
                node.lose_plugin()
                self._recorder.record(h.Fired(fault, "the kubelet has lost the plugin", self.name))
            yield
            with self._changing(Act(Verb.START_PLUGIN)):
                node.attach()
        self._expect.in_service()

    @contextmanager
    def cordoned(self) -> Iterator[None]:
        """The node is unschedulable within the block."""
        with self._recorder.fault(h.Fault.CORDON, self.name):
            self._cordon(closed=True)
            yield
            self._cordon(closed=False)

    @contextmanager
    def tainted(self) -> Iterator[None]:
        """The node has a `NoSchedule` taint within the block, which no pod tolerates."""
        with self._recorder.fault(h.Fault.TAINT, self.name):
            self._taint(closed=True)
            yield
            self._taint(closed=False)

    @contextmanager
    def failing_one_allocation(self) -> Iterator[None]:
        """The plugin's next Allocate call fails, which must be within the block."""
        with self._recorder.fault(h.Fault.FAILED_ALLOCATE, self.name), self._node.side.failing_one_allocation():
            yield

    @contextmanager
    def device_failed(self, device: str, *, reset: bool = True) -> Iterator[None]:
        """The device with this id is unhealthy within the block.

        An operator then resets it, and restarts a plugin that needs that. Without `reset` it recovers by itself.
        """
        if self.hardware.device(device) is None:
            raise HarnessError(f"the fault never fired: {self.name} has no device {device!r}")
        self._change(Act(Verb.FAIL_DEVICE, device=device), self._with_health(device, healthy=False), by_operator=False)
        yield
        self._node.silicon.lost.discard(device)
        self._change(Act(Verb.MEND_DEVICE, device=device), self._with_health(device, healthy=True), by_operator=reset)

    def device_lost(self, device: str) -> AbstractContextManager[None]:
        """The card with this id falls off the bus: it has failed, and the driver answers no call about it."""
        self._node.silicon.lost.add(device)
        return self.device_failed(device)

    def set_split(self, count: int) -> None:
        """How many containers may share each card."""
        self._change(Act(Verb.SET_SPLIT, amount=count), replace(self.hardware, split=count))

    def set_memory(self, mebibytes: int) -> None:
        """Of each card."""
        self._change(Act(Verb.SET_MEMORY, amount=mebibytes), self.hardware.with_memory(lambda _: mebibytes))

    def set_device_count(self, count: int) -> None:
        """Adds devices, or removes the last ones."""
        self._change(Act(Verb.SET_DEVICE_COUNT, amount=count), self.hardware.with_devices(count, self.name))

    def recreate(self, *, devices: int) -> None:
        """Deletes the node and its pods, as when a machine is given up. A new one then joins under the same name."""
        act = Act(Verb.RECREATE_NODE, amount=devices)
        with self._changing(act), self._recorder.fault(h.Fault.POWER_CUT, self.name):
            self._node.remove()
            self._workloads.delete_pods_on(self.name)
            self._node.join(self.hardware.with_devices(devices, self.name))
            self._node.come_up()

    # The rest is the lab's own, and no part of the public API.

    @property
    def lacks_claims_driver(self) -> bool:
        return self._node.lacks_claims_driver

    @contextmanager
    def holding_allocations(self) -> Iterator[None]:
        """The plugin begins on no Allocate call within the block, so the kubelet admits and ends no pod."""
        with self._recorder.fault(h.Fault.SLOW_ALLOCATE, self.name), self._node.side.holding_allocations():
            self._recorder.record(Act(Verb.HOLD_ALLOCATE, node=self.name))
            yield
            # Time for kube-scheduler's first two retries of the pods that came meanwhile.
            self._waiter.sleep(Seconds.HELD_ALLOCATION, requeue=True)
            self._recorder.record(Act(Verb.ANSWER_ALLOCATE, node=self.name))

    def await_held_allocation(self) -> bool:
        """Whether a pod came to wait for the plugin. It may be one that the target made for the case's."""
        if came := self._waiter.until(self._node.has_unadmitted_pod, self._waiter.deadlines.decide, requeue=True):
            self._recorder.record(h.Fired(h.Fault.SLOW_ALLOCATE, "a bound pod waits for the plugin", self.name))
        return came

    @property
    def _seen(self) -> h.NodeSeen:
        return self._recorder.state.nodes[self.name]

    def _with_health(self, device: str, *, healthy: bool) -> Hardware:
        devices = tuple(replace(each, healthy=healthy) if each.id == device else each for each in self.hardware.devices)
        return replace(self.hardware, devices=devices)

    def _change(self, act: Act, hardware: Hardware, *, by_operator: bool = True) -> None:
        with self._changing(act):
            self._node.change(hardware, by_operator=by_operator)

    @contextmanager
    def _changing(self, act: Act) -> Iterator[None]:
        with self._recorder.act(replace(act, node=self.name)), self._recorder.fault(h.Fault.NODE_CHANGE, self.name):
            yield
            self._waiter.sleep(self._waiter.deadlines.notice)
        self._expect.in_service()

    def _cordon(self, *, closed: bool) -> None:
        with self._changing(Act(Verb.CORDON if closed else Verb.UNCORDON)):
            self._node.patch({"spec": {"unschedulable": closed}})
            self._waiter.for_kubernetes(
                lambda: self._seen.cordoned == closed and (closed or self._seen.schedulable or self._seen.taints),
                "the cordon to show",
            )

    def _taint(self, *, closed: bool) -> None:
        with self._changing(Act(Verb.TAINT if closed else Verb.UNTAINT)):
            self._node.set_taint(MAINTENANCE_TAINT, present=closed)
            self._waiter.for_kubernetes(
                lambda: (MAINTENANCE_TAINT["key"] in self._seen.taints) == closed, "the taint to show"
            )
