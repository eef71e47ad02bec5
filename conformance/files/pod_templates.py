"""Finds the pods that a custom resource would make, by how it is built and not by its kind.

A container is a mapping with resource requirements or an image. A pod is a mapping that lists containers, as a pod's
spec or a Tekton Task does. A container in no such list, as in a KServe predictor or an Argo template, joins the lists
beside it, or else is a pod of its own.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Located = tuple[str, dict[str, Any]]
"""A field's path, and the mapping there."""

_SIDES = ("requests", "limits")
_STEP_DEFAULTS = "stepTemplate"
_LISTS = re.compile("containers|.*Containers|sidecars|steps")
_RESOURCES_IN_TEXT = re.compile(r"""\b(limits|requests)\\?["']?\s{0,9}:""")
_EXTENDED_IN_TEXT = re.compile(r"""\.[a-z]{2,20}/[\w.-]{1,63}\\?["']?:[\s"'\\]{0,9}[0-9{$]""")


@dataclass(frozen=True)
class PodTemplate:
    field: str
    annotations: Mapping[str, Any]
    init_containers: tuple[Located, ...] = ()
    containers: tuple[Located, ...] = ()
    claims: bool = False
    """Whether it has `resourceClaims`."""
    in_text: bool = False
    """Whether it is a string that asks for an extended resource, such as a manifest in a ConfigMap."""


def templates_in(value: Any, field: str, annotations: Mapping[str, Any]) -> Iterator[PodTemplate]:
    """`annotations` are those of the mappings around it, which an operator hands down to its pods."""
    if isinstance(value, str) and asks_in_text(value):
        yield PodTemplate(field, {}, in_text=True)
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from templates_in(inner, f"{field}[{index}]", annotations)
    elif isinstance(value, dict):
        yield from _in_mapping(value, field, annotations)


def asks_in_text(text: str) -> bool:
    """Whether it holds YAML or JSON with an extended resource among its requests or limits."""
    return bool(_RESOURCES_IN_TEXT.search(text) and _EXTENDED_IN_TEXT.search(text))


def requirements_of(container: Mapping[str, Any]) -> str | None:
    """The key of its resource requirements, such as `resources`, `computeResources` or `resourcesPerNode`."""
    for key, value in container.items():
        if "resources" in str(key).lower() and isinstance(value, dict):
            names = {name for side in _SIDES for name in _mapping(value.get(side))}
            # A claim for a volume has requirements too.
            if names - {"storage"} or value.get("claims"):
                return key
    return None


def annotations_of(value: Mapping[str, Any]) -> dict[str, Any]:
    holders = (value, _mapping(value.get("metadata")), _mapping(value.get("podMetadata")))
    found = (*(holder.get("annotations") for holder in holders), value.get("podAnnotations"))
    return {key: text for each in found for key, text in _mapping(each).items()}


def _in_mapping(value: dict[str, Any], field: str, inherited: Mapping[str, Any]) -> Iterator[PodTemplate]:
    own = annotations_of(value)
    # The template of a whole pod has metadata of its own, and takes none from its owner.
    whole = bool(field) and isinstance(_mapping(value.get("spec")).get("containers"), list)
    annotations = own if whole else {**inherited, **own}
    init, main = _containers(value, field)
    found = []
    if init or main:
        found.append(PodTemplate(field, annotations, tuple(init), tuple(main), bool(value.get("resourceClaims"))))
    taken = {place for place, _ in (*init, *main)}
    for key, inner in value.items():
        if key not in ("metadata", "status") and not (key == _STEP_DEFAULTS and main):
            below = templates_in(inner, _path(field, key), annotations)
            found += [each for each in below if each.in_text or not _made_of(each, taken)]
    # An operator may supply the whole container, and the annotations alone then ask for a device.
    yield from found or ([PodTemplate(field, annotations)] if own else [])


def _containers(value: dict[str, Any], field: str) -> tuple[list[Located], list[Located]]:
    """The init containers and the others, of the pod that this mapping is."""
    init = _listed(value, field, "initContainers")
    main = [each for key in value if key != "initContainers" for each in _listed(value, field, key)]
    main[:0] = _listed(_mapping(value.get("containerSet")), _path(field, "containerSet"), "containers")
    inside = [(_path(field, key), each) for key, each in value.items() if key != _STEP_DEFAULTS and _is_container(each)]
    # Several, such as a driver and its executors, are pods of their own. So is one that lists containers itself.
    if len(inside) == 1 and (init or main) and not _lists_containers(inside[0][1]):
        return init, [*inside, *main]
    # In a pod's spec, `resources` is the CPU and memory of the whole pod.
    of_whole_pod = "containers" in value and main and not _extended(_mapping(value.get(requirements_of(value) or "")))
    if _is_container(value) and not of_whole_pod:
        return init, [(field, value), *main]
    return init, main


def _listed(value: dict[str, Any], field: str, key: object) -> list[Located]:
    entries = value.get(key) if isinstance(key, str) and _LISTS.fullmatch(key) else None
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        return []
    if key == "steps":
        entries = [{**_mapping(value.get(_STEP_DEFAULTS)), **entry} for entry in entries]
        entries = entries if any(map(_is_container, entries)) else []
    return [(f"{_path(field, key)}[{index}]", entry) for index, entry in enumerate(entries)]


def _made_of(template: PodTemplate, taken: set[str]) -> bool:
    """Whether the search of a pod's insides has only come upon the pod's own containers again."""
    return {place for place, _ in (*template.init_containers, *template.containers)} <= taken and (
        bool(template.containers) or template.field in taken
    )


def _lists_containers(value: dict[str, Any]) -> bool:
    return any(_listed(value, "", key) for key in value)


def _is_container(value: Any) -> bool:
    return isinstance(value, dict) and (isinstance(value.get("image"), str) or requirements_of(value) is not None)


def _extended(requirements: dict[str, Any]) -> bool:
    return any("/" in str(name) for side in _SIDES for name in _mapping(requirements.get(side)))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _path(field: str, key: object) -> str:
    return f"{field}.{key}" if field else str(key)
