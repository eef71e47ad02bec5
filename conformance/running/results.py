"""From judgements to the entries of a report."""

import shlex
from collections.abc import Sequence

from conformance.model import history as h
from conformance.model.case import Case
from conformance.model.verdict import Judgement, Verdict
from conformance.report import timings
from conformance.report.model import WORST_FIRST, Attempt, Result
from conformance.report.symptoms import symptom_of
from conformance.running.plan import Plan, Trial


def result_of(
    plan: Plan, trial: Trial, case: Case, judgement: Judgement, history: h.History = (), seconds: float = 0.0
) -> Result:
    command = ["conformance", "run", *plan.setup_arguments, "--case", case.name, "--family", trial.family]
    command += ["--set", f"mutant={trial.mutant}"] * bool(trial.mutant) + ["--point", trial.point] * bool(trial.point)
    failed, seconds = judgement.verdict is Verdict.FAIL, round(seconds, 2)
    judged = history if judgement.verdict in (Verdict.PASS, Verdict.FAIL) else ()
    attempt = Attempt(
        verdict=judgement.verdict,
        seconds=seconds,
        folder=f"trials/{trial}" * bool(history),
        kinds=list(dict.fromkeys(violation.kind for violation in judgement.violations)),
        time_to_start=timings.typical(timings.starts(judged)),
        time_to_reuse=timings.typical(timings.reuses(judged)),
    )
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
        topic=case.topic,
        founding=case.founding,
        symptoms=[symptom_of(link, judgement) for link in case.links],
        cause=case.cause,
        hardware=case.families[trial.family],
        point=trial.point,
        mutant=trial.mutant,
        command=shlex.join(command),
        waivers=plan.waivers.get(f"{case.name} [{trial.family}]", []),
        attempts=[attempt],
    )


def combined(results: Sequence[Result]) -> list[Result]:
    """One result for all the attempts at the same thing."""
    alike: dict[str, list[Result]] = {}
    for result in results:
        alike.setdefault(result.title, []).append(result)
    return [_worst(group) for group in alike.values()]


def _worst(group: Sequence[Result]) -> Result:
    worst = min(group, key=lambda result: WORST_FIRST.index(result.verdict))
    seen = {symptom.report: symptom for result in group for symptom in result.symptoms if symptom.appeared}
    symptoms = [seen.get(symptom.report, symptom) for symptom in worst.symptoms]
    return worst.model_copy(update={"attempts": [a for result in group for a in result.attempts], "symptoms": symptoms})
