"""The record of a case, and the decorator that makes one."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import pytest

from conformance.files import bundled
from conformance.model.errors import UsageError, suggestion
from conformance.model.features import FEATURES
from conformance.model.hardware import Family

F = TypeVar("F", bound=Callable[..., None])
SMALL = ("inf2.8xlarge", "t4", "a30")
"""The default hardware: one device of each family."""
_GITHUB = re.compile(r"([\w.-]+/[\w.-]+)#(\d+)")


@dataclass(frozen=True)
class Case:
    """One variant of a case."""

    id: str
    variant: str
    requirement: str
    topic: str
    hardware: tuple[str, ...]
    feature: str | None
    sources: tuple[str, ...]
    cause: Literal["confirmed", "inferred"] | None
    founding: bool

    @property
    def name(self) -> str:
        return self.id if self.variant == "default" else f"{self.id}/{self.variant}"

    @property
    def level(self) -> Literal["core", "extended"]:
        return "extended" if self.feature else "core"

    @property
    def families(self) -> dict[Family, str]:
        """The hardware of its first node, for each family on which it runs."""
        return {bundled.hardware(name).family: name for name in self.hardware}

    @property
    def links(self) -> list[str]:
        return [_GITHUB.sub(r"https://github.com/\1/issues/\2", source) for source in self.sources]


def case(
    id: str,
    *,
    variant: str = "default",
    on: str | Sequence[str] = SMALL,
    feature: str | None = None,
    source: str | Sequence[str] = (),
    cause: Literal["confirmed", "inferred"] | None = None,
    founding: bool = False,
) -> Callable[[F], F]:
    """Declares a function of one `lab` to be a case. Its docstring's first line is the requirement.

    `on` names hardware, at most one of each family. A case with a `feature` is extended. A `source` is
    `owner/repository#number` or a URL, and `cause` says whether upstream has confirmed the cause that the case stages.
    """

    def declare(body: F) -> F:
        where = f"{inspect.getfile(body)}: {body.__name__}"
        if not body.__doc__:
            raise UsageError(f"{where}: a case needs a docstring, whose first line is its requirement")
        if not all(re.fullmatch(r"[a-z0-9]+([-.][a-z0-9]+)*", word) for word in (id, variant)):
            raise UsageError(f"{where}: an id or a variant is made of lower-case words and hyphens")
        if feature is not None and feature not in FEATURES:
            raise UsageError(f"{where}: there is no feature {feature!r}; {suggestion(feature, FEATURES)}")
        declared = Case(
            id=id,
            variant=variant,
            requirement=inspect.cleandoc(body.__doc__).splitlines()[0],
            topic=Path(inspect.getfile(body)).stem.removeprefix("test_").replace("_", " "),
            hardware=(on,) if isinstance(on, str) else tuple(on),
            feature=feature,
            sources=(source,) if isinstance(source, str) else tuple(source),
            cause=cause,
            founding=founding,
        )
        if len(declared.families) != len(declared.hardware):
            raise UsageError(f"{where}: `on` names two kinds of hardware of one family; make them variants")
        pytest.mark.conformance_case.with_args(declared)(body)
        return body

    return declare
