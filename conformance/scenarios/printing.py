"""Steps as Python, which is how a history, a report and a finding's file hold them."""

import json
from dataclasses import MISSING, fields, is_dataclass

from conformance.scenarios.steps import Step


def source(value: object) -> str:
    """As one would write it: without the arguments that have their default."""
    if isinstance(value, tuple):
        return f"({', '.join(map(source, value))}{',' if len(value) == 1 else ''})"
    if not is_dataclass(value):
        return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
    arguments: list[str] = []
    for position, field in enumerate(fields(value)):
        given = getattr(value, field.name)
        if field.default is MISSING or given != field.default:
            by_position = not field.kw_only and position == len(arguments)
            arguments.append(source(given) if by_position else f"{field.name}={source(given)}")
    return f"{'steps.' if isinstance(value, Step) else ''}{type(value).__name__}({', '.join(arguments)})"
