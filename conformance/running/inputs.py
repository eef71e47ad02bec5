"""Keeps what a run writes away from what it reads."""

import os
from pathlib import Path

from conformance.hunt.case_files import known_files
from conformance.model.errors import UsageError
from conformance.report.folder import report_file
from conformance.running.options import Options
from conformance.targets.spec.target import Target

Inputs = list[tuple[str, Path]]
_KNOWN_FAILURES = ("--known-failures", "--write-known-failures")


def read_by(options: Options, target: Target) -> Inputs:
    """Each with its option. A file of known failures that is to be written counts, since it is updated."""
    read = [(flag, path) for flag, path in options.paths() if flag not in ("--out", "--failed", "--resume")]
    read.append(("--target", target.path))
    read += [("--known", file) for folder in options.known for file in known_files(folder)]
    for each in filter(None, (target, target.upgrade)):
        texts = {name: value for name, value in each.settings.items() if isinstance(value, str)}
        paths = {name: text for name, text in texts.items() if text.startswith("/") and os.path.exists(text)}  # noqa: PTH110 - it never raises
        read += [(f"--set {name}", Path(text)) for name, text in paths.items()]
    if failed := options.failed:
        report = report_file(failed)
        # A report is worth little without its histories.
        read += [("--failed", path) for path in (report, report.resolve().with_name("trials")) if path.exists()]
    if (written := options.write_known_failures) and written.exists():
        for flag, path in read:
            if flag not in _KNOWN_FAILURES and path.exists() and path.samefile(written):
                raise UsageError(f"--write-known-failures {written}: it is the file of {flag}; choose another name")
    return read
