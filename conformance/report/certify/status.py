"""What a run's results add up to: for each family, and as an exit status."""

from collections.abc import Mapping, Sequence

from conformance.catalogue.manifest import Catalogue
from conformance.model.case import Case
from conformance.model.errors import UnsupportedError
from conformance.model.hardware import Family
from conformance.model.verdict import Verdict
from conformance.report.model import WORST_FIRST, FamilySummary, Provenance, Report, Result, Status, TargetSummary
from conformance.report.timings import typical
from conformance.report.waivers import is_known, is_unexpected_pass


def required_cases(family: Family, catalogue: Catalogue, target: TargetSummary) -> list[Case]:
    # Where the claims are our reading, a failed feature is only a feature that we misread.
    binding = target.features.get(family, []) if target.claimed_by == "vendor" else []
    return _cases_for(family, catalogue, target, binding)


def _cases_for(family: Family, catalogue: Catalogue, target: TargetSummary, features: Sequence[str]) -> list[Case]:
    cases = (case for case in catalogue.cases.values() if case.runs_on(family, target.traits) and not case.provisional)
    return [case for case in cases if set(case.features) <= set(features)]


def is_unmeasured(result: Result) -> bool:
    """Whether a core case is about a measure, such as compute, that the target's shares do not have."""
    return result.level == "core" and result.reason == UnsupportedError.code and bool(result.evidence)


def summarize(
    family: Family,
    results: Sequence[Result],
    catalogue: Catalogue,
    target: TargetSummary,
    components: Mapping[str, Provenance],
) -> FamilySummary:
    plain = [result for result in results if result.family == family and not (result.mutant or result.point)]
    # With several workloads a case has several results, and the worst one stands.
    worst_last = sorted(plain, key=lambda result: -WORST_FIRST.index(result.verdict))
    verdicts = {result.name: result.verdict for result in worst_last}
    attempts = [attempt for result in plain for attempt in result.attempts]
    unmeasured = {result.name for result in plain if is_unmeasured(result)}
    required = [case for case in required_cases(family, catalogue, target) if case.name not in unmeasured]
    of_all = f"of {len(required)} {catalogue.required_as}"
    status: Status
    if failed := sum(verdicts.get(case.name) is Verdict.FAIL for case in required):
        status, conclusion = "not conformant", f"scheduler not conformant: {failed} {of_all} failed"
    elif unjudged := sum(verdicts.get(case.name) is not Verdict.PASS for case in required):
        status, conclusion = "incomplete", f"incomplete: {unjudged} {of_all} not judged"
    elif target.control:
        status, conclusion = "incomplete", "a control is never certified"
    else:
        status, conclusion = "conformant", "scheduler conformant"
    if target.not_honoured:
        conclusion += f"; {target.not_honoured} of the given settings not honoured"
    untested = [name for name, provenance in components.items() if provenance != "real"]
    claimed = target.features.get(family, [])
    cases = _cases_for(family, catalogue, target, claimed)
    of_feature = {feature: {verdicts.get(c.name) for c in cases if feature in c.features} for feature in claimed}
    return FamilySummary(
        standing=status,
        conclusion=f"{conclusion}; {' and '.join(untested)} not tested",
        features_passed=[feature for feature, seen in of_feature.items() if seen == {Verdict.PASS}],
        components=dict(components),
        time_to_start=typical(attempt.time_to_start for attempt in attempts),
        time_to_reuse=typical(attempt.time_to_reuse for attempt in attempts),
    )


def exit_status(report: Report) -> int:
    results = report.results
    if any((r.verdict is Verdict.FAIL and not is_known(r)) or is_unexpected_pass(r) for r in results):
        return 1
    verdicts = {each.verdict for result in results for each in result.attempts} | {r.verdict for r in results}
    judged = (report.shard and report.shard.idle) or verdicts & {Verdict.PASS, Verdict.FAIL}
    return 3 if Verdict.ERROR in verdicts or not report.complete or not judged else 0
