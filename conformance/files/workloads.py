"""The pods in a user's manifests. Nothing is read of them but their containers' roles and extended resources."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.files.documents import read_manifests
from conformance.model.errors import UsageError
from conformance.model.share import Role

_IN_A_TEMPLATE = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController")
_POD_SPEC = {
    "Pod": "spec",
    "Job": "spec.template.spec",
    "CronJob": "spec.jobTemplate.spec.template.spec",
    **dict.fromkeys(_IN_A_TEMPLATE, "spec.template.spec"),
}
_BUILT_IN = ("v1", "apps/v1", "batch/v1")


@dataclass(frozen=True)
class WrittenContainer:
    where: str
    """The file, the object and the field, for a message."""
    role: Role
    resources: Mapping[str, int]


@dataclass(frozen=True)
class WrittenPod:
    name: str
    containers: tuple[WrittenContainer, ...]


def read_pods(path: Path) -> list[WrittenPod]:
    documents = enumerate(read_manifests(path), 1)
    return [pod for number, document in documents for pod in _pods(document, path, f"document {number}")]


def _pods(obj: Any, path: Path, place: str) -> Iterator[WrittenPod]:
    if not (isinstance(obj, dict) and isinstance(kind := obj.get("kind"), str)):
        raise UsageError(f"{path}: {place}: kind: is missing, so this is no Kubernetes object")
    if kind.endswith("List") and "items" in obj:
        for index, item in enumerate(_of_type(obj["items"], list, f"{path}: {place}: items")):
            # The API server leaves the kind out of the items of a PodList.
            typed = {"kind": kind.removesuffix("List") or None, **item} if isinstance(item, dict) else item
            yield from _pods(typed, path, f"{place}: items[{index}]")
        return
    metadata = _of_type(obj.get("metadata"), dict, f"{path}: {place}: metadata")
    name = str(metadata.get("name") or metadata.get("generateName") or place)
    where, specs = f"{path}: {kind} {name}", dict(_pod_specs(obj.get("spec"), "spec"))
    if obj.get("apiVersion", "v1") in _BUILT_IN and kind in _POD_SPEC and _POD_SPEC[kind] not in specs:
        raise UsageError(f"{where}: {_POD_SPEC[kind]}.containers: is missing, or is not a list")
    for field, spec in specs.items():
        words = re.findall("[a-z0-9]+", f"{kind} {name}".lower())
        yield WrittenPod("-".join(words)[:50].strip("-"), tuple(containers_in(spec, f"{where}: {field}")))


def _pod_specs(value: Any, field: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Wherever they are, so that a custom resource such as a PyTorchJob is read too."""
    if isinstance(value, list):
        for index, inner in enumerate(value):
            yield from _pod_specs(inner, f"{field}[{index}]")
    elif isinstance(value, dict) and isinstance(value.get("containers"), list):
        yield field, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _pod_specs(inner, f"{field}.{key}")


def containers_in(spec: dict[str, Any], where: str) -> Iterator[WrittenContainer]:
    if not spec["containers"]:
        raise UsageError(f"{where}.containers: is empty")
    for key in ("initContainers", "containers"):
        for index, entry in enumerate(_of_type(spec.get(key), list, f"{where}.{key}")):
            field = f"{where}.{key}[{index}]"
            container = _of_type(entry, dict, field)
            early: Role = "sidecar" if container.get("restartPolicy") == "Always" else "init"
            resources = _of_type(container.get("resources"), dict, f"{field}.resources")
            amounts = {
                name: _amount(amount, f"{field}.resources.{side}.{name}")
                for side in ("requests", "limits")
                for name, amount in _of_type(resources.get(side), dict, f"{field}.resources.{side}").items()
                if "/" in str(name)
            }
            yield WrittenContainer(f"{field}.resources", "main" if key == "containers" else early, amounts)


def _of_type(value: Any, kind: type, where: str) -> Any:
    """The message never shows the value, which may be a secret."""
    if value is not None and not isinstance(value, kind):
        raise UsageError(f"{where}: should be a {'list' if kind is list else 'mapping'}")
    return value or kind()


def _amount(value: Any, where: str) -> int:
    # The client takes long to load, and most runs have no workload.
    from kubernetes.utils.quantity import parse_quantity

    try:
        amount = parse_quantity(str(value))
        if 0 <= amount < 2**63 and amount == int(amount):
            return int(amount)
    except (ValueError, ArithmeticError):
        pass
    raise UsageError(f"{where}: should be a whole quantity, such as 1 or 8k, not {value!r:.40}")
