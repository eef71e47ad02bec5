"""Failures by their traced cause, or else by harm and rule."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.model.verdict import Harm
from conformance.report.causes import Cause, Causes
from conformance.report.harms import Damage, damages, harm_of
from conformance.report.model import Result


@dataclass(frozen=True)
class Group:
    harms: tuple[Harm, ...]
    """The worst comes first."""
    results: tuple[Result, ...]
    cause: Cause | None = None
    """Only a group with a cause is known to be one bug."""
    rule: str = ""
    """Of a group without a cause. Catalogue 1 names no rule, so there it is the kind of violation."""

    @property
    def title(self) -> str:
        return self.cause.title if self.cause else f"{self.harms[0].capitalize()} ({self.rule})"

    @property
    def example(self) -> str:
        """What one of its violations says."""
        own = (v.message for result in self.results for v in result.violations if harm_of(v) in self.harms)
        return next(own, "another attempt failed in this way").partition("\n")[0]


def grouped(results: Sequence[Result], causes: Causes | None) -> list[Group]:
    """The worst harm comes first. A result with several violations can be in several groups."""
    listed = causes.causes if causes else []
    groups = [group for cause in listed if (group := bug(cause, results)).results]
    untraced: dict[tuple[Harm, str], dict[str, Result]] = {}
    for result in results:
        for damage in damages(result):
            if not any(_explains(cause, result, damage) for cause in listed):
                untraced.setdefault((damage.harm, damage.rule or damage.kind), {})[result.title] = result
    groups += [Group((harm,), tuple(alike.values()), rule=rule) for (harm, rule), alike in untraced.items()]
    return sorted(groups, key=lambda group: (list(Harm).index(group.harms[0]), -len(group.results)))


def bug(cause: Cause, results: Sequence[Result]) -> Group:
    """Those of the results that the cause explains."""
    explained = [(result, [d.harm for d in damages(result) if _explains(cause, result, d)]) for result in results]
    found = {*cause.harms, *(harm for _, harms in explained for harm in harms)}
    return Group(tuple(harm for harm in Harm if harm in found), tuple(r for r, harms in explained if harms), cause)


def tally(groups: Sequence[Group]) -> str:
    """As in "2 bugs and 1 untraced failure". Empty for no group."""
    counts = {
        "bug": sum(group.cause is not None for group in groups),
        "untraced failure": len({result.title for group in groups if not group.cause for result in group.results}),
    }
    return " and ".join(f"1 {noun}" if count == 1 else f"{count} {noun}s" for noun, count in counts.items() if count)


def _explains(cause: Cause, result: Result, damage: Damage) -> bool:
    return any(failure.is_of(result) and damage.kind in failure.kinds for failure in cause.failures)
