"""A history as JSON lines: a header with the format's version, then an event a line."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from conformance.files.documents import read_text
from conformance.model.errors import UsageError
from conformance.model.history import Event, History

SCHEMA_VERSION = 2
_EVENTS = {event.__name__: event for event in Event.__subclasses__()}


def dump_history(history: History, *, trial: str) -> str:
    header = {"format": "conformance-history", "schema_version": SCHEMA_VERSION, "trial": trial}
    lines = [header, *({"event": type(event).__name__, **asdict(event)} for event in history)]
    return "".join(json.dumps(line) + "\n" for line in lines)


def load_history(path: Path, *, trial: str | None = None) -> list[Event]:
    """The events in a file. With `trial`, the history of another trial is refused."""
    number = 1
    try:
        first, *lines = read_text(path).splitlines()
        header = json.loads(first)
        if header["format"] != "conformance-history":
            raise ValueError("it has another format's header")
        if header["schema_version"] > SCHEMA_VERSION:
            raise UsageError(f"{path}: schema_version {header['schema_version']} needs a newer release of this suite")
        if trial not in (None, header["trial"]):
            raise UsageError(f"{path}: this is the history of {header['trial']}, not of {trial}")
        events = []
        for line in lines:
            number += 1
            fields = json.loads(line)
            events.append(_adapter(fields.pop("event")).validate_python(fields))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(f"{path}: line {number}: not a history of this suite, or cut short ({error})") from error
    return events


@cache
def _adapter(name: str) -> TypeAdapter[Event]:
    return TypeAdapter(_EVENTS[name])
