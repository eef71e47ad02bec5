"""The decorator that declares a case."""

import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, TypeVar, get_args

import pytest

from conformance.faults import FAULTS
from conformance.files import bundled, families
from conformance.model.case import Case, NodeSize, Scope
from conformance.model.errors import UsageError, suggestion
from conformance.model.features import FEATURES
from conformance.model.hardware import Trait
from conformance.model.nodes import MAX_NODES

T = TypeVar("T", bound=str)
F = TypeVar("F", bound=Callable[..., None])


def case(
    id: str,
    *,
    variant: str = "default",
    needs: Trait | Sequence[Trait] = (),
    size: NodeSize = "one",
    on: str | Sequence[str] | None = None,
    faults: str | Sequence[str] = (),
    adds_nodes: int = 0,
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

    It runs on every family that has the traits that it `needs`, on a node of that `size`. In their place, `on` may
    name hardware, at most one of each family. A case with a `feature`, or several, is extended. A `source`
    is `owner/repository#number` or a URL, and `cause` says whether upstream confirmed the cause that it stages.
    The `revision` rises when the meaning changes. A `provisional` case is judged and shown, but not required.

    `faults` names the faults that it stages, and `adds_nodes` says how many nodes it adds. Where the back end or the
    target cannot do that, it is `unsupported` before a cluster starts, and not only when it gets that far.

    `adapts_to` says what it takes of the hardware that `--hardware` gives: the whole `cluster`, the first `node`, or
    only as many of that node's `device`s as its own has. By default it takes the cluster, but a case that
    gives only `on` is `unsupported` there. A `lifecycle` case also runs with each shape of `--workload`, which then
    takes the place of every pod that asks for a device.
    """

    def declare(body: F) -> F:
        where = f"{inspect.getfile(body)}: {body.__name__}"
        if not body.__doc__:
            raise UsageError(f"{where}: a case needs a docstring, whose first line is its requirement")
        if not all(re.fullmatch(r"[a-z0-9]+([-.][a-z0-9]+)*", word) for word in (id, variant)):
            raise UsageError(f"{where}: an id or a variant is made of lower-case words and hyphens")
        features, traits = _listed(feature or ()), _listed(needs)
        for name, words, kind in (
            ("adapts_to", [adapts_to or "node"], Scope),
            ("size", [size], NodeSize),
            ("needs", traits, Trait),
        ):
            for word in (word for word in words if word not in get_args(kind)):
                raise UsageError(f"{where}: {name}: {word!r} is not one of {', '.join(get_args(kind))}")
        if on is None:
            suited = (each for each in families.known().values() if each.geometry.traits.issuperset(traits))
            hardware = {each.name: each.node_of(size) for each in suited}
        elif traits:
            raise UsageError(f"{where}: give `needs` or `on`, and not both")
        elif len(hardware := {bundled.hardware(name).family: name for name in _listed(on)}) != len(_listed(on)):
            raise UsageError(f"{where}: `on` names two kinds of hardware of one family; make them variants")
        for unknown in set(features) - FEATURES.keys():
            raise UsageError(f"{where}: there is no feature {unknown!r}; {suggestion(unknown, FEATURES)}")
        for unknown in set(_listed(faults)) - FAULTS.keys():
            raise UsageError(f"{where}: faults: there is no fault {unknown!r}; {suggestion(unknown, FAULTS)}")
        if adds_nodes not in range(MAX_NODES):
            raise UsageError(f"{where}: adds_nodes: {adds_nodes!r} is no number from 0 to {MAX_NODES - 1}")
        declared = Case(
            id=id,
            variant=variant,
            requirement=inspect.cleandoc(body.__doc__).splitlines()[0],
            topic=Path(inspect.getfile(body)).stem.removeprefix("test_").replace("_", " "),
            families=hardware,
            needs=traits if on is None else None,
            faults=_listed(faults),
            adds_nodes=adds_nodes,
            features=features,
            sources=_listed(source),
            cause=cause,
            founding=founding,
            revision=revision,
            provisional=provisional,
            lifecycle=lifecycle,
            adapts_to=adapts_to or ("cluster" if on is None else None),
        )
        pytest.mark.conformance_case.with_args(declared)(body)
        return body

    return declare


def _listed(names: T | Sequence[T]) -> tuple[T, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
