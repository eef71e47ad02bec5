"""The data that ships with the suite: beside the package in a checkout, inside it in a wheel."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from conformance.devices.families import DeviceFamily
from conformance.files import families, vendors
from conformance.files.hardware import hardware_from, read_hardware
from conformance.files.paths import ROOT
from conformance.model.errors import UsageError, suggestion
from conformance.model.hardware import Hardware

CASES = ROOT / "cases"
FIXTURES = ROOT / "fixtures"
PACKAGE = Path(__file__).resolve().parent.parent
MOST_DEVICES = 16
_COUNTED = re.compile(r"([0-9]{1,9})x(.+)")


@cache
def shipped_hardware() -> dict[str, Path]:
    return {path.stem: path for path in sorted((FIXTURES / "hardware").glob("*.yaml"))}


def vendors_hardware() -> dict[str, vendors.PluginFile]:
    return vendors.documents("conformance.hardware", set(shipped_hardware()))


def families_hardware() -> dict[str, DeviceFamily]:
    """The family in whose file each is written."""
    return {name: family for family in families.known().values() for name in family.hardware}


def hardware_names() -> list[str]:
    return [*shipped_hardware(), *families_hardware(), *vendors_hardware()]


def _place(family: DeviceFamily, name: str) -> str:
    return f"{family.path}: hardware.{name}"


def checked(family: DeviceFamily) -> DeviceFamily:
    """Raises unless all the hardware that a family's file has or names can be had, and is of that family."""
    for name in family.hardware:
        if hardware_names().count(name) > 1 or families_hardware()[name].name != family.name:
            raise UsageError(f"{_place(family, name)}: other hardware has that name")
        hardware(name)
    named = {f"nodes.{size}": name for size, name in family.nodes.items()}
    for field, name in (named | {f"scenario_nodes[{n}]": name for n, name in enumerate(family.scenario_nodes)}).items():
        try:
            node = hardware(name)
        except UsageError as error:
            raise UsageError(f"{family.path}: {field}: {error}") from error
        if node.family != family.name:
            raise UsageError(f"{family.path}: {field}: {name} is of the family {node.family}")
        if field in named and (len(node.devices) == 1) != (field == "nodes.one"):
            raise UsageError(f"{family.path}: {field}: {name} has {len(node.devices)} devices")
    return family


@cache
def hardware(name: str, node: str = "node") -> Hardware:
    """The hardware of that name, ours, a family's or an installed package's, with its devices named for `node`.

    `8xl40s` is a node with eight of that card.
    """
    # Ours is found without a look at any package, so that none can change how a stored report is judged.
    if path := shipped_hardware().get(name):
        return read_hardware(path, name, node)
    counted = _COUNTED.fullmatch(name)
    if counted and counted[2] in shipped_hardware():
        return _several(int(counted[1]), hardware(counted[2]), node)
    theirs, tables = vendors_hardware(), families_hardware()
    if family := tables.get(name):
        return hardware_from({**family.hardware[name], "family": family.name}, name, node, _place(family, name))
    if name not in theirs:
        if counted and counted[2] in hardware_names():
            return _several(int(counted[1]), hardware(counted[2]), node)
        hint = suggestion(counted[2] if counted else name, hardware_names())
        raise UsageError(f"there is no hardware {name!r}; {hint}")
    try:
        return read_hardware(theirs[name].path, name, node)
    except UsageError as error:
        raise theirs[name].error(error) from error


def _several(count: int, card: Hardware, node: str) -> Hardware:
    if card.has("sets") or len(card.devices) > 1:
        raise UsageError(f"{card.name} is a whole node, and not a card of which a node can have {count}")
    if not 0 < count <= MOST_DEVICES:
        raise UsageError(f"a node has from 1 to {MOST_DEVICES} devices, not {count}")
    return replace(card.with_devices(count, node), name=f"{count}x{card.name}")
