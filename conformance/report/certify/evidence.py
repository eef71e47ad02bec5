"""Derives each result of a report again from its histories, and says where the report differs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from conformance.audit.judge import Audit
from conformance.catalogue.manifest import Catalogue
from conformance.model import history as h
from conformance.model.case import Case
from conformance.model.errors import CannotExpressError, CannotStageError, UsageError
from conformance.model.verdict import Judgement, Verdict, Violation
from conformance.report.certify.histories import gaps, mismatches
from conformance.report.certify.revisions import explains
from conformance.report.certify.status import is_unmeasured
from conformance.report.folder import Run
from conformance.report.model import WORST_FIRST, Attempt, Result
from conformance.report.results import combined, derive

_OF_THE_RUN = ("point", "mutant", "workload", "command", "waivers")
_WORDING = ("message", "caveats", "notes", "script", "requirement", "topic")
_NOT_COMPARED: dict[str, Any] = {
    **dict.fromkeys([*_OF_THE_RUN, *_WORDING, "violations"], True),
    "symptoms": {"__all__": {"description"}},
    "attempts": {"__all__": {"kinds"}},
}


class _UnfoundedError(Exception):
    """An attempt's evidence does not bear it out."""


class Evidence:
    def __init__(self, run: Run, catalogue: Catalogue) -> None:
        self._run, self._catalogue = run, catalogue
        self.judged_otherwise: list[str] = []
        """Each history that the audit of its own catalogue judged otherwise than today's. That is no forgery."""
        self._owners: dict[str, str] = {}
        """The folder in whose history each pod was seen, by UID."""

    def objections(self) -> Iterator[str]:
        report = self._run.report
        for result in report.results:
            try:
                yield from (f"{result.title}: {complaint}" for complaint in self._to_the_result(result))
            except _UnfoundedError as error:
                yield f"{result.title}: {error}"
        interrupted = self._run.interrupted()
        for trial in self._run.unreported():
            if trial not in interrupted:
                yield f"{trial}: the report leaves this trial out"
            elif report.complete:
                yield f"{trial}: this trial was interrupted, and the report says that the run is complete"

    def _to_the_result(self, result: Result) -> Iterator[str]:
        verdicts = [attempt.verdict for attempt in result.attempts]
        if not verdicts or result.verdict is not min(verdicts, key=WORST_FIRST.index):
            said = ", ".join(verdicts) or "nothing"
            raise _UnfoundedError(f"the report says {result.verdict}, but its attempts say {said}")
        case = self._catalogue.cases.get(result.name) or _own_case(result)
        if not case.runs_on(result.family, self._run.report.target.traits):
            raise _UnfoundedError(f"catalogue {self._catalogue.number} does not run this case on {result.family}")
        case = replace(case, families={result.family: result.hardware, **case.families})
        attempts = enumerate(result.attempts, 1)
        (due,) = combined([self._derived(result, case, attempt, number) for number, attempt in attempts])
        said_fields, due_fields = (each.model_dump(mode="json", exclude=_NOT_COMPARED) for each in (result, due))
        for name, value in due_fields.items():
            if said_fields[name] != value:
                source = "its history and the catalogue give" if result.evidence else "the catalogue gives"
                yield f"the report has {name} {said_fields[name]!r:.200}, but {source} {value!r:.200}"

    def _derived(self, result: Result, case: Case, attempt: Attempt, number: int) -> Result:
        claimed = self._run.report.target.features.get(result.family, [])
        unclaimed = [feature for feature in case.features if feature not in claimed]
        # A trial of an unclaimed feature never gets a cluster.
        if unclaimed and attempt.folder:
            raise _UnfoundedError(f"it ran, so the target claimed {unclaimed[0]}, which the report does not say")
        history = self._history(result, attempt, number) if attempt.folder else []
        try:
            judgement = (
                self._audited(history, result, attempt) if attempt.folder else _untried(result, attempt, unclaimed)
            )
            seconds, folder, symptoms = attempt.seconds, attempt.folder, self._catalogue.symptoms
            return derive(case, result.family, judgement, history, seconds=seconds, folder=folder, symptoms=symptoms)
        except (LookupError, StopIteration, RuntimeError, ValueError, TypeError, ArithmeticError) as error:
            raise _UnfoundedError(f"{attempt.folder}: its history contradicts itself") from error

    def _history(self, result: Result, attempt: Attempt, number: int) -> h.History:
        own = f"trials/{result.name.replace('/', '.')}.{result.family}" + (f".{number}" if number > 1 else "")
        # Where a run was cut short, an earlier attempt may have no result.
        if attempt.folder != own and self._run.report.complete and not result.particulars:
            raise _UnfoundedError(f"its history is {attempt.folder}, and not {own}")
        try:
            return self._run.history(attempt.folder)
        except UsageError as error:
            raise _UnfoundedError(str(error)) from error

    def _audited(self, history: h.History, result: Result, attempt: Attempt) -> Judgement:
        folder, audit = attempt.folder, Audit(history)
        judgement, reported = audit.judgement(), _as_reported(result, attempt)
        if difference := self._difference(reported, audit, attempt, described=result.evidence == folder):
            if not explains(audit, history, reported, self._catalogue.number):
                raise _UnfoundedError(difference)
            why = judgement.message.partition("\n")[0]
            self.judged_otherwise.append(f"{result.title}: {difference}: {why}")
            judgement = reported
        complaints = list(mismatches(history, result, self._run.report, self._catalogue))
        if judgement.verdict is Verdict.PASS:
            complaints += gaps(history, result, self._catalogue)
        if is_unmeasured(result) and result.name in self._catalogue.cases and not any(map(_lacks_a_measure, history)):
            complaints.append("excuses a core case, though the target's shares have every measure")
        owners = {self._owners.setdefault(e.uid, folder) for e in history if isinstance(e, h.PodCreated)}
        complaints += [f"has the very pods of {other}" for other in sorted(owners - {folder})]
        # Seconds are rounded to hundredths.
        if history and history[-1].at > attempt.seconds + 0.01:
            complaints.append(f"lasts {history[-1].at:.2f} s, and the report says {attempt.seconds:g} s")
        if complaints:
            raise _UnfoundedError(f"{folder} {'; it '.join(complaints[:3])}")
        return judgement

    def _difference(self, reported: Judgement, audit: Audit, attempt: Attempt, *, described: bool) -> str:
        """A result has the violations of the attempt that it describes, and only the kinds of any other's."""
        today = audit.judgement()

        def facts(judgement: Judgement) -> list[tuple[str, str, list[str]]]:
            # Catalogue 1 names no rule, and no pod that admission turned away.
            named, denied = self._catalogue.number > 1, audit.state.denials
            return sorted(
                (v.kind.value, v.rule if named else "", sorted(uid for uid in v.pods if named or uid not in denied))
                for v in judgement.violations
            )

        compared: dict[str, tuple[object, object]] = {
            "says": (reported.verdict.value, today.verdict.value),
            "has kinds": (sorted(map(str, attempt.kinds)), sorted({v.kind.value for v in today.violations})),
        }
        if described:
            compared["has violations"] = facts(reported), facts(today)
            if harms := {v.harm.value for v in reported.violations if v.harm}:
                compared["has harms"] = harms, {v.harm.value for v in today.violations if v.harm}
        for what, (said, due) in compared.items():
            if said != due:
                return f"the report {what} {said!s:.200}, but the audit of {attempt.folder} {what} {due!s:.200}"
        return ""


