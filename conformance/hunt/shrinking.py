"""Makes a failing scenario smaller: steps first, then shapes, then values.

A replay takes seconds to minutes, so several are tried at once and their outcomes arrive in any order.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from conformance.hunt.dimensions import DIMENSIONS
from conformance.hunt.steps import Drain, End, Fault, Heal, Step, Submit

Edit = frozenset[tuple[int, Step, Step | None]]
"""Some steps, each by its place in the first scenario, with what it was and what takes its place."""
Numbered = dict[int, Step]


@dataclass(frozen=True, eq=False)
class Candidate:
    edit: Edit
    numbered: Numbered
    base: Numbered

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self.numbered.values())


class Shrinker:
    def __init__(self, steps: Sequence[Step], suspects: Collection[str]) -> None:
        """`suspects` names the pods of the violation."""
        self._best: Numbered = dict(enumerate(steps))
        self._suspects = suspects
        self._futile: set[Edit] = set()
        self._promising: list[Edit] = []
        self.in_flight: list[Candidate] = []

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._best.values())

    @property
    def done(self) -> bool:
        return not self.in_flight and self._next() is None

    def propose(self) -> Candidate | None:
        if candidate := self._next():
            self.in_flight.append(candidate)
        return candidate

    def passed(self, candidate: Candidate) -> None:
        self.in_flight.remove(candidate)
        self._futile.add(candidate.edit)

    def failed(self, candidate: Candidate, needed: int) -> bool:
        """The same violation came after `needed` of its steps. Returns whether it is now the smallest."""
        self.in_flight.remove(candidate)
        smaller = dict(list(candidate.numbered.items())[:needed])
        if candidate.base is not self._best and len(smaller) >= len(self._best):
            self._promising.append(candidate.edit)
            return False
        self._best = smaller
        return True

    def abandon(self) -> list[Candidate]:
        """The replays that can no longer help."""
        futile = [
            each for each in self.in_flight if len(each.numbered) > len(self._best) + 2 or not self._left(each.edit)
        ]
        self.in_flight = [each for each in self.in_flight if each not in futile]
        return futile

    def _next(self) -> Candidate | None:
        busy = {self._left(each.edit) for each in self.in_flight}
        # Taking more away will not help where taking a part of it away did not.
        for edit in map(self._left, self._edits()):
            if edit and edit not in busy and not any(futile <= edit for futile in self._futile):
                changes = {place: new for place, _, new in edit}
                numbered = {place: new for place, old in self._best.items() if (new := changes.get(place, old))}
                return Candidate(edit, numbered, self._best)
        return None

    def _left(self, edit: Edit) -> Edit:
        """The part of an edit that still applies."""
        return frozenset((place, old, new) for place, old, new in edit if self._best.get(place) == old and new != old)

    def _edits(self) -> Iterator[Edit]:
        if self._promising:
            yield frozenset({change[0]: change for edit in self._promising for change in self._left(edit)}.values())
        yield from (self._without(places) for places in self._removals())
        steps = self._best.items()
        # A pod's name and namespace change in its Submit and its End alike, so whole dimensions come first.
        for dimension in DIMENSIONS.values():
            firsts = (
                (place, step, next((s for s in dimension.simpler(step) if s != step), step)) for place, step in steps
            )
            yield frozenset(firsts)
        for dimension in DIMENSIONS.values():
            yield from (frozenset({(place, step, new)}) for place, step in steps for new in dimension.simpler(step))

    def _without(self, places: Collection[int]) -> Edit:
        return frozenset((place, self._best[place], None) for place in places)

    def _removals(self) -> Iterator[list[int]]:
        steps, groups = self._best, self._groups()
        of_pods = {place: step.name for place, step in steps.items() if isinstance(step, Submit | End)}
        bystanders = [place for place, name in of_pods.items() if name not in self._suspects]
        idle = [place for place, step in steps.items() if isinstance(step, Drain)]
        if len(bystanders) < len(of_pods):
            yield [place for place in steps if place not in of_pods or place in bystanders]
            yield bystanders + idle
        if idle:
            yield [place for place in of_pods if place < idle[-1]] + idle
        size = len(groups) // 2
        while size:
            for first in range(0, len(groups), size):
                yield [place for group in groups[first : first + size] for place in group]
            size //= 2
        yield from ([place] for place in steps if not isinstance(steps[place], Submit) or len(steps) == 1)

    def _groups(self) -> list[list[int]]:
        """The steps that only make sense together: a pod with its ends, and a fault with its healing."""
        groups: list[list[int]] = []
        pods: dict[tuple[str, str], list[int]] = {}
        lasting: list[list[int]] = []
        for place, step in self._best.items():
            if isinstance(step, End) and (step.namespace, step.name) in pods:
                pods[step.namespace, step.name].append(place)
            elif isinstance(step, Heal) and lasting:
                lasting.pop(0).append(place)
            else:
                groups.append([place])
                if isinstance(step, Submit):
                    pods[step.namespace, step.name] = groups[-1]
                elif isinstance(step, Fault) and step.lasts:
                    lasting.append(groups[-1])
        return groups
