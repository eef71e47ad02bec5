"""Makes a failing scenario smaller: steps first, then shapes, then values.

A replay takes seconds to minutes, so several are tried at once and their outcomes arrive in any order. What costs time
is a chain of replays that wait for one another. So the first ones guess at the answer, and the edits that worked apart
are taken to work together until a replay says otherwise.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import prod
from operator import mul

from conformance.scenarios.dimensions import DIMENSIONS, traits_of
from conformance.scenarios.steps import AddNodes, Drain, End, Fault, Heal, Idle, Meddle, Quota, SetQueues, Step, Submit
from conformance.search.edits import Edit, Numbered, applied, between, groups, removal, unmade

_FEW_PODS, _FEW_STEPS = 3, 6
_SETTINGS = AddNodes | Quota | SetQueues | Fault | Meddle


def is_small(steps: Collection[Step]) -> bool:
    return len(steps) <= _FEW_STEPS and sum(isinstance(step, Submit) for step in steps) <= _FEW_PODS


@dataclass(frozen=True, eq=False)
class Candidate:
    numbered: Numbered
    base: Numbered
    """The smallest that had failed when this one was proposed."""
    edit: Edit

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self.numbered.values())


class Shrinker:
    def __init__(self, steps: Sequence[Step], suspects: Collection[str]) -> None:
        """`suspects` names the pods of the violation."""
        self._best: Numbered = dict(enumerate(steps))
        self._suspects = suspects
        self._guesses = [_tidied(guess) for guess in _guesses(self._best, suspects)]
        self._futile: list[Edit] = []
        self._promising: list[Edit] = []
        self._harmless: set[tuple[Step, ...]] = set()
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
        self._futile.append(candidate.edit)
        self._harmless.add(candidate.steps)

    def failed(self, candidate: Candidate, needed: int) -> bool:
        """The same violation came after `needed` of its steps. Returns whether it is now the smallest."""
        self.in_flight.remove(candidate)
        smaller = dict(list(candidate.numbered.items())[:needed])
        self._promising.append(between(candidate.base, smaller))
        if len(smaller) >= len(self._best) and unmade(between(candidate.base, self._best), smaller):
            return False
        self._best = smaller
        return True

    def abandon(self) -> list[Candidate]:
        """The replays that can no longer help."""
        hoped = self._hoped()
        futile = [
            each
            for each in self.in_flight
            if not unmade(each.edit, self._best) or len(each.numbered) > 2 * len(hoped) + 2
        ]
        self.in_flight = [each for each in self.in_flight if each not in futile]
        return futile

    def _next(self) -> Candidate | None:
        tried = {self.steps, *self._harmless, *(each.steps for each in self.in_flight)}
        for numbered in self._candidates():
            if tuple(numbered.values()) not in tried:
                return Candidate(numbered, self._best, between(self._best, numbered))
        return None

    def _candidates(self) -> Iterator[Numbered]:
        hoped = self._hoped()
        yield from (guess for guess in self._guesses if len(guess) < len(hoped))
        yield hoped
        pending = [*self._futile, *(each.edit for each in self.in_flight)]
        doubts = {left for edit in pending if (left := unmade(edit, hoped))}
        doubted = []
        for edit in self._edits(hoped, doubts):
            numbered = applied(edit, hoped)
            # Taking more away seldom helps where taking a part of it away did not.
            if all(unmade(doubt, numbered) for doubt in doubts):
                yield _tidied(numbered)
            else:
                doubted.append(numbered)
        # It can, though: one step may only be needed to undo another.
        if not self.in_flight and not is_small(hoped.values()):
            yield from map(_tidied, doubted)

    def _hoped(self) -> Numbered:
        """The smallest, with every edit that has worked on a larger one."""
        hoped = self._best
        futile = [edit for edit in self._futile if unmade(edit, hoped)]
        for edit in self._promising:
            if (further := applied(edit, hoped)) != hoped and all(unmade(each, further) for each in futile):
                hoped = further
        return hoped

    def _edits(self, steps: Numbered, doubts: Collection[Edit]) -> Iterator[Edit]:
        together = groups(steps)
        yield _best_bet(together, [_chance_needed(steps, group, self._suspects) for group in together], doubts)
        yield from map(removal, together)
        yield from (removal([place]) for group in together for place in group[1:])
        yield from _simplifications(steps, together)


def _guesses(steps: Numbered, suspects: Collection[str]) -> Iterator[Numbered]:
    """The violation's own pods, with what most often leads up to one."""
    together = groups(steps)
    settings = [group for group in together if isinstance(steps[group[0]], _SETTINGS)]
    idle = [group for group in together if isinstance(steps[group[0]], Idle)]
    core = [group for group in together if _is_central(steps, group, suspects)] + idle

    def only(*kept: list[int]) -> Numbered:
        return {place: step for place, step in steps.items() if any(place in group for group in kept)}

    yield only(*core)
    if idle:
        # There is time for two or three such replays in a row, so the first must be lucky.
        yield only(*(group for group in together if group not in idle))
        yield from (only(*core, group) for group in settings[::-1][:2])
    yield only(*core, *settings)
    yield only(*core, *together[-4:])
    yield only(*core, *together[-12:], *(group for group in settings if not isinstance(steps[group[0]], Fault)))


