"""The numbered catalogues. A release runs the newest, and judges a report by the one that it ran."""

from functools import cache, cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from conformance.files import bundled
from conformance.files.documents import read_manifests
from conformance.files.earlier_histories import mark_of
from conformance.model.acts import Mark
from conformance.model.case import Case
from conformance.model.errors import UsageError
from conformance.model.hardware import Family, Trait

CATALOGUE = 3
"""The one that this release runs."""
CLOSED = 2
"""The newest one that reports are filed on. Its manifest never changes again."""
MANIFESTS = bundled.FIXTURES / "catalogues"


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Entry(_Part):
    """One variant of a case. It is a trial on each family of `hardware`."""

    name: str
    revision: int
    level: Literal["core", "extended"]
    features: tuple[str, ...] = ()
    provisional: bool = False
    founding: bool = False
    topic: str
    requirement: str
    sources: tuple[str, ...] = ()
    cause: Literal["confirmed", "inferred"] | None = None
    hardware: dict[Family, str]
    needs: tuple[Trait, ...] | None = None
    """If it is given, the case is also a trial on any other family that has these traits."""
    outlines: dict[Family, tuple[Mark, ...]] = {}
    """What every passing history shows, in order. See `outline.py`."""

    @property
    def case(self) -> Case:
        case_id, _, variant = self.name.partition("/")
        shared = self.model_dump(exclude={"name", "level", "hardware", "outlines"})
        return Case(id=case_id, variant=variant or "default", families=self.hardware, **shared)


class KnownSymptom(_Part):
    """What an upstream report saw, and the kinds of violation that amount to it."""

    description: str
    kinds: tuple[str, ...]


class ShippedTarget(_Part):
    claimed_by: Literal["vendor", "suite"]
    control: bool = False


class Catalogue(_Part):
    schema_version: Literal[1, 2]
    number: int
    version: str
    """What a report has as its `catalogue_version`."""
    required_as: str
    """What a conclusion calls the cases that a target must pass."""
    deadlines: dict[str, float]
    never_real: tuple[str, ...]
    """The components for which every run has a stand-in."""
    targets: dict[str, ShippedTarget]
    hardware: dict[str, str]
    symptoms: dict[str, KnownSymptom]
    entries: tuple[Entry, ...]

    @cached_property
    def cases(self) -> dict[str, Case]:
        """By name, in the order of a run."""
        return {entry.name: entry.case for entry in self.entries}

    def outline(self, name: str, family: Family) -> tuple[Mark, ...]:
        return next((entry.outlines.get(family, ()) for entry in self.entries if entry.name == name), ())


@cache
def numbered(number: int = CATALOGUE) -> Catalogue:
    stored = read_manifests(MANIFESTS / f"{number}.yaml")[0]
    for entry in stored["entries"] if stored["schema_version"] == 1 else ():
        entry["outlines"] = {family: list(map(mark_of, lines)) for family, lines in entry.get("outlines", {}).items()}
    return Catalogue.model_validate(stored)


def find(version: str) -> Catalogue | None:
    """The catalogue that a report's `catalogue_version` names, if this release has it."""
    return next((each for each in map(numbered, range(CATALOGUE, 0, -1)) if each.version == version), None)


def label(version: str) -> str:
    catalogue = find(version)
    return str(catalogue.number) if catalogue else f"{version} (unknown to this release)"


def unknown(version: str) -> str:
    """Why a report of that catalogue cannot be judged here."""
    known = f"this release knows catalogues 1 to {CATALOGUE}"
    if version.isdecimal() and len(version) < 6 and int(version) > CATALOGUE:
        return f"it ran catalogue {version}, and {known}; upgrade the suite"
    return f"it ran catalogue {version}, which was never released; {known}, so use the copy of the suite that ran it"


def require(version: str, source: str) -> Catalogue:
    if (catalogue := find(version)) is None:
        raise UsageError(f"{source}: catalogue_version: {unknown(version)}")
    return catalogue
