"""The record of a case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from conformance.model.hardware import Family, Trait

Scope = Literal["cluster", "node", "device"]
NodeSize = Literal["one", "two-shares", "several", "many"]
"""A node with one device; the smallest with room for two shares; with two devices or more; with room for four pods."""
_GITHUB = re.compile(r"([\w.-]+/[\w.-]+)#(\d+)")


@dataclass(frozen=True)
class Case:
    """One variant of a case."""

    id: str
    variant: str
    requirement: str
    topic: str
    families: Mapping[Family, str]
    """The hardware of its first node, for each family on which it runs."""
    features: tuple[str, ...]
    """A target must claim them all."""
    sources: tuple[str, ...]
    cause: Literal["confirmed", "inferred"] | None
    founding: bool
    revision: int = 1
    """It rises when the meaning changes, and not when the text does."""
    provisional: bool = False
    """Judged and shown, but not required."""
    adapts_to: Scope | None = None
    """How much it takes of the hardware that `--hardware` gives. None: it runs only on its own."""
    lifecycle: bool = False
    """Whether it holds for pods of any shape, and so runs with those of `--workload`."""
    needs: tuple[Trait, ...] | None = None
    """It runs on every family that has these traits. None: only on the hardware that it names."""
    faults: tuple[str, ...] = ()
    """The names of those that it stages."""
    adds_nodes: int = 0

    @property
    def name(self) -> str:
        return self.id if self.variant == "default" else f"{self.id}/{self.variant}"

    @property
    def level(self) -> Literal["core", "extended"]:
        return "extended" if self.features else "core"

    @property
    def feature(self) -> str | None:
        """Its features as a report shows them."""
        return ", ".join(self.features) or None

    def runs_on(self, family: Family, traits: Mapping[Family, Sequence[Trait]]) -> bool:
        """`traits` has those of the families that the case's catalogue does not know."""
        if family in traits and family not in self.families:
            return self.needs is not None and set(self.needs) <= set(traits[family])
        return family in self.families

    @property
    def links(self) -> list[str]:
        return [_GITHUB.sub(r"https://github.com/\1/issues/\2", source) for source in self.sources]
