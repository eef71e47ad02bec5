"""A history as JSON lines: a header with the format's version, then an event a line."""

import json
import re
from dataclasses import asdict
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from conformance.files import earlier_histories, families, limits
from conformance.files.documents import read_bytes
from conformance.files.packed import StoredFile
from conformance.files.syntax.json_data import TooDeepError, parse_json
from conformance.model.acts import Act
from conformance.model.errors import UsageError
from conformance.model.history import Event, History

SCHEMA_VERSION = 3
_EVENTS = {event.__name__: event for event in Event.__subclasses__()}
ACTIONS = "actions.jsonl"
"""A trial's requests. They are kept beside its history, as no verdict needs them and a filed copy leaves them out."""
_EARLIER_ACTIONS = {"format": "conformance-actions", "schema_version": 1}
_LINE = re.compile(rb".*\n|.+")


class _TooLongError(ValueError):
    pass


def dump_history(history: History, *, trial: str) -> str:
    header = {"format": "conformance-history", "schema_version": SCHEMA_VERSION, "trial": trial}
    lines = [header, *({"event": type(event).__name__, **_stored(event)} for event in history)]
    return "".join(json.dumps(line) + "\n" for line in lines)


def _stored(event: Event) -> dict[str, Any]:
    """An act uses few of its fields."""
    return {key: value for key, value in asdict(event).items() if value or key == "at" or not isinstance(event, Act)}


def load_history(path: StoredFile, *, trial: str | None = None) -> list[Event]:
    """The events in a file. With `trial`, the history of another trial is refused."""
    number = 1
    try:
        lines = _LINE.finditer(read_bytes(path))
        header = _parsed(next(lines))
        of_actions = trial is None and header == _EARLIER_ACTIONS
        if header["format"] != "conformance-history" and not of_actions:
            raise ValueError("it has another format's header")
        if header["schema_version"] > SCHEMA_VERSION:
            raise UsageError(f"{path}: schema_version {header['schema_version']} needs a newer release of this suite")
        if trial is not None and trial != header["trial"]:
            raise UsageError(f"{path}: this is the history of {header['trial']}, not of {trial}")
        events, earlier = list[Event](), header["schema_version"] < 3
        upgraded = (
            earlier_histories.upgraded_action if of_actions else earlier_histories.reader(header["schema_version"])
        )
        for line in lines:
            number += 1
            stored = _parsed(line)
            for each in upgraded(stored) if earlier else [stored]:
                fields = earlier_histories.with_vectors(each, events) if earlier else each
                events.append(_adapter(fields.pop("event")).validate_python(_with_geometry(fields)))
    except (TooDeepError, _TooLongError) as error:
        raise UsageError(f"{path}: line {number}: {error}") from error
    except StopIteration:
        raise UsageError(f"{path}: line 1: not a history of this suite, or cut short (it is empty)") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"{path}: line {number}: not a history of this suite, or cut short ({error})") from error
    return earlier_histories.with_asks(events) if earlier else events


def _with_geometry(fields: dict[str, Any]) -> dict[str, Any]:
    """Hardware that was stored without its family's rules is of a family that the suite ships."""
    if (hardware := fields.get("hardware")) and "geometry" not in hardware:
        return {**fields, "hardware": {**hardware, "geometry": families.shipped()[hardware["family"]].geometry}}
    return fields


def _parsed(line: re.Match[bytes]) -> Any:
    if line.end() - line.start() > limits.HISTORY_LINE_BYTES:
        raise _TooLongError(f"it is longer than the limit of {limits.HISTORY_LINE_BYTES // limits.MIB} MiB")
    return parse_json(line[0])


@cache
def _adapter(name: str) -> TypeAdapter[Event]:
    return TypeAdapter(_EVENTS[name])
