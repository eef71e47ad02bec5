"""Changes a YAML file that a user has written, and keeps their comments, order, quotes and indentation."""

import io
import warnings
from collections.abc import Collection, Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import CommentMark
from ruamel.yaml.tokens import CommentToken
from ruamel.yaml.util import load_yaml_guess_indent


class EditedYaml:
    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        text = text.replace("\r\n", "\n").removesuffix("\n") + "\n"
        # The library drops what lies outside the markers of the document's start and end.
        lines = text.splitlines(keepends=True)
        bare = [line.partition("#")[0].rstrip() for line in lines]
        start, end = bare.index("---") + 1 if "---" in bare else 0, bare.index("...") if "..." in bare else len(bare)
        self._head, body, self._tail = "".join(lines[:start]), "".join(lines[start:end]), "".join(lines[end:])
        self._yaml = YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, 4096
        with warnings.catch_warnings(action="ignore"):
            self.data, indent, offset = load_yaml_guess_indent(body, yaml=self._yaml)
        self._yaml.indent(sequence=max(indent or 0, (offset or 0) + 2), offset=offset or 0)

    def remove(self, key: str, indices: Collection[int]) -> None:
        """Takes mappings out of the list at `key`. The comments that have lines of their own stay."""
        items = self.data.get(key)
        for index in sorted(indices, reverse=True):
            # The library files a comment under what comes before it, though it is mostly about what follows.
            item = items[index]
            comments = _own_lines([items.ca.items.get(index), item.ca.comment, *item.ca.items.values()])
            del items[index]
            if index == len(items):
                self._tail = "".join(comments) + self._tail
            elif comments:
                slots = items.ca.items.setdefault(index, [None] * 4)
                slots[1] = [CommentToken(line, CommentMark(0)) for line in comments] + (slots[1] or [])
        if indices and not items:
            # It would write the comments above the first item between the key and the brackets.
            above, below = _own_lines(self.data.ca.items.pop(key, None)), _own_lines(items.ca.end)
            self._tail = "".join([*above, *below, self._tail])
            self.data[key] = CommentedSeq()

    def append(self, key: str, item: Mapping[str, object]) -> None:
        if not self.data.get(key):
            self.data[key] = CommentedSeq()
        self.data[key].append(dict(item))

    def text(self) -> str:
        stream = io.StringIO()
        self._yaml.dump(self.data, stream)
        return (self._head + stream.getvalue() + self._tail).replace("\n", self._newline)


def _own_lines(slot: Any, *, above: bool = False) -> list[str]:
    """The library keeps a comment that ends a line as a token, and those above a line as a list of tokens."""
    if isinstance(slot, CommentToken):
        lines = (" " * slot.column + slot.value).splitlines(keepends=True)
        return [line for line in lines[0 if above else 1 :] if line.strip()]
    tokens = slot or []
    above = bool(tokens) and all(isinstance(token, CommentToken) for token in tokens)
    return [line for inner in tokens for line in _own_lines(inner, above=above)]
