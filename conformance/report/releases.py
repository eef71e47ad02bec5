"""What changed from one release of a target to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

from conformance.model.builds import precedes, rank
from conformance.model.verdict import Verdict
from conformance.report.causes import Causes
from conformance.report.grouping import Group, grouped
from conformance.report.model import Report, Result


@dataclass(frozen=True)
class Release:
    label: str
    report: Report
    results: Sequence[Result]
    """Those that are compared."""
    causes: Causes | None

    @property
    def plugin(self) -> Literal["real", "stand-in"]:
        """The real one's bugs would look like a regression beside a stand-in."""
        families = self.report.families.values()
        return "real" if any(each.components.get("device plugin") == "real" for each in families) else "stand-in"

    @property
    def judged(self) -> dict[tuple[str, int], Result]:
        """A case whose meaning was revised counts as another case."""
        return {(r.title, r.revision): r for r in self.results if r.verdict in (Verdict.PASS, Verdict.FAIL)}


@dataclass(frozen=True)
class VerdictChange:
    what: Literal["broke", "fixed", "partly fixed", "fails differently"]
    group: Group


def successions(releases: Sequence[Release]) -> Iterator[tuple[Release, Release]]:
    """Each release with the next ones of the same target and set-up, where their order is certain."""
    for line in _lines(releases):
        later = {name: {other for other in line if precedes(name, other)} for name in line}
        for older, newer in permutations(line, 2):
            is_next = newer in later[older] and not any(newer in later[between] for between in later[older])
            if is_next or _has_fix(line[older], newer):
                yield line[older], line[newer]


def unordered(releases: Sequence[Release]) -> Iterator[tuple[Release, list[str]]]:
    """Each release with the versions, listed before it, of which nothing says whether they are older or newer."""
    for line in _lines(releases):
        names = list(line)
        for place, name in enumerate(names):
            others = [other for other in names[:place] if not precedes(other, name)]
            if others := [o for o in others if not (_has_fix(line[o], name) or _has_fix(line[name], o))]:
                yield line[name], others


def _lines(releases: Sequence[Release]) -> list[dict[str, Release]]:
    """The runs of each target and set-up, by version. Of two runs of one version, the fuller counts."""
    lines: dict[tuple[str, ...], dict[str, Release]] = {}
    for release in sorted(releases, key=lambda release: (len(release.judged), release.report.began)):
        target = release.report.target
        if release.judged:
            lines.setdefault((target.name, release.plugin, *target.values), {})[target.version] = release
    return [{name: line[name] for name in sorted(sorted(line), key=rank)} for _, line in sorted(lines.items())]


def _has_fix(release: Release, version: str) -> bool:
    """Commits have no order of their own, but a causes file may name the one that has its fix."""
    own = release.report.target.version
    named = release.causes is not None and any(cause.fixed_in == version for cause in release.causes.causes)
    return named and not (precedes(own, version) or precedes(version, own))


def changes(older: Release, newer: Release) -> list[VerdictChange]:
    """Among the cases that both judged."""
    before, after = older.judged, newer.judged
    pairs = [(before[key], after[key]) for key in before if key in after]
    broke = [new for old, new in pairs if (old.verdict, new.verdict) == (Verdict.PASS, Verdict.FAIL)]
    fixed = [old for old, new in pairs if (old.verdict, new.verdict) == (Verdict.FAIL, Verdict.PASS)]
    otherwise = [new for old, new in pairs if old.kinds and new.kinds and set(old.kinds) != set(new.kinds)]
    left = {group.cause.id for group in grouped(newer.results, newer.causes) if group.cause}
    return [
        *(VerdictChange("broke", group) for group in grouped(broke, newer.causes)),
        *(VerdictChange("fails differently", group) for group in grouped(otherwise, newer.causes)),
        *(
            VerdictChange("partly fixed" if group.cause and group.cause.id in left else "fixed", group)
            for group in grouped(fixed, older.causes)
        ),
    ]
