"""The set-up of each run that this machine made, for its reruns.

A report hides local paths, and may be a stranger's, so it must not choose what program a rerun starts. The options are
therefore kept in the cache, without the values that are withheld.
"""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from conformance.files.cache import cache_dir
from conformance.files.paths import expanded, user_path
from conformance.files.whole import write_whole
from conformance.running.options import FLAGS, SETUP, Options
from conformance.running.withholding import is_withheld
from conformance.targets.spec.target import Target

KNOWN_FAILURES = ("known_failures", "write_known_failures")


class SetupNote(BaseModel, frozen=True):
    options: Options
    withheld: list[str]
    """The keys of `--set`, or `--chart`, whose values must be asked for."""

    @property
    def id(self) -> str:
        """Runs of one set-up share a note."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:24]


def _note_of(options: Options, target: Target) -> SetupNote:
    file, typed = target.file, dict(options.set)
    withheld = [key for key, text in {**typed, "--chart": options.chart}.items() if is_withheld(file, key, text)]
    settings = {key: _absolute(text) if file.setting(key).type != "text" else text for key, text in typed.items()}
    kept = Options(**{name: _anchored(name, getattr(options, name)) for name in (*SETUP, *KNOWN_FAILURES)})
    from_anywhere = replace(
        kept,
        target=str(target.path) if user_path(options.target).absolute() == target.path else options.target,
        set=tuple(pair for pair in settings.items() if pair[0] not in withheld),
        chart="" if "--chart" in withheld else kept.chart,
    )
    return SetupNote(options=from_anywhere, withheld=withheld)


def saved(options: Options, target: Target) -> str:
    """Returns the note's id. If it cannot be written, a rerun still works once it is given the options again."""
    note = _note_of(options, target)
    with suppress(OSError):
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(_folder() / f"{note.id}.json", note.model_dump_json().encode())
    return note.id


def find(setup_id: str) -> SetupNote | None:
    with suppress(OSError, ValidationError):
        if re.fullmatch(r"[0-9a-f]+", setup_id):
            return SetupNote.model_validate_json((_folder() / f"{setup_id}.json").read_bytes())
    return None


def _folder() -> Path:
    return cache_dir() / "setups"


def _absolute(text: str) -> str:
    """For what is a path only where there is one."""
    return str(user_path(text).absolute()) if text and os.path.exists(user_path(text)) else text  # noqa: PTH110 - it never raises


def _anchored(name: str, value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_anchored(name, each) for each in value)
    if isinstance(value, Path):
        return value.absolute()
    return _absolute(value) if FLAGS[name].type is expanded else value
