"""A trial's actions as JSON lines: a header with the format's version, then an action a line."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from pydantic import TypeAdapter

from conformance.files.documents import read_bytes
from conformance.files.packed import StoredFile
from conformance.files.syntax.json_data import parse_json
from conformance.model.action import Action
from conformance.model.errors import UsageError

ACTIONS = "actions.jsonl"
_HEADER = {"format": "conformance-actions", "schema_version": 1}


def dump_actions(actions: Sequence[Action]) -> str:
    return "".join(json.dumps(line) + "\n" for line in [_HEADER, *map(asdict, actions)])


def load_actions(path: StoredFile) -> list[Action]:
    header, *lines = read_bytes(path).rstrip().split(b"\n")
    adapter, actions, number = TypeAdapter(Action), [], 1
    try:
        if parse_json(header) != _HEADER:
            raise ValueError(f"this release reads only {json.dumps(_HEADER)}")
        for line in lines:
            number += 1
            actions.append(adapter.validate_python(parse_json(line)))
    except ValueError as error:
        raise UsageError(f"{path}: line {number}: not a trial's actions, or cut short ({error})") from error
    return actions
