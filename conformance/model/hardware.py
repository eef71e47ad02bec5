"""What a node is made of. The tables themselves are in `fixtures/hardware/` and `fixtures/families/`."""

import re
import uuid
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

Family = str
"""The name of a family of devices."""
ShapeName = Literal["counts", "cores", "amounts", "profiles"]
CounterKind = Literal["memory", "compute", "sharers", "positions", "by-profile"]
Trait = Literal["counts", "cores", "amounts", "templates", "placements", "sets", "modes"]
USUAL_SPLIT = 10
"""How many containers may share a vGPU card, where nothing says otherwise."""


@dataclass(frozen=True)
class DeviceCounter:
    """Something that each device has, and of which its holders are never charged more."""

    kind: CounterKind
    name: str = ""
    """What a position is called, or what is charged by profile."""
    capacity: int = 0
    charges: tuple[tuple[str, int], ...] = ()
    """By profile: what each profile whose name matches a pattern takes of the `capacity`."""


@dataclass(frozen=True, kw_only=True)
class Geometry:
    """A family's rules. Each node's hardware carries them, and so a history does."""

    counters: tuple[DeviceCounter, ...]
    shape: ShapeName
    templates: tuple[int, ...] = ()
    """The MiB to which an amount is rounded up, if not any will do."""
    disputed: tuple[tuple[int, ...], ...] = ()
    """Profiles, by their compute, that may share a device, although no scheduler has to allow it."""
    mode: Literal["any", "one-size"] = "any"
    """What all holders of one device must agree on."""
    sets: Literal["any", "neighbours"] | tuple[tuple[int, ...], ...] = "any"
    """Which devices, by their indexes, may go together."""
    device_id: str
    model_label: str = ""
    """The label under which a node shows its model."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        counters = tuple(DeviceCounter(**_tupled(counter)) for counter in data["counters"])
        return cls(**{**_tupled(data), "counters": counters})

    @property
    def traits(self) -> frozenset[Trait]:
        """What a case may need of a family."""
        held: dict[Trait, bool] = {
            "counts": self.shape == "counts",
            "cores": self.shape == "cores",
            "amounts": self.shape == "amounts" and not self.templates,
            "templates": bool(self.templates),
            "placements": self.shape == "profiles",
            "sets": self.sets != "any",
            "modes": self.mode != "any",
        }
        return frozenset(trait for trait, has in held.items() if has)


def _tupled(data: Any) -> Any:
    if isinstance(data, Mapping):
        return {key: _tupled(value) for key, value in data.items()}
    return tuple(map(_tupled, data)) if isinstance(data, list) else data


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
    """The accelerators of one node. Where its cards differ, `model` and `memory` are the smallest one's."""

    name: str
    family: Family
    model: str
    devices: tuple[Device, ...]
    units: int = 0
    """Neuron cores, or MIG memory slices, on each device."""
    memory: int = 0
    """MiB on each card."""
    split: int = 0
    """How many containers may share a card: its slots, or its replicas under time slicing."""
    groups: tuple[int, ...] = ()
    """The sizes of the aligned Neuron sets. Empty where any run of neighbours on the ring will do."""
    profiles: tuple[Profile, ...] = ()
    """The smallest first."""
    compute: int = 100
    """The percentages of a vGPU card's compute that may be booked together."""
    geometry: Geometry = field(kw_only=True, repr=False)
    """The rules of its family."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        nested = {
            "devices": tuple(Device(**device) for device in data["devices"]),
            "profiles": tuple(Profile(**_tupled(profile)) for profile in data.get("profiles", ())),
            "geometry": Geometry.from_json(data["geometry"]),
        }
        return cls(**{**_tupled(data), **nested})

    def __str__(self) -> str:
        def described(device: Device) -> str:
            sizes = [
                {
                    "positions": f"{self.units} {counter.name}s",
                    "memory": f"{self.memory_of(device.id)} MiB",
                    "sharers": f"{self.split} slot{'' if self.split == 1 else 's'}",
                }.get(counter.kind)
                for counter in self.geometry.counters
            ]
            numa = f" on NUMA node {device.numa}" if self.several_numa_nodes else ""
            return f"{self.model_of(device.id)} with {' and '.join(filter(None, sizes))}{numa}"

        return ", ".join(f"{count} x {kind}" for kind, count in Counter(map(described, self.devices)).items())

    def has(self, trait: Trait) -> bool:
        """Whether its family has that trait."""
        return trait in self.geometry.traits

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
        kinds = [*self.devices, *[Device("", 0)] * count][:count]
        devices = (
            replace(kind, id=self.geometry.device_id.format(node=node, index=index), index=index, healthy=True)
            for index, kind in enumerate(kinds)
        )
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
