"""`conformance merge`"""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from conformance.catalogue import manifest
from conformance.files import latest
from conformance.files.documents import read_bytes
from conformance.files.output import Output
from conformance.files.packed import ARCHIVE, PACKED_REPORT, PackedFile, StoredFile
from conformance.files.paths import user_path
from conformance.model.errors import UsageError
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
_OF_A_HUNT = ("findings", "coverage.json")


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("runs", type=user_path, nargs="+", metavar="DIR", help="every shard of a run, or one whole run")
    declare_options(parser.add_argument, "merge")


def run(options: Namespace, command: list[str]) -> int:
    paths = [latest.pinned(path) for path in options.runs]
    runs = [folder.read_run(path) for path in paths]
    report, output = merge(runs), Output(options.out or latest.LATEST)
    if known := options.write_known_failures:
        known_failures.existing(known)
    files = [folder.report_file(path) for path in paths]
    if len(runs) == 1 and _place(files[0]) == _place(folder.report_in(output.path)):
        _keep_inputs([files[0].resolve()], output, _PAGES)
        causes = read_causes(runs[0])
        with output.claimed(clear=False):
            publishing.write_summaries(output, report)
            publishing.write_page(output, report, causes)
    else:
        place, link = latest.destination(options.out)
        output = Output(place)
        if any(each.path.resolve() == output.path.resolve() for each in runs):
            holds = "this is one of the shards" if len(runs) > 1 else f"it holds {files[0]} and its evidence"
            raise UsageError(f"--out {output.path}: {holds}; choose another folder")
        # Listed first, so that a missing history stops the merge before the last one's output is cleared.
        evidence = {name: file for each in runs for name, file in _evidence(each).items()}
        sources = {file.archive if isinstance(file, PackedFile) else file for file in evidence.values()}
        replaced = ("report.json", PACKED_REPORT, *_PAGES, "trials", ARCHIVE, "allure-results", *_OF_A_HUNT)
        beside = companions.companions(runs, report)
        companions.refuse_other_causes(output, beside)
        _keep_inputs([*files, *sorted(sources)], output, replaced)
        with output.claimed():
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


def _keep_inputs(inputs: Sequence[Path], output: Output, names: Sequence[str]) -> None:
    """Refuses an output whose files or folders of these names are, or hold, an input or a link on the way to one."""
    replaced = {_place(output.path / name) for name in names}
    replaced |= {path.resolve() for path in replaced if path.is_dir()}
    for file in inputs:
        if any(place.is_relative_to(path) for place in _way_to(file) for path in replaced):
            raise UsageError(
                f"--out {output.path}: writing there would replace the input {file}; choose another folder"
            )


def _place(path: Path) -> Path:
    """Where the name itself is, also if it is a link."""
    return path.parent.resolve() / path.name


def _way_to(file: Path) -> Iterator[Path]:
    yield (place := _place(file))
    while place.is_symlink():
        yield (place := _place(place.parent / place.readlink()))


def _evidence(run: Run) -> dict[str, StoredFile]:
    trials = [attempt.folder for result in run.report.results for attempt in result.attempts if attempt.folder]
    for trial in trials:
        run.history(trial)
    return {
        f"{name}/{file.name}": file
        for name in [*trials, *run.interrupted(), "allure-results"]
        for file in run.files(name)
    }
