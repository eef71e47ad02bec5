"""Decides a hunt's next job from the outcomes so far: explore, shrink or replay. It starts nothing itself."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from conformance.model.hardware import Family
from conformance.model.verdict import Breach, Verdict
from conformance.scenarios.dimensions import traits_of
from conformance.scenarios.steps import Idle
from conformance.search.generating import Recipe
from conformance.search.jobs import Job, Outcome
from conformance.search.shrinking import Candidate, Shrinker, is_small

REPLAYS = 3
_MOST_TRIES = 120
_MOST_TROUBLES = 10
_Sort = tuple[Family, Breach | None, bool]


@dataclass(eq=False)
class Cause:
    """What a shrunk scenario has left that is special. A failure of its kind that has all of that is taken to be it."""

    name: str
    family: Family
    kind: Breach
    traits: frozenset[str]
    repeats: int = 0
    """How many further scenarios ran into it."""
    hardware: str = ""
    """Where it was found. With no trait left, that is all that tells it from any other failure of its kind."""

    def explains(self, recipe: Recipe, outcome: Outcome) -> bool:
        if not self.traits and self.hardware not in ("", recipe.hardware):
            return False
        return (self.family, self.kind) == (recipe.family, outcome.kind) and self.traits <= traits_of(outcome.steps)


@dataclass(eq=False)
class Finding:
    recipe: Recipe
    outcome: Outcome
    """Of the smallest scenario that has failed."""
    shrinker: Shrinker
    tries: int = 0
    cause: Cause | None = None
    """Known once it is shrunk."""
    replays_begun: int = 0
    replays: list[bool] = field(default_factory=list)
    """Whether each failed as it did."""


@dataclass
class Coverage:
    scenarios: Counter[str] = field(default_factory=Counter)
    """By verdict."""
    placements: int = 0
    dimensions: Counter[str] = field(default_factory=Counter)
    hardware: Counter[str] = field(default_factory=Counter)
    traits: Counter[str] = field(default_factory=Counter)
    """In how many scenarios each was played."""


class Search:
    def __init__(self, recipes: Iterator[Recipe], known: Iterable[Cause], workers: int) -> None:
        self.known = list(known)
        self.findings: list[Finding] = []
        self.troubles: dict[str, tuple[Job, Outcome]] = {}
        """One scenario for each way in which one ended in `error`."""
        self.coverage = Coverage()
        self._recipes, self._workers = recipes, workers
        self._exploring: set[Job] = set()
        self._led: set[tuple[Family, str, int]] = set()
        self._cut_short: dict[Recipe, int] = {}
        """Those that a failure ended, with the steps that each had played."""
        self._resumed: set[int] = set()
        self._trying: dict[Job, tuple[Finding, Candidate | None]] = {}

    @property
    def unshrunk(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.cause is None]

    def next_job(self, *, explore: bool = True) -> Job | None:
        """A quarter of the workers go on exploring while findings are shrunk, unless these pile up."""
        explorers = (self._workers + 2) // 4 if len(self.unshrunk) < 4 else 0
        if not (explore and len(self._exploring) < explorers) and (job := self._shrink_or_replay()):
            return job
        # The next replay must not have to wait for a long scenario.
        if explore and len(self._exploring) < (max(1, self._workers // 2) if self.unshrunk else self._workers):
            return self._explore()
        return None

    def finished(self, job: Job, outcome: Outcome) -> list[Job]:
        """Returns the jobs that are no longer worth finishing."""
        self.coverage.placements += outcome.placements
        if job in self._exploring:
            self._explored(job, outcome)
        elif job in self._trying:
            finding, candidate = self._trying.pop(job)
            again = finding.outcome.kind == outcome.kind
            if candidate is None:
                finding.replays.append(again)
            elif not again:
                finding.shrinker.passed(candidate)
            elif finding.shrinker.failed(candidate, len(outcome.steps)):
                finding.outcome = outcome
        return self._tidy()

    def conclude(self) -> None:
        """Time is up. Of the findings of one sort that were never shrunk, the shortest stands for all."""
        shortest: dict[_Sort, Cause] = {}
        for finding in sorted(self.unshrunk, key=lambda finding: len(finding.outcome.steps)):
            if twin := shortest.get(_sort(finding)):
                self._merge(finding, twin)
            else:
                shortest[_sort(finding)] = self._name(finding)

    def _explore(self) -> Job:
        recipe = self._next_recipe()
        chance = random.Random(f"{recipe.seed}/{recipe.number}/avoid")
        # The more often a bug gets in the way, the more it is avoided. Never always: another may share its traits.
        causes = [cause for cause in self._causes() if cause.family == recipe.family]
        if recipe.number not in self._resumed:
            causes = [cause for cause in causes if chance.random() > max(0.05, 1 / (3 + 3 * cause.repeats))]
        job = Job(replace(recipe, avoided=tuple(cause.traits for cause in causes)))
        self._exploring.add(job)
        return job

    def _next_recipe(self) -> Recipe:
        """A bug hides the rest of its scenario. Once it can be avoided, that scenario replaces a second turn."""
        recipe, unknown = next(self._recipes), {finding.recipe for finding in self.unshrunk}
        lead = recipe.family, recipe.dimensions[0], recipe.turn
        owed = [each for each in self._cut_short if each not in unknown]
        if lead in self._led and owed:
            earlier = min(owed, key=self._cut_short.__getitem__)
            del self._cut_short[earlier]
            self._resumed.add(recipe.number)
            return replace(earlier, number=recipe.number)
        self._led.add(lead)
        return recipe

    def _shrink_or_replay(self) -> Job | None:
        for finding in self.findings:
            if finding.cause and finding.replays_begun < REPLAYS:
                finding.replays_begun += 1
                return self._try(finding, None)
        # Two of one sort are often one bug, which shows once the first is shrunk.
        firsts = {_sort(finding): finding for finding in reversed(self.unshrunk)}
        busy = Counter(finding for finding, _ in self._trying.values())
        for finding in sorted(firsts.values(), key=busy.__getitem__):
            if finding.tries < _MOST_TRIES and (candidate := finding.shrinker.propose()):
                finding.tries += 1
                return self._try(finding, candidate)
        return None

    def _try(self, finding: Finding, candidate: Candidate | None) -> Job:
        steps = candidate.steps if candidate else finding.outcome.steps
        # Many pods may only be there to fill the node, which the probe does in their place.
        probe = finding.outcome.probed or (candidate is not None and not is_small(finding.outcome.steps))
        job = Job(finding.recipe, steps, probe=probe)
        self._trying[job] = finding, candidate
        return job

    def _explored(self, job: Job, outcome: Outcome) -> None:
        self._exploring.remove(job)
        coverage, recipe = self.coverage, job.recipe
        coverage.scenarios[outcome.result.verdict] += 1
        coverage.dimensions.update(recipe.dimensions)
        coverage.hardware[outcome.result.hardware] += 1
        coverage.traits.update(traits_of(outcome.steps))
        if outcome.kind:
            self.findings.append(Finding(recipe, outcome, Shrinker(outcome.steps, outcome.suspects)))
            if recipe.number not in self._resumed:
                self._cut_short[recipe] = len(outcome.steps)
        elif outcome.result.verdict is Verdict.ERROR and len(self.troubles) < _MOST_TROUBLES:
            self.troubles.setdefault(re.sub(r"\(.*\)|\S*\d\S*", "", outcome.result.message)[:60], (job, outcome))

    def _tidy(self) -> list[Job]:
        abandoned = []
        for finding in self.unshrunk:
            shrinker = finding.shrinker
            abandoned += shrinker.abandon()
            if cause := next((c for c in self._causes() if c.explains(finding.recipe, finding.outcome)), None):
                self._merge(finding, cause)
            elif shrinker.done or (finding.tries >= _MOST_TRIES and not shrinker.in_flight):
                self._name(finding)
        futile = [
            job
            for job, (finding, candidate) in self._trying.items()
            if candidate in abandoned or finding not in self.findings
        ]
        for job in futile:
            del self._trying[job]
        return futile

    def _causes(self) -> list[Cause]:
        return [*self.known, *(finding.cause for finding in self.findings if finding.cause)]

    def _merge(self, finding: Finding, cause: Cause) -> None:
        cause.repeats += 1
        self.findings.remove(finding)

    def _name(self, finding: Finding) -> Cause:
        outcome, recipe = finding.outcome, finding.recipe
        assert outcome.kind is not None
        traits = traits_of(outcome.steps)
        finding.cause = Cause(outcome.result.case, recipe.family, outcome.kind, traits, hardware=recipe.hardware)
        return finding.cause


def _sort(finding: Finding) -> _Sort:
    """One that idles takes minutes to shrink, so no other is made to wait for it."""
    return finding.recipe.family, finding.outcome.kind, any(isinstance(s, Idle) for s in finding.outcome.steps)
