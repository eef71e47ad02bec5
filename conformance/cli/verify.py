"""`conformance verify`"""

from argparse import ArgumentParser, Namespace

from conformance.catalogue import manifest
from conformance.files.paths import user_path
from conformance.model.errors import UsageError
from conformance.model.hardware import Family
from conformance.report.certify.verification import verify
from conformance.report.folder import read_run
from conformance.report.model import FamilySummary
from conformance.report.text import printable


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=user_path, metavar="DIR", help="the folder of a run")
    only = "answer for this family alone; all the evidence is checked still"
    parser.add_argument("--family", action="append", default=[], metavar="NAME", help=only)
    parser.epilog = "The exit status is 0 only if the run is accepted and each family in it is conformant."


def run(options: Namespace, command: list[str]) -> int:
    filed = read_run(options.folder)
    report = filed.report
    for absent in (family for family in options.family if family not in report.families):
        raise UsageError(f"--family {absent}: {options.folder} ran only {', '.join(report.families) or 'no family'}")
    findings = verify(filed)
    shortfalls = {f: found for f, found in findings.shortfalls.items() if f in (options.family or [f])}
    catalogue = manifest.label(report.catalogue_version)
    subject = f"the run of {report.target.label} on Kubernetes {report.kubernetes} with catalogue {catalogue}"
    if findings.objections or all(shortfalls.values()):
        _say(f"Refused: {subject}", *findings.objections, *(line for found in shortfalls.values() for line in found))
        return 1
    audited = sum(bool(a.folder) for r in report.results if r.family in shortfalls for a in r.attempts)
    accepted = [family for family, found in shortfalls.items() if not found]
    whole = len(accepted) == len(shortfalls)
    complete = "is complete" if len(accepted) == len(report.families) else f"is complete for {' and '.join(accepted)}"
    answer = "Accepted" if whole else "Partly accepted"
    lines = [f"{answer}: {subject} {complete}, and its {audited} histories give its verdicts"]
    if findings.judged_otherwise:
        lines[0] += f" by that catalogue; today's audit judges {len(findings.judged_otherwise)} of the run's otherwise"
    for family in dict.fromkeys(options.family or [*report.target.features, *report.families]):
        if found := shortfalls.get(family):
            lines += [f"{family}: refused", *(f"  {line}" for line in found)]
        else:
            lines.append(_conclusion(family, findings.summaries.get(family)))
    _say(*lines, *findings.remarks, *(f"judged otherwise today: {each}" for each in findings.judged_otherwise))
    return 0 if whole and all(report.families[family].standing == "conformant" for family in accepted) else 1


def _conclusion(family: Family, summary: FamilySummary | None) -> str:
    if summary is None:
        return f"{family}: not run"
    return f"{family}: {summary.conclusion}; features passed: {', '.join(summary.features_passed) or 'none'}"


def _say(*lines: str) -> None:
    print(printable("\n  ".join(lines)))
