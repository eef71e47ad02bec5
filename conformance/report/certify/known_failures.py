"""The known-failures file. The docstrings become the descriptions of its JSON Schema."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from pydantic import field_validator

from conformance.files import families
from conformance.files.documents import Document, read_bytes, read_document
from conformance.files.whole import write_whole
from conformance.model.case import Case
from conformance.model.errors import HarnessError, UsageError, suggestion
from conformance.model.hardware import Family
from conformance.model.verdict import Breach, Verdict
from conformance.report.model import Report, Result, Waiver
from conformance.targets.spec.target import Target

SCHEMA_VERSION = 2
"""Version 2 added `target`."""


class KnownFailure(Document):
    """One kind of violation that one variant is known to show on one family."""

    target: str = ""
    """The name of the target that fails. An entry without one holds for whichever target is run."""
    case: str
    variant: str = "default"
    family: families.StoredFamily
    kind: Breach
    link: str = ""
    """Where the bug is tracked."""
    flaky: bool = False
    """It does not fail every time, so a pass is no surprise."""

    @property
    def subject(self) -> tuple[str, str, Family]:
        return self.case, self.variant, self.family


class KnownFailures(Document):
    """The failures that keep a run green."""

    schema_version: int
    failures: list[KnownFailure] | None = None

    @field_validator("schema_version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if not 1 <= version <= SCHEMA_VERSION:
            raise ValueError(f"this release reads versions 1 to {SCHEMA_VERSION}, not {version}")
        return version


def _entries(path: Path) -> list[KnownFailure]:
    """A file that is empty, or has only comments, lists none."""
    return read_document(path, KnownFailures, if_empty=KnownFailures(schema_version=SCHEMA_VERSION)).failures or []


def read_waivers(path: Path, catalogue: Sequence[Case], target: Target) -> dict[str, list[Waiver]]:
    """By the title of a result. An entry that could never match is a mistake, since it would hide nothing."""
    waivers: dict[str, list[Waiver]] = {}
    for index, entry in enumerate(_entries(path)):
        # Another target's entry may name a case of a package that is not installed here.
        if entry.target not in ("", target.file.name):
            continue
        where = f"{path}: failures[{index}]"
        if moved := target.moved(entry.family):
            raise UsageError(f"{where}.family: {moved}")
        variants = {case.variant: case for case in catalogue if case.id == entry.case}
        if not variants:
            hint = suggestion(entry.case, {case.id for case in catalogue})
            raise UsageError(f"{where}.case: there is no case {entry.case!r}; {hint}")
        if not (case := variants.get(entry.variant)):
            hint = suggestion(entry.variant, variants)
            raise UsageError(f"{where}.variant: {entry.case} has no variant {entry.variant!r}; {hint}")
        if entry.family not in case.families:
            raise UsageError(f"{where}.family: {case.name} runs only on {', '.join(case.families)}")
        others = waivers.setdefault(f"{case.name} [{entry.family}]", [])
        if any(other.kind is entry.kind for other in others):
            raise UsageError(f"{where}: {entry.kind} in {case.name} [{entry.family}] is given twice")
        others.append(Waiver(kind=entry.kind, link=entry.link, flaky=entry.flaky))
    return waivers


def targets_in(path: Path) -> list[str]:
    return sorted({entry.target for entry in _entries(path)} - {""})


def existing(path: Path) -> list[KnownFailure]:
    """The entries of a file that is to be written. It raises for a file of any other kind, which so survives."""
    folder = Path(os.path.realpath(path)).parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"--write-known-failures {path}: cannot write in {folder}")
    if path.exists() and not path.is_file():
        raise UsageError(f"--write-known-failures {path}: it is not a regular file")
    return _entries(path) if path.exists() else []


def write(path: Path, report: Report) -> int:
    """Brings the file up to date with what the run judged and keeps all else. Returns its number of entries."""
    before, target = existing(path), report.target.name
    results = {
        (result.case, result.variant, result.family): result
        for result in report.results
        if result.verdict in (Verdict.PASS, Verdict.FAIL) and not result.particulars
    }
    judged = {
        index: entry for index, entry in enumerate(before) if entry.target in ("", target) and entry.subject in results
    }
    shown = {index: entry for index, entry in judged.items() if entry.kind in results[entry.subject].kinds}
    gone = {index for index, entry in judged.items() if index not in shown and not entry.flaky}
    # An entry that names no target is taken for this one's only if the run was held to the file and bore it out.
    if not any(not entry.target and results[entry.subject].waivers for entry in shown.values()):
        _warn_of_kept(path, target, sorted(index for index in gone if not before[index].target))
        gone = {index for index in gone if before[index].target}
    listed = {(entry.subject, entry.kind) for entry in shown.values()}
    new = sorted({(subject, kind) for subject, result in results.items() for kind in result.kinds} - listed)

    # Imported here, since most runs write no such file.
    from conformance.files.syntax.editing import EditedYaml

    raw = read_bytes(path) if path.exists() else b""
    file = EditedYaml(raw, "failures", if_empty=f"schema_version: {SCHEMA_VERSION}")
    changes = {index: _changes(entry, results[entry.subject]) for index, entry in shown.items()}
    for index, fields in changes.items():
        file.update(index, fields)
    file.remove(gone)
    for subject, kind in new:
        entry = KnownFailure(target=target, case=subject[0], variant=subject[1], family=subject[2], kind=kind)
        file.append(entry.model_dump(mode="json", exclude={"flaky"}) | _changes(entry, results[subject]))
    if new:
        file.data["schema_version"] = SCHEMA_VERSION
    if file.was_empty or gone or new or any(changes.values()):
        try:
            write_whole(path.resolve(), file.content())
        except OSError as error:
            raise HarnessError(f"--write-known-failures {path}: cannot write it: {error.strerror}") from error
    return len(before) - len(gone) + len(new)


def _changes(entry: KnownFailure, result: Result) -> dict[str, str | bool]:
    changes: dict[str, str | bool] = {}
    if not entry.link and (upstream := [symptom.report for symptom in result.symptoms if symptom.appeared]):
        changes["link"] = upstream[0]
    if not entry.flaky and any(attempt.verdict is Verdict.PASS for attempt in result.attempts):
        changes["flaky"] = True
    return changes


def _warn_of_kept(path: Path, target: str, indices: list[int]) -> None:
    if indices:
        places = ", ".join(f"failures[{index}]" for index in indices)
        print(
            f"warning: {path}: {target} did not show {places}. An entry that names no target may be another's, and is "
            "kept; give it `target: NAME`, or delete it",
            file=sys.stderr,
        )
