"""What a node is made of. The tables themselves are in `fixtures/hardware/`."""

import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

Family = Literal["neuron", "vgpu", "mig"]
FAMILIES: tuple[Family, ...] = ("neuron", "vgpu", "mig")


@dataclass(frozen=True)
class Device:
    """One Neuron device or one card."""

    id: str
    index: int
    healthy: bool = True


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
    """The accelerators of one node, all of one model."""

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

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        nested = {
            "devices": tuple(Device(**device) for device in data["devices"]),
            "groups": tuple(data.get("groups", ())),
            "profiles": tuple(Profile(**{**p, "starts": tuple(p["starts"])}) for p in data.get("profiles", ())),
        }
        return cls(**{**data, **nested})

    def with_devices(self, count: int, node: str) -> Self:
        """The same hardware with `count` healthy devices, named as they are on that node."""
        prefix = "neuron" if self.family == "neuron" else f"GPU-{node}-"
        return replace(self, devices=tuple(Device(f"{prefix}{index}", index) for index in range(count)))

    def with_uuids(self) -> Self:
        """The same cards, each under an id of the form that NVIDIA's driver gives."""

        def real(name: str) -> str:
            return name if re.fullmatch(r"GPU-[-0-9a-f]{36}", name) else f"GPU-{uuid.uuid5(uuid.NAMESPACE_OID, name)}"

        return replace(self, devices=tuple(replace(device, id=real(device.id)) for device in self.devices))

    def device(self, device_id: str) -> Device | None:
        return next((device for device in self.devices if device.id == device_id), None)

    def profile(self, name: str) -> Profile | None:
        return next((profile for profile in self.profiles if profile.name == name), None)