def _as_reported(result: Result, attempt: Attempt) -> Judgement:
    if result.evidence == attempt.folder:
        return Judgement(attempt.verdict, result.message, tuple(result.violations), result.reason)
    return Judgement(attempt.verdict, violations=tuple(Violation(kind, 0.0, "") for kind in attempt.kinds))


def _lacks_a_measure(event: h.Event) -> bool:
    return isinstance(event, h.TrialBegan) and not (event.measures.compute and event.measures.slots)


def _untried(result: Result, attempt: Attempt, unclaimed: list[str]) -> Judgement:
    """Of an attempt that got no cluster."""
    if attempt.verdict is Verdict.ERROR:
        return Judgement(Verdict.ERROR, result.message)
    if attempt.verdict is Verdict.UNSUPPORTED and unclaimed:
        return Judgement(Verdict.UNSUPPORTED, result.message, reason="not-claimed")
    # Planning found that the set-up cannot stage it. Like an error, that never counts towards conformance.
    if attempt.verdict is Verdict.UNSUPPORTED and result.reason in (CannotStageError.code, CannotExpressError.code):
        return Judgement(Verdict.UNSUPPORTED, result.message, reason=result.reason)
    raise _UnfoundedError(f"its {attempt.verdict} has no history")


def _own_case(result: Result) -> Case:
    """A case from `--cases` counts for nothing, and the report is all that tells of it."""
    return Case(
        id=result.case,
        variant=result.variant,
        requirement=result.requirement,
        topic=result.topic,
        families={result.family: result.hardware},
        features=tuple(result.feature.split(", ")) if result.feature else (),
        sources=tuple(symptom.report for symptom in result.symptoms),
        cause=result.cause,
        founding=result.founding,
        revision=result.revision,
        provisional=result.provisional,
    )
