"""The data that ships with the suite: beside the package in a checkout, inside it in a wheel."""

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


@cache
def shipped_hardware() -> dict[str, Path]:
    return {path.stem: path for path in sorted((FIXTURES / "hardware").glob("*.yaml"))}


def vendors_hardware() -> dict[str, vendors.Brought]:
    return vendors.documents("conformance.hardware", set(shipped_hardware()))


@cache
def hardware(name: str, node: str = "node") -> Hardware:
    """The hardware of that name, ours or an installed package's, with its devices named for `node`."""
    # Ours is found without a look at any package, so that none can change how a stored report is judged.
    if path := shipped_hardware().get(name):
        return read_hardware(path, name, node)
    theirs = vendors_hardware()
    if name not in theirs:
        raise UsageError(f"there is no hardware {name!r}; {suggestion(name, [*shipped_hardware(), *theirs])}")
    try:
        return read_hardware(theirs[name].path, name, node)
    except UsageError as error:
        raise theirs[name].error(error) from error
