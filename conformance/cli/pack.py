"""`conformance pack`"""

import lzma
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from conformance.files import latest, limits
from conformance.files.documents import read_bytes
from conformance.files.histories import ACTIONS
from conformance.files.output import Output
from conformance.files.packed import ARCHIVE, PACKED_REPORT, SMALLEST, StoredFile, pack
from conformance.files.paths import user_path
from conformance.model.errors import UsageError
from conformance.report import companions
from conformance.report.causes import read_causes
from conformance.report.folder import HISTORY, Run, read_run
from conformance.report.render import publishing, summary


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("runs", type=user_path, nargs="+", metavar="DIR", help="the folder of a run")
    copy = "leave the run as it is, and write a copy to file: its report, summary, histories, causes and findings"
    parser.add_argument("--out", type=user_path, metavar="DIR", help=copy)


def run(options: Namespace, command: list[str]) -> int:
    if options.out and len(options.runs) > 1:
        raise UsageError(f"--out {options.out}: it takes one run; `conformance merge` joins shards")
    if options.out:
        _copy(options.runs[0], options.out)
    else:
        for each in [read_run(path) for path in options.runs]:
            _pack(each)
    return 0


def _pack(run: Run) -> None:
    output, causes = Output(run.path), read_causes(run)
    with output.claimed(clear=False):
        # Whatever else someone has put into a trial's folder stays there.
        files = _files(run, lambda name: name in (HISTORY, ACTIONS) or name.endswith(".log"))
        _write_archive(output, _contents(run, files), lzma.PRESET_DEFAULT)
        for file in files.values():
            if isinstance(file, Path):
                file.unlink()
                with suppress(OSError):
                    file.parent.rmdir()
                    file.parent.parent.rmdir()
        publishing.write_page(output, run.report, causes)


def _copy(path: Path, out: Path) -> None:
    run = read_run(path)
    place, link = latest.destination(out)
    output, histories = Output(place), _contents(run, _files(run, lambda name: name == HISTORY))
    beside = companions.companions([run], run.report)
    companions.refuse_other_causes(output, beside)
    with output.claimed(inputs=[("the run", part) for part in companions.parts_of(path)]):
        _write_archive(output, histories, SMALLEST)
        output.write(PACKED_REPORT, lzma.compress(run.report.as_json().encode(), preset=SMALLEST))
        output.write("summary.md", summary.render(run.report))
        companions.write(output, beside)
    if link:
        latest.point(link, place.absolute())
    print(f"The logs, each {ACTIONS} and the other pages stay in {run.path} alone")


def _files(run: Run, wanted: Callable[[str], bool]) -> dict[str, StoredFile]:
    return {f"{trial}/{file.name}": file for trial in run.trials() for file in run.files(trial) if wanted(file.name)}


def _contents(run: Run, files: dict[str, StoredFile]) -> dict[str, bytes]:
    # Files of one kind, side by side, compress best.
    contents = {name: read_bytes(files[name]) for name in sorted(files, key=lambda name: (files[name].name, name))}
    if sum(map(len, contents.values())) > limits.PACKED_BYTES or len(contents) > limits.PACKED_FILES:
        raise UsageError(f"{run.path / 'trials'}: {limits.TOO_MUCH_PACKED}")
    return contents


def _write_archive(output: Output, contents: dict[str, bytes], preset: int) -> None:
    output.write(ARCHIVE, packed := pack(contents.items(), preset))
    size = sum(map(len, contents.values()))
    print(f"{output.path / ARCHIVE}: {len(contents)} files of {size / 1e6:.2f} MB, in {len(packed) / 1e6:.2f} MB")
