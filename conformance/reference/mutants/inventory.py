"""Bugs in what it believes a node to have."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from conformance.model.hardware import Device, Hardware, Profile
from conformance.reference import neuron, records
from conformance.reference.agent import Agent
from conformance.reference.allocator import Allocator, Load, Loads
from conformance.reference.asks import Ask
from conformance.reference.kube import Obj, TryAgainError, annotations, uid
from conformance.reference.ledger import Ledger, NoRoomError
from conformance.reference.mutants.memory import Forgetful, Trusting, Watchful
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Use


@mutant("never-takes-node-back", "node-reboot/target-up neuron,vgpu,mig,gpu=starved")
class NeverTakesNodeBack(Ledger):
    """A node that has been away stays unregistered."""

    @cached_property
    def boots(self) -> dict[str, str]:
        return {}

    def hardware(self, node: Obj) -> Hardware:
        boot = node["status"]["nodeInfo"]["bootID"]
        if self.boots.setdefault(uid(node), boot) != boot:
            raise NoRoomError("node unregistered")
        return super().hardware(node)


@mutant("ignores-split-count", "split-count-exhaustion/new-node vgpu,gpu=rejected")
class IgnoresSplitCount(Trusting):
    """It shares a card for as long as memory and compute last."""

    def hardware(self, node: Obj) -> Hardware:
        return replace(super().hardware(node), split=1000)


@mutant("keeps-first-split-count", "split-count-exhaustion/lowered vgpu=rejected")
class KeepsFirstSplitCount(Trusting):
    """When a known card registers again, it refreshes everything but the split count."""

    @cached_property
    def splits(self) -> dict[str, int]:
        return {}

    def hardware(self, node: Obj) -> Hardware:
        now = super().hardware(node)
        return replace(now, split=self.splits.setdefault(uid(node), now.split))


@mutant(
    "keeps-first-inventory",
    "device-added neuron,vgpu,mig,gpu=starved",
    "device-removed vgpu=unusable-device neuron,gpu=rejected mig=no-answer",
    "device-resized/smaller vgpu=overcommit",
    "device-resized/larger vgpu=starved",
    "node-recreated vgpu=unusable-device neuron,gpu=rejected mig=no-answer",
    "sweep/unheard-nodes vgpu=unusable-device",
)
class KeepsFirstInventory(Trusting):
    """It reads the devices of a node of one name only once."""

    @cached_property
    def first(self) -> dict[str, Hardware]:
        return {}

    def hardware(self, node: Obj) -> Hardware:
        return self.first.setdefault(node["metadata"]["name"], super().hardware(node))


@mutant(
    "ignores-health",
    "idle-device-failure neuron,vgpu,gpu=unusable-device mig=rejected",
    "sweep/failed-devices vgpu=unusable-device",
)
class IgnoresHealth(Allocator):
    """It grants unhealthy devices."""

    def usable(self, device: Device) -> bool:
        return True


@mutant("drops-pods-of-failed-device", "busy-device-failure neuron,vgpu,gpu=overcommit mig=rejected")
class DropsPodsOfFailedDevice(Forgetful):
    """It drops a failed device with its bookings, so the device comes back empty."""

    def hardware(self, node: Obj) -> Hardware:
        now = super().hardware(node)
        failed = {device.id for device in now.devices if not device.healthy}
        self.forgotten.update(uid(pod) for pod in self.holders() if failed & self.loads([pod]).keys())
        return now


@mutant("doubts-total-failure", "idle-device-failure/last-device neuron,vgpu,mig,gpu=rejected")
class DoubtsTotalFailure(Trusting):
    """It takes an inventory with no healthy device for a plugin that is still starting, and uses them all."""

    def hardware(self, node: Obj) -> Hardware:
        now = super().hardware(node)
        if any(device.healthy for device in now.devices):
            return now
        return replace(now, devices=tuple(replace(device, healthy=True) for device in now.devices))


@mutant("ignores-dead-plugin", "plugin-death neuron,vgpu,gpu=rejected")
class IgnoresDeadPlugin(Trusting):
    """It goes by the inventory alone, which outlives the plugin."""


@mutant("lists-nodes-once", "node-added neuron,vgpu,mig,gpu=starved")
class ListsNodesOnce(Ledger):
    """It knows only the nodes of its start."""

    @cached_property
    def names(self) -> set[str]:
        return set(super().nodes())

    def nodes(self) -> dict[str, Obj]:
        return {name: node for name, node in super().nodes().items() if name in self.names}


@mutant("takes-cordon-for-drain", "node-cordoned vgpu=overcommit neuron,mig,gpu=rejected")
class TakesCordonForDrain(Watchful):
    """It drops a cordoned node together with the pods that run there."""

    def notice(self, node: Obj) -> None:
        if node["spec"].get("unschedulable"):
            self.forget_node(node)


@mutant("one-book-for-all-nodes", "second-node neuron,vgpu,mig,gpu=starved", "sweep/neighbours neuron,vgpu=starved")
class OneBookForAllNodes(Ledger):
    """It books devices by their index, which every node repeats."""

    def on(self, node: str, holders: Sequence[Obj]) -> list[Obj]:
        return list(holders)


@mutant("one-book-for-all-nodes")
class BooksByIndex(Allocator):
    def available(self, uses: list[Use], hardware: Hardware, loads: Loads) -> bool:
        books = {device.id: Load() for device in hardware.devices}
        for name, load in loads.items():
            for device in hardware.devices:
                if re.search(rf"\D{device.index}$", name):
                    books[device.id] = books[device.id].plus(load)
        return super().available(uses, hardware, books)


@mutant("trips-on-one-node", "garbled-node neuron,vgpu,mig,gpu=starved")
class TripsOnOneNode(Ledger):
    """One node whose annotations it cannot read fails the whole call."""

    def nodes(self) -> dict[str, Obj]:
        nodes = super().nodes()
        for name, node in nodes.items():
            if not set(annotations(node).get(neuron.DEVICE_MAP, "false").split(",")) <= {"true", "false"}:
                raise TryAgainError(f"the usage map of {name} is nonsense")
        return nodes

    def hardware(self, node: Obj) -> Hardware:
        try:
            return super().hardware(node)
        except NoRoomError as error:
            raise TryAgainError(str(error)) from error


@mutant("publishes-once", "refused-node-write vgpu=starved")
class PublishesOnce(Agent):
    """Takes its inventory for published before the write has succeeded, and so never repeats a refused one."""

    def publish(self) -> None:
        hardware = self.ask(op="inventory")["hardware"]
        if hardware != self._published:
            self._published = hardware
            self.api.annotate(self.path, {records.INVENTORY: json.dumps(hardware)})


@mutant("closes-ring-over-failure", "sweep/failed-devices neuron=illegal-layout")
class ClosesRingOverFailure(Allocator):
    """It drops failed Neuron devices before it looks for neighbours, so a set can jump over one."""

    def core_ranges(self, ask: Ask, hardware: Hardware) -> Iterable[Sequence[int]]:
        sound = tuple(filter(self.usable, hardware.devices))
        cores = [device.index * hardware.units + unit for device in sound for unit in range(hardware.units)]
        return [[cores[n] for n in run] for run in super().core_ranges(ask, replace(hardware, devices=sound))]


@mutant("trips-on-short-inventory", "garbled-node/empty vgpu=starved", "garbled-node/truncated vgpu=starved")
class TripsOnShortInventory(Ledger):
    """It expects nonsense in a node's inventory, and not that it ends before its first value."""

    def nodes(self) -> dict[str, Obj]:
        nodes = super().nodes()
        if any(":" not in annotations(node).get(records.INVENTORY, ":") for node in nodes.values()):
            raise TryAgainError("index out of range")
        return nodes


