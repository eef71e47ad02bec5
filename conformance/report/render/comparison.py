"""Several runs side by side, as tables that any format can show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.catalogue import manifest
from conformance.model.hardware import Family
from conformance.model.verdict import Harm
from conformance.report.causes import read_causes
from conformance.report.folder import Run
from conformance.report.grouping import grouped, tally
from conformance.report.model import Report, Result
from conformance.report.releases import Release, changes, successions, unordered
from conformance.report.render import markdown as md
from conformance.report.render import pages, wording

_NOTES = [
    "Time to start is the median from a pod's creation to its first container, where there is room. Time to reuse is "
    "the median from the end of a holder to the start of the pod that waited. Both depend on the host and its load.",
    "A dash is a case that the run did not have, and a star marks a case whose verdicts differ.",
]


@dataclass(frozen=True)
class Entrant:
    run: Run
    home: Path
    """Where its folder is, as seen from the page."""


@dataclass(frozen=True)
class Cell:
    text: str
    look: str = ""
    """A verdict, a status, a change, or `prose` for text that needs room."""
    link: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]]
    note: str = ""
    summary: bool = False
    """Where such a table is too wide, each row becomes a list of what it has."""


@dataclass(frozen=True)
class Comparison:
    notes: list[str]
    tables: list[Table]
    broke: bool = False
    """Whether a case passed on an older run and failed on a newer one."""


def compare(
    entrants: Sequence[Entrant],
    *,
    families: Sequence[Family],
    differences: bool = False,
    based: bool = False,
) -> Comparison:
    """With `differences`, only the cases whose verdicts differ are shown. With `based`, the first is the oldest."""
    named = dict(zip(_labels(entrants), entrants, strict=True))
    reports = {label: entrant.run.report for label, entrant in named.items()}
    notes = list(_NOTES)
    if len({report.catalogue_version for report in reports.values()}) > 1:
        notes.append(
            "The runs used different catalogues. Each was judged by its own, and a later one has stricter rules, "
            "so a verdict may differ although the target does not. A case whose meaning changed is marked as revised."
        )
    for label, report in reports.items():
        if manifest.find(report.catalogue_version) is None:
            notes.append(f"{label}: {manifest.unknown(report.catalogue_version)}. It is shown as it was stored.")
    notes += [f"{label}: {wording.extent(report)}." for label, report in reports.items() if wording.extent(report)]
    matrices = [matrix for family in families if (matrix := _matrix(family, reports, differences)).rows]
    if differences and not matrices:
        notes.append("No case has differing verdicts.")
    releases = [
        Release(label, report, [r for r in report.results if r.family in families], read_causes(named[label].run))
        for label, report in reports.items()
    ]
    pairs = [(releases[0], newer) for newer in releases[1:]] if based else list(successions(releases))
    summaries = [_harms(releases), _changes(pairs), *([] if based else [_unordered(releases)])]
    tables = [*(table for table in summaries if table.rows), _statuses(named, families), *matrices, _setups(reports)]
    return Comparison(notes, tables, any(change.what == "broke" for pair in pairs for change in changes(*pair)))


def as_markdown(comparison: Comparison) -> str:
    def shown(cell: Cell) -> str:
        text = md.link(cell.text, cell.link) if cell.link else md.text(cell.text)
        return f"**{text}**" if cell.look in ("fail", "error", "not conformant", "broke") else text

    parts = ["# Conformance reports compared", "Written by `conformance compare`."]
    for table in comparison.tables:
        rows = [list(map(shown, row)) for row in table.rows]
        parts += [f"## {table.title}", md.text(table.note), md.table(list(map(md.text, table.header)), rows)]
    parts += ["## Notes", *map(md.text, comparison.notes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_html(comparison: Comparison) -> str:
    return pages.fill("comparison.html", comparison=comparison)


def _labels(entrants: Sequence[Entrant]) -> list[str]:
    """The target's name and version, and for those that share them, whatever first tells them apart."""
    details: list[Callable[[Entrant], str]] = [
        lambda entrant: entrant.run.path.resolve().name,
        lambda entrant: f"{entrant.run.report.began:%Y-%m-%d %H:%M}",
        lambda entrant: f"run {[id(each) for each in entrants].index(id(entrant)) + 1}",
    ]
    labels = []
    for entrant in entrants:
        label = entrant.run.report.target.label
        alike = [other for other in entrants if other.run.report.target.label == label]
        telling = next(detail for detail in details if len(set(map(detail, alike))) == len(alike))
        plain = len(alike) == 1 or telling(entrant) == entrant.run.report.target.version
        labels.append(label if plain else f"{label} ({telling(entrant)})")
    return labels


def _harms(releases: Sequence[Release]) -> Table:
    found = [(release, grouped(release.results, release.causes)) for release in releases if release.results]
    harms = [harm for harm in Harm if any(harm in group.harms for _, groups in found for group in groups)]
    rows = []
    for release, groups in found:
        counts = [tally([group for group in groups if harm in group.harms]) for harm in harms]
        judged = f"{len(release.judged)} on {', '.join(dict.fromkeys(r.family for r in release.results))}"
        extent = "; ".join(filter(None, [judged, wording.extent(release.report)]))
        cells = (Cell(count, "harmed") if count else Cell("-", "absent") for count in counts)
        rows.append([Cell(release.label), Cell(tally(groups) or "none"), Cell(extent), *cells])
    note = "A run that judged fewer cases had fewer chances to fail. A bug or a failure counts under each of its harms."
    if credits := sorted({release.causes.credit for release, _ in found if release.causes}):
        note += f" Bugs are counted from the causes files, which are {' or '.join(credits)}."
    if any(not group.cause for _, groups in found for group in groups):
        note += " Untraced failures are no count of bugs: one bug can fail many cases."
    header = ["Run", "Found", "Cases judged", *(harm.capitalize() for harm in harms)]
    return Table("Harms by scheduler", header, rows, note, summary=True)


