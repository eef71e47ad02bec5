"""The reasons for which a run is no ground for a certificate."""

import math
import re
from collections.abc import Iterator, Sequence

from conformance.audit.judge import judge
from conformance.model import history as h
from conformance.model.case import Case
from conformance.model.deadlines import MAX_PERIOD, Deadlines
from conformance.model.errors import UsageError
from conformance.model.verdict import Verdict
from conformance.report.certify.status import required_cases, summarize
from conformance.report.folder import Run
from conformance.report.model import WORST_FIRST, Attempt, Report, Result

MAX_TIMEOUT_SCALE = 3.0
_FIXED_VERSION = re.compile(r"v?\d+(\.\d+)*([-+][\w.+-]+)?|[0-9a-f]{7,64}")
_MOVING_WORD = re.compile(
    r"(?<![a-z])(main|master|head|latest|dev|devel|nightly|snapshot|dirty)(?![a-z])", re.IGNORECASE
)


def objections(run: Run, catalogue: Sequence[Case], catalogue_version: str) -> list[str]:
    report = run.report
    found = [*_to_the_run(report), *_to_the_deadlines(report), *_to_the_evidence(run)]
    if report.catalogue_version != catalogue_version:
        mismatch = f"it ran catalogue {report.catalogue_version}, and this suite has {catalogue_version}"
        return [f"{mismatch}; verify it with release {report.suite_version}, or run it again", *found]
    return [*found, *_to_the_standing(report, catalogue)]


def _to_the_run(report: Report) -> Iterator[str]:
    version, results = report.target.version, report.results
    if report.shard:
        yield f"it is shard {report.shard}; merge the shards first"
    done = sum(len(result.attempts) for result in results)
    if not report.complete or done != report.planned or not results:
        yield f"it is incomplete: {done} of {report.planned} trials have a result"
    if not _FIXED_VERSION.fullmatch(version) or _MOVING_WORD.search(version):
        yield f"the target's version is {version!r}, which names no fixed release or commit"
    if report.target.control:
        yield "the target is a control, which is never certified"
    if len({result.title for result in results}) < len(results):
        yield "it has two results for one case"
    for result in results:
        if result.point or result.mutant:
            yield f"{result.title}: it is not the case as the catalogue has it"
        if any(each is Verdict.ERROR for each in (result.verdict, *(a.verdict for a in result.attempts))):
            yield f"{result.title}: it ended in error"
        if result.waivers and result.verdict is Verdict.FAIL:
            yield f"{result.title}: its failure is waived by a known-failures file"


def _to_the_deadlines(report: Report) -> Iterator[str]:
    target, scale = report.target, report.timeout_scale
    # Below 1, a pod is watched too briefly for a pass to mean what it should.
    if not 1 <= scale <= MAX_TIMEOUT_SCALE:
        yield f"--timeout-scale is {scale:g}, and must be from 1 to {MAX_TIMEOUT_SCALE:g}"
    if not all(0 <= seconds <= MAX_PERIOD for seconds in (target.period, target.release_delay)):
        yield f"the target's period and release delay must each be from 0 to {MAX_PERIOD:g} s"
    due = Deadlines().stretched(scale=scale, period=target.period, release_delay=target.release_delay)
    for name, seconds in vars(report.deadlines).items():
        if not math.isclose(seconds, getattr(due, name)):
            yield f"the deadline `{name}` is {seconds:g} s, but the scale and the periods give {getattr(due, name):g} s"


def _to_the_evidence(run: Run) -> Iterator[str]:
    for result in run.report.results:
        verdicts = [attempt.verdict for attempt in result.attempts]
        if not verdicts or result.verdict is not min(verdicts, key=WORST_FIRST.index):
            said = ", ".join(verdicts) or "nothing"
            yield f"{result.title}: the report says {result.verdict}, but its attempts say {said}"
        for number, attempt in enumerate(result.attempts, 1):
            if complaint := _audit_again(run, result, attempt, number):
                yield f"{result.title}: {complaint}"
    named = {attempt.folder for result in run.report.results for attempt in result.attempts}
    for history in sorted(run.path.glob("trials/*/history.jsonl")):
        if f"trials/{history.parent.name}" not in named:
            yield f"trials/{history.parent.name}: the report leaves this trial out"


def _audit_again(run: Run, result: Result, attempt: Attempt, number: int) -> str | None:
    if not attempt.folder:
        return f"its {attempt.verdict} has no history" if attempt.verdict in (Verdict.PASS, Verdict.FAIL) else None
    own = f"trials/{result.name.replace('/', '.')}.{result.family}" + f".{number}" * (number > 1)
    if attempt.folder != own and not (result.point or result.mutant):
        return f"its history is {attempt.folder}, and not {own}"
    try:
        history = run.history(attempt.folder)
        judgement = judge(history)
    except UsageError as error:
        return str(error)
    except (LookupError, StopIteration, RuntimeError):
        return f"{attempt.folder}: its history contradicts itself"
    if judgement.verdict is not attempt.verdict:
        return f"the report says {attempt.verdict}, but the audit of {attempt.folder} says {judgement.verdict}"
    if set(attempt.kinds) != {violation.kind for violation in judgement.violations}:
        return f"the audit of {attempt.folder} finds other violations than the report has"
    families = {e.hardware.family for e in history if isinstance(e, h.Inventory) and e.hardware}
    if families and result.family not in families:
        return f"{attempt.folder} ran on no {result.family} hardware"
    return None


def _to_the_standing(report: Report, catalogue: Sequence[Case]) -> Iterator[str]:
    target, features = report.target, {case.name: case.feature for case in catalogue}
    for family in dict.fromkeys([*report.families, *(result.family for result in report.results)]):
        results = {result.name: result for result in report.results if result.family == family}
        binding = required_cases(family, catalogue, target)
        if missing := [case.name for case in binding if case.name not in results]:
            more = f" and {len(missing) - 5} more" * (len(missing) > 5)
            yield f"{family}: {len(missing)} binding cases are missing: {', '.join(missing[:5])}{more}"
        for case in binding:
            if (result := results.get(case.name)) and result.verdict is Verdict.UNSUPPORTED:
                yield f"{result.title}: it binds the target, and was not judged ({result.reason})"
        for name, result in results.items():
            # A trial of an unclaimed feature never gets a cluster.
            if result.evidence and features.get(name) not in (None, *target.features.get(family, [])):
                yield f"{result.title}: it ran, so the target claimed {features[name]}, which the report does not say"
        said = report.families.get(family)
        due = summarize(family, report.results, catalogue, target, said.components if said else {})
        fields = {"standing", "conclusion", "features_passed"}
        if said is None or said.model_dump(include=fields) != due.model_dump(include=fields):
            yield f"{family}: the report's summary does not follow from its results, which give: {due.conclusion}"
