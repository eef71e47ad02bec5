"""`conformance verify`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from conformance.catalogue import finding
from conformance.report.certify.verification import objections
from conformance.report.folder import read_run
from conformance.report.text import printable


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder of a run")
    parser.epilog = "The exit status is 0 only if the run is accepted and each family in it is conformant."


def run(options: Namespace, command: list[str]) -> int:
    filed = read_run(options.folder)
    report, found = filed.report, objections(filed, finding.catalogue(), finding.version())
    subject = f"the run of {report.target.label} on Kubernetes {report.kubernetes}"
    if found:
        print(printable("\n  ".join([f"Refused: {subject}", *found])))
        return 1
    audited = sum(bool(attempt.folder) for result in report.results for attempt in result.attempts)
    lines = [f"Accepted: {subject} is complete, and its {audited} histories give its verdicts"]
    for family in dict.fromkeys([*report.target.features, *report.families]):
        if summary := report.families.get(family):
            lines.append(
                f"{family}: {summary.conclusion}; features passed: {', '.join(summary.features_passed) or 'none'}"
            )
        else:
            lines.append(f"{family}: not run")
    if report.target.claimed_by == "suite":
        lines.append("the features are the suite's reading of the target, so only the core cases bind it")
    lines += [f"warning: {warning}" for warning in report.target.warnings]
    print(printable("\n  ".join(lines)))
    return 0 if all(summary.standing == "conformant" for summary in report.families.values()) else 1
