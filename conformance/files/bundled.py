"""The data that ships with the suite: beside the package in a checkout, inside it in a wheel."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from conformance.files import vendors
from conformance.files.hardware import read_hardware
from conformance.model.errors import UsageError, suggestion
from conformance.model.hardware import Hardware

PACKAGE = Path(__file__).resolve().parent.parent
_ROOT = PACKAGE.parent if (PACKAGE.parent / "fixtures" / "hardware").is_dir() else PACKAGE / "_bundled"
CASES = _ROOT / "cases"
FIXTURES = _ROOT / "fixtures"
MOST_DEVICES = 16
_COUNTED = re.compile(r"([0-9]{1,9})x(.+)")


@cache
def shipped_hardware() -> dict[str, Path]:
    return {path.stem: path for path in sorted((FIXTURES / "hardware").glob("*.yaml"))}


def vendors_hardware() -> dict[str, vendors.PluginFile]:
    return vendors.documents("conformance.hardware", set(shipped_hardware()))


@cache
def hardware(name: str, node: str = "node") -> Hardware:
    """The hardware of that name, ours or an installed package's, with its devices named for `node`.

    `8xl40s` is a node with eight of that card.
    """
    # Ours is found without a look at any package, so that none can change how a stored report is judged.
    if path := shipped_hardware().get(name):
        return read_hardware(path, name, node)
    theirs = vendors_hardware()
    if name not in theirs:
        names, counted = [*shipped_hardware(), *theirs], _COUNTED.fullmatch(name)
        if counted and counted[2] in names:
            return _several(int(counted[1]), hardware(counted[2]), node)
        raise UsageError(f"there is no hardware {name!r}; {suggestion(counted[2] if counted else name, names)}")
    try:
        return read_hardware(theirs[name].path, name, node)
    except UsageError as error:
        raise theirs[name].error(error) from error


def _several(count: int, card: Hardware, node: str) -> Hardware:
    if card.family == "neuron" or len(card.devices) > 1:
        raise UsageError(f"{card.name} is a whole node, and not a card of which a node can have {count}")
    if not 0 < count <= MOST_DEVICES:
        raise UsageError(f"a node has from 1 to {MOST_DEVICES} devices, not {count}")
    return replace(card.with_devices(count, node), name=f"{count}x{card.name}")