def _unordered(releases: Sequence[Release]) -> Table:
    rows = [[Cell(release.label), Cell(", ".join(others), "prose")] for release, others in unordered(releases)]
    note = (
        "Their versions do not say which is the newer, so no difference between them counts as a change. "
        "If you know which is the older, name its run with --base."
    )
    return Table("Runs that cannot be ordered", ["Run", "May be older or newer than"], rows, note, summary=True)


def _changes(pairs: Sequence[tuple[Release, Release]]) -> Table:
    rows = []
    for older, newer in pairs:
        before, after = older.report.target, newer.report.target
        plain = before.name == after.name and before.version != after.version
        span = f"{older.label} to {after.version if plain else newer.label}"
        if unlike := _unlike(older.report, newer.report):
            span += f" (with another {' and '.join(unlike)})"
        found = changes(older, newer)
        for change in found:
            group = change.group
            texts = [group.title.replace("`", ""), "; ".join(group.harms), ", ".join(r.title for r in group.results)]
            rows.append([Cell(span), Cell(change.what, change.what), *(Cell(text, "prose") for text in texts)])
        if not found:
            shared = f"No verdict changed. Cases in common: {len(older.judged.keys() & newer.judged.keys())}"
            rows.append([Cell(span), Cell("none"), Cell(shared), Cell(""), Cell("")])
    note = "Among the cases that both runs judged. A race can pass by luck, so repeat a case before you rely on it."
    header = ["Releases", "Change", "What", "Harm", "Cases"]
    return Table("What a newer release fixed or broke", header, rows, note, summary=True)


def _unlike(one: Report, other: Report) -> list[str]:
    """What else than the target could have changed a verdict."""
    families = one.families.keys() & other.families.keys()
    differs = {
        "catalogue": one.catalogue_version != other.catalogue_version,
        "Kubernetes": one.kubernetes != other.kubernetes,
        "kind of device plugin": any(one.families[f].components != other.families[f].components for f in families),
        "set of Helm values": one.target.values != other.target.values,
        "time scale": one.timeout_scale != other.timeout_scale,
    }
    return [name for name, holds in differs.items() if holds]


def _statuses(named: dict[str, Entrant], families: Sequence[Family]) -> Table:
    rows = []
    for label, entrant in named.items():
        report = entrant.run.report
        for family, summary in ((f, summary) for f, summary in report.families.items() if f in families):
            results = [result for result in report.results if result.family == family]
            rest = [wording.counts(results), *map(wording.seconds, (summary.time_to_start, summary.time_to_reuse))]
            name = Cell(label, link=str(entrant.home / entrant.run.page))
            rows.append([name, Cell(family), Cell(summary.standing, summary.standing), *map(Cell, rest)])
    return Table("Status", ["Run", "Family", "Status", "Results", "Time to start", "Time to reuse"], rows)


def _matrix(family: Family, reports: dict[str, Report], differences: bool) -> Table:
    columns = {
        label: results
        for label, report in reports.items()
        if (results := {r.title.replace(f" [{family}]", ""): r for r in report.results if r.family == family})
    }
    cases = {name: result for results in columns.values() for name, result in results.items()}
    rows = []
    for name, case in sorted(cases.items(), key=lambda entry: not entry[1].founding):
        found = [results.get(name) for results in columns.values()]
        differs = len({result.verdict for result in found if result}) > 1
        revised = len({result.revision for result in found if result}) > 1
        title = name + (" (revised)" if revised else "") + (" *" if differs else "")
        if differs or not differences:
            rows.append([Cell(title), Cell(case.feature or "core"), *map(_verdict, found)])
    return Table(f"Cases on {family}", ["Case", "Core or feature", *columns], rows)


def _verdict(result: Result | None) -> Cell:
    if result is None:
        return Cell("-", "absent")
    return Cell(wording.outcome(result) + f": {', '.join(result.kinds)}" * bool(result.kinds), result.verdict)


def _setups(reports: dict[str, Report]) -> Table:
    rows = [
        [
            label,
            f"{report.began:%Y-%m-%d}",
            f"{report.kubernetes}, {report.cluster}",
            f"{report.suite_version}, {manifest.label(report.catalogue_version)}",
            "; ".join(dict.fromkeys(f"{host.jobs} jobs on {host.cpus} CPUs" for host in report.hosts)),
            report.target.claimed_by,
            "; ".join(dict.fromkeys(_stand_ins(report))),
        ]
        for label, report in reports.items()
    ]
    header = ["Run", "Date", "Kubernetes", "Suite, catalogue", "Load", "Features claimed by", "Not real"]
    return Table("What was tested", header, [list(map(Cell, row)) for row in rows])


def _stand_ins(report: Report) -> list[str]:
    parts = [(name, how) for summary in report.families.values() for name, how in summary.components.items()]
    return sorted(f"{name} {how}" for name, how in parts if how != "real")
