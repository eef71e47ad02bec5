"""`--ask`: how a command that we print or store gets a value that we withheld."""

import getpass
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence

from conformance.model.errors import UsageError


def variable(name: str) -> str:
    """The shell variable for an option or a setting."""
    return re.sub(r"[^A-Z0-9]", "_", name.lstrip("-").upper())


def asked(key: str) -> str:
    """`key` is that of a setting, or `--chart`."""
    name, option = f"CONFORMANCE_SET_{variable(key)}", "--chart " if key == "--chart" else f"--set {key}="
    if name in os.environ:
        return os.environ[name]
    if sys.stdin and sys.stdin.isatty():
        try:
            return getpass.getpass(f"The value of `{key}` (it is not shown or stored): ")
        except EOFError:
            print(file=sys.stderr)
    raise UsageError(f"{key}: its value was not stored, as it could be a secret; export {name}, or pass {option}VALUE")


def asking(words: Sequence[str], is_withheld: Callable[[str, str], bool]) -> Iterator[str]:
    """A command with `--ask KEY` in the place of each value that is withheld."""
    rest = iter(words)
    for word in rest:
        option, equals, value = word.partition("=")
        if option not in ("--set", "--chart"):
            yield word
            continue
        value = value if equals else next(rest, "")
        key, text = value.partition("=")[::2] if option == "--set" else (option, value)
        if is_withheld(key, text):
            yield from ["--ask", key] if option == "--set" else [f"--ask={key}"]
        else:
            yield from [word] if equals else [word, value]
