"""What a node is made of. The tables themselves are in `fixtures/hardware/`."""

import re
import uuid
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

Family = Literal["neuron", "vgpu", "mig"]
FAMILIES: tuple[Family, ...] = ("neuron", "vgpu", "mig")
USUAL_SPLIT = 10
"""How many containers may share a vGPU card, where nothing says otherwise."""


@dataclass(frozen=True)
class Device:
    """One Neuron device or one card."""

    id: str
    index: int
    healthy: bool = True
    model: str = ""
    memory: int = 0
    """These two are set only on a card that differs from the node's smallest."""
    numa: int = 0
    """Its NUMA node."""


@dataclass(frozen=True)
class Profile:
    """A MIG slice shape. Size and starts count memory slices."""

    name: str
    compute: int
    size: int
    starts: tuple[int, ...]

    @property
    def media(self) -> bool:
        """Whether it takes the card's media engines, of which there is one set."""
        return self.name.endswith("+me")


@dataclass(frozen=True)
class Hardware:
    """The accelerators of one node. Only vGPU cards may differ; `model` and `memory` are then the smallest one's."""

    name: str
    family: Family
    model: str
    devices: tuple[Device, ...]
    units: int = 0
    """Neuron cores, or MIG memory slices, on each device."""
    memory: int = 0
    """MiB on each card."""
    split: int = 0
    """How many containers may share a vGPU card."""
    groups: tuple[int, ...] = ()
    """The sizes of the aligned Neuron sets. Empty where any run of neighbours on the ring will do."""
    profiles: tuple[Profile, ...] = ()
    """The smallest first."""
    compute: int = 100
    """The percentages of a vGPU card's compute that may be booked together."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        nested = {
            "devices": tuple(Device(**device) for device in data["devices"]),
            "groups": tuple(data.get("groups", ())),
            "profiles": tuple(Profile(**{**p, "starts": tuple(p["starts"])}) for p in data.get("profiles", ())),
        }
        return cls(**{**data, **nested})

    def __str__(self) -> str:
        def described(device: Device) -> str:
            sizes = {
                "neuron": f"{self.units} cores",
                "vgpu": f"{self.memory_of(device.id)} MiB and {self.split} slots",
                "mig": f"{self.units} memory slices",
            }
            numa = f" on NUMA node {device.numa}" if self.several_numa_nodes else ""
            return f"{self.model_of(device.id)} with {sizes[self.family]}{numa}"

        return ", ".join(f"{count} x {kind}" for kind, count in Counter(map(described, self.devices)).items())

    @property
    def unlike_cards(self) -> bool:
        return any(device.model or device.memory for device in self.devices)

    @property
    def several_numa_nodes(self) -> bool:
        return len({device.numa for device in self.devices}) > 1

    def memory_of(self, device_id: str) -> int:
        """The MiB of one card."""
        return next((card.memory for card in self.devices if card.id == device_id), 0) or self.memory

    def model_of(self, device_id: str) -> str:
        return next((card.model for card in self.devices if card.id == device_id), "") or self.model

    def with_devices(self, count: int, node: str) -> Self:
        """The same hardware with `count` healthy devices, named as they are on that node."""
        prefix = "neuron" if self.family == "neuron" else f"GPU-{node}-"
        kinds = [*self.devices, *[Device("", 0)] * count][:count]
        devices = (replace(kind, id=f"{prefix}{index}", index=index, healthy=True) for index, kind in enumerate(kinds))
        return replace(self, devices=tuple(devices))

    def with_memory(self, size: Callable[[int], int]) -> Self:
        """The same cards, each with the MiB that `size` makes of those that it has."""
        devices = tuple(replace(card, memory=card.memory and size(card.memory)) for card in self.devices)
        return replace(self, memory=size(self.memory), devices=devices)

    def with_uuids(self) -> Self:
        """The same cards, each under an id of the form that NVIDIA's driver gives."""

        def real(name: str) -> str:
            return name if re.fullmatch(r"GPU-[-0-9a-f]{36}", name) else f"GPU-{uuid.uuid5(uuid.NAMESPACE_OID, name)}"

        return replace(self, devices=tuple(replace(device, id=real(device.id)) for device in self.devices))

    def device(self, device_id: str) -> Device | None:
        return next((device for device in self.devices if device.id == device_id), None)

    def profile(self, name: str) -> Profile | None:
        return next((profile for profile in self.profiles if profile.name == name), None)
