"""Finds a dialect: one of ours, an entry point of the group `conformance.dialects`, or `file.py:Class`."""

import inspect
import sys
import zlib
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TypeVar

from conformance.dialects.api.base import Dialect
from conformance.dialects.api.batch import BatchDialect
from conformance.model.deadlines import MAX_EXPIRY, MAX_PERIOD
from conformance.model.errors import UsageError, suggestion

T = TypeVar("T")
_GROUP, _BATCH_GROUP = "conformance.dialects", "conformance.dialects.batch"
_OUR_BATCH = {
    "kai": "KaiBatch",
    "koordinator": "KoordinatorBatch",
    "kueue": "KueueBatch",
    "reference": "ReferenceBatch",
    "volcano": "VolcanoBatch",
}
_OURS = {
    "das": "Das",
    "dra": "Dra",
    "gpushare": "Gpushare",
    "hami": "Hami",
    "hami-neuron": "HamiNeuron",
    "instaslice": "InstaSlice",
    "kai": "Kai",
    "koordinator": "Koordinator",
    "neuron": "Neuron",
    "nvidia-dra": "NvidiaDra",
    "reference": "Reference",
    "stock": "Stock",
    "volcano": "Volcano",
}


@cache
def find_batch_dialect(name: str, folder: Path) -> type[BatchDialect]:
    return _load(name, folder, BatchDialect, _BATCH_GROUP, _OUR_BATCH)


@cache
def find_dialect(name: str, folder: Path) -> type[Dialect]:
    """A file's path is relative to `folder`."""
    found = _load(name, folder, Dialect, _GROUP, _OURS)  # type: ignore[type-abstract]
    lacking = sorted(found.__abstractmethods__) + ([] if hasattr(found, "families") else ["families"])
    if lacking:
        raise UsageError(f"{name} lacks {', '.join(lacking)}")
    if hasattr(found, "dress"):
        raise UsageError(f"{name}: nothing calls its method dress; name it mutate_pod")
    for field, most in (("expiry", MAX_EXPIRY), ("report_period", MAX_PERIOD)):
        if not (isinstance(seconds := getattr(found, field), int | float) and 0 <= seconds <= most):
            raise UsageError(f"{name}: {field}: expected seconds from 0 to {most:g}, not {seconds!r}")
    if isinstance(found.total_refusals, str):
        raise UsageError(f"{name}: total_refusals: expected a tuple of texts, not one text")
    return found


def _load(name: str, folder: Path, base: type[T], group: str, ours: dict[str, str]) -> type[T]:
    try:
        found = _from_file(name, folder) if ".py:" in name else _entry(name, group, ours).load()
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"cannot load {name}: {type(error).__name__}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise UsageError(f"{name} is not a subclass of conformance.dialects.api.{base.__name__}")
    return found


def _entry(name: str, group: str, ours: dict[str, str]) -> EntryPoint:
    """Each group is named as the package of our own. A vendor's variant is in the module of its protocol."""
    if name in ours:
        return EntryPoint(name, f"{group}.{name.rpartition('-')[2]}:{ours[name]}", group)
    installed = entry_points(group=group)
    if name not in installed.names:
        raise UsageError(f"there is no dialect {name!r}; {suggestion(name, [*ours, *installed.names])}")
    return installed[name]


def _from_file(name: str, folder: Path) -> object:
    file, _, class_name = name.rpartition(":")
    path = (folder / file).resolve()
    spec = spec_from_file_location(f"conformance_dialect_{zlib.crc32(bytes(path)):x}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise UsageError(f"there is no file {path}")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    classes = dict(inspect.getmembers(module, inspect.isclass))
    if class_name not in classes:
        raise UsageError(f"{path} has no class {class_name!r}; {suggestion(class_name, classes)}")
    return classes[class_name]
