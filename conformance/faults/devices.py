"""The faults and changes of a node's devices."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import ClassVar

from conformance.faults.injector import Block, Moment, NodeInjector
from conformance.model import history as h
from conformance.model.acts import fault_verb
from conformance.model.errors import HarnessError
from conformance.model.hardware import Hardware

_MOST_DEVICES = 8


class HardwareChange(NodeInjector):
    disruption = h.Disruption.NODE_CHANGE

    def change(self, act: Block, hardware: Hardware, *, by_operator: bool = True) -> None:
        with self.changing(act):
            self.node.change(hardware, by_operator=by_operator)

    def may_resize(self) -> bool:
        """Whether the node is the only one, is idle, and has cards that are alike and are shared by amounts."""
        alike = self.hardware.has("amounts") and not self.hardware.unlike_cards
        return alike and len(self.target.observer.silicon) == 1 and not self.holders


class DeviceFailure(HardwareChange, name="device-failed", method="device_failed", group="node"):
    """The device with this id is unhealthy within the block.

    An operator then resets it, and restarts a plugin that needs that. Without `reset` it recovers by itself.
    """

    begins, ends = (
        fault_verb("fail-device", "fail {device} on {node}"),
        fault_verb("mend-device", "mend {device} on {node}"),
    )
    features: ClassVar[tuple[str, ...]] = ("device-health",)
    of_device = True

    @contextmanager
    def inject(self, device: str, *, reset: bool = True) -> Iterator[None]:
        if self.hardware.device(device) is None:
            raise HarnessError(f"the fault never fired: {self.node_name} has no device {device!r}")
        self.change(self.beginning(device=device), self._with_health(device, healthy=False), by_operator=False)
        yield
        self.node.silicon.lost.discard(device)
        self.change(self.ending(device=device), self._with_health(device, healthy=True), by_operator=reset)

    def is_fair(self, moment: Moment) -> bool:
        """While a device fails under a pod, Kubernetes itself strands an idle one."""
        held = (part.device for pod in self.holders for part in pod.held(at_most=True))
        return super().is_fair(moment) and not (self._device(moment) in held and (moment.lasts or self.ops.waiting()))

    def play(self, moment: Moment) -> Block:
        return self.inject(self._device(moment))

    def _device(self, moment: Moment) -> str:
        return self.hardware.devices[moment.device % len(self.hardware.devices)].id

    def _with_health(self, device: str, *, healthy: bool) -> Hardware:
        devices = tuple(replace(each, healthy=healthy) if each.id == device else each for each in self.hardware.devices)
        return replace(self.hardware, devices=devices)


class DeviceLoss(DeviceFailure, name="device-lost", method="device_lost", group="plugin"):
    """The card with this id falls off the bus: it has failed, and the driver answers no call about it."""

    features, weight, simpler = ("own-plugin", "device-health"), 0, "device-failed"

    def inject(self, device: str) -> AbstractContextManager[None]:  # type: ignore[override]
        self.node.silicon.lost.add(device)
        return super().inject(device)


class DeviceCountChange(HardwareChange, name="device-count", method="set_device_count"):
    """Adds devices, or removes the last ones."""

    begins, features = fault_verb("set-device-count", "leave {node} with {amount} devices"), ("hot-plug",)

    def inject(self, count: int) -> None:
        self.change(self.beginning(amount=count), self.with_devices(count))


class DeviceAddition(DeviceCountChange, name="device-added", group="change"):
    """The node gets one more device."""

    def is_fair(self, moment: Moment) -> bool:
        return super().is_fair(moment) and not self.hardware.groups and len(self.hardware.devices) < _MOST_DEVICES

    def play(self, moment: Moment) -> None:
        self.inject(len(self.hardware.devices) + 1)


class DeviceRemoval(DeviceCountChange, name="device-removed", group="change"):
    """An idle node loses its last device."""

    def is_fair(self, moment: Moment) -> bool:
        return super().is_fair(moment) and not (self.hardware.groups or self.holders) and len(self.hardware.devices) > 1

    def play(self, moment: Moment) -> None:
        self.inject(len(self.hardware.devices) - 1)


class MemoryChange(HardwareChange, name="device-memory", method="set_memory"):
    """Changes the memory of each card."""

    begins, features = fault_verb("set-memory", "give each card of {node} {amount} MiB"), ("hot-plug",)

    def inject(self, mebibytes: int) -> None:
        self.change(self.beginning(amount=mebibytes), self.hardware.with_memory(lambda _: mebibytes))


class MemoryHalving(MemoryChange, name="memory-halved", group="change"):
    """The cards of an idle node lose half their memory."""

    def is_fair(self, moment: Moment) -> bool:
        return super().is_fair(moment) and self.may_resize() and self.hardware.memory > 4096

    def play(self, moment: Moment) -> None:
        self.inject(self.hardware.memory // 2)


class SplitChange(HardwareChange, name="split-count", method="set_split"):
    """Changes how many containers may share each card."""

    begins = fault_verb("set-split", "set the split count of {node} to {amount}")

    def inject(self, count: int) -> None:
        self.change(self.beginning(amount=count), replace(self.hardware, split=count))


class SplitHalving(SplitChange, name="split-halved", group="change"):
    """The cards of an idle node take half as many containers."""

    def is_fair(self, moment: Moment) -> bool:
        return super().is_fair(moment) and self.may_resize() and self.hardware.split > 1

    def play(self, moment: Moment) -> None:
        self.inject(self.hardware.split // 2)
