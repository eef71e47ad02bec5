"""The files of families: ours, those of installed packages, and those that `--family` names."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from conformance.devices.families import SHIPPED, DeviceFamily
from conformance.files import vendors
from conformance.files.documents import Document, only_version, read_document
from conformance.files.paths import ROOT
from conformance.model.errors import UsageError, suggestion
from conformance.model.hardware import CounterKind, Family, Geometry, ShapeName

SCHEMA_VERSION = 1
_NAME = r"^[a-z][a-z0-9]{0,15}$"
"""A family's name is part of those of folders and namespaces."""
_COUNTERS: dict[ShapeName, tuple[set[CounterKind], set[CounterKind]]] = {
    "counts": ({"sharers"}, set()),
    "cores": ({"positions"}, set()),
    "amounts": ({"memory", "compute", "sharers"}, set()),
    "profiles": ({"positions"}, {"sharers", "by-profile"}),
}
"""Those that each shape must have, and those that it may."""
_Text = Annotated[str, Field(min_length=1, max_length=200)]
_Indexes = Annotated[list[NonNegativeInt], Field(min_length=1)]
_Size = Literal["one", "several", "many"]
_added: dict[Family, DeviceFamily] = {}


class CounterEntry(Document):
    kind: CounterKind
    name: Annotated[str, Field(max_length=200)] = ""
    capacity: NonNegativeInt = 0
    charges: dict[_Text, PositiveInt] = {}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        due = {"positions": {"name"}, "by-profile": {"name", "capacity", "charges"}}.get(self.kind, set())
        given = {name for name in ("name", "capacity", "charges") if getattr(self, name)}
        if lacking := due - given:
            raise ValueError(f"{min(lacking)}: is required for a counter of the kind {self.kind}")
        if foreign := given - due:
            raise ValueError(f"{min(foreign)}: means nothing for a counter of the kind {self.kind}")
        return self


class FamilyFile(Document):
    schema_version: Annotated[int, only_version(SCHEMA_VERSION)] = SCHEMA_VERSION
    description: str = ""
    counters: Annotated[list[CounterEntry], Field(max_length=32)]
    shape: ShapeName
    templates: Annotated[list[PositiveInt], Field(max_length=64)] = []
    disputed: list[_Indexes] = []
    mode: Literal["any", "one-size"] = "any"
    sets: Any = "any"
    device_id: _Text = "{node}-device-{index}"
    model_label: str = ""
    hardware: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9.-]*$")], dict[str, Any]] = {}
    nodes: dict[_Size, _Text]
    scenario_nodes: list[_Text] = []
    adopts: dict[Family, _Text] = {}

    @field_validator("sets")
    @classmethod
    def _legal_sets(cls, sets: object) -> object:
        if sets in ("any", "neighbours"):
            return sets
        if not (isinstance(sets, list) and 0 < len(sets) <= 1024 and all(map(_are_indexes, sets))):
            raise ValueError(f"should be any, neighbours, or up to 1024 lists of distinct indexes, not {sets!r:.80}")
        if not any(len(each) == 1 for each in sets):
            raise ValueError("has no set of one device, which is what most cases ask for")
        return [[int(index) for index in each] for each in sets]

    @field_validator("device_id")
    @classmethod
    def _names_each_device(cls, pattern: str) -> str:
        if "{index}" not in pattern or not re.fullmatch(r"([\w.-]|\{node\}|\{index\})+", pattern):
            raise ValueError("should have {index}, and otherwise only {node}, letters, digits, dots and hyphens")
        return pattern

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        kinds, (required, optional) = {counter.kind for counter in self.counters}, _COUNTERS[self.shape]
        if lacking := required - kinds:
            raise ValueError(f"counters: the shape {self.shape} needs one of the kind {min(lacking)}")
        if foreign := kinds - required - optional:
            raise ValueError(f"counters: the shape {self.shape} charges nothing to one of the kind {min(foreign)}")
        for field, shapes in {
            "templates": ["amounts"],
            "disputed": ["profiles"],
            "adopts": ["counts", "amounts"],
        }.items():
            if getattr(self, field) and self.shape not in shapes:
                raise ValueError(f"{field}: means nothing for the shape {self.shape}")
        if sizes := [size for size in get_args(_Size) if size not in self.nodes]:
            raise ValueError(f"nodes.{sizes[0]}: is required")
        return self


def _are_indexes(items: object) -> bool:
    texts = [str(item) for item in items] if isinstance(items, list) else []
    return 0 < len(texts) == len(set(texts)) and all(re.fullmatch(r"0|[1-9][0-9]{0,3}", text) for text in texts)


def read_family(path: Path, name: str) -> DeviceFamily:
    if not re.fullmatch(_NAME, name):
        cause = "up to 16 lower-case letters and digits, the first a letter"
        raise UsageError(f"{path}: a family is named as its file is, and {name!r} is not {cause}")
    file = read_document(path, FamilyFile)
    rules = file.model_dump(include={"shape", "disputed", "mode", "sets", "device_id", "model_label"})
    counters = [each.model_dump() | {"charges": list(each.charges.items())} for each in file.counters]
    return DeviceFamily(
        name=name,
        description=file.description,
        path=path,
        geometry=Geometry.from_json(rules | {"counters": counters, "templates": sorted(file.templates)}),
        hardware=file.hardware,
        nodes={size: name for size, name in file.nodes.items()},  # noqa: C416 - it widens the keys
        scenario_nodes=tuple(file.scenario_nodes or file.nodes.values()),
        adopts=file.adopts,
    )


@cache
def shipped() -> dict[Family, DeviceFamily]:
    return {name: read_family(ROOT / "fixtures" / "families" / f"{name}.yaml", name) for name in SHIPPED}


@cache
def _of_package(file: vendors.PluginFile) -> DeviceFamily:
    try:
        return replace(read_family(file.path, file.name), package=file.package)
    except UsageError as error:
        raise file.error(error) from error


def known() -> dict[Family, DeviceFamily]:
    theirs = vendors.documents("conformance.families", set(SHIPPED))
    return shipped() | {name: _of_package(file) for name, file in theirs.items()} | _added


def family(name: Family) -> DeviceFamily:
    # Ours is found without a look at any package, so that none can change how a stored report is judged.
    if found := shipped().get(name) or known().get(name):
        return found
    raise UsageError(f"there is no family {name!r}; {suggestion(name, known())}, and --family FILE brings another")


def add(path: Path) -> DeviceFamily:
    """Makes the family in a file known to this process."""
    new = read_family(path.absolute(), path.stem)
    if (other := known().get(new.name)) and other.path.resolve() != path.resolve():
        raise UsageError(f"{path}: the name {new.name!r} is taken by {other.path}; rename the file")
    return other or _added.setdefault(new.name, new)


def added() -> list[Path]:
    return [each.path for each in _added.values()]


def _known(name: Family) -> Family:
    try:
        return family(name).name
    except UsageError as error:
        raise ValueError(str(error)) from error


KnownFamily = Annotated[Family, AfterValidator(_known)]
"""For a field of a user's file."""
StoredFamily = Annotated[Family, Field(pattern=_NAME)]
"""For a field of a file that is read where the family's own may be lacking."""
