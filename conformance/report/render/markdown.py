"""Markdown in which text from a target stays text."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from conformance.report.text import printable

# GitHub also acts on mentions, issue numbers, emoji codes, maths and bare addresses.
_ACTIVE = re.compile(r"[\\`*_\[\]|~#$!]|:(?=[^\s\d])|(?<=www)\.")
_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;", ord("@"): "@&#8203;"}


def text(plain: str) -> str:
    """For the middle of a line, or a table's cell."""
    return _escaped(" ".join(printable(plain).split()))


def with_code(plain: str) -> str:
    """As `text`, but backticks mark code. A bar would end a table's cell even there, so code with one stays text."""
    parts = enumerate(re.split(r"`([^`|]+)`", " ".join(printable(plain).split())))
    return "".join(f"`{part}`" if index % 2 else _escaped(part) for index, part in parts).replace("``", "` `")


def _escaped(line: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", line).translate(_ENTITIES)


def block(plain: str, language: str = "text") -> str:
    plain = printable(plain).rstrip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", plain))])
    return f"{fence}{language}\n{plain}\n{fence}"


def link(label: str, address: str) -> str:
    """Only a web address or a relative path becomes a link."""
    if not re.match(r"https?://|[^:]+$", address):
        return text(label)
    return f"[{text(label)}]({quote(printable(address), safe=':/#?=&%')})"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
