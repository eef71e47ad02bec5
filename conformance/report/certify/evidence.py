"""Derives each result of a report again from its histories, and says where the report differs."""

import re
from collections.abc import Iterator
from typing import Any

from conformance.audit.judge import judge
from conformance.catalogue.manifest import Catalogue
from conformance.model import history as h
from conformance.model.case import Case
from conformance.model.errors import UsageError
from conformance.model.verdict import Judgement, Verdict
from conformance.report.certify.histories import gaps, mismatches
from conformance.report.certify.status import is_unmeasured
from conformance.report.folder import Run
from conformance.report.model import WORST_FIRST, Attempt, Result
from conformance.report.results import combined, derive

_OF_THE_RUN = {"point", "mutant", "workload", "command", "waivers"}
_VARIABLE = re.compile(r"\$[A-Z]")


class _UnfoundedError(Exception):
    """An attempt's evidence does not bear it out."""


class Evidence:
    def __init__(self, run: Run, catalogue: Catalogue) -> None:
        self._run, self._catalogue = run, catalogue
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
        if result.family not in case.families:
            raise _UnfoundedError(f"catalogue {self._catalogue.number} does not run this case on {result.family}")
        attempts = enumerate(result.attempts, 1)
        (due,) = combined([self._derived(result, case, attempt, number) for number, attempt in attempts])
        said_fields, due_fields = self._compared(result), self._compared(due)
        for name, value in due_fields.items():
            if not _agree(said_fields[name], value):
                source = "its history and the catalogue give" if result.evidence else "the catalogue gives"
                yield f"the report has {name} {said_fields[name]!r:.200}, but {source} {value!r:.200}"

    def _compared(self, result: Result) -> dict[str, Any]:
        left_out: dict[str, Any] = dict.fromkeys(_OF_THE_RUN, True)
        if self._catalogue.number == 1:
            left_out["violations"] = {"__all__": {"rule"}}
        else:
            # A release may reword these without a new catalogue.
            left_out |= {"requirement": True, "topic": True, "symptoms": {"__all__": {"description"}}}
        return result.model_dump(mode="json", exclude=left_out)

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
        folder, judgement = attempt.folder, judge(history)
        if judgement.verdict is not attempt.verdict:
            raise _UnfoundedError(
                f"the report says {attempt.verdict}, but the audit of {folder} says {judgement.verdict}"
            )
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


def _lacks_a_measure(event: h.Event) -> bool:
    return isinstance(event, h.TrialBegan) and not (event.measures.compute and event.measures.slots)


def _untried(result: Result, attempt: Attempt, unclaimed: list[str]) -> Judgement:
    """Of an attempt that got no cluster."""
    if attempt.verdict is Verdict.ERROR:
        return Judgement(Verdict.ERROR, result.message)
    if attempt.verdict is Verdict.UNSUPPORTED and unclaimed:
        return Judgement(Verdict.UNSUPPORTED, result.message, reason="not-claimed")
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


def _agree(said: object, due: object) -> bool:
    """Equal, but for the words in which a run has put a variable for a path or a secret."""
    if said == due:
        return True
    if isinstance(said, dict) and isinstance(due, dict):
        return said.keys() == due.keys() and all(_agree(said[key], due[key]) for key in due)
    if isinstance(said, list) and isinstance(due, list):
        return len(said) == len(due) and all(map(_agree, said, due))
    if isinstance(said, str) and isinstance(due, str) and len(said.split()) == len(due.split()):
        return all(a == b or _VARIABLE.search(a) for a, b in zip(said.split(), due.split(), strict=True))
    return False
