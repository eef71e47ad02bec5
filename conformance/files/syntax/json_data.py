"""JSON as data, within the limit on nesting."""

import json
from typing import Any

from conformance.files import limits


class TooDeepError(ValueError):
    def __init__(self) -> None:
        super().__init__(limits.TOO_DEEP)


def parse_json(content: bytes) -> Any:
    try:
        data = json.loads(content)
    except RecursionError:
        raise TooDeepError from None
    if content.count(b"[") + content.count(b"{") > limits.DEPTH:
        level = [data]
        for _ in range(limits.DEPTH):
            inside = (each.values() if isinstance(each, dict) else each for each in level if _nests(each))
            level = [inner for values in inside for inner in values if _nests(inner)]
        if level:
            raise TooDeepError
    return data


def _nests(value: object) -> bool:
    return isinstance(value, dict | list)
