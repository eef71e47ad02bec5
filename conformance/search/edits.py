"""What sets a smaller scenario apart from a larger one, in a form that still applies once other steps have changed."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any, NamedTuple

from conformance.scenarios.steps import End, Fault, Heal, Step, Submit, lasts_until_healed

Numbered = dict[int, Step]
"""Steps by their places in the scenario that first failed."""


class Difference(NamedTuple):
    """A field of a step gets a new value. With no field, the step is removed."""

    place: int
    field: str = ""
    old: Any = None
    new: Any = None


Edit = frozenset[Difference]


def removal(places: Iterable[int]) -> Edit:
    return frozenset(map(Difference, places))


def between(before: Numbered, after: Numbered) -> Edit:
    changes = (
        Difference(place, field.name, getattr(step, field.name), getattr(after[place], field.name))
        for place, step in before.items()
        if after.get(place, step) != step
        for field in fields(step)
    )
    return removal(before.keys() - after.keys()) | {change for change in changes if change.old != change.new}


def applied(edit: Edit, steps: Numbered) -> Numbered:
    steps = dict(steps)
    for place, field, old, new in edit:
        if not field:
            steps.pop(place, None)
        elif place in steps and getattr(steps[place], field) == old:
            steps[place] = replace(steps[place], **{field: new})
    return steps


def unmade(edit: Edit, steps: Numbered) -> Edit:
    """The changes that these steps do not show yet."""
    return frozenset(
        change
        for change in edit
        if change.place in steps and (not change.field or getattr(steps[change.place], change.field) != change.new)
    )


def groups(steps: Numbered) -> list[list[int]]:
    """The steps that only make sense together: a pod with its ends, and a fault with its healing."""
    found: list[list[int]] = []
    pods: dict[tuple[str, str], list[int]] = {}
    held: list[list[int]] = []
    lasting: list[list[int]] = []
    for place, step in steps.items():
        if isinstance(step, End) and (step.namespace, step.name) in pods:
            group = pods[step.namespace, step.name]
        elif isinstance(step, Heal) and (held or lasting):
            group = (held or lasting).pop(0)
        else:
            found.append(group := [])
        group.append(place)
        if isinstance(step, Submit):
            pods[step.namespace, step.name] = group
        if isinstance(step, Submit | End) and lasts_until_healed(step.fault):
            held.append(group)
        elif isinstance(step, Fault) and step.lasts:
            lasting.append(group)
    return found
