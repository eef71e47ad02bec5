"""What a run's results add up to: for each family, and as an exit status."""

from collections.abc import Mapping, Sequence

from conformance.lab.case import Case
from conformance.model.hardware import Family
from conformance.model.verdict import Verdict
from conformance.report.model import FamilySummary, Provenance, Report, Result, Standing, TargetSummary


def summarize(
    family: Family,
    results: Sequence[Result],
    catalogue: Sequence[Case],
    target: TargetSummary,
    components: Mapping[str, Provenance],
) -> FamilySummary:
    verdicts = {result.name: result.verdict for result in results if result.family == family}
    cases = [case for case in catalogue if family in case.families]
    claimed = target.features.get(family, [])
    # Where the claims are our reading, a failed feature is only a feature that we misread.
    binding = [c for c in cases if not c.feature or (c.feature in claimed and target.claimed_by == "vendor")]
    standing: Standing
    if failed := sum(verdicts.get(case.name) is Verdict.FAIL for case in binding):
        standing, conclusion = "not conformant", f"scheduler not conformant: {failed} of {len(binding)} binding failed"
    elif unjudged := sum(verdicts.get(case.name) is not Verdict.PASS for case in binding):
        standing, conclusion = "incomplete", f"incomplete: {unjudged} of {len(binding)} binding not judged"
    elif target.control:
        standing, conclusion = "incomplete", "a control is never certified"
    else:
        standing, conclusion = "conformant", "scheduler conformant"
    untested = [name for name, provenance in components.items() if provenance != "real"]
    of_feature = {feature: [verdicts.get(c.name) for c in cases if c.feature == feature] for feature in claimed}
    return FamilySummary(
        standing=standing,
        conclusion=f"{conclusion}; {' and '.join(untested)} not tested",
        features_passed=[feature for feature, seen in of_feature.items() if set(seen) == {Verdict.PASS}],
        components=dict(components),
    )


def exit_status(report: Report) -> int:
    if report.count(Verdict.FAIL):
        return 1
    return 3 if report.count(Verdict.ERROR) or not report.complete or not report.count(Verdict.PASS) else 0
