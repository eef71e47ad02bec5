"""A hardware file."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from conformance.files.documents import Document, read_document
from conformance.model.hardware import Family, Hardware

SCHEMA_VERSION = 1
_Text = Annotated[str, Field(min_length=1)]
_REQUIRED = {"neuron": {"units"}, "vgpu": {"memory", "split"}, "mig": {"memory", "units", "profiles"}}
_OPTIONAL = {"neuron": {"groups", "memory"}}


class ProfileEntry(Document):
    name: _Text
    compute: PositiveInt
    size: PositiveInt
    starts: Annotated[list[NonNegativeInt], Field(min_length=1)]


class HardwareFile(Document):
    schema_version: int = SCHEMA_VERSION
    family: Family
    model: _Text
    devices: Annotated[int, Field(gt=0, le=1024)]
    units: NonNegativeInt = 0
    memory: NonNegativeInt = 0
    split: NonNegativeInt = 0
    groups: list[PositiveInt] = []
    profiles: list[ProfileEntry] = []

    @field_validator("schema_version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if version != SCHEMA_VERSION:
            raise ValueError(f"this release reads version {SCHEMA_VERSION}, not {version}")
        return version

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        given = {name for name in ("units", "memory", "split", "groups", "profiles") if getattr(self, name)}
        if lacking := _REQUIRED[self.family] - given:
            raise ValueError(f"{min(lacking)}: is required for the family {self.family}, and cannot be 0 or empty")
        if foreign := given - _REQUIRED[self.family] - _OPTIONAL.get(self.family, set()):
            raise ValueError(f"{min(foreign)}: means nothing for the family {self.family}")
        for index, size in enumerate(self.groups):
            if size > self.devices:
                raise ValueError(f"groups[{index}]: {size} is more than the {self.devices} devices")
        for index, profile in enumerate(self.profiles):
            if any(other.name == profile.name for other in self.profiles[:index]):
                raise ValueError(f"profiles[{index}].name: {profile.name!r} is given twice")
            if (start := max(profile.starts)) + profile.size > self.units:
                cause = f"a size of {profile.size} at {start} ends beyond the {self.units} units"
                raise ValueError(f"profiles[{index}].starts: {cause}")
        return self


def read_hardware(path: Path, name: str, node: str) -> Hardware:
    file = read_document(path, HardwareFile)
    table = file.model_dump(exclude={"schema_version"}) | {"name": name, "devices": []}
    return Hardware.from_json(table).with_devices(file.devices, node)
