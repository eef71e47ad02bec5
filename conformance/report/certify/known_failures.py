"""The known-failures file. The docstrings become the descriptions of its JSON Schema."""

import os
from collections.abc import Sequence
from pathlib import Path

import yaml
from pydantic import field_validator

from conformance.files.documents import Document, read_document
from conformance.model.case import Case
from conformance.model.errors import UsageError, suggestion
from conformance.model.hardware import Family
from conformance.model.verdict import Breach, Verdict
from conformance.report.model import Report, Result, Waiver

SCHEMA_VERSION = 1


class KnownFailure(Document):
    """One kind of violation that one variant is known to show on one family."""

    case: str
    variant: str = "default"
    family: Family
    kind: Breach
    link: str = ""
    """Where the bug is tracked."""
    flaky: bool = False
    """It does not fail every time, so a pass is no surprise."""

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.case, self.variant, self.family


class KnownFailures(Document):
    """The failures that keep a run green."""

    schema_version: int
    failures: list[KnownFailure] | None = None

    @field_validator("schema_version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if version != SCHEMA_VERSION:
            raise ValueError(f"this release reads version {SCHEMA_VERSION}, not {version}")
        return version


def read_waivers(path: Path, catalogue: Sequence[Case]) -> dict[str, list[Waiver]]:
    """By the title of a result. An entry that could never match is a mistake, since it would hide nothing."""
    waivers: dict[str, list[Waiver]] = {}
    for index, entry in enumerate(read_document(path, KnownFailures).failures or []):
        where = f"{path}: failures[{index}]"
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


def existing(path: Path) -> list[KnownFailure]:
    """The entries of a file that is to be written. It raises for a file of any other kind, which so survives."""
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise UsageError(f"--write-known-failures {path}: cannot write in {path.parent}")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return []
    return read_document(path, KnownFailures).failures or []


def write(path: Path, report: Report) -> int:
    """Brings the file up to date with what the run judged, and returns its number of entries."""
    results = {
        (result.case, result.variant, result.family): result
        for result in report.results
        if result.verdict in (Verdict.PASS, Verdict.FAIL) and not (result.point or result.mutant)
    }
    before = {(entry.subject, entry.kind): entry for entry in existing(path)}
    after = {key: entry for key, entry in before.items() if entry.flaky or entry.subject not in results}
    for subject, result in results.items():
        for kind in result.kinds:
            after[subject, kind] = _entry(result, kind, before.get((subject, kind)))
    entries = [
        after[key].model_dump(mode="json", exclude=set() if after[key].flaky else {"flaky"}) for key in sorted(after)
    ]
    text = yaml.safe_dump({"schema_version": SCHEMA_VERSION, "failures": entries}, sort_keys=False, allow_unicode=True)
    partial = path.resolve().with_name(f".{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path.resolve())
    return len(entries)


def _entry(result: Result, kind: Breach, old: KnownFailure | None) -> KnownFailure:
    upstream = next((symptom.report for symptom in result.symptoms if symptom.appeared), "")
    return KnownFailure(
        case=result.case,
        variant=result.variant,
        family=result.family,
        kind=kind,
        link=(old and old.link) or upstream,
        flaky=bool(old and old.flaky) or any(attempt.verdict is Verdict.PASS for attempt in result.attempts),
    )
