"""What changed from one release of a target to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import Literal

from conformance.dialects.api import parse_version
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
class Change:
    what: Literal["broke", "fixed", "partly fixed", "fails differently"]
    group: Group


def successions(releases: Sequence[Release]) -> Iterator[tuple[Release, Release]]:
    """Each release with the next one of the same target and set-up. Of two runs of one, the fuller counts."""
    lines: dict[tuple[str, ...], dict[str, Release]] = {}
    for release in sorted(releases, key=lambda release: (len(release.judged), release.report.began)):
        target = release.report.target
        if release.judged:
            lines.setdefault((target.name, release.plugin, *target.values), {})[target.version] = release
    for _, line in sorted(lines.items()):
        # A candidate, such as v2.11.0-rc1, comes before its release.
        numbered = sorted((number, "-" not in name, name) for name in line if (number := parse_version(name)))
        yield from pairwise(line[name] for *_, name in numbered)
        # Commits have no order of their own, but a causes file may name the one that has its fix.
        for older, newer in permutations(line, 2):
            causes = line[older].causes
            fixes = {cause.fixed_in for cause in causes.causes} if causes else set()
            if newer in fixes and not (parse_version(older) and parse_version(newer)):
                yield line[older], line[newer]


def changes(older: Release, newer: Release) -> list[Change]:
    """Among the cases that both judged."""
    before, after = older.judged, newer.judged
    pairs = [(before[key], after[key]) for key in before if key in after]
    broke = [new for old, new in pairs if (old.verdict, new.verdict) == (Verdict.PASS, Verdict.FAIL)]
    fixed = [old for old, new in pairs if (old.verdict, new.verdict) == (Verdict.FAIL, Verdict.PASS)]
    otherwise = [new for old, new in pairs if old.kinds and new.kinds and set(old.kinds) != set(new.kinds)]
    left = {group.cause.id for group in grouped(newer.results, newer.causes) if group.cause}
    return [
        *(Change("broke", group) for group in grouped(broke, newer.causes)),
        *(Change("fails differently", group) for group in grouped(otherwise, newer.causes)),
        *(
            Change("partly fixed" if group.cause and group.cause.id in left else "fixed", group)
            for group in grouped(fixed, older.causes)
        ),
    ]
