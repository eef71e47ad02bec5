"""A family of devices: its geometry, and the nodes on which cases and scenarios try it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from conformance.model.case import NodeSize
from conformance.model.hardware import USUAL_SPLIT, Family, Geometry, Hardware

SHIPPED = ("neuron", "vgpu", "mig", "gpu")
"""In the order in which reports show them."""
FIRST_CHOICE = "vgpu"
"""Where one family is needed and none is named. Most targets have it, and it has the most to try."""


@dataclass(frozen=True, kw_only=True)
class DeviceFamily:
    name: Family
    description: str
    path: Path
    package: str | None = None
    """The installed package that brings it."""
    geometry: Geometry
    hardware: Mapping[str, Mapping[str, object]]
    """The hardware that its file has, by name, as a hardware file would."""
    nodes: Mapping[NodeSize, str]
    """The name of the hardware that a case gets for each size of node."""
    scenario_nodes: tuple[str, ...]
    """The names of the hardware from which a hunt draws."""
    adopts: Mapping[Family, str]
    """The families whose cards can also be run as this one, and what is then added to the hardware's name."""

    def node_of(self, size: NodeSize) -> str:
        if size == "two-shares":
            return self.nodes["several" if "counts" in self.geometry.traits else "one"]
        return self.nodes[size]

    def adopted(self, node: Hardware) -> Hardware:
        """The cards of a family that it `adopts`, as its own."""
        split = USUAL_SPLIT if "amounts" in self.geometry.traits else 1
        name = node.name + self.adopts[node.family]
        return replace(node, name=name, family=self.name, geometry=self.geometry, units=0, profiles=(), split=split)


def in_order(names: Iterable[Family]) -> list[Family]:
    """Each once: ours first, then the others by name."""
    given = set(names)
    return [*(name for name in SHIPPED if name in given), *sorted(given.difference(SHIPPED))]
