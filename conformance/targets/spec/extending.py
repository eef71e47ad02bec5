"""A target file that `extends` shipped ones, such as a queueing system over a scheduler."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from conformance.files.documents import read_yaml
from conformance.model.errors import UsageError, suggestion

Fields = dict[str, Any]
_JOINED, _BY_NAME = ("prerequisites", "leases"), ("components", "webhooks")


def with_bases(fields: Fields, path: Path, shipped: Mapping[str, Path]) -> Fields:
    names = fields.get("extends", [])
    if not isinstance(names, list):
        raise UsageError(f"{path}: extends: expected a list of shipped targets, such as [hami]")
    bases = []
    for name in map(str, names):
        if name not in shipped:
            raise UsageError(f"{path}: extends: no target {name!r} is shipped; {suggestion(name, shipped)}")
        base = with_bases(read_yaml(shipped[name]), shipped[name], shipped)
        if "pods" in base:
            raise UsageError(f"{path}: extends: {name} is installed from files beside it; copy its file instead")
        # A report must not take a product of one's own for the one that it builds on.
        bases.append({key: value for key, value in base.items() if key not in ("schema_version", "name", "control")})
    return reduce(_over, [*bases, fields])


def _over(base: Fields, fields: Fields) -> Fields:
    merged = {**base, **fields}
    if isinstance(settings := fields.get("settings"), dict):
        merged["settings"] = _merged(base.get("settings", {}), settings)
    for key in (*_JOINED, *_BY_NAME):
        if isinstance(own := fields.get(key), list) and key in base:
            replaced = [each.get("name") for each in own if key in _BY_NAME and isinstance(each, dict)]
            merged[key] = [*(each for each in base[key] if not replaced or each["name"] not in replaced), *own]
    return merged


def _merged(base: Fields, fields: Fields) -> Fields:
    both = (key for key in fields if isinstance(fields[key], dict) and isinstance(base.get(key), dict))
    return {**base, **fields, **{key: _merged(base[key], fields[key]) for key in both}}
