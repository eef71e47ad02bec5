"""What the `pods` section of a target file comes to: objects, a chart and images. Every mistake is a UsageError."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from conformance.files.bundled import PACKAGE
from conformance.files.documents import read_manifests
from conformance.files.paths import expanded
from conformance.kube.api import Obj
from conformance.model.errors import UsageError, suggestion
from conformance.targets.spec import placeholders
from conformance.targets.spec.target import Target

LATE = (*placeholders.OF_PODS, "tls.cert_pem", "tls.key_pem")
"""The placeholders whose values only a cluster has."""


class Package:
    """A late placeholder that `late` does not give is left as it is."""

    def __init__(self, target: Target, late: Mapping[str, str] | None = None) -> None:
        assert target.file.pods is not None
        self.target, self.section = target, target.file.pods
        self._folder = target.path.parent
        self._values: dict[str, str | list[str]] = {
            **{f"settings.{name}": value for name, value in target.settings.items()},
            "here": str(self._folder),
            "package": str(PACKAGE),
            **{name: (late or {}).get(name, f"${{{name}}}") for name in LATE},
        }
        self._check(self.section.model_dump(), f"{target.path}: pods.")

    def filled(self, text: str) -> str:
        return placeholders.fill(text, self._values.__getitem__)

    def path(self, text: str, field: str) -> Path:
        if not (found := self._folder / expanded(self.filled(text))).exists():
            raise UsageError(f"{self.target.path}: pods.{field}: {found} does not exist")
        return found

    def manifests(self) -> list[Obj]:
        lookup = self._values.__getitem__
        files = placeholders.files_matching(self.section.manifests, lookup, self.target.path, "pods.manifests")
        return [obj for file in files for obj in self._read(file)]

    def chart(self) -> str:
        assert self.section.helm is not None
        own = self.filled(self.section.helm.chart)
        if not (self.target.chart or own):
            raise UsageError(f"{self.target.path}: pods.helm.chart: the file names no chart; pass --chart")
        return self.target.chart or (own if "://" in own else str(self.path(own, "helm.chart")))

    def values(self) -> list[Path]:
        assert self.section.helm is not None
        own = [self.path(name, f"helm.values[{index}]") for index, name in enumerate(self.section.helm.values)]
        return [*own, *self.target.values]

    def replacements(self) -> dict[str, str]:
        """The image that replaces a container's own, by the container's name."""
        return {name: filled for name, image in self.section.images.items() if (filled := self.filled(image))}

    def images(self, objects: Sequence[Obj]) -> list[str]:
        """Those that the objects' pods will run."""
        replacements = self.replacements()
        installed = [obj for obj in objects if not _is_test(obj)]
        found = (replacements.get(each.get("name", "")) or each.get("image") for each in _containers(installed))
        return list(dict.fromkeys(filter(None, found)))

    def _read(self, path: Path) -> list[Obj]:
        documents = [document for document in read_manifests(path) if document]
        for number, document in enumerate(documents, 1):
            match document:
                case {"apiVersion": str(), "kind": str(kind), "metadata": {"name": str(name)}}:
                    self._check(document, f"{path}: {kind} {name}: ", only_ours=True)
                case _:
                    raise UsageError(f"{path}: document {number} needs an apiVersion, a kind and a metadata.name")
        return [self._fill_tree(document) for document in documents]

    def _check(self, tree: Obj, where: str, *, only_ours: bool = False) -> None:
        for field, name in placeholders.names_in(tree):
            if name not in self._values and (not only_ours or re.match(r"(settings|pods|tls)\.", name)):
                raise UsageError(f"{where}{field}: ${{{name}}} means nothing here; {suggestion(name, self._values)}")
            if name == "pods.image" and self.section.build is None:
                raise UsageError(f"{where}{field}: ${{{name}}} needs pods.build in the target file")

    def _fill_tree(self, value: Any) -> Any:
        """After the YAML is parsed, so that a setting stays text. A shell's `${HOME}` is left alone."""
        if isinstance(value, dict):
            return {key: self._fill_tree(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._fill_tree(inner) for inner in value]
        if isinstance(value, str):
            return placeholders.fill(value, lambda name: self._values.get(name, f"${{{name}}}"))
        return value


def _is_test(obj: Obj) -> bool:
    return bool((obj.get("metadata", {}).get("annotations") or {}).get("helm.sh/hook", "").startswith("test"))


def _containers(value: object) -> Iterator[Obj]:
    if isinstance(value, list):
        for inner in value:
            yield from _containers(inner)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key in ("containers", "initContainers") and isinstance(inner, list):
                yield from (each for each in inner if isinstance(each, dict))
            else:
                yield from _containers(inner)
