"""Amounts of named resources: what a container requests, what a node has, and what a quota or a queue allows."""

from collections import Counter
from collections.abc import Iterable
from math import inf

CPU = "cpu"
"""In thousandths of a core."""
MEMORY = "memory"
"""In MiB, as is `DEVICE_MEMORY`."""
DEVICE_MEMORY = "device-memory"

Resources = tuple[tuple[str, int], ...]
"""As a limit, it leaves every resource that it does not name unlimited. Sums are made in a Counter."""


def vector(name: str, amount: int | None) -> Resources:
    return () if amount is None else ((name, amount),)


def total(amounts: Iterable[Resources]) -> Counter[str]:
    summed = Counter[str]()
    for each in amounts:
        summed.update(dict(each))
    return summed


def loosest(limits: Iterable[Resources]) -> Resources:
    first, *others = map(dict, limits)
    limited_by_all = (name for name in first if all(name in each for each in others))
    return tuple((name, max(each[name] for each in (first, *others))) for name in limited_by_all)


def exceeds(used: Counter[str], limit: Resources) -> bool:
    return any(used[name] > most for name, most in limit)


def headroom(limit: Resources, used: Counter[str], asked: Counter[str]) -> float:
    """How many times `asked` fits. No limit binds a request that asks for none of its resource."""
    return min(((most - used[name]) / asked[name] for name, most in limit if asked[name]), default=inf)


def describe_resources(amounts: Resources) -> str:
    units = {CPU: "m of CPU", MEMORY: " MiB of memory", DEVICE_MEMORY: " MiB"}
    return " and ".join(f"{amount}{units.get(name, f' {name}')}" for name, amount in amounts)
