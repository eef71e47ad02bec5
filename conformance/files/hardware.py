"""A hardware file."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from conformance.files import families
from conformance.files.documents import Document, only_version, read_document, validated
from conformance.model.hardware import Geometry, Hardware

SCHEMA_VERSION = 1
_Text = Annotated[str, Field(min_length=1)]
_MOST_DEVICES = 1024
_Memory = Annotated[int, Field(ge=0, lt=2**24)]


def _as_entries(devices: object) -> object:
    """A number is that many of the file's model."""
    if isinstance(devices, list):
        return devices
    if not (str(devices).isdecimal() and 0 < int(str(devices)) <= _MOST_DEVICES):
        raise ValueError(f"should be a number from 1 to {_MOST_DEVICES}, or a list of cards, not {devices!r:.80}")
    return [{"count": devices}]


def _fields_of(geometry: Geometry) -> tuple[set[str], set[str]]:
    """Those that a family's hardware must give, and those that it may."""
    required = {
        "counts": set(),
        "cores": {"units"},
        "amounts": {"memory", "split"},
        "profiles": {"memory", "units", "profiles"},
    }[geometry.shape]
    optional = {"memory"} | ({"groups"} if geometry.sets == "neighbours" else set())
    if any(counter.kind == "sharers" for counter in geometry.counters):
        optional.add("split")
    return required, optional


class ProfileEntry(Document):
    name: _Text
    compute: PositiveInt
    size: PositiveInt
    starts: Annotated[list[NonNegativeInt], Field(min_length=1)]


class CardEntry(Document):
    """Some of a node's cards. What it does not give is the file's."""

    model: _Text | None = None
    memory: _Memory = 0
    count: Annotated[int, Field(gt=0, le=_MOST_DEVICES)] = 1
    numa: Annotated[int, Field(ge=0, lt=1024)] = 0


class HardwareFile(Document):
    schema_version: Annotated[int, only_version(SCHEMA_VERSION)] = SCHEMA_VERSION
    family: families.KnownFamily
    model: _Text | None = None
    devices: Annotated[list[CardEntry], BeforeValidator(_as_entries), Field(min_length=1)]
    units: Annotated[int, Field(ge=0, le=64)] = 0
    memory: _Memory = 0
    split: Annotated[int, Field(ge=0, le=1000)] = 0
    groups: list[PositiveInt] = []
    profiles: list[ProfileEntry] = []

    @property
    def cards(self) -> list[tuple[str, int]]:
        """The model and the MiB of each device."""
        return [(e.model or self.model or "", e.memory or self.memory) for e in self.devices for _ in range(e.count)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (count := sum(entry.count for entry in self.devices)) > _MOST_DEVICES:
            raise ValueError(f"devices: {count} is more than the limit of {_MOST_DEVICES}")
        given = {name for name in ("units", "memory", "split", "groups", "profiles") if getattr(self, name)}
        for name in ("model", "memory"):
            has = [bool(getattr(entry, name) or getattr(self, name)) for entry in self.devices]
            if any(has) and not all(has):
                raise ValueError(f"devices[{has.index(False)}].{name}: is required, here or for the whole file")
        if not self.cards[0][0]:
            raise ValueError("model: is required")
        given |= {"memory"} if self.cards[0][1] else set()
        geometry = families.family(self.family).geometry
        required, optional = _fields_of(geometry)
        if geometry.shape not in ("amounts", "counts") and len(set(self.cards)) > 1:
            raise ValueError(
                f"devices: those of a {self.family} node cannot differ; give --hardware once for each kind"
            )
        if lacking := required - given:
            raise ValueError(f"{min(lacking)}: is required for the family {self.family}, and cannot be 0 or empty")
        if foreign := given - required - optional:
            raise ValueError(f"{min(foreign)}: means nothing for the family {self.family}")
        for index, size in enumerate(self.groups):
            if size > count:
                raise ValueError(f"groups[{index}]: {size} is more than the {count} devices")
        for index, profile in enumerate(self.profiles):
            if any(other.name == profile.name for other in self.profiles[:index]):
                raise ValueError(f"profiles[{index}].name: {profile.name!r} is given twice")
            if (start := max(profile.starts)) + profile.size > self.units:
                cause = f"a size of {profile.size} at {start} ends beyond the {self.units} units"
                raise ValueError(f"profiles[{index}].starts: {cause}")
        return self


def read_hardware(path: Path, name: str, node: str) -> Hardware:
    return _hardware(read_document(path, HardwareFile), name, node)


def hardware_from(table: Mapping[str, object], name: str, node: str, source: str) -> Hardware:
    return _hardware(validated(table, HardwareFile, source=source), name, node)


def _hardware(file: HardwareFile, name: str, node: str) -> Hardware:
    geometry = families.family(file.family).geometry
    smallest = min(file.cards, key=lambda card: card[1])
    numa_nodes = [entry.numa for entry in file.devices for _ in range(entry.count)]
    cards = [
        {"id": "", "index": 0, "numa": numa, **({} if card == smallest else {"model": card[0], "memory": card[1]})}
        for card, numa in zip(file.cards, numa_nodes, strict=True)
    ]
    table = file.model_dump(exclude={"schema_version"})
    table["profiles"].sort(key=lambda profile: (profile["size"], profile["compute"], profile["name"]))
    table |= {"name": name, "model": smallest[0], "memory": smallest[1], "devices": cards}
    counts_sharers = "split" in _fields_of(geometry)[1]
    table |= {"geometry": asdict(geometry), "split": file.split or int(counts_sharers)}
    return Hardware.from_json(table).with_devices(len(cards), node)
