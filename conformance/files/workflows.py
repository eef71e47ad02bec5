"""A workflow as its engine would complete it: with its parameters filled in, and the YAML in its strings parsed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from conformance.files.limits import WRITTEN, YamlLimit
from conformance.files.pod_templates import asks_in_text
from conformance.files.syntax import yaml_data
from conformance.model.errors import UsageError

_PLACEHOLDER = re.compile(r"\{\{[^{}\n]{0,500}\}\}|\$\([\w.-]{1,200}\)")
_PARAMETER = re.compile(r"(?:\{\{ *(?:workflow|inputs)\.parameters|\$\(params)\.([\w-]+) *(?:\}\}|\))")
_NUMBER = re.compile(r"[0-9]{1,18}(\.[0-9]{1,9})?[A-Za-z]{0,2}")
_PATCH = "podSpecPatch"


def completed(obj: dict[str, Any]) -> Any:
    """A parameter is filled in only if the object gives it one value, and that is a number."""
    given = defaultdict[str, set[str]](set)
    for name, text in _parameters(obj):
        given[name].add(text)
    numbers: dict[str, str] = {}
    # A step may pass on a parameter of the workflow's, under the same name or another.
    for _ in range(3):
        for name, texts in given.items():
            values = {_filled(text, numbers) for text in texts if _parameter_in(text) != name}
            if len(values) == 1 and _NUMBER.fullmatch(value := values.pop()):
                numbers[name] = value
    return _completed(obj, numbers)


def _parameters(value: Any) -> Iterator[tuple[str, str]]:
    for key, inner in _parts(value):
        if key in ("parameters", "params"):
            for entry in (each for _, each in _parts(inner) if isinstance(each, dict)):
                yield from ((str(entry.get("name")), str(entry[at])) for at in ("value", "default") if at in entry)
        elif key != "status":
            yield from _parameters(inner)


def _parts(value: Any) -> Iterator[tuple[Any, Any]]:
    yield from value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()


def _parameter_in(text: str) -> str:
    return found[1] if (found := _PARAMETER.fullmatch(text)) else ""


def _filled(text: str, numbers: Mapping[str, str]) -> str:
    """What is not known becomes a word that YAML takes without quotes."""
    return _PLACEHOLDER.sub(lambda found: numbers.get(_parameter_in(found[0]), "$variable"), text)


def _completed(value: Any, numbers: Mapping[str, str]) -> Any:
    if isinstance(value, list):
        return [_completed(each, numbers) for each in value]
    if isinstance(value, dict):
        return _patched({key: _completed(each, numbers) for key, each in value.items()})
    if not isinstance(value, str):
        return value
    if not asks_in_text(value):
        return numbers.get(_parameter_in(value), value)
    try:
        documents = yaml_data.as_kubernetes(_filled(value, numbers), "", YamlLimit(WRITTEN.size, len(value)))
    except UsageError:
        # It stays a string, and is named as one.
        return value
    pods = all(isinstance(each, dict) and each.keys() & {"kind", "containers"} for each in documents)
    return value if not (pods and documents) else documents[0] if len(documents) == 1 else documents


def _patched(template: dict[str, Any]) -> dict[str, Any]:
    """Argo calls a template's one container `main`, and merges the resources of the patch into its own."""
    key = next((key for key in ("container", "script") if isinstance(template.get(key), dict)), None)
    match template.get(_PATCH):
        case {"containers": [{"name": "main", "resources": dict(patch)}], **rest} if key:
            own = dict(_parts(template[key].get("resources")))
            sides = {side: dict([*_parts(own.get(side)), *_parts(patch.get(side))]) for side in ("requests", "limits")}
            return {**template, key: {**template[key], "resources": {**own, **patch, **sides}}, _PATCH: rest}
    return template