def _is_central(steps: Numbered, group: list[int], suspects: Collection[str]) -> bool:
    first = steps[group[0]]
    return max(steps) in group or (isinstance(first, Submit) and first.name in suspects)


def _chance_needed(steps: Numbered, group: list[int], suspects: Collection[str]) -> float:
    if _is_central(steps, group, suspects) or isinstance(steps[group[0]], Idle):
        return 0.9
    return min(0.5, (3 if traits_of([steps[place] for place in group]) else 1) / len(steps))


def _best_bet(together: list[list[int]], needed: list[float], doubts: Collection[Edit]) -> Edit:
    """The removal from which the most is to be expected, as in probabilistic delta debugging."""
    for doubt in sorted(doubts, key=lambda doubt: (len(doubt), sorted(change.place for change in doubt))):
        # Each removal that did not work took away something that is needed.
        if not any(change.field for change in doubt):
            places = {change.place for change in doubt}
            hit = [index for index, group in enumerate(together) if not places.isdisjoint(group)]
            any_needed = 1 - prod(1 - needed[index] for index in hit)
            for index in hit:
                needed[index] = min(1.0, needed[index] / any_needed)
    order = sorted(range(len(together)), key=needed.__getitem__)
    gains = [size * works for size, works in enumerate(accumulate((1 - needed[i] for i in order), mul, initial=1.0))]
    return removal(place for index in order[: gains.index(max(gains))] for place in together[index])


def _simplifications(steps: Numbered, together: list[list[int]]) -> Iterator[Edit]:
    """For each dimension in all steps at once, as two may have to change alike, and then in each step alone."""
    alone: list[Edit] = []
    for dimension in DIMENSIONS.values():
        choices = [
            [edit for new in dimension.simpler(steps[place]) if (edit := _replacing(steps, group, place, new))]
            for group in together
            for place in group
        ]
        yield frozenset(change for edits in choices if edits for change in edits[0])
        alone += [edit for edits in choices for edit in edits]
    yield from alone


def _replacing(steps: Numbered, group: list[int], place: int, new: Step) -> Edit:
    """A pod's ends go by the name and namespace of its Submit."""
    after, first = {**steps, place: new}, new if place == group[0] else steps[group[0]]
    for other in group:
        if isinstance(first, Submit) and isinstance(end := after[other], End):
            after[other] = replace(end, name=first.name, namespace=first.namespace)
    return between(steps, after)


def _tidied(steps: Numbered) -> Numbered:
    """Without the steps that have nothing left to act on."""
    dead, pods = [], False
    for place, *_ in groups(steps):
        step = steps[place]
        if isinstance(step, End | Heal) or (isinstance(step, Drain) and not pods):
            dead.append(place)
        pods = isinstance(step, Submit) or (pods and not isinstance(step, Drain))
    return applied(removal(dead), steps)
