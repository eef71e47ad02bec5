"""The decorator that declares a case."""

import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, TypeVar, get_args

import pytest

from conformance.files import bundled
from conformance.model.case import Case, Scope
from conformance.model.errors import UsageError, suggestion
from conformance.model.features import FEATURES

F = TypeVar("F", bound=Callable[..., None])
SMALL = ("inf2.8xlarge", "t4", "a30")
"""The default hardware: one device of each family."""


def case(
    id: str,
    *,
    variant: str = "default",
    on: str | Sequence[str] = SMALL,
    adapts_to: Scope | None = None,
    lifecycle: bool = False,
    feature: str | Sequence[str] | None = None,
    source: str | Sequence[str] = (),
    cause: Literal["confirmed", "inferred"] | None = None,
    founding: bool = False,
    revision: int = 1,
    provisional: bool = False,
) -> Callable[[F], F]:
    """Declares a function of one `lab` to be a case. Its docstring's first line is the requirement.

    `on` names hardware, at most one of each family. A case with a `feature`, or several, is extended. A `source`
    is `owner/repository#number` or a URL, and `cause` says whether upstream confirmed the cause that it stages.
    The `revision` rises when the meaning changes. A `provisional` case is judged and shown, but not required.

    `adapts_to` says what it takes of the hardware that `--hardware` gives: the whole `cluster`, the first `node`, or
    only as many of that node's `device`s as `on` has. A case that gives neither argument takes the cluster. One that
    gives only `on` is `unsupported` there. A `lifecycle` case also runs with each shape of `--workload`, which then
    takes the place of every pod that asks for a device.
    """

    def declare(body: F) -> F:
        where = f"{inspect.getfile(body)}: {body.__name__}"
        if not body.__doc__:
            raise UsageError(f"{where}: a case needs a docstring, whose first line is its requirement")
        if not all(re.fullmatch(r"[a-z0-9]+([-.][a-z0-9]+)*", word) for word in (id, variant)):
            raise UsageError(f"{where}: an id or a variant is made of lower-case words and hyphens")
        if adapts_to not in (None, *get_args(Scope)):
            raise UsageError(f"{where}: adapts_to: {adapts_to!r} is not one of {', '.join(get_args(Scope))}")
        features, hardware = _listed(feature or ()), _listed(on)
        for unknown in set(features) - FEATURES.keys():
            raise UsageError(f"{where}: there is no feature {unknown!r}; {suggestion(unknown, FEATURES)}")
        declared = Case(
            id=id,
            variant=variant,
            requirement=inspect.cleandoc(body.__doc__).splitlines()[0],
            topic=Path(inspect.getfile(body)).stem.removeprefix("test_").replace("_", " "),
            families={bundled.hardware(name).family: name for name in hardware},
            features=features,
            sources=_listed(source),
            cause=cause,
            founding=founding,
            revision=revision,
            provisional=provisional,
            lifecycle=lifecycle,
            adapts_to=adapts_to or ("cluster" if on is SMALL else None),
        )
        if len(declared.families) != len(hardware):
            raise UsageError(f"{where}: `on` names two kinds of hardware of one family; make them variants")
        pytest.mark.conformance_case.with_args(declared)(body)
        return body

    return declare


def _listed(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
