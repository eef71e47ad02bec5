"""Reads the YAML files that users write, with errors that name the file, the field and the cause."""

import codecs
import re
from collections.abc import Hashable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from conformance.model.errors import UsageError, suggestion

M = TypeVar("M", bound=BaseModel)
FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
"""For manifests, which can be large."""
_PYDANTICS = re.compile(r"\[key\]|(function-\w+|list|dict)\[")


class Document(BaseModel):
    """A part of a user's file. An unknown key is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class _Loader(yaml.SafeLoader):
    """Leaves scalars as they were typed, so that 2.10 is not 2.1 and `on` is not `true`. The model converts them."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


for _tag in ("int", "float", "bool", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def read_text(path: Path) -> str:
    """The text of a file as any editor may have saved it."""
    try:
        raw = path.read_bytes()
        return raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: byte {error.start} is not UTF-8; save the file as UTF-8") from error


def read_yaml(path: Path, loader: type[yaml.SafeLoader] = _Loader) -> Any:
    try:
        return yaml.load(read_text(path), loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        cure = "; indent with spaces" if "'\\t'" in str(error.problem) else ""
        raise UsageError(f"{path}: {line}not valid YAML: {error.problem}{cure}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid YAML: {error}") from error


def read_document(path: Path, model: type[M]) -> M:
    data = read_yaml(path)
    if not isinstance(data, dict):
        raise UsageError(f"{path}: expected a mapping with the keys {', '.join(model.model_fields)}")
    return validated(data, model, source=str(path))


def validated(data: object, model: type[M], *, source: str) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A value that fits no side of a union is one mistake, and not one for each side.
        problems = {_field(problem["loc"]): problem for problem in reversed(error.errors())}.values()
        raise UsageError("\n".join(f"{source}: {_explain(each, model)}" for each in reversed(problems))) from error


def _field(place: Sequence[str | int]) -> str:
    """Without the steps that pydantic adds for a mapping's key and for the side of a union."""
    parts = takewhile(lambda part: not _PYDANTICS.match(str(part)), place)
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")


def _explain(problem: ErrorDetails, model: type[BaseModel]) -> str:
    place = problem["loc"]
    field = _field(place)
    if problem["type"] == "extra_forbidden":
        return f"{field}: unknown key; {suggestion(str(place[-1]), _keys_at(model, place[:-1]))}"
    if problem["type"] == "missing":
        return f"{field}: is required"
    if problem["type"] == "value_error":
        return f"{field}{': ' if field else ''}{problem['ctx']['error']}"
    if problem["type"] in ("literal_error", "enum"):
        valid = [word.strip("' ") for word in problem["ctx"]["expected"].replace(" or ", ", ").split(", ")]
        return f"{field}: {problem['input']!r} is not valid; {suggestion(str(problem['input']), valid)}"
    if problem["input"] is None:
        return f"{field}: is empty; give it a value, or leave it out"
    if problem["type"] in ("model_type", "dict_type"):
        return f"{field}: should be a mapping, not {problem['input']!r:.80}"
    return f"{field}: {problem['msg'].replace('Input should', 'should')}, not {problem['input']!r:.80}"


def _keys_at(model: type[BaseModel], place: Sequence[str | int]) -> list[str]:
    for part in place:
        if part in model.model_fields:
            model = _model_in(model.model_fields[str(part)].annotation) or model
    return list(model.model_fields)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
