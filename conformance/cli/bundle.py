"""`conformance bundle`"""

import zipfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from conformance.catalogue.finding import same_report
from conformance.files.histories import ACTIONS
from conformance.files.latest import LATEST
from conformance.files.paths import user_path
from conformance.files.whole import write_whole
from conformance.model.errors import UsageError, suggestion
from conformance.model.verdict import Verdict
from conformance.report.bundle.archive import MARK, bundle
from conformance.report.folder import read_run
from conformance.report.model import Report, Result


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=user_path, nargs="?", default=LATEST, metavar="DIR", help=f"a run (default: {LATEST})")
    add("--case", action="append", default=[], metavar="ID[/VARIANT]|URL", help="this case (default: each failure)")
    add("--family", action="append", default=[], metavar="NAME", help="only this family")
    add("--out", type=user_path, default=Path("bundle.zip"), metavar="FILE", help="(default: bundle.zip)")


def run(options: Namespace, command: list[str]) -> int:
    filed = read_run(options.folder)
    results = [r for r in _chosen(filed.report, options.case) if r.family in (options.family or [r.family])]
    if not results:
        raise UsageError(f"{options.folder}: nothing to bundle: no chosen case failed; --case names any other")
    content = bundle(filed, results)
    try:
        if options.out.exists() and not _is_bundle(options.out):
            raise UsageError(f"--out {options.out}: it exists and is not a bundle; choose another name")
        write_whole(options.out.resolve(), content)
    except OSError as error:
        raise UsageError(f"--out {options.out}: cannot write it: {error.strerror}") from error
    print(f"Wrote {options.out} with {len(results)} of {len(filed.report.results)} results; its issue.md is the text")
    if lacking := sum(bool(r.evidence) and filed.actions(r.evidence) is None for r in results):
        print(f"Without manifests and kubectl commands: {lacking} of them, whose trials have no {ACTIONS}")
    return 0


def _chosen(report: Report, names: list[str]) -> list[Result]:
    def named(result: Result, name: str) -> bool:
        cited = any(same_report(name, symptom.report) for symptom in result.symptoms)
        return cited or name in (result.case, f"{result.case}/{result.variant}")

    for name in names:
        if not any(named(result, name) for result in report.results):
            hint = suggestion(name, {result.name for result in report.results})
            raise UsageError(f"--case {name}: the report has no such case; {hint}")
    if not names:
        return [result for result in report.results if result.verdict is Verdict.FAIL]
    return [result for result in report.results if any(named(result, name) for name in names)]


def _is_bundle(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return archive.comment == MARK
