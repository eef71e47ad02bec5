"""Decides each setting of a target: `--set` first, then the chart, then the file's default."""

import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from conformance.dialects.base import Resolution
from conformance.dialects.registry import find_dialect
from conformance.kube.api import Obj
from conformance.model.errors import UsageError, suggestion
from conformance.targets.schema import TargetFile


class Given:
    """The settings as the user and the file give them, checked, before the dialect has its say."""

    def __init__(self, path: Path, file: TargetFile, overrides: Mapping[str, str]) -> None:
        self.path = path
        self.file = file
        self.overrides = overrides
        for key in overrides.keys() - file.settings.keys():
            raise UsageError(f"{path}: settings: there is no setting {key!r}; {suggestion(key, file.settings)}")
        self._values = {name: self._value(name) for name in file.settings}
        self.artifacts = {
            name: _hash(Path(str(self._values[name])))
            for name, setting in file.settings.items()
            if setting.type == "program" and self._values[name]
        }

    def resolve(self, chart: Sequence[Obj] | None) -> Resolution:
        """The dialect's resolution, with every setting in it."""
        if chart is None:
            return self._chartless
        resolution = self._ask_dialect(chart)
        typed = {name: self._chartless.settings[name] for name in self.overrides}
        return replace(resolution, settings={**resolution.settings, **typed})

    @cached_property
    def _chartless(self) -> Resolution:
        return self._ask_dialect(None)

    def _ask_dialect(self, chart: Sequence[Obj] | None) -> Resolution:
        try:
            resolution = find_dialect(self.file.dialect, self.path.parent).resolve(dict(self._values), chart)
        except UsageError as error:
            raise UsageError(f"{self.path}: {error}") from error
        return replace(resolution, settings={**self._values, **resolution.settings})

    def _value(self, name: str) -> str | list[str]:
        setting = self.file.settings[name]
        where = f"{self.path}: settings.{name}"
        value = self.overrides.get(name, setting.default)
        if value is None:
            raise UsageError(f"{where}: is required; pass --set {name}=VALUE. {setting.description}".strip())
        if isinstance(setting.default, list) and isinstance(value, str):
            return value.split()
        if setting.type in ("text", "image") or not value or isinstance(value, list):
            return value
        found = self._located(name, value)
        if setting.type == "program" and not found.exists() and (on_path := shutil.which(value)):
            found = Path(on_path).absolute()
        if not found.exists():
            raise UsageError(f"{where}: {found} does not exist")
        if setting.type == "program" and not (found.is_file() and os.access(found, os.X_OK)):
            raise UsageError(f"{where}: {found} is not an executable file")
        return str(found)

    def _located(self, name: str, value: str) -> Path:
        """What the user types is relative to the user, and what the file says is relative to the file."""
        return (Path.cwd() if name in self.overrides else self.path.parent) / Path(value).expanduser()


def _hash(program: Path) -> str:
    with program.open("rb") as content:
        return f"sha256:{hashlib.file_digest(content, 'sha256').hexdigest()}"
