"""YAML text as data, and back.

The parser is libyaml, through PyYAML. Helm's and Kubernetes' is a port of it, so all three take the same text.
The data is built from its events, which lets the limits stop a file before it has taken the memory or the stack.
"""

import base64
import math
import re
from typing import Any, NamedTuple

import yaml

from conformance.files import limits
from conformance.files.limits import YamlLimit
from conformance.files.syntax import yaml_scalars
from conformance.model.errors import UsageError

_STANDARD = "tag:yaml.org,2002:"
_TYPES = {"null": type(None), "bool": bool, "int": int, "float": int | float}
_MERGE = object()
_PASTED = re.compile(r"[\w./-]*:\xa0|\xa0")
"""The start of a line that was copied from a web page. YAML takes its no-break space for a letter."""
_UNPASTE = "it has a no-break space, as text from a web page may; type a plain space"
_CURES = {"\t": "indent with spaces", "`": "remove any Markdown fence", "@": "quote a value that starts with @"}


def as_typed(text: str, source: object) -> list[Any]:
    """Its documents that are not empty. Scalars stay text, so that 2.10 is not 2.1 and `on` is not `true`."""
    return _AsTyped(text, source, limits.WRITTEN).documents()


def as_kubernetes(text: str, source: object, limit: YamlLimit = limits.MANIFESTS) -> list[Any]:
    """Its documents that are not empty, as Helm and Kubernetes read them."""
    return _AsKubernetes(text, source, limit).documents()


def dump(data: object, **style: Any) -> str:
    """Text that Helm, Kubernetes and any reader of YAML 1.1 take for the same data."""
    return str(yaml.dump(data, Dumper=_Dumper, sort_keys=False, **style))


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar(f"{_STANDARD}str", text, None if yaml_scalars.meaning(text) == text else "'")


_Dumper.add_representer(str, _Dumper.represent_text)


class _Anchored(NamedTuple):
    data: Any
    values: int
    size: int
    height: int


