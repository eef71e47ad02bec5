"""Renders a Helm chart with the user's values, and finds the values that make no difference to a run."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from conformance.backends import binaries
from conformance.files import values as helm_values
from conformance.files.paths import user_path
from conformance.files.syntax import yaml_data
from conformance.kube.api import Obj
from conformance.model.deadlines import Seconds
from conformance.model.errors import UsageError
from conformance.process.tools import ToolError, output_of

Keys = tuple[Any, ...]
_ABSENT = object()


class Chart:
    """A chart on disk, and a Helm that sees neither the user's repositories nor their cluster."""

    def __init__(self, reference: str, home: Path, *, release: str, kubernetes: str) -> None:
        self._reference = reference
        self._home = home
        self._helm = binaries.tool("helm")
        self._release = release
        version = re.fullmatch(r"v?(1\.\d+)(\.\d+)?", kubernetes)
        self._options = ["--kube-version", f"{version[1]}{version[2] or '.0'}"] if version else []
        self.path = self._fetch()

    @cached_property
    def defaults(self) -> Obj:
        return helm_values.parse_values(self._run("show", "values", self.path), f"--chart {self._reference}")

    def render(self, values: Sequence[Path]) -> list[Obj]:
        return self._template([helm_values.read_values(path) for path in values])

    def unhonoured(self, values: Sequence[Path], use: Callable[[list[Obj]], object]) -> list[str]:
        """A line for each of the user's values without which `use` would make the same of the chart."""
        files = {path: helm_values.read_values(path) for path in values}
        merged = helm_values.merged(files.values())
        # Users often edit a copy of the chart's whole file, and what they left alone is not their choice.
        chosen = [keys for keys in _leaves(merged) if _at(merged, keys) != _at(self.defaults, keys)]
        if not chosen:
            return []
        whole = self._template([merged])
        used = use(whole)

        def fate(keys: Keys) -> str | None:
            try:
                objects = self._template([_without(merged, keys)])
                if objects == whole:
                    return "it changes nothing in what the chart renders"
                return "it changes nothing that this run takes from the chart" if use(objects) == used else None
            except UsageError:
                return "the chart cannot be read without it, so its effect is unknown"

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            fates = list(pool.map(fate, chosen))
        origin = {keys: path for path, data in files.items() for keys in _leaves(data)}
        return [
            f"{origin[keys].name}: {'.'.join(map(str, keys))} is not honoured: {reason}"
            for keys, reason in zip(chosen, fates, strict=True)
            if reason
        ]

    def _fetch(self) -> Path:
        if "://" in self._reference:
            self._run("pull", "--destination", self._home, "--", self._reference)
            return next(self._home.glob("*.tgz"))
        path = user_path(self._reference).absolute()
        if not path.exists():
            raise UsageError(
                f"--chart {self._reference}: there is no such folder or archive. For a chart in a repository, "
                "give its oci:// or https:// address, or the archive that `helm pull` saves"
            )
        return path

    def _template(self, layers: Sequence[Obj]) -> list[Obj]:
        with TemporaryDirectory(dir=self._home) as folder:
            options = ["--namespace=kube-system", *self._options, *helm_values.options_for(layers, Path(folder))]
            text = self._run("template", self._release, self.path, *options)
        rendered = yaml_data.as_kubernetes(text, f"--chart {self._reference}: what it renders")
        return [each for each in rendered if isinstance(each, dict)]

    def _run(self, *arguments: str | Path) -> str:
        private = {f"HELM_{kind}_HOME": str(self._home / kind.lower()) for kind in ("CACHE", "CONFIG", "DATA")}
        try:
            return output_of([self._helm, *arguments], env={**private, "KUBECONFIG": os.devnull}, seconds=Seconds.HELM)
        except ToolError as error:
            raise UsageError(f"--chart {self._reference}: {error}") from error


@contextmanager
def open_chart(reference: str, *, release: str, kubernetes: str = "") -> Iterator[Chart]:
    with TemporaryDirectory(prefix="conformance-helm-") as home:
        yield Chart(reference, Path(home), release=release, kubernetes=kubernetes)


def _leaves(values: Obj, above: Keys = ()) -> Iterator[Keys]:
    """A list is one leaf, as Helm replaces it whole."""
    for key, value in values.items():
        yield from _leaves(value, (*above, key)) if isinstance(value, dict) else [(*above, key)]


def _at(values: Any, keys: Keys) -> object:
    for key in keys:
        values = values.get(key, _ABSENT) if isinstance(values, dict) else _ABSENT
    return values


def _without(values: Obj, keys: Keys) -> Obj:
    rest = dict(values)
    inner = rest.pop(keys[0])
    if keys[1:] and (kept := _without(inner, keys[1:])):
        return {**values, keys[0]: kept}
    return rest
