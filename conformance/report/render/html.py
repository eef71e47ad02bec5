"""`report.html`: one file that needs nothing beside it."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from conformance.devices.families import in_order
from conformance.files.packed import ARCHIVE, PackedFile, StoredFile
from conformance.model.errors import UsageError
from conformance.model.hardware import Family
from conformance.report.causes import Causes
from conformance.report.folder import Run
from conformance.report.grouping import grouped, tally
from conformance.report.model import Result
from conformance.report.render import narrative, pages, wording
from conformance.report.render.filters import Filters
from conformance.report.render.timeline import Timeline, timeline

_LOG_BUDGET = 300_000
"""Bytes of logs in one page. The results that need attention share them."""
_LONGEST_LOG, _MOST_LINES, _LONGEST_LINE = 12_000, 150, 600


@dataclass
class Section:
    anchor: str
    result: Result
    noted: bool
    timeline: Timeline | None = None
    words: str = ""
    events: str = ""
    logs: dict[str, str] = field(default_factory=dict)
    """The end of each, by its file's name. Empty where the page only links to it."""
    archive: str = ""
    """The file that holds the logs, if they are packed."""
    trouble: str = ""


def render(run: Run, causes: Causes | None = None) -> str:
    results = run.report.results
    groups = grouped(results, causes)
    leading = {"causes": causes, "groups": groups, "tally": tally(groups), "filters": Filters(results)}
    return pages.fill("report.html", **leading, **_contents(run))


def _contents(run: Run) -> dict[str, object]:
    report = run.report
    noted = wording.needs_attention(report)
    order = {result.title: result for result in [*noted, *report.results]}
    share = _LOG_BUDGET // max(len(noted), 1)
    sections = [_section(run, r, f"r{n}", share * (n < len(noted))) for n, r in enumerate(order.values())]
    by_title = {section.result.title: section for section in sections}
    rows: dict[str, dict[Family, Section]] = {}
    for result in report.results:
        name = " ".join(filter(None, [result.name, result.particulars]))
        rows.setdefault(name, {})[result.family] = by_title[result.title]
    families = in_order(family for cells in rows.values() for family in cells)
    anchors = {title: section.anchor for title, section in by_title.items()}
    return {"report": report, "sections": sections, "rows": rows, "families": families, "anchors": anchors}


def _section(run: Run, result: Result, anchor: str, log_bytes: int) -> Section:
    section = Section(anchor, result, noted=bool(log_bytes))
    if not result.evidence:
        return section
    logs = run.logs(result.evidence)
    section.archive = ARCHIVE if any(isinstance(log, PackedFile) for log in logs) else ""
    section.logs = {log.name: _end_of(log, min(log_bytes // len(logs), _LONGEST_LOG)) for log in logs}
    try:
        history = run.history(result.evidence)
        section.timeline = timeline(history, result.violations)
        section.words = _listed(narrative.words(history))
        marked = [(violation.at, f"VIOLATION: {violation.kind}") for violation in result.violations]
        told = [*narrative.events(history), *marked] if section.noted else narrative.steps(history)
        section.events = _listed(sorted(told, key=lambda line: line[0]))
    except (UsageError, KeyError):
        # The error names a local path, and the verdicts are worth a page without it.
        section.trouble = f"{result.evidence}/history.jsonl is missing or damaged."
    return section


def _listed(entries: Iterable[tuple[float, str]]) -> str:
    lines = [f"{at:5.1f} s  {text[:_LONGEST_LINE]}" for at, text in entries]
    if len(lines) > _MOST_LINES:
        lines = [f"[{len(lines) - _MOST_LINES} earlier lines are left out]", *lines[-_MOST_LINES:]]
    return "\n".join(lines)


def _end_of(log: StoredFile, size: int) -> str:
    if not size:
        return ""
    with io.BytesIO(log.content) if isinstance(log, PackedFile) else log.open("rb") as content:
        skipped = content.seek(max(0, content.seek(0, os.SEEK_END) - size))
        text = content.read().decode(errors="replace")
    return f"[{skipped} earlier bytes are left out]\n{text}" if skipped else text