class _Reader:
    def __init__(self, text: str, source: object, limit: YamlLimit) -> None:
        self._text, self._source, self._limit = text, source, limit
        self._events = yaml.parse(text, yaml.CSafeLoader)
        self._anchors: dict[str, _Anchored] = {}
        self._values = self._size = self._deepest = 0

    def documents(self) -> list[Any]:
        try:
            found = [self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from error
        except yaml.reader.ReaderError as error:
            line = self._text.encode()[: error.position].count(b"\n") + 1
            raise UsageError(f"{self._source}: line {line}: not valid YAML: {error.reason}") from error
        return [document for document in found if document is not None]

    def _scalar(self, event: Any) -> Any:
        raise NotImplementedError

    def _put(self, mapping: dict[Any, Any], key: Any, value: Any, event: Any) -> None:
        raise NotImplementedError

    def _merge(self, own: dict[Any, Any], merged: dict[Any, Any]) -> None:
        """Takes in what `<<` brings."""
        raise NotImplementedError

    def _node(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if not (anchored := self._anchors.get(str(event.anchor))):
                cure = "quote a value that starts with *"
                raise self._invalid(event, f"*{event.anchor} names no anchor that ends above it; {cure}")
            self._count(event, anchored.values, anchored.size, depth + anchored.height)
            return anchored.data
        values, size, deepest, self._deepest = self._values, self._size, self._deepest, depth
        data = self._content(event, depth)
        if event.anchor:
            height = self._deepest - depth
            self._anchors[event.anchor] = _Anchored(data, self._values - values, self._size - size, height)
        self._deepest = max(deepest, self._deepest)
        return data

    def _content(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, 1, len(event.value), depth)
            if "\xa0" in event.value and _PASTED.match(event.value) and _is_plain(event) and self._starts_line(event):
                raise self._refusal(event, _UNPASTE)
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
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, value = self._node(event, depth), self._node(next(self._events), depth)
            if isinstance(key, list | dict):
                raise self._invalid(event, "a key is a list or a mapping; quote a value that starts with {{")
            if key == "<<" and _is_plain(event):
                for other in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(other, dict):
                        raise self._invalid(event, "<< takes a mapping, or a list of them")
                    self._merge(mapping, other)
            else:
                self._put(mapping, key, value, event)
        return mapping

    def _starts_line(self, event: Any) -> bool:
        mark = event.start_mark
        return not self._text[mark.index - mark.column : mark.index].strip(" -")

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

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> UsageError:
        # A newer libyaml has a limit of its own, which it may meet first as it looks ahead.
        if "depth" in str(error.problem) and error.problem_mark:
            return UsageError(f"{self._source}: line {error.problem_mark.line + 1}: {limits.TOO_DEEP}")
        if pasted := re.search(rf"^[ -]*({_PASTED.pattern})", self._text, re.MULTILINE):
            number = self._text.count("\n", 0, pasted.start()) + 1
            if error.problem_mark and number <= error.problem_mark.line + 1:
                return UsageError(f"{self._source}: line {number}: not valid YAML: {_UNPASTE}")
        index = error.problem_mark.index if error.problem_mark else 0
        cure = _CURES.get(self._text[index : index + 1])
        # The end of the text is on its last line.
        line = self._text.count("\n", 0, min(index, len(self._text.rstrip()))) + 1
        began = error.context_mark.line + 1 if error.context_mark else line
        context = f", {error.context} from line {began}" if began < line and not cure else ""
        said = f"{error.problem}{context}; {cure}" if cure else f"{error.problem}{context}"
        return UsageError(f"{self._source}: line {line}: not valid YAML: {said}")


class _AsTyped(_Reader):
    def _content(self, event: Any, depth: int) -> Any:
        # To drop a tag such as !include would be to misread the file.
        if event.tag and event.tag != "!" and not event.tag.startswith(_STANDARD):
            raise self._refusal(event, f"the tag {event.tag} means nothing here; quote a value that starts with !")
        return super()._content(event, depth)

    def _scalar(self, event: Any) -> Any:
        is_null = event.tag == f"{_STANDARD}null" or (_is_plain(event) and event.value in yaml_scalars.NULLS)
        return None if is_null else event.value

    def _mapping(self, depth: int) -> dict[Any, Any]:
        mapping = super()._mapping(depth)
        return {**mapping.pop(_MERGE), **mapping} if _MERGE in mapping else mapping

    def _put(self, mapping: dict[Any, Any], key: Any, value: Any, event: Any) -> None:
        if key in mapping:
            raise self._invalid(event, f"{key!r} is given twice")
        mapping[key] = value

    def _merge(self, own: dict[Any, Any], merged: dict[Any, Any]) -> None:
        """Kept aside, since a mapping's own keys win wherever they stand."""
        own.setdefault(_MERGE, {}).update(merged)


class _AsKubernetes(_Reader):
    """An unknown tag is dropped, and of two keys the later wins, even if `<<` brings it."""

    def _scalar(self, event: Any) -> Any:
        kind = _TYPES.get(event.tag.removeprefix(_STANDARD)) if event.tag else None
        if not (kind or _is_plain(event)):
            return event.value
        value = yaml_scalars.meaning(event.value)
        if kind and not isinstance(value, kind):
            raise self._invalid(event, f"{event.value!r:.80} is no {event.tag.replace(_STANDARD, '!!')}")
        if isinstance(value, float) and not math.isfinite(value):
            raise self._refusal(event, f"Helm and Kubernetes have no number {event.value}; quote it")
        return value

    def _put(self, mapping: dict[Any, Any], key: Any, value: Any, event: Any) -> None:
        if key is None:
            raise self._refusal(event, "a key is empty or null; quote it")
        mapping[yaml_scalars.as_key(key)] = value

    def _merge(self, own: dict[Any, Any], merged: dict[Any, Any]) -> None:
        own.update(merged)


def _is_plain(event: Any) -> bool:
    return isinstance(event, yaml.ScalarEvent) and not event.style and not event.tag
