"""Reads a finding's file as data. It may come from anybody's artifact, so nothing in it is ever run."""

import ast
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from conformance.files import limits
from conformance.files.documents import read_bytes
from conformance.model.batch import Gang, Queue
from conformance.model.errors import UsageError, suggestion
from conformance.model.share import Container, Selection, Share
from conformance.scenarios.steps import Step

VALUES: dict[str, Callable[..., object]] = {
    kind.__name__: kind for kind in (Container, Gang, Queue, Selection, *get_args(Share))
}
"""What the arguments of steps are made of, beside literals."""
_MAKERS = VALUES | {f"steps.{kind.__name__}": kind for kind in get_args(Step)}
_MAX_BYTES, _MAX_NUMBER = limits.MIB, 2**256


def assigned(file: Path, *names: str) -> dict[str, object]:
    """The values that the file gives to these names at its top level. The rest of it is only parsed."""
    try:
        module = ast.parse(read_bytes(file, _MAX_BYTES))
    except SyntaxError as error:
        raise UsageError(f"{file}: cannot load it: SyntaxError: {error.msg} (line {error.lineno or 1})") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise UsageError(f"{file}: cannot load it: it is no Python, or is nested too deeply") from error
    found: dict[str, object] = {}
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value) if (
                name in names
            ):
                found[name] = _value(value, f"{file}: {name}")
            case ast.FunctionDef():
                pass
            # To pass over `STEPS += [...]` would be to read another finding than the one that `run --cases` plays.
            case _ if used := [n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and n.id in names]:
                raise UsageError(f"{file}: {used[0]}: line {statement.lineno}: only a plain assignment can be read")
    return found


def _value(node: ast.expr | None, where: str) -> object:
    match node:
        case ast.Constant(int() as number) | ast.UnaryOp(_, ast.Constant(int() as number)) if number > _MAX_NUMBER:
            raise UsageError(f"{where}: a number is too large")
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as size)):
            return -size
        case ast.List(items):
            return [_value(item, f"{where}[{place}]") for place, item in enumerate(items)]
        case ast.Tuple(items):
            return tuple(_value(item, where) for item in items)
        case ast.Dict(keys, values):
            return {str(_value(key, where)): _value(each, where) for key, each in zip(keys, values, strict=True)}
        case ast.Call(ast.Name(name)):
            return _made(name, node, where)
        case ast.Call(ast.Attribute(ast.Name(module), name)):
            return _made(f"{module}.{name}", node, where)
    raise UsageError(f"{where}: a finding is read and not run, so it may hold only literals, steps and shares")


def _made(name: str, call: ast.Call, where: str) -> object:
    if name not in _MAKERS:
        raise UsageError(f"{where}: there is no step or share {name!r:.60}; {suggestion(name[:60], _MAKERS)}")
    arguments = [_value(argument, where) for argument in call.args]
    named = {each.arg or "**": _value(each.value, f"{where}.{each.arg or '**'}") for each in call.keywords}
    try:
        return _MAKERS[name](*arguments, **named)
    except TypeError as error:
        raise UsageError(f"{where}: {str(error).replace('.__init__', '')}") from error
