"""`conformance merge`"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from conformance.catalogue import manifest
from conformance.files import latest
from conformance.files.documents import read_bytes
from conformance.files.output import Output
from conformance.files.overwriting import place_of
from conformance.files.packed import StoredFile
from conformance.files.paths import user_path
from conformance.report import companions, folder
from conformance.report.causes import FILE as CAUSES
from conformance.report.causes import read_causes
from conformance.report.certify import known_failures
from conformance.report.certify.merging import merge
from conformance.report.certify.status import exit_status
from conformance.report.folder import Run
from conformance.report.model import Result
from conformance.report.render import publishing, terminal
from conformance.report.text import printable
from conformance.running.options import declare_options

_PAGES = ("report.html", "summary.md", "junit.xml")


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("runs", type=user_path, nargs="+", metavar="DIR", help="every shard of a run, or one whole run")
    declare_options(parser.add_argument, "merge")


def run(options: Namespace, command: list[str]) -> int:
    paths = [latest.pinned(path) for path in options.runs]
    runs = [folder.read_run(path) for path in paths]
    report, output = merge(runs), Output(options.out or latest.LATEST)
    if known := options.write_known_failures:
        known_failures.existing(known)
    source = "one of the shards" if len(runs) > 1 else "the run"
    inputs = [(source, part) for path in paths for part in companions.parts_of(path)]
    if len(runs) == 1 and place_of(folder.report_file(paths[0])) == place_of(folder.report_in(output.path)):
        causes = read_causes(runs[0])
        with output.claimed(clear=False, inputs=inputs, only=_PAGES):
            publishing.write_summaries(output, report)
            publishing.write_page(output, report, causes)
    else:
        place, link = latest.destination(options.out)
        output = Output(place)
        # Listed first, so that a missing history stops the merge before the last one's output is cleared.
        evidence = {name: file for each in runs for name, file in _evidence(each).items()}
        beside = companions.companions(runs, report)
        companions.refuse_other_causes(output, beside)
        with output.claimed(inputs=inputs):
            for name, file in evidence.items():
                output.write(name, read_bytes(file))
            companions.write(output, beside)
            publishing.write_report(output, report)
            publishing.write_page(output, report, read_causes(Run(output.path, report)) if CAUSES in beside else None)
        if link:
            latest.point(link, output.path.absolute())
    terminal.show(report.model_copy(update={"results": [_to_paste(each, output.path) for each in report.results]}))
    if known:
        print(f"Known failures: {known_failures.write(known, report)} in {known}")
    print(printable(f"Catalogue: {manifest.label(report.catalogue_version)}"))
    print(f"Reports: {output.path}")
    return exit_status(report)


def _to_paste(result: Result, out: Path) -> Result:
    """A stored command has variables for local paths, which `--failed` knows or asks for."""
    if '"$' not in result.command:
        return result
    findings = ["--cases", str(out / "findings")] if (out / "findings").is_dir() else []
    command = ["conformance", "run", "--failed", str(out), *findings, "--case", result.name, "--family", result.family]
    return result.model_copy(update={"command": shlex.join(command)})


def _evidence(run: Run) -> dict[str, StoredFile]:
    trials = [attempt.folder for result in run.report.results for attempt in result.attempts if attempt.folder]
    for trial in trials:
        run.history(trial)
    return {
        f"{name}/{file.name}": file
        for name in [*trials, *run.interrupted(), "allure-results"]
        for file in run.files(name)
    }
