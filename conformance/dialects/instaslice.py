"""InstaSlice as it was in September 2024.

Beside NVIDIA's plugin, its agent makes real slices. Without that it runs in emulator mode, and only counts them.
"""

import json
import re
from collections.abc import Mapping, Sequence

from conformance.dialects.api import (
    CannotExpressError,
    Container,
    Delivery,
    Dialect,
    Grant,
    Hardware,
    Mig,
    NodeSide,
    Obj,
    Part,
    Promise,
    Resolution,
    Settings,
    Share,
    Silicon,
    UsageError,
    Write,
    nvidia,
    quantity,
)

_VERSION = "inference.codeflare.dev/v1alpha1"
_OBJECTS = f"/apis/{_VERSION}/namespaces/default/instaslices"
_MEMORY = "nvidia.com/accelerator-memory"
_CONFIGURATIONS = ("update-capacity", "update-capacity-1")
"""The agent makes the plugin list the slices again by switching a node from one of these twins to the other."""


class InstaSlice(Dialect):
    families = ("mig",)
    node_side = "none"

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        assert isinstance(share, Mig)
        if share.count != 1 or "+" in share.profile:
            raise CannotExpressError(f"InstaSlice gives a pod one slice without media engines, and not {share}")
        if self._real and not re.search(r"\dGB", name := nvidia.product_name(hardware.model)):
            cure = "pass --hardware a100-40gb"
            raise CannotExpressError(f"InstaSlice reads a card's memory from its name, and {name} has none; {cure}")
        return {nvidia.mig_resource(share.profile): 1}

    def mutate_pod(self, pod: Obj, containers: Sequence[Container], hardware: Hardware) -> Sequence[Obj]:
        if len(containers) > 1:
            raise CannotExpressError("InstaSlice takes pods of one container only")
        return ()

    def attach(self, node: NodeSide) -> None:
        """Does what the emulator's instructions ask of the user, in place of the agent's discovery of the cards."""
        if self.api.find(f"{_OBJECTS}/{node.name}") is None:
            self.api.request("POST", _OBJECTS, _inventory(node.name, node.hardware))

        def offer_memory() -> None:
            path = f"/api/v1/nodes/{node.name}"
            if not quantity(self.api.get(path)["status"]["capacity"].get(_MEMORY, "0")):
                # A profile's name rounds its memory up, and the webhook charges what the name says.
                total = 2 * node.hardware.memory * len(node.hardware.devices)
                self.api.patch(f"{path}/status", {"status": {"capacity": {_MEMORY: f"{total}Mi"}}})

        node.publish(offer_memory, every=1)

    def prepare_plugin(self, silicon: Silicon) -> Mapping[str, str]:
        config = json.dumps({"version": "v1", "flags": {"migStrategy": "mixed"}})
        return {f"/configs/{name}": config for name in _CONFIGURATIONS}

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        """The emulator hands over the UID of an allocation where hardware would have a slice's."""
        if self._real:
            return tuple(map(silicon.slice, nvidia.visible(delivery, silicon)))
        return tuple(part for uid in nvidia.visible(delivery) for part in self._allocation(silicon.node, uid))

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        grant = self._allocation(silicon.node, pod["metadata"]["uid"])
        return Promise((grant,), containers=(pod["spec"]["containers"][0]["name"],)) if grant else None

    def advertised_slices(self, node: Obj) -> Mapping[str, int]:
        return nvidia.mig_capacity(node)

    def records_release(self, write: Write, pod: Obj) -> bool:
        allocations = write.json().get("spec", {}).get("allocations", {}) if write.resource == "instaslices" else {}
        return bool(allocations.get(pod["metadata"]["uid"], {}).get("allocationStatus") == "deleted")

    @classmethod
    def resolve(cls, settings: Settings, chart: Sequence[Obj] | None) -> Resolution:
        warnings = super().resolve(settings, chart).warnings
        if not settings.get("plugin"):
            return Resolution(warnings=warnings)
        if not settings.get("config_manager"):
            raise UsageError("settings.config_manager: is missing; with `plugin`, give NVIDIA's config-manager too")
        labels = {"nvidia.com/device-plugin.config": _CONFIGURATIONS[0]}
        return Resolution(settings={"emulator_mode": "false"}, node_labels=labels, warnings=warnings)

    @property
    def _real(self) -> bool:
        return bool(self.context.settings.get("plugin"))

    def _allocation(self, node: str, uid: str) -> Grant:
        spec = (self.api.find(f"{_OBJECTS}/{node}") or {}).get("spec", {})
        if (found := spec.get("allocations", {}).get(uid)) is None:
            return ()
        units = tuple(range(found["start"], found["start"] + found["size"]))
        return (Part(found["gpuUUID"], units=units, profile=found["profile"]),)


def _inventory(node: str, hardware: Hardware) -> Obj:
    placements = [
        {
            "profile": profile.name,
            "giprofileid": number,
            "ciProfileid": number,
            "ciengprofileid": 0,
            "placements": [{"size": profile.size, "start": start} for start in profile.starts],
        }
        for number, profile in enumerate(hardware.profiles)
    ]
    spec = {
        "MigGPUUUID": {card.id: f"NVIDIA {hardware.model}" for card in hardware.devices},
        "migplacement": placements,
        "cpuonnodeatboot": 64,
        "memoryonnodeatboot": 2**38,
    }
    return {"apiVersion": _VERSION, "kind": "Instaslice", "metadata": {"name": node}, "spec": spec}
