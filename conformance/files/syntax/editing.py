"""Changes a YAML file that a user has written. ruamel.yaml keeps its comments, order and quotes."""

import io
import json
import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark, YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString
from ruamel.yaml.tokens import CommentToken

from conformance.files.syntax import yaml_data

_COMMENT = re.compile(r"^[ \t]*(#.*\n)", re.MULTILINE)


class EditedYaml:
    """The file holds one mapping, or only comments. `key` names the list of mappings that is edited."""

    def __init__(self, raw: bytes, key: str, *, if_empty: str) -> None:
        text = yaml.reader.Reader(raw).prefix(len(raw) + 1).strip("\ufeff\0")
        self._key, self._newline = key, "\r\n" if "\r\n" in text else "\n"
        self._above, self._body, self._below = _split(re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n")
        self.was_empty = not self._body
        self._yaml = YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, 4096
        self.data = self._yaml.load(self._body or if_empty)
        self._items = self.data.get(key) or CommentedSeq()
        if self._items and not self._items.fa.flow_style():
            dash = self._items.lc.col - self.data.lc.col
            self._yaml.indent(sequence=dash + 2, offset=dash)

    def update(self, index: int, fields: Mapping[str, object]) -> None:
        if fields and self._items[index].anchor.value:
            # The entries that merge this one must not change with it.
            self._items[index] = CommentedMap(self._items[index].items())
        for name, value in fields.items():
            # In single quotes the library would write a rare line break as it is.
            needs_escapes = isinstance(value, str) and not value.isprintable()
            self._items[index][name] = DoubleQuotedScalarString(str(value)) if needs_escapes else value

    def append(self, fields: Mapping[str, object]) -> None:
        item = CommentedMap()
        if self._items and self._items[-1].fa.flow_style():
            item.fa.set_flow_style()
        self._items.append(item)
        self.update(len(self._items) - 1, fields)

    def remove(self, indices: Collection[int]) -> None:
        """The library holds the comments above an entry with the entry before, so they are handed on."""
        items = self._items
        for index in sorted(indices, reverse=True):
            beside, above = items.ca.items.get(index, [None, None])[:2]
            following = filter(None, [*(slots[2] for slots in items[index].ca.items.values()), beside])
            lines = CommentToken("".join(token.value.partition("\n")[2] for token in following), CommentMark(0))
            del items[index]
            if index < len(items):
                slots = items.ca.items.setdefault(index, [None] * 4)
                slots[1] = [*(above or ()), *([lines] if lines.value else ()), *(slots[1] or ())]

    def content(self) -> bytes:
        """A line of comment that has lost its place goes to the end."""
        self.data[self._key] = self._items or []
        if not self._items and (slots := self.data.ca.items.get(self._key)):
            slots[3] = None
        body = json.dumps(self.data, indent=2, ensure_ascii=False) + "\n" if _is_json(self._body) else self._dumped()
        lost = Counter(_COMMENT.findall(self._body)) - Counter(_COMMENT.findall(body))
        return "".join([self._above, body, *lost.elements(), self._below]).replace("\n", self._newline).encode()

    def _dumped(self) -> str:
        self._yaml.dump(self.data, written := io.StringIO())
        with suppress(YAMLError):
            if self._yaml.load(written.getvalue()) == self.data:
                return written.getvalue()
        # The library garbles some layouts, such as a block after `- {a: b}  # why`.
        return yaml_data.dump(json.loads(json.dumps(self.data)), allow_unicode=True)


def _split(text: str) -> tuple[str, str, str]:
    """The mapping, between what the library would drop. Unlike libyaml, it also refuses a tab between words."""
    for node in yaml.compose_all(text, yaml.CSafeLoader):
        if isinstance(node, yaml.MappingNode):
            start, end = node.start_mark.index - node.start_mark.column, text.index("\n", node.end_mark.index - 1) + 1
            return text[:start], text[start:end].replace("\t", " "), text[end:]
    return "".join(_COMMENT.findall(text)), "", ""


def _is_json(text: str) -> bool:
    try:
        return bool(json.loads(text))
    except ValueError:
        return False
