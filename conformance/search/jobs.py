"""What a hunt asks of a worker, and what comes back."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

from conformance.harness.waiter import SettledError
from conformance.lab.lab import Lab, operations_of
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.case import Case
from conformance.model.deadlines import Seconds
from conformance.model.verdict import Breach, Verdict
from conformance.report.model import Result
from conformance.scenarios.needs import needs
from conformance.scenarios.player import Player
from conformance.scenarios.steps import Step, fault_of
from conformance.search.generating import Recipe, generate

_OF_PODS = (h.Expect.RUNS, h.Expect.PLACED, h.Expect.WAITS, h.Expect.REFUSED, h.Expect.ANSWERED)


@dataclass(frozen=True, eq=False)
class Job:
    recipe: Recipe
    steps: tuple[Step, ...] | None = None
    """Those to replay. Without them, the recipe's scenario is generated."""
    probe: bool = True
    """A replay needs no probe if the violation came before it."""

    @property
    def case(self) -> Case:
        return Case(
            id=f"hunt-{self.recipe.seed}-{self.recipe.number}".replace("--", "-minus-"),
            variant="default",
            requirement="Every pod that must fit runs, every other is kept out, and no rule of the audit is broken.",
            topic="hunt",
            families={self.recipe.family: self.recipe.hardware},
            features=(),
            sources=(),
            cause=None,
            founding=False,
            adapts_to="cluster",
        )


@dataclass(frozen=True, kw_only=True)
class Outcome:
    result: Result
    steps: tuple[Step, ...] = ()
    """Those that were played, up to the first violation."""
    features: tuple[str, ...] = ()
    """What they need."""
    suspects: frozenset[str] = frozenset()
    """The names of the first violation's pods."""
    probed: bool = False
    """Whether the first violation came only in the probe."""
    placements: int = 0
    """How many pods had their answer judged."""
    evidence: Mapping[str, str] = field(default_factory=dict)
    """The history and the logs of a trial that did not pass, by file name."""
    kubernetes: str = ""

    @property
    def kind(self) -> Breach | None:
        return self.result.violations[0].kind if self.result.verdict is Verdict.FAIL else None


class ScenarioRun:
    """One job, as the body of a trial."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._player: Player | None = None
        self._history: Callable[[], h.History] = tuple
        self._needs: list[set[str]] = []

    def __call__(self, lab: Lab) -> None:
        job, recorder = self._job, operations_of(lab).recorder
        player = self._player = Player(lab)
        self._history, began = recorder.so_far, recorder.now()

        def noted(steps: Iterator[Step]) -> Iterator[Step]:
            for step in steps:
                self._needs.append(needs(step, lab.unit) if player.scene.allows(step) else set())
                yield step

        def can_stage(step: Step) -> bool:
            return not (fault := fault_of(step)) or set(fault.needs) <= operations_of(lab).target.abilities

        # Each change of a node or a quota costs a `notice`.
        until = began + Seconds.SCENARIO + 2 * recorder.state.deadlines.notice
        drawn = takewhile(lambda _: recorder.now() < until, filter(can_stage, generate(job.recipe, player.scene)))
        player.play_all(noted(drawn if job.steps is None else iter(job.steps)))
        if not job.probe:
            raise SettledError("this replay needs no probe")

    def outcome(self, result: Result, evidence: Mapping[str, str], kubernetes: str) -> Outcome:
        history, first = self._history(), result.violations[:1]
        before = [event for event in history if not first or event.at <= first[0].at]
        played = sum(isinstance(event, Act) and event.verb is Verb.PLAY for event in before)
        names = {event.uid: event.name for event in history if isinstance(event, h.PodCreated)}
        names |= {event.id: event.name for event in history if isinstance(event, h.Denied)}
        return Outcome(
            result=result,
            steps=tuple(self._player.played[:played]) if self._player else (),
            features=tuple(sorted(set().union(*self._needs[:played]))),
            suspects=frozenset(names[uid] for violation in first for uid in violation.pods),
            probed=any(isinstance(event, h.ProbeBegan) for event in before),
            placements=len(
                {event.uid for event in history if isinstance(event, h.Expected) and event.what in _OF_PODS}
            ),
            evidence={} if result.verdict is Verdict.PASS else evidence,
            kubernetes=kubernetes,
        )
