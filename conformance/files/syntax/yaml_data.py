"""YAML as data, and back.

The parser is libyaml, through PyYAML. Helm's and Kubernetes' is a port of it, so all three take the same text.
The data is built from its events, which lets the limits stop a file before it has taken the memory or the stack.
The libraries' own loaders do not do: they refuse an anchor that is given twice, which Helm reads, and are slower.
"""

import base64
import math
from typing import Any

import yaml

from conformance.files import limits
from conformance.files.limits import YamlLimit
from conformance.files.syntax import yaml_scalars
from conformance.model.errors import UsageError

_STANDARD = "tag:yaml.org,2002:"
_TYPES = {"null": type(None), "bool": bool, "int": int, "float": int | float}
_CURES = {
    "tab": "indent with spaces",
    "cannot start any token": "indent with spaces, and quote a value that starts with @ or `",
    "UTF-": "save the file as UTF-8",
}
"""By a part of libyaml's message."""


def as_typed(content: bytes | str, source: object) -> list[Any]:
    """Its documents that are not empty. Scalars stay text, so that 2.10 is not 2.1 and `on` is not `true`."""
    return _AsTyped(source, limits.WRITTEN).documents(content)


def as_kubernetes(content: bytes | str, source: object, limit: YamlLimit = limits.MANIFESTS) -> list[Any]:
    """Its documents that are not empty, as Helm and Kubernetes read them. No error quotes a value."""
    return _Reader(source, limit).documents(content)


def dump(data: object, **style: Any) -> str:
    """Text that Helm, Kubernetes and any reader of YAML 1.1 take for the same data."""
    return str(yaml.dump(data, Dumper=_Dumper, sort_keys=False, **style))


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar(f"{_STANDARD}str", text, None if yaml_scalars.meaning(text) == text else "'")


_Dumper.add_representer(str, _Dumper.represent_text)


class _Reader:
    """As in Helm, an unknown tag is dropped, and of two keys the later wins, even if `<<` brings it."""

    def __init__(self, source: object, limit: YamlLimit) -> None:
        self._source, self._limit = source, limit
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        """The data of each, with its number of values, its size and its height."""
        self._values = self._size = self._deepest = 0

    def documents(self, content: bytes | str) -> list[Any]:
        raw = content.encode() if isinstance(content, str) else content
        self._events = yaml.parse(raw, yaml.CSafeLoader)
        try:
            found = [self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        except (yaml.MarkedYAMLError, yaml.reader.ReaderError) as error:
            raise UsageError(f"{self._source}: {_explained(error, raw)}") from error
        return [document for document in found if document is not None]

    def _node(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._invalid(
                    event, "an alias has no anchor that ends above it; quote a value that starts with *"
                )
            data, values, size, height = self._anchors[event.anchor]
            self._count(event, values, size, depth + height)
            return data
        if not event.anchor:
            return self._content(event, depth)
        values, size, deepest, self._deepest = self._values, self._size, self._deepest, depth
        data = self._content(event, depth)
        self._anchors[event.anchor] = data, self._values - values, self._size - size, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return data

    def _content(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, 1, len(event.value), depth)
            return self._binary(event) if event.tag == f"{_STANDARD}binary" else self._scalar(event)
        self._count(event, 1, 0, depth + 1)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(depth + 1)
        items = []
        while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
            items.append(self._node(item, depth + 1))
        return items

    def _mapping(self, depth: int) -> dict[Any, Any]:
        mapping: dict[Any, Any] = {}
        own: set[Any] = set()
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, value = self._node(event, depth), self._node(next(self._events), depth)
            if isinstance(key, list | dict):
                raise self._invalid(event, "a key is a list or a mapping; quote a value that starts with {{")
            if key == "<<" and _is_plain(event):
                for other in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(other, dict):
                        raise self._invalid(event, "<< takes a mapping, or a list of them")
                    mapping |= {name: each for name, each in other.items() if name not in own}
            else:
                mapping[self._key(event, key, own)] = value
        return mapping

    def _key(self, event: Any, key: Any, own: set[Any]) -> Any:
        """A key that it adds to `own` wins over what `<<` brings later."""
        if key is None:
            raise self._refusal(event, "a key is empty or null; quote it")
        return yaml_scalars.as_key(key)

    def _scalar(self, event: Any) -> Any:
        kind = _TYPES.get(event.tag.removeprefix(_STANDARD)) if event.tag else None
        if not (kind or _is_plain(event)):
            return event.value
        value = yaml_scalars.meaning(event.value)
        if kind and not isinstance(value, kind):
            raise self._invalid(event, f"the value is no {event.tag.replace(_STANDARD, '!!')}")
        if isinstance(value, float) and not math.isfinite(value):
            raise self._refusal(event, "Helm and Kubernetes have only finite numbers; quote the value")
        return value

    def _binary(self, event: Any) -> str:
        try:
            return base64.b64decode(event.value).decode(errors="replace")
        except ValueError:
            raise self._invalid(event, "what follows !!binary is not base64") from None

    def _count(self, event: Any, values: int, size: int, depth: int) -> None:
        self._values, self._size, self._deepest = self._values + values, self._size + size, max(self._deepest, depth)
        if depth > limits.DEPTH:
            raise self._refusal(event, limits.TOO_DEEP)
        if self._values > self._limit.values or self._size > self._limit.size:
            most = f"{self._limit.values:,} values and {self._limit.size // limits.MIB} MiB"
            raise self._refusal(event, f"with any aliases written out, it is over the limit of {most}")

    def _refusal(self, event: Any, why: str) -> UsageError:
        return UsageError(f"{self._source}: line {event.start_mark.line + 1}: {why}")

    def _invalid(self, event: Any, problem: str) -> UsageError:
        return self._refusal(event, f"not valid YAML: {problem}")


class _AsTyped(_Reader):
    def _content(self, event: Any, depth: int) -> Any:
        # To drop a tag such as !include would be to misread the file.
        if event.tag and event.tag != "!" and not event.tag.startswith(_STANDARD):
            raise self._refusal(event, f"the tag {event.tag} means nothing here; quote a value that starts with !")
        return super()._content(event, depth)

    def _key(self, event: Any, key: Any, own: set[Any]) -> Any:
        if key in own:
            raise self._invalid(event, f"{key!r} is given twice")
        own.add(key)
        return key

    def _scalar(self, event: Any) -> Any:
        is_null = event.tag == f"{_STANDARD}null" or (_is_plain(event) and event.value in yaml_scalars.NULLS)
        return None if is_null else event.value


def _is_plain(event: Any) -> bool:
    return isinstance(event, yaml.ScalarEvent) and not event.style and not event.tag


def _explained(error: Any, raw: bytes) -> str:
    if isinstance(error, yaml.reader.ReaderError):
        line, said = raw.count(b"\n", 0, error.position) + 1, str(error.reason)
    else:
        # The end of the text is on its last line.
        line, said = min(error.problem_mark.line + 1, len(raw.rstrip().splitlines())), error.problem
        # A newer libyaml has a limit of its own, which it may meet first as it looks ahead.
        if "depth" in said:
            return f"line {line}: {limits.TOO_DEEP}"
        if error.context_mark and error.context_mark.line + 1 < line:
            said += f", {error.context} from line {error.context_mark.line + 1}"
    cure = next((f"; {cure}" for part, cure in _CURES.items() if part in said), "")
    return f"line {line}: not valid YAML: {said}{cure}"
