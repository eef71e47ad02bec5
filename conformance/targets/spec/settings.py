"""Decides each setting of a target: `--set` first, then the chart, then the file's default."""

import hashlib
import os
import shutil
import sys
import tarfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from conformance.dialects.api import Resolution
from conformance.dialects.api.registry import find_dialect
from conformance.files.paths import expanded
from conformance.kube.api import Obj
from conformance.model.errors import HarnessError, UsageError, suggestion
from conformance.node.nvml import library
from conformance.targets.artifacts import loader
from conformance.targets.artifacts.images import Extracted, is_saved, programs_from
from conformance.targets.spec import placeholders
from conformance.targets.spec.schema import InImage, TargetFile


class Given:
    """The settings as the user and the file give them, checked, before the dialect has its say."""

    def __init__(self, path: Path, file: TargetFile, overrides: Mapping[str, str]) -> None:
        self.path = path
        self.file = file
        self.overrides = overrides
        for key in overrides.keys() - file.settings.keys():
            raise UsageError(f"{path}: settings: there is no setting {key!r}; {suggestion(key, file.settings)}")
        self._places = {name: setting.in_image for name, setting in file.settings.items() if setting.in_image}
        self._images = {name: place for name, place in self._places.items() if place.setting}
        self._opened: dict[tuple[str, str], Extracted] = {}
        self._brought: set[str] = set()
        self._notes: list[str] = []
        self._values: dict[str, str | list[str]] = {}
        self._decided: dict[str, str] = {}
        self.artifacts: dict[str, str] = {}
        for name, place in self._places.items():
            if place.setting:
                self._take_program(name, place)
            if image := self._image_in_place_of(name):
                self._extract(name, name, image)
        self._values = {name: self._value(name) for name in file.settings}
        for name, setting in file.settings.items():
            if setting.type == "program" and self._values[name]:
                self._check_loads(name)
                self.artifacts[name] = _hash(Path(str(self._values[name])))

    def upgraded(self, changes: Mapping[str, str]) -> "Given":
        """The second version may come as an image where the first is a program, or the other way round."""
        ours = {name: self._from_file(name, text) for name, text in self.file.upgrade.items()}
        changes = {**ours, **changes}
        needed = {name: place for name, place in self._images.items() if not place.optional}
        replaced = {name for name, place in needed.items() if place.setting in changes}
        replaced |= {place.setting for name, place in needed.items() if name in changes}
        kept = {key: value for key, value in self.overrides.items() if key not in replaced}
        # A stand-in stays one, and a real plugin stays real.
        for name in self._images.keys() - needed.keys() - kept.keys():
            if name not in self._brought or self._images[name].setting in replaced - changes.keys():
                kept[name] = str(self._values[name])
        return Given(self.path, self.file, {**kept, **changes})

    def filled(self, text: str) -> str:
        """With the placeholders that are known so far."""
        known = {f"settings.{name}": value for name, value in self._values.items()}
        known |= {"here": str(self.path.parent), "python": sys.executable}
        return placeholders.fill(text, lambda name: known.get(name, f"${{{name}}}"))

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
        notes = (*self._notes, *resolution.notes)
        return replace(resolution, settings={**self._values, **resolution.settings}, notes=notes)

    def _take_program(self, name: str, place: InImage) -> None:
        where, settings = f"{self.path}: settings.{name}", self.file.settings
        if settings[place.setting].type == "program":
            if not self._is_given(name) and (other := self._image_in_place_of(place.setting)):
                self._extract(name, place.setting, other)
            return
        image = self.overrides.get(place.setting, settings[place.setting].default)
        if self._is_given(name) and self.overrides.get(place.setting) and self._all_given(place.setting):
            raise UsageError(f"{where}: give either {name} or {place.setting}, not both")
        if self._is_given(name) or (settings[name].default and not self.overrides.get(place.setting)):
            if not image or self._all_given(place.setting):
                self._decided[place.setting] = ""
        elif image and not (place.optional and self._all_given(place.setting)):
            self._extract(name, place.setting, str(self._value(place.setting)))
        elif settings[name].default is None:
            cure = f"pass --set {name}=PATH, or --set {place.setting}=REF to take it from an image"
            raise UsageError(f"{where}: is required; {cure}. {settings[name].description}".strip())

    def _is_given(self, name: str) -> bool:
        """An optional program may be given as none."""
        return name in self.overrides if self._places[name].optional else bool(self.overrides.get(name))

    def _image_in_place_of(self, name: str) -> str:
        """What was typed for a program, if it is a saved image or a reference with a tag or a digest."""
        value = self.overrides.get(name, "")
        found = self._located(name, value)
        if not value or shutil.which(value) or shutil.which(found):
            return ""
        if found.is_dir() or (found.exists() and tarfile.is_tarfile(found)):
            return str(found)
        return value if ":" in value and not is_saved(value, found) else ""

    def _extract(self, name: str, source: str, image: str) -> None:
        """From the image that the setting `source` names, which is fetched once for all its programs."""
        together = [each for each, place in self._places.items() if source in (each, place.setting)]
        if (source, image) not in self._opened:
            try:
                self._opened[source, image] = programs_from(image, [self._places[each].paths for each in together])
            except UsageError as error:
                raise UsageError(f"{self.path}: settings.{source}: {error}") from error
        extracted, place = self._opened[source, image], self._places[name]
        self.artifacts[f"{source} image" if source in self._places else source] = extracted.digest
        lack, unasked = f"the image has no file {' or '.join(place.paths)}", place.optional and source != name
        if program := extracted.programs[together.index(name)]:
            self._decided[name] = str(program)
            self._brought |= {name} if unasked else set()
        elif unasked:
            about = self.file.settings[name].description
            self._notes.append(f"{lack}, so the run goes without the setting `{name}`. {about}".strip())
        else:
            raise UsageError(f"{self.path}: settings.{source}: {image}: {lack}")

    def _check_loads(self, name: str) -> None:
        program = Path(str(self._values[name]))
        if cause := loader.obstacle(program):
            cause = f"this machine cannot load {program.name if name in self._decided else program}: {cause}"
        elif name == "plugin" and name in self._brought:
            cause = library.obstacle()
        if cause:
            instead = "with our stand-in in its place" if name == "plugin" else "without it"
            without = f". To run {instead}, pass --set {name}=" if name in self._brought else ""
            raise HarnessError(f"{self.path}: settings.{name}: {cause}{without}")

    def _all_given(self, image: str) -> bool:
        """Whether the user has given every program that is needed of an image, which is then a mistake."""
        programs = [name for name, place in self._images.items() if place.setting == image]
        return all(map(self._is_given, [name for name in programs if not self._places[name].optional] or programs))

    def _value(self, name: str) -> str | list[str]:
        if name in self._decided:
            return self._decided[name]
        setting = self.file.settings[name]
        where = f"{self.path}: settings.{name}"
        if isinstance(setting.default, list):
            return self.overrides[name].split() if name in self.overrides else list(map(self.filled, setting.default))
        value = self.overrides.get(name, setting.default and self.filled(setting.default))
        if value is None:
            raise UsageError(f"{where}: is required; pass --set {name}=VALUE. {setting.description}".strip())
        if setting.type == "text" or not value:
            return value
        found = self._located(name, value)
        if setting.type == "image" and not is_saved(value, found):
            return value
        if setting.type == "program" and not found.exists() and (on_path := shutil.which(value)):
            found = Path(on_path).absolute()
        if not found.exists():
            raise UsageError(f"{where}: {found} does not exist")
        if setting.type == "program" and not (found.is_file() and os.access(found, os.X_OK)):
            raise UsageError(f"{where}: {found} is not an executable file")
        return str(found)

    def _from_file(self, name: str, text: str) -> str:
        """A value of the file's, as the user would have to type it."""
        value, kind = self.filled(text), self.file.settings[name].type
        beside = self.path.parent / value
        is_path = is_saved(value, beside) if kind == "image" else kind != "text" and beside.exists()
        return str(beside) if value and is_path and not value.startswith("~") else value

    def _located(self, name: str, value: str) -> Path:
        """What the user types is relative to the user, and what the file says is relative to the file."""
        return (Path.cwd() if name in self.overrides else self.path.parent) / expanded(value)


def _hash(program: Path) -> str:
    with program.open("rb") as content:
        return f"sha256:{hashlib.file_digest(content, 'sha256').hexdigest()}"