@mutant("checks-cluster-total", "busy-device-failure/other-node vgpu=starved")
class ChecksClusterTotal(Ledger):
    """It refuses a pod when all pods together would have more memory than the cluster's healthy cards."""

    def check_quota(self, pod: Obj, record: records.Record, holders: Sequence[Obj]) -> None:
        nodes = [self.hardware(node) for node in self.nodes().values()]
        total = sum(each.memory_of(card.id) for each in nodes for card in each.devices if card.healthy)
        used = sum(load.memory for load in self.loads(holders).values())
        if used + sum(use.memory for uses in record for use in uses) > total:
            raise NoRoomError("the cluster is full")


@mutant("drops-overbooked-node", "busy-device-failure/full-node vgpu=starved")
class DropsOverbookedNode(Ledger):
    """It takes a node on which a pod holds a failed device to be out of step, and places nothing there."""

    def hardware(self, node: Obj) -> Hardware:
        now, loads = super().hardware(node), self.loads(self.on(node["metadata"]["name"], self.holders()))
        if any(device.id in loads and not device.healthy for device in now.devices):
            raise NoRoomError("the node is out of sync")
        return now


@mutant("one-kind-of-node", "unlike-nodes vgpu=wrong-grant", "unlike-nodes/mig mig=starved")
class OneKindOfNode(Allocator):
    """It remembers the size of a card, and the placements of a profile, from the first node that has one."""

    @cached_property
    def known(self) -> dict[str, Any]:
        return {}

    def memory(self, ask: Ask, hardware: Hardware) -> int:
        return super().memory(ask, self.known.setdefault("hardware", hardware))

    def starts(self, profile: Profile, hardware: Hardware) -> Sequence[int]:
        return super().starts(self.known.setdefault(profile.name, profile), hardware)


@mutant("trusts-old-inventory", "sweep/unheard-failure vgpu=unusable-device")
class TrustsOldInventory(Agent):
    """It takes the inventory that it finds on the node at its start to be current, and publishes only changes."""

    def run(self) -> None:
        if records.INVENTORY in annotations(self.api.get(self.path)):
            self._published = self.ask(op="inventory")["hardware"]
        super().run()


@mutant("reads-one-page", "large-cluster vgpu=overcommit")
class ReadsOnePage(Ledger):
    """It lists pods in pages of 500, as client-go does, and never asks for the second."""

    def pods(self) -> list[Obj]:
        return self.api.items("/api/v1/pods?limit=500")
