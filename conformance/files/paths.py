"""Paths as users type them. A shell leaves `~` alone after `--out=`, in quotes and in a file."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
ROOT = _PACKAGE.parent if (_PACKAGE.parent / "fixtures" / "hardware").is_dir() else _PACKAGE / "_bundled"
"""Where the data that ships with the suite lies: beside the package in a checkout, inside it in a wheel."""


def expanded(text: str) -> str:
    """For what may also be a name or a reference. `~nobody-known` stays as it is, as in a shell."""
    return os.path.expanduser(text)  # noqa: PTH111 - Path's raises for an unknown user


def names_a_file(text: str) -> bool:
    """Of an option that takes a name or a file."""
    return "/" in text or text.endswith((".yaml", ".yml", ".json"))


def user_path(text: str) -> Path:
    return Path(expanded(text))
