"""Reads the YAML files that users write, with errors that name the file, the field and the cause."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from conformance.files import limits
from conformance.files.packed import PackedFile, StoredFile
from conformance.files.syntax import yaml_data
from conformance.model.errors import UsageError, suggestion

M = TypeVar("M", bound=BaseModel)
_MOST_PROBLEMS = 20
_PYDANTICS = re.compile(r"\[key\]|(function-\w+|list|dict)\[")


class Document(BaseModel):
    """A part of a user's file. An unknown key is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


def only_version(known: int) -> AfterValidator:
    """For the `schema_version` of a format that has had only one."""

    def check(version: int) -> int:
        if version != known:
            raise ValueError(f"this release reads version {known}, not {version}")
        return version

    return AfterValidator(check)


def read_bytes(path: StoredFile, most: int = limits.STORED_BYTES) -> bytes:
    if isinstance(path, PackedFile):
        return path.content
    try:
        with path.open("rb") as file:
            # A pipe or a device has no size to ask for.
            if os.fstat(file.fileno()).st_size <= most and len(raw := file.read(most + 1)) <= most:
                return raw
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    raise UsageError(f"{path}: it is larger than the limit of {most // limits.MIB} MiB for such a file")


def read_manifests(path: Path) -> list[Any]:
    return yaml_data.as_kubernetes(read_bytes(path, limits.MANIFESTS.size), path)


def read_yaml(path: Path) -> Any:
    """Its one document, or None. Scalars are left as they were typed, for a model to convert."""
    documents = yaml_data.as_typed(read_bytes(path, limits.WRITTEN.size), path)
    if len(documents) > 1:
        raise UsageError(f"{path}: it has {len(documents)} YAML documents, and should have one; remove a `---`")
    return documents[0] if documents else None


def read_document(
    path: Path,
    model: type[M],
    *,
    if_empty: M | None = None,
    completed: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> M:
    data = read_yaml(path)
    if data is None and if_empty is not None:
        return if_empty
    if not isinstance(data, dict):
        raise UsageError(f"{path}: expected a mapping with the keys {', '.join(model.model_fields)}")
    return validated(completed(data), model, source=str(path))


def validated(data: object, model: type[M], *, source: str) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A value that fits no side of a union is one mistake, and not one for each side.
        problems = {_field(problem["loc"]): problem for problem in reversed(error.errors())}.values()
        lines = [_explain(each, model) for each in islice(reversed(problems), _MOST_PROBLEMS)]
        lines += [f"and {len(problems) - len(lines)} more mistakes"] if len(problems) > len(lines) else []
        raise UsageError("\n".join(f"{source}: {line}" for line in lines)) from error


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
    if problem["input"] is None:
        return f"{field}: is empty; give it a value, or leave it out"
    if problem["type"] in ("literal_error", "enum"):
        valid = [word.strip("' ") for word in problem["ctx"]["expected"].replace(" or ", ", ").split(", ")]
        return f"{field}: {problem['input']!r} is not valid; {suggestion(str(problem['input']), valid)}"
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
