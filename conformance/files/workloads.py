"""The pods in a user's manifests. Nothing is read of them but what asks for a device, and their containers' roles."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.files import workflows
from conformance.files.documents import read_manifests
from conformance.files.pod_templates import Located, PodTemplate, annotations_of, requirements_of, templates_in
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
_CUSTOM = re.compile(r"[^/.]*\.[^/]*(?<!\.k8s\.io)/.*")
_PLACEHOLDER = re.compile(r"\{\{|\$")


@dataclass(frozen=True)
class WrittenContainer:
    where: str
    """The file, the object and the field, for a message."""
    role: Role
    resources: Mapping[str, int]
    name: str = ""
    claims: bool = False
    """Whether it uses a DRA claim."""
    variables: tuple[str, ...] = ()
    """The resources whose amount is a placeholder, such as a workflow's parameter."""


@dataclass(frozen=True)
class WrittenPod:
    name: str
    """Such as `deployment-trainer`."""
    label: str
    """Its object, and the field if that has several pods, for a message."""
    containers: tuple[WrittenContainer, ...]
    annotations: Mapping[str, str]
    claims: bool
    in_text: bool
    """Whether it is written inside a string, so that its containers are not known."""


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
    where, api = f"{path}: {kind} {name}", str(obj.get("apiVersion", "v1"))
    if api in _BUILT_IN and kind in _POD_SPEC:
        templates = [_of_built_in(obj, _POD_SPEC[kind], where)]
    elif _CUSTOM.fullmatch(api):
        # It may make pods in a way that we do not know, so it is never passed over in silence.
        templates = list(templates_in(workflows.completed(obj), "", {})) or [PodTemplate("", {})]
    else:
        templates = [each for each in templates_in(obj, "", {}) if each.containers or each.in_text]
    words = re.findall("[a-z0-9]+", f"{kind} {name}".lower())
    for template in templates:
        containers = tuple(_containers(template, f"{where}: "))
        yield WrittenPod(
            name="-".join(words)[:50].strip("-"),
            label=f"{kind} {name}" + (f" ({template.field})" if len(templates) > 1 or template.in_text else ""),
            containers=containers,
            annotations={str(key): str(value) for key, value in template.annotations.items()},
            claims=template.claims or any(each.claims for each in containers),
            in_text=template.in_text,
        )


def containers_in(spec: dict[str, Any], where: str) -> Iterator[WrittenContainer]:
    return _containers(_of_spec(spec, where, {}), "")


def _of_built_in(obj: dict[str, Any], field: str, where: str) -> PodTemplate:
    template = spec = obj
    for key in field.split("."):
        template, spec = spec, inner if isinstance(inner := spec.get(key), dict) else {}
    if not isinstance(spec.get("containers"), list):
        raise UsageError(f"{where}: {field}.containers: is missing, or is not a list")
    return _of_spec(spec, field, annotations_of(template), f"{where}: ")


def _of_spec(spec: dict[str, Any], field: str, annotations: Mapping[str, Any], prefix: str = "") -> PodTemplate:
    def listed(key: str) -> tuple[Located, ...]:
        entries = enumerate(_of_type(spec.get(key), list, f"{prefix}{field}.{key}"))
        places = ((f"{field}.{key}[{index}]", entry) for index, entry in entries)
        return tuple((place, _of_type(entry, dict, prefix + place)) for place, entry in places)

    if not spec["containers"]:
        raise UsageError(f"{prefix}{field}.containers: is empty")
    claims = bool(spec.get("resourceClaims"))
    return PodTemplate(field, annotations, listed("initContainers"), listed("containers"), claims)


def _containers(template: PodTemplate, prefix: str) -> Iterator[WrittenContainer]:
    for field, container in template.init_containers:
        yield _container(container, prefix + field, "sidecar" if container.get("restartPolicy") == "Always" else "init")
    # Where none is written, the operator supplies one.
    for field, container in template.containers or [(template.field, {})]:
        yield _container(container, prefix + field, "main")


def _container(container: dict[str, Any], where: str, role: Role) -> WrittenContainer:
    key = requirements_of(container) or "resources"
    field = f"{where}.{key}"
    resources = _of_type(container.get(key), dict, field)
    written = {
        str(name): (amount, f"{field}.{side}.{name}")
        for side in ("requests", "limits")
        for name, amount in _of_type(resources.get(side), dict, f"{field}.{side}").items()
        if "/" in str(name)
    }
    variables = tuple(name for name, (amount, _) in written.items() if _PLACEHOLDER.search(str(amount)))
    amounts = {name: _amount(*each) for name, each in written.items() if name not in variables}
    name, claims = str(container.get("name", "")), bool(resources.get("claims"))
    return WrittenContainer(field, role, amounts, name, claims, variables)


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
