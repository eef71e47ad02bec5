"""Writes `docs/bugs.md` and the README's results from the causes files in `reports/`. A test fails if they differ."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.dialects.api import parse_version
from conformance.model.errors import UsageError
from conformance.model.verdict import Harm
from conformance.report.causes import FILE, Cause, read_causes
from conformance.report.folder import filed_runs, read_run
from conformance.report.grouping import Group, bug, grouped, tally
from conformance.report.releases import Release, changes, successions
from conformance.report.render import markdown as md
from conformance.report.render import wording
from conformance.targets.spec.loading import read_target_file, shipped_targets

ROOT = Path(__file__).resolve().parent.parent
RESULTS = "<!-- Made by `python scripts/bugs_page.py`. -->"
"""Stands before and after the README's table."""
_rank = list(Harm).index


@dataclass(frozen=True)
class Sighting:
    """One bug in one release, whose label is its page below `reports/`."""

    release: Release
    cause: Cause

    @property
    def group(self) -> Group:
        return bug(self.cause, self.release.results)


@dataclass(frozen=True)
class Project:
    name: str
    newest: str
    """The version of its newest filed release."""
    bugs: list[list[Sighting]]
    """The worst first."""

    @property
    def current(self) -> list[list[Sighting]]:
        """The bugs of the newest release. A target of several projects has the version of each."""
        return [each for each in self.bugs if any(self.newest in s.release.report.target.version.split() for s in each)]


def page(reports: Path = ROOT / "reports") -> str:
    releases = _releases(reports)
    projects = _projects(releases)
    credits = " or ".join(sorted({release.causes.credit for release in releases if release.causes}))
    parts = [
        "# Bugs that the suite has found",
        f"<!-- Made by `python scripts/bugs_page.py`. Edit reports/*/*/{FILE}, not this page. -->",
        f"These are the bugs behind the failures in [the filed reports](../reports/README.md). Their causes are "
        f'{credits}.\n"None found" is the result of a search for an upstream report; nothing was sent upstream. '
        "In a command,\n[shell variables](reports.md#paths-and-secrets) stand for your build of the release.",
        _totals(projects),
        *_untraced(releases),
    ]
    for project in (project for project in projects if project.bugs):
        parts.append(f"## {md.text(project.name)}")
        parts += (part for sightings in project.bugs for part in _account(sightings, releases))
    return "\n\n".join(parts) + "\n"


def readme(text: str) -> str:
    """With its table of results made anew."""
    rows = [
        [
            md.text(f"{project.name} {project.newest}"),
            str(len(project.current)),
            "".join(md.with_code(worst[-1].cause.title) for worst in project.current[:1]),
        ]
        for project in sorted(_projects(_releases(ROOT / "reports")), key=lambda project: -len(project.current))
    ]
    before, _, after = text.split(RESULTS)
    return f"{before}{RESULTS}\n\n{md.table(['newest release', 'bugs', 'one of its worst'], rows)}\n\n{RESULTS}{after}"


def _releases(reports: Path) -> list[Release]:
    """The oldest first. Two commits have an order only by a fix."""
    releases = [
        Release((run.path.relative_to(reports) / run.page).as_posix(), run.report, run.report.results, read_causes(run))
        for run in map(read_run, filed_runs(reports))
    ]
    superseded = {older.report.target.label for older, _ in successions(releases)}

    def age(release: Release) -> tuple[Sequence[int], bool, int]:
        target = release.report.target
        return parse_version(target.version) or (), target.label not in superseded, len(release.judged)

    return sorted(releases, key=age)


def _projects(releases: Sequence[Release]) -> list[Project]:
    newest: dict[str, str] = {}
    bugs: dict[str, dict[str, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
    for release in releases:
        target, causes = release.report.target, release.causes.causes if release.causes else []
        if not (causes and all(cause.project for cause in causes)):
            newest[target.project] = target.version
        for cause in causes:
            bugs[cause.project or target.project][cause.id].append(Sighting(release, cause))
    return [
        Project(name, newest.get(name, ""), sorted(bugs[name].values(), key=lambda each: _rank(_harms(each)[0])))
        for name in sorted({*newest, *bugs}, key=str.lower)
    ]


def _totals(projects: Sequence[Project]) -> str:
    counts = [
        (len(each.bugs), len(each.current), sum(sightings[-1].cause.upstream == [] for sightings in each.bugs))
        for each in projects
    ]
    names = [*(md.text(project.name) for project in projects), "**all**"]
    rows = [
        [name, *map(str, row)] for name, row in zip(names, [*counts, map(sum, zip(*counts, strict=True))], strict=True)
    ]
    return md.table(["project", "bugs", "in its newest release", "with no upstream report found"], rows)


def _untraced(releases: Sequence[Release]) -> Iterator[str]:
    for release in releases:
        if rest := tally([group for group in grouped(release.results, release.causes) if not group.cause]):
            yield f"Not counted: {rest} of {_link(release)}."


def _account(sightings: Sequence[Sighting], releases: Sequence[Release]) -> list[str]:
    """In the words of the newest release that has the bug."""
    cause, results = sightings[-1].cause, sightings[-1].group.results
    passing = [
        _link(newer)
        for older, newer in successions(releases)
        if any(older is sighting.release for sighting in sightings)
        for change in changes(older, newer)
        if change.what == "fixed" and change.group.cause and change.group.cause.id == cause.id
    ]
    upstream = [md.link(wording.short_link(address), address) for address in cause.upstream or ()]
    facts = {
        "Harm": "; ".join(_harms(sightings)),
        "Seen in": ", ".join(_link(each.release) for each in sightings),
        "Fixed in": md.text(cause.fixed_in),
        "Not seen in the next filed release": "" if cause.fixed_in else ", ".join(passing),
        "Upstream": ", ".join(upstream) or wording.no_upstream(cause),
        "Cause": md.with_code(cause.trace),
        "By hand": md.with_code(cause.steps),
    }
    first = [result for failure in cause.failures[:1] for result in results if failure.is_of(result)]
    return [
        f"### {md.with_code(cause.title)}",
        "\n".join(f"- **{name}:** {fact}" for name, fact in facts.items() if fact),
        md.block(_for_today(cause.command or first[0].command), "sh"),
    ]


def _for_today(command: str) -> str:
    """A target may have moved to another family since the run was filed."""
    for name in (name for name in shipped_targets() if f"--target {name} " in command):
        for old, new in read_target_file(name)[1].moved_families.items():
            if old not in read_target_file(name)[1].families:
                command = command.replace(f"--family {old}", f"--family {new}")
    return command


def _harms(sightings: Sequence[Sighting]) -> list[Harm]:
    found = {harm for sighting in sightings for harm in sighting.group.harms}
    return [harm for harm in Harm if harm in found]


def _link(release: Release) -> str:
    return md.link(release.label.rpartition("/")[0], f"../reports/{release.label}")


if __name__ == "__main__":
    try:
        (ROOT / "docs" / "bugs.md").write_text(page())
        (ROOT / "README.md").write_text(readme((ROOT / "README.md").read_text()))
    except UsageError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
