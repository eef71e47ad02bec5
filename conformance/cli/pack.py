"""`conformance pack`"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from conformance.files import limits
from conformance.files.actions import ACTIONS
from conformance.files.documents import read_bytes
from conformance.files.output import Output
from conformance.files.packed import ARCHIVE, pack
from conformance.files.paths import user_path
from conformance.model.errors import UsageError
from conformance.report.causes import read_causes
from conformance.report.folder import HISTORY, Run, read_run
from conformance.report.render import publishing


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("runs", type=user_path, nargs="+", metavar="DIR", help="the folder of a run")


def run(options: Namespace, command: list[str]) -> int:
    for each in [read_run(path) for path in options.runs]:
        _pack(each)
    return 0


def _pack(run: Run) -> None:
    output, causes = Output(run.path), read_causes(run)
    with output.claimed(clear=False):
        # Whatever else someone has put into a trial's folder stays there.
        files = {
            f"{trial}/{file.name}": file
            for trial in run.trials()
            for file in run.files(trial)
            if file.name in (HISTORY, ACTIONS) or file.name.endswith(".log")
        }
        # Files of one kind, side by side, compress best.
        contents = [
            (name, read_bytes(files[name])) for name in sorted(files, key=lambda name: (files[name].name, name))
        ]
        size = sum(len(content) for _, content in contents)
        if size > limits.PACKED_BYTES or len(files) > limits.PACKED_FILES:
            raise UsageError(f"{run.path / 'trials'}: {limits.TOO_MUCH_PACKED}")
        output.write(ARCHIVE, packed := pack(contents))
        for file in files.values():
            if isinstance(file, Path):
                file.unlink()
                with suppress(OSError):
                    file.parent.rmdir()
                    file.parent.parent.rmdir()
        publishing.write_page(output, run.report, causes)
    print(f"{run.path / ARCHIVE}: {len(files)} files of {size / 1e6:.2f} MB, in {len(packed) / 1e6:.2f} MB")
