"""From judgements to the entries of a report. A run makes them here, and `verify` makes them again."""

from collections.abc import Mapping, Sequence

from conformance.catalogue.manifest import KnownSymptom
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.case import Case
from conformance.model.hardware import Family
from conformance.model.verdict import Judgement, Verdict
from conformance.report import timings
from conformance.report.model import WORST_FIRST, Attempt, Result
from conformance.report.symptoms import symptom_of


def derive(
    case: Case,
    family: Family,
    judgement: Judgement,
    history: h.History,
    *,
    seconds: float,
    folder: str,
    symptoms: Mapping[str, KnownSymptom],
) -> Result:
    """The result of one attempt, without what only the run's options can tell."""
    failed = judgement.verdict is Verdict.FAIL
    judged = history if judgement.verdict in (Verdict.PASS, Verdict.FAIL) else ()
    attempt = Attempt(
        verdict=judgement.verdict,
        seconds=seconds,
        folder=folder,
        kinds=list(dict.fromkeys(violation.kind for violation in judgement.violations)),
        time_to_start=timings.typical(timings.starts(judged)),
        time_to_reuse=timings.typical(timings.reuses(judged)),
    )
    return Result(
        case=case.id,
        variant=case.variant,
        family=family,
        verdict=judgement.verdict,
        seconds=seconds,
        message=judgement.message,
        reason=judgement.reason,
        violations=list(judgement.violations),
        caveats=list(dict.fromkeys(event.text for event in history if failed and isinstance(event, h.Caveat))),
        notes=[event.text for event in history if isinstance(event, h.Note)],
        script=_script(history) if failed else [],
        requirement=case.requirement,
        revision=case.revision,
        level=case.level,
        feature=case.feature,
        provisional=case.provisional,
        topic=case.topic,
        founding=case.founding,
        symptoms=[symptom_of(link, symptoms.get(link), judgement, history) for link in case.links],
        cause=case.cause,
        hardware=case.families[family],
        attempts=[attempt],
    )


def as_case_body(steps: Sequence[str]) -> list[str]:
    return ["play(", "    lab,", *(f"    {step}," for step in steps), ")"] if steps else []


def _script(history: h.History) -> list[str]:
    """Catalogue 1 recorded whole statements, and later ones record a scenario's steps."""
    lines = [event.source for event in history if isinstance(event, Act) and event.verb is Verb.PLAY]
    return as_case_body(lines) if any(isinstance(event, h.TrialBegan) for event in history) else lines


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
