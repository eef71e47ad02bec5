"""The Container Device Interface: files in which a node's software says what a named device adds to a container."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conformance.files.documents import read_yaml
from conformance.model.errors import UsageError

_ANNOTATION = "cdi.k8s.io/"


class UnresolvableError(Exception):
    """A real runtime refuses to create such a container."""


@dataclass(frozen=True)
class Hook:
    path: str
    args: tuple[str, ...]
    """With the program's own name first."""
    env: tuple[str, ...]


@dataclass
class Edits:
    env: dict[str, str] = field(default_factory=dict)
    device_nodes: list[str] = field(default_factory=list)
    after_stop: list[Hook] = field(default_factory=list)
    """The other hooks work on a container's own files, and ours have none."""

    def add(self, edits: Mapping[str, Any]) -> None:
        self.env |= {name: value for name, _, value in (entry.partition("=") for entry in edits.get("env") or ())}
        self.device_nodes += [node["path"] for node in edits.get("deviceNodes") or ()]
        self.after_stop += [
            Hook(hook["path"], tuple(hook.get("args") or [hook["path"]]), tuple(hook.get("env") or ()))
            for hook in edits.get("hooks") or ()
            if hook["hookName"] == "poststop"
        ]


def annotated(annotations: Mapping[str, str]) -> list[str]:
    """The older way to name a container's devices."""
    return [name for key, names in annotations.items() if key.startswith(_ANNOTATION) for name in names.split(",")]


def resolve(names: Sequence[str], folder: Path) -> Edits:
    """A file's own edits apply once, before those of its first device."""
    edits, missing = Edits(), dict.fromkeys(names)
    for spec in _specs(folder) if names else ():
        devices = {f"{spec['kind']}={device['name']}": device for device in spec["devices"]}
        wanted = [name for name in missing if name in devices]
        for source in (spec, *map(devices.__getitem__, wanted)) if wanted else ():
            edits.add(source.get("containerEdits") or {})
        missing = {name: None for name in missing if name not in devices}
    if missing:
        raise UnresolvableError(f"CDI device injection failed: unresolvable CDI devices {', '.join(missing)}")
    return edits


def _specs(folder: Path) -> Iterator[Mapping[str, Any]]:
    """A real runtime passes over a file that it cannot read."""
    for file in sorted([*folder.glob("*.json"), *folder.glob("*.yaml")]):
        try:
            spec = read_yaml(file)
            if spec["kind"] and all(device["name"] for device in spec["devices"]):
                yield spec
        except (UsageError, KeyError, TypeError):
            continue
