"""The files that installed packages bring by entry points."""

import os
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from conformance.model.errors import UsageError


class PackageError(UsageError):
    def __init__(self, package: str, cause: object) -> None:
        super().__init__(f"the package {package}: {cause}")


@dataclass(frozen=True)
class PluginFile:
    name: str
    path: Path
    package: str

    def error(self, cause: object) -> UsageError:
        return PackageError(self.package, cause)


@cache
def brought(group: str, pattern: str) -> tuple[PluginFile, ...]:
    """An entry point leads to a file, which takes its name, or to a folder, whose files that match keep their own.

    It is a module, a package, or an attribute that holds an absolute path.
    """
    found = []
    for entry in sorted(entry_points(group=group), key=lambda entry: (_package(entry), entry.name)):
        path = _located(entry)
        if path.is_file():
            found.append(PluginFile(entry.name, path, _package(entry)))
        elif files := sorted(path.glob(pattern)):
            found += [PluginFile(file.stem, file, _package(entry)) for file in files]
        else:
            raise _broken(entry, f"{path} holds no {pattern}")
    return tuple(found)


def documents(group: str, ours: set[str]) -> dict[str, PluginFile]:
    """The YAML files of a group by their names, each of which must be its own."""
    found: dict[str, PluginFile] = {}
    for each in brought(group, "*.yaml"):
        where = f"{each.path}: the name {each.name!r} in {group}"
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", each.name):
            raise each.error(f"{where} must be made of letters, digits, dots and hyphens")
        if each.name in ours:
            raise each.error(f"{where} is taken by the suite; rename it, or uninstall the package")
        if (other := found.setdefault(each.name, each)).path != each.path:
            raise each.error(f"{where} is taken by {other.path} of the package {other.package}")
    return found


def _located(entry: EntryPoint) -> Path:
    try:
        loaded = entry.load()
    except (Exception, SystemExit) as error:
        raise _broken(entry, f"cannot load it: {type(error).__name__}: {error}") from error
    if isinstance(loaded, ModuleType):
        loaded = next(iter(loaded.__path__)) if hasattr(loaded, "__path__") else loaded.__file__
    if not (isinstance(loaded, str | os.PathLike) and Path(loaded).is_absolute()):
        raise _broken(entry, f"expected a module, a package or an absolute path, not {loaded!r:.80}")
    if not Path(loaded).exists():
        raise _broken(entry, f"there is no file or folder {loaded}")
    return Path(loaded).resolve()


def _broken(entry: EntryPoint, cause: str) -> UsageError:
    where = f"the entry point `{entry.name} = {entry.value}` in {entry.group}"
    return PackageError(_package(entry), f"{where}: {cause}")


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module
