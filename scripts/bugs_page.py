"""Writes `docs/bugs.md` from the causes files in `reports/`. A test fails if it differs from what this would write."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.dialects.api import parse_version
from conformance.model.errors import UsageError
from conformance.report.causes import FILE, Cause, read_causes
from conformance.report.folder import filed_runs, read_run
from conformance.report.grouping import Group, bug, grouped, tally
from conformance.report.harms import Harm
from conformance.report.releases import Release, changes, successions
from conformance.report.render import markdown as md
from conformance.report.render import wording

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Sighting:
    """One bug in one release, whose label is its page below `reports/`."""

    release: Release
    cause: Cause

    @property
    def group(self) -> Group:
        return bug(self.cause, self.release.results)


def page(reports: Path = ROOT / "reports") -> str:
    releases = []
    for run in map(read_run, filed_runs(reports)):
        label = (run.path.relative_to(reports) / run.page).as_posix()
        releases.append(Release(label, run.report, run.report.results, read_causes(run)))
    releases.sort(key=lambda release: parse_version(release.report.target.version) or (0, 0, 0))
    projects: dict[str, dict[str, list[Sighting]]] = {}
    for release in releases:
        for cause in release.causes.causes if release.causes else ():
            bugs = projects.setdefault(release.report.target.project, {})
            bugs.setdefault(cause.id, []).append(Sighting(release, cause))
    credits = " or ".join(sorted({release.causes.credit for release in releases if release.causes}))
    parts = [
        "# Bugs that the suite has found",
        f"<!-- Made by `python scripts/bugs_page.py`. Edit reports/*/*/{FILE}, not this page. -->",
        f"These are the bugs behind the failures in [the filed reports](../reports/README.md). Their causes are "
        f'{credits}.\n"None found" is the result of a search for an upstream report; nothing was sent upstream. '
        "In a command,\n[shell variables](reports.md#paths-and-secrets) stand for your build of the release.",
        _totals({project: list(bugs.values()) for project, bugs in projects.items()}),
        *_untraced(releases),
    ]
    for project in sorted(projects, key=str.lower):
        parts.append(f"## {md.text(project)}")
        for sightings in sorted(projects[project].values(), key=lambda each: list(Harm).index(_harms(each)[0])):
            parts += _account(sightings, releases)
    return "\n\n".join(parts) + "\n"


def _totals(projects: dict[str, list[list[Sighting]]]) -> str:
    named = {md.text(project): projects[project] for project in sorted(projects, key=str.lower)}
    named["**all**"] = [each for bugs in projects.values() for each in bugs]
    rows = [
        [name, str(len(bugs)), str(sum(each[-1].cause.upstream == [] for each in bugs))] for name, bugs in named.items()
    ]
    return md.table(["project", "bugs", "with no upstream report found"], rows)


def _untraced(releases: Sequence[Release]) -> Iterator[str]:
    for release in releases:
        if rest := tally([group for group in grouped(release.results, release.causes) if not group.cause]):
            yield f"Not counted: {rest} of {_link(release, release.report.target.label)}."


def _account(sightings: Sequence[Sighting], releases: Sequence[Release]) -> list[str]:
    """In the words of the newest release that has the bug."""
    cause, results = sightings[-1].cause, sightings[-1].group.results
    passing = [
        _link(newer, newer.report.target.version)
        for older, newer in successions(releases)
        if any(older is sighting.release for sighting in sightings)
        for change in changes(older, newer)
        if change.what == "fixed" and change.group.cause and change.group.cause.id == cause.id
    ]
    upstream = [md.link(wording.short_link(address), address) for address in cause.upstream or ()]
    facts = {
        "Harm": "; ".join(_harms(sightings)),
        "Seen in": ", ".join(_link(each.release, each.release.report.target.version) for each in sightings),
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
        md.block(cause.command or first[0].command, "sh"),
    ]


def _harms(sightings: Sequence[Sighting]) -> list[Harm]:
    found = {harm for sighting in sightings for harm in sighting.group.harms}
    return [harm for harm in Harm if harm in found]


def _link(release: Release, text: str) -> str:
    return md.link(f"{text} with its plugin" if release.plugin == "real" else text, f"../reports/{release.label}")


if __name__ == "__main__":
    try:
        (ROOT / "docs" / "bugs.md").write_text(page())
    except UsageError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
