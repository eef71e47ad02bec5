"""Keeps what a run writes away from what it reads."""

import os
from pathlib import Path

from conformance.files.overwriting import Input, first_lost
from conformance.model.errors import UsageError
from conformance.report.companions import parts_of
from conformance.running.options import Options
from conformance.search.case_files import known_files
from conformance.targets.spec.target import Target

_KNOWN_FAILURES = ("--known-failures", "--write-known-failures")


def read_by(options: Options, target: Target) -> list[Input]:
    """Each with its option. A file of known failures that is to be written counts, since it is updated."""
    read = [(flag, path) for flag, path in options.paths() if flag not in ("--out", "--failed", "--resume")]
    read.append(("--target", target.path))
    read += [("--known", file) for folder in options.known for file in known_files(folder)]
    for each in filter(None, (target, target.upgrade)):
        texts = {name: value for name, value in each.settings.items() if isinstance(value, str)}
        paths = {name: text for name, text in texts.items() if text.startswith("/") and os.path.exists(text)}  # noqa: PTH110 - it never raises
        read += [(f"--set {name}", Path(text)) for name, text in paths.items()]
    read += [("--failed", part) for part in (parts_of(options.failed) if options.failed else ())]
    others = [each for each in read if each[0] not in _KNOWN_FAILURES]
    if (written := options.write_known_failures) and (lost := first_lost(others, [written])):
        raise UsageError(f"--write-known-failures {written}: it is the file of {lost[0]}; choose another name")
    return read
