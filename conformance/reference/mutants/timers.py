"""Bugs that show only once a state has lasted for some seconds."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from conformance.model.hardware import Hardware
from conformance.reference.kube import Obj, uid
from conformance.reference.ledger import Ledger, NoRoomError
from conformance.reference.mutants.registry import mutant


def _age(timestamp: str) -> float:
    return time.time() - datetime.fromisoformat(timestamp).timestamp()


class Impatient(Ledger):
    """Gives up on a trouble that has lasted for 8 seconds."""

    @cached_property
    def troubles(self) -> dict[str, float]:
        return {}

    def expired(self, subject: str, *, troubled: bool) -> bool:
        if not troubled:
            self.troubles.pop(subject, None)
            return False
        return time.monotonic() > self.troubles.setdefault(subject, time.monotonic()) + 8


@mutant("frees-slow-terminations", "terminating-pod-holds vgpu=overcommit")
class FreesSlowTerminations(Impatient):
    """It frees a share 8 seconds after the pod's deletion was asked for, whether or not the pod has stopped."""

    def holds(self, pod: Obj) -> bool:
        return super().holds(pod) and not self.expired(uid(pod), troubled="deletionTimestamp" in pod["metadata"])


@mutant("takes-dead-node-back", "plugin-death vgpu=rejected")
class TakesDeadNodeBack(Impatient):
    """It drops a node whose plugin has died, and 8 seconds later registers it again from its old inventory."""

    def check_kubelet(self, pod: Obj, node: Obj, holders: Sequence[Obj]) -> None:
        try:
            super().check_kubelet(pod, node, [])
        except NoRoomError:
            if self.expired(uid(node), troubled=True):
                return
            raise
        self.expired(uid(node), troubled=False)
        super().check_kubelet(pod, node, holders)


@mutant("forgets-failures", "idle-device-failure vgpu=unusable-device")
class ForgetsFailures(Impatient):
    """It takes a device's failure for an event, which expires after 8 seconds."""

    def hardware(self, node: Obj) -> Hardware:
        true = super().hardware(node)
        devices = (
            replace(device, healthy=True)
            if self.expired(uid(node) + device.id, troubled=not device.healthy)
            else device
            for device in true.devices
        )
        return replace(true, devices=tuple(devices))


@mutant("expires-bookings", "running-pod-holds vgpu=overcommit neuron,mig,gpu=rejected")
class ExpiresBookings(Ledger):
    """It keeps a booking for 10 seconds after the bind, and nothing ever confirms it."""

    def holds(self, pod: Obj) -> bool:
        binds = [each for each in pod["status"].get("conditions", ()) if each["type"] == "PodScheduled"]
        return super().holds(pod) and all(_age(bind["lastTransitionTime"]) < 10 for bind in binds)


@mutant("inventory-expires", "sweep/age vgpu=starved")
class InventoryExpires(Ledger):
    """It drops a node whose inventory has not been written for half a minute, although only a change is written."""

    def hardware(self, node: Obj) -> Hardware:
        if _age(node["metadata"]["creationTimestamp"]) > 30:
            raise NoRoomError("node unregistered")
        return super().hardware(node)
