"""The data that ships with the suite: beside the package in a checkout, inside it in a wheel."""

from functools import cache
from pathlib import Path

import yaml

from conformance.model.errors import UsageError, suggestion
from conformance.model.hardware import Hardware

PACKAGE = Path(__file__).resolve().parent.parent
_ROOT = PACKAGE.parent if (PACKAGE.parent / "fixtures" / "hardware").is_dir() else PACKAGE / "_bundled"
CASES = _ROOT / "cases"
FIXTURES = _ROOT / "fixtures"


@cache
def hardware(name: str, node: str = "node") -> Hardware:
    """The hardware of that name, with its devices named for `node`."""
    known = {path.stem: path for path in (FIXTURES / "hardware").glob("*.yaml")}
    if name not in known:
        raise UsageError(f"there is no hardware {name!r}; {suggestion(name, known)}")
    table = yaml.safe_load(known[name].read_text())
    return Hardware.from_json({**table, "name": name, "devices": []}).with_devices(table["devices"], node)
