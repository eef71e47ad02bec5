"""Changes a YAML file that a user has written, and keeps their comments, order, quotes and indentation.

An edit cuts and pastes text at the places that the parser reports, and is checked against the same edit of the tree.
Where they differ, as when an anchor goes that others use, the tree is written out below the file's comments.
"""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import copy
from typing import Any

import yaml

from conformance.files.syntax import yaml_data
from conformance.model.errors import UsageError

_Splice = tuple[int, int, str]
"""The start and end of some text, and what takes its place."""
_WIDTH = 4096


class EditedYaml:
    """The file holds one mapping, and `key` is always one of that mapping's."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._text = re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"

    def text(self) -> str:
        return self._text.replace("\n", self._newline)

    def set(self, key: str, value: object) -> None:
        root = self._root()
        self._adopt(root, [self._set(root, key, value)])

    def update(self, key: str, index: int, fields: Mapping[str, object]) -> None:
        """Sets fields of one mapping in the list at `key`."""
        for name, value in fields.items():
            root = self._root()
            self._adopt(root, [self._set(_at(root, key).value[index], name, value)])

    def remove(self, key: str, indices: Collection[int]) -> None:
        """Takes mappings out of the list at `key`. The comments that have lines of their own stay."""
        if not indices:
            return
        root = self._root()
        items = _at(root, key)
        splices = [] if items.flow_style else [self._cut(items.value[index]) for index in indices]
        items.value = [item for index, item in enumerate(items.value) if index not in indices]
        if not items.value:
            colon = self._after_colon(root, key)
            splices.append((colon, colon, " []"))
        self._adopt(root, splices)

    def append(self, key: str, item: Mapping[str, object]) -> None:
        if not isinstance(_at(self._root(), key), yaml.SequenceNode):
            self.set(key, [])
        root = self._root()
        items = _at(root, key)
        lines = yaml_data.dump([dict(item)], width=_WIDTH, allow_unicode=True)
        if root.flow_style or (items.flow_style and items.value):
            end = _end(items.value[-1]) if items.value else _end(items) - 1
            splices = [(end, end, (", " if items.value else "") + json.dumps(dict(item)))]
        else:
            end = self._line_end(_end(items))
            margin = self._margin(items.value[0]) if items.value else " " * root.value[0][0].start_mark.column
            splices = [(end, end, "".join(margin + line for line in lines.splitlines(keepends=True)))]
            splices += [] if items.value else [(self._after_colon(root, key), _end(items), "")]
        items.value.append(_node(dict(item)))
        self._adopt(root, splices)

    def _root(self) -> Any:
        documents = yaml.compose_all(self._text, yaml.CSafeLoader)
        return _unshared(next(node for node in documents if isinstance(node, yaml.MappingNode)))

    def _set(self, mapping: Any, name: str, value: object) -> _Splice:
        flow = mapping.flow_style
        written = json.dumps(value) if flow else yaml_data.dump([value], width=_WIDTH)[2:].rstrip("\n")
        for position, (key, old) in enumerate(mapping.value):
            if key.value == name:
                mapping.value[position] = (key, _node(value))
                return self._after_colon(mapping, name), _end(old), f" {written}"
        if flow:
            end, added = _end(mapping.value[-1][1]), f", {json.dumps(name)}: {written}"
        else:
            end, added = (
                self._line_end(_end(mapping)),
                f"{' ' * mapping.value[0][0].start_mark.column}{name}: {written}\n",
            )
        mapping.value.append((_node(name), _node(value)))
        return end, end, added

    def _cut(self, item: Any) -> _Splice:
        start, end = self._dash_line(item), self._line_end(_end(item))
        lines = self._text[start:end].splitlines(keepends=True)
        return start, end, "".join(line for line in lines if line.lstrip().startswith("#"))

    def _dash_line(self, item: Any) -> int:
        """Where the line starts that has the dash of an item."""
        dashes = re.finditer(r"^ *-(?=\s)", self._text[: item.start_mark.index], re.MULTILINE)
        return max((dash.start() for dash in dashes), default=0)

    def _margin(self, item: Any) -> str:
        return self._text[self._dash_line(item) :].partition("-")[0]

    def _after_colon(self, mapping: Any, name: str) -> int:
        key = next(key for key, _ in mapping.value if key.value == name)
        return self._text.find(":", key.end_mark.index) + 1

    def _line_end(self, index: int) -> int:
        return self._text.index("\n", index - 1) + 1

    def _adopt(self, root: Any, splices: list[_Splice]) -> None:
        text, whole = self._text, yaml.serialize(root, Dumper=yaml.CSafeDumper, width=_WIDTH, allow_unicode=True)
        for start, end, new in sorted(splices, reverse=True):
            text = text[:start] + new + text[end:]
        with suppress(UsageError):
            if yaml_data.as_typed(text, "") == yaml_data.as_typed(whole, ""):
                self._text = text
                return
        self._text = comments_in(self._text) + whole


def comments_in(text: str) -> str:
    """Each on a line of its own. They are what lies between the parser's tokens."""
    found, end = [], 0
    for token in yaml.scan(text, yaml.CSafeLoader):
        assert token.start_mark and token.end_mark
        found += re.findall(r"#[^\r\n]*", text[end : token.start_mark.index])
        end = max(end, token.end_mark.index)
    return "".join(f"{comment}\n" for comment in found)


def _unshared(node: Any) -> Any:
    """An alias is the very node of its anchor, so an edit of one entry would change another."""
    node = copy(node)
    if node.id == "mapping":
        node.value = [(_unshared(key), _unshared(value)) for key, value in node.value]
    elif node.id == "sequence":
        node.value = [_unshared(item) for item in node.value]
    return node


def _at(mapping: Any, name: str) -> Any:
    return next((value for key, value in mapping.value if key.value == name), None)


def _node(value: object) -> Any:
    return yaml.compose(yaml_data.dump(value), yaml.CSafeLoader)


def _end(node: Any) -> int:
    """The parser has a block end where the next one starts, below any comments."""
    if node.id == "scalar" or node.flow_style:
        return int(node.end_mark.index)
    return _end(node.value[-1][1] if node.id == "mapping" else node.value[-1])
