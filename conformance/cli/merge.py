"""`conformance merge`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from conformance.catalogue import finding
from conformance.files.output import Output
from conformance.model.errors import UsageError
from conformance.report import folder
from conformance.report.certify import known_failures
from conformance.report.certify.merging import merge
from conformance.report.certify.status import exit_status
from conformance.report.folder import Run
from conformance.report.render import publishing, terminal
from conformance.running.options import DEFAULT_OUT, declare_known_failures_out


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("runs", type=Path, nargs="+", metavar="DIR", help="every shard of a run, or one whole run")
    parser.add_argument("--out", type=Path, default=DEFAULT_OUT, metavar="DIR", help=f"(default: {DEFAULT_OUT})")
    declare_known_failures_out(parser.add_argument)


def run(options: Namespace, command: list[str]) -> int:
    runs = [folder.read_run(path) for path in options.runs]
    report, output = merge(runs, finding.catalogue(), finding.version()), Output(options.out)
    in_place = any(each.path.resolve() == output.path.resolve() for each in runs)
    if in_place and len(runs) > 1:
        raise UsageError(f"--out {output.path}: this is one of the shards; choose another folder")
    if known := options.write_known_failures:
        known_failures.existing(known)
    # Listed first, so that a missing history stops the merge before the last one's output is cleared.
    evidence = {} if in_place else {name: file for each in runs for name, file in _evidence(each).items()}
    with output.claimed(clear=not in_place):
        for name, file in evidence.items():
            output.write(name, file.read_bytes())
        publishing.write_report(output, report)
        publishing.write_page(output, report)
    terminal.show(report)
    if known:
        print(f"Known failures: {known_failures.write(known, report)} in {known}")
    print(f"Reports: {output.path}")
    return exit_status(report)


def _evidence(run: Run) -> dict[str, Path]:
    trials = [attempt.folder for result in run.report.results for attempt in result.attempts if attempt.folder]
    for trial in trials:
        run.history(trial)
    return {f"{name}/{file.name}": file for name in [*trials, "allure-results"] for file in run.files(name)}
