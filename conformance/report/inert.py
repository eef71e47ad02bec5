"""Keeps what we print from being taken for a command by the CI runner that reads it.

GitHub obeys a line that starts with `::`, and any line that holds `##[`. A table may fold a line anywhere, so this
is done to the stream, last of all. Files keep the text as it was.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

_COMMAND = re.compile(r"(?:^|(?<=[\r\n]))([^\S\r\n]*:):|(##)\[")


def inert(text: str) -> str:
    """The escapes mean the same character in Markdown and in JSON, where each can occur."""
    return _COMMAND.sub(lambda match: f"{match[1]}\\:" if match[1] else "##\\u005b", text)


class _InertStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._line = ""
        """Enough of the open line to see a command that comes in two writes."""

    def write(self, text: str) -> int:
        written = inert(self._line + text)
        self._stream.write(written[len(self._line) :])
        line = written[max(written.rfind("\n"), written.rfind("\r")) + 1 :].lstrip()
        self._line = line if len(line) < 3 else f".{line[-2:]}"
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def inert_output() -> Iterator[None]:
    out, err = (cast("TextIO", stream and _InertStream(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        yield
