"""From judgements to the entries of a report."""

import shlex
from collections.abc import Sequence

from conformance.lab.case import Case
from conformance.model import history as h
from conformance.model.verdict import Judgement, Verdict
from conformance.report.model import Attempt, Result
from conformance.running.plan import Plan, Trial

_WORST_FIRST = [Verdict.FAIL, Verdict.ERROR, Verdict.UNSUPPORTED, Verdict.PASS]


def result_of(
    plan: Plan, trial: Trial, case: Case, judgement: Judgement, history: h.History = (), seconds: float = 0.0
) -> Result:
    command = ["conformance", "run", *plan.setup_arguments, "--case", case.name, "--family", trial.family]
    command += ["--set", f"mutant={trial.mutant}"] * bool(trial.mutant) + ["--point", trial.point] * bool(trial.point)
    failed, seconds = judgement.verdict is Verdict.FAIL, round(seconds, 2)
    return Result(
        case=case.id,
        variant=case.variant,
        family=trial.family,
        verdict=judgement.verdict,
        seconds=seconds,
        message=judgement.message,
        reason=judgement.reason,
        violations=list(judgement.violations),
        notes=[event.text for event in history if isinstance(event, h.Note)],
        script=[event.line for event in history if failed and isinstance(event, h.Scripted)],
        requirement=case.requirement,
        level=case.level,
        feature=case.feature,
        sources=case.links,
        cause=case.cause,
        hardware=case.families[trial.family],
        point=trial.point,
        mutant=trial.mutant,
        command=shlex.join(command),
        attempts=[Attempt(verdict=judgement.verdict, seconds=seconds, folder=f"trials/{trial}" * bool(history))],
    )


def combined(results: Sequence[Result]) -> list[Result]:
    """One result for all the attempts at the same thing."""
    alike: dict[str, list[Result]] = {}
    for result in results:
        alike.setdefault(result.title, []).append(result)
    return [
        min(group, key=lambda result: _WORST_FIRST.index(result.verdict)).model_copy(
            update={"attempts": [attempt for result in group for attempt in result.attempts]}
        )
        for group in alike.values()
    ]
