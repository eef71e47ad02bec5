"""The reasons for which a run, or one family of it, is no ground for a certificate."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from conformance.catalogue import manifest
from conformance.catalogue.manifest import Catalogue
from conformance.devices.families import SHIPPED
from conformance.model.hardware import Family
from conformance.model.verdict import Verdict
from conformance.report.certify import setup
from conformance.report.certify.evidence import Evidence
from conformance.report.certify.status import is_unmeasured, required_cases, summarize
from conformance.report.folder import Run
from conformance.report.model import FamilySummary, Report


@dataclass(frozen=True)
class Findings:
    objections: list[str]
    """They refuse the whole run. A report that is untrue of one family is not believed of another."""
    shortfalls: dict[Family, list[str]] = field(default_factory=dict)
    """For each family of the run, what it lacks. They refuse that family alone."""
    remarks: list[str] = field(default_factory=list)
    """They refuse nothing."""
    summaries: dict[Family, FamilySummary] = field(default_factory=dict)
    """As the results give them. The words of the report's own are not checked, and so not to be repeated."""
    judged_otherwise: list[str] = field(default_factory=list)
    """Where today's audit differs from that of the report's catalogue. That refuses nothing either."""


def verify(run: Run) -> Findings:
    report = run.report
    if (catalogue := manifest.find(report.catalogue_version)) is None:
        return Findings([manifest.unknown(report.catalogue_version)])
    for option in ("--hardware", "--workload"):
        if option in report.given:
            return Findings([f"it ran with {option}, and a certificate is for the catalogue's own hardware and pods"])
    families = list(dict.fromkeys([*report.families, *(result.family for result in report.results)]))
    components = {family: summary.components for family, summary in report.families.items()}
    summaries = {f: summarize(f, report.results, catalogue, report.target, components.get(f, {})) for f in families}
    evidence = Evidence(run, catalogue)
    objections = [
        *_to_the_run(report),
        *setup.objections(report, catalogue),
        *evidence.objections(),
        *(objection for family in families for objection in _to_the_summary(report, family, summaries[family])),
    ]
    shortfalls = {family: list(_shortfalls(report, family, catalogue)) for family in families}
    return Findings(objections, shortfalls, list(_remarks(report, catalogue)), summaries, evidence.judged_otherwise)


def _to_the_run(report: Report) -> Iterator[str]:
    results = report.results
    if report.shard:
        yield f"it is shard {report.shard}; merge the shards first"
    done = sum(len(result.attempts) for result in results)
    if not report.complete or done != report.planned or not results:
        yield f"it is incomplete: {done} of {report.planned} trials have a result"
    elif len({len(result.attempts) for result in results}) > 1:
        yield "some cases have more attempts than others, and --repeat gives each the same number"
    if len({result.title for result in results}) < len(results):
        yield "it has two results for one case"
    for result in results:
        if result.particulars:
            yield f"{result.title}: it is not the case as the catalogue has it"


def _to_the_summary(report: Report, family: Family, due: FamilySummary) -> Iterator[str]:
    if family not in report.target.features:
        yield f"{family}: the report does not say that the target has this family"
    if (family in SHIPPED) == (family in report.target.traits):
        yield f"{family}: a report gives the traits of each family that the suite does not ship, and of no other"
    said = report.families.get(family)
    if said is None or said.model_copy(update={"conclusion": due.conclusion}) != due:
        yield f"{family}: the report's summary does not follow from its results, which give: {due.conclusion}"


def _shortfalls(report: Report, family: Family, catalogue: Catalogue) -> Iterator[str]:
    results = {result.name: result for result in report.results if result.family == family}
    required = required_cases(family, catalogue, report.target)
    if missing := [case.name for case in required if case.name not in results]:
        more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
        count = "1 required case is" if len(missing) == 1 else f"{len(missing)} required cases are"
        yield f"{family}: {count} missing: {', '.join(missing[:5])}{more}"
    for case in required:
        if (result := results.get(case.name)) and result.verdict is Verdict.UNSUPPORTED and not is_unmeasured(result):
            yield f"{result.title}: it is required, and was not judged ({result.reason})"
    for result in (result for result in results.values() if not result.provisional):
        if any(each is Verdict.ERROR for each in (result.verdict, *(a.verdict for a in result.attempts))):
            yield f"{result.title}: it ended in error"
        if result.waivers and result.verdict is Verdict.FAIL:
            yield f"{result.title}: its failure is waived by a known-failures file"


def _remarks(report: Report, catalogue: Catalogue) -> Iterator[str]:
    cases = catalogue.cases
    if report.target.claimed_by == "suite":
        yield "the features are the suite's reading of the target, so only the core cases are required"
    for family in report.target.traits:
        yield f"{family} is not a family of the suite, and is judged by the rules that its histories record"
    listed = {
        "provisional, and not required": [f"{r.title} ({r.verdict})" for r in report.results if r.provisional],
        "about a measure that its shares lack, and not required": [r.title for r in report.results if is_unmeasured(r)],
        "not in the catalogue, and not counted": [r.name for r in report.results if r.name not in cases],
    }
    yield from (f"{what}: {', '.join(dict.fromkeys(names))}" for what, names in listed.items() if names)
    yield from (f"warning: {warning}" for warning in report.target.warnings)
