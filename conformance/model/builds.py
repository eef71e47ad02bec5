"""What the name of a build says of its place among the releases, and no more."""

import re
from dataclasses import dataclass
from typing import Self

_STAGES = {"alpha": 0, "beta": 1, "rc": 2, None: 3}
_TAG = re.compile(r"v?(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?(?:-?(alpha|beta|rc)(?:[.-]?(\d{1,9}))?)?")
_DESCRIBED = re.compile(r"(?P<tag>.+)-(?P<commits>\d{1,9})-g[0-9a-f]{4,64}")
_GO_PSEUDO = re.compile(r"(?P<tag>.+)(?P<joint>[-.])0\.\d{14}-[0-9a-f]{12}")


@dataclass(frozen=True, order=True)
class Tag:
    """A release or a candidate for one. They sort as rc2, rc10, the release."""

    number: tuple[int, int, int]
    stage: int = _STAGES[None]
    serial: int = 0


@dataclass(frozen=True)
class Build:
    base: Tag | None = None
    """The tag that it is, or is built on. Any number of releases may lie between: `git describe` sees only the tags
    of its own branch, and many projects tag on others. A commit, a branch and `v2.9.0-dev` have none."""
    changed: bool = False
    """Whether it has commits or edits beyond that tag."""
    labelled: bool = False
    """It has a `+suffix`, which may or may not stand for changes."""

    @classmethod
    def named(cls, name: str) -> Self:
        name, plus, _ = name.partition("+")
        changed, name = name.endswith("-dirty"), name.removesuffix("-dirty")
        if described := _DESCRIBED.fullmatch(name):
            return cls(_tag(described["tag"]), changed or int(described["commits"]) > 0, bool(plus))
        if pseudo := _GO_PSEUDO.fullmatch(name):
            tag = _tag(pseudo["tag"])
            if tag and pseudo["joint"] == "-":
                # Go names a commit after v2.8.0 for v2.8.1.
                major, minor, patch = tag.number
                tag = Tag((major, minor, patch - 1)) if patch else None
            return cls(tag, changed=True)
        return cls(_tag(name), changed, bool(plus))

    @property
    def release(self) -> Tag | None:
        """The tag that it is exactly, if any."""
        return None if self.changed or self.labelled else self.base

    def precedes(self, other: Self) -> bool:
        """Only what is certain: two builds on one tag may be of different branches."""
        if not (self.release and other.base):
            return False
        return self.release < other.base or (self.release == other.base and other.changed)


def rank(version: str) -> list[tuple[Tag, bool]]:
    """A key that sorts no version of a target before one that precedes it."""
    builds = map(Build.named, version.split(" over "))
    return [(build.base or Tag((10**9, 0, 0)), not build.release) for build in builds]


def precedes(older: str, newer: str) -> bool:
    """Whether a target's version is certainly the earlier: in each of its projects that differs."""
    ours, theirs = older.split(" over "), newer.split(" over ")
    if len(ours) != len(theirs) or ours == theirs:
        return False
    return all(a == b or Build.named(a).precedes(Build.named(b)) for a, b in zip(ours, theirs, strict=True))


def _tag(name: str) -> Tag | None:
    if not (match := _TAG.fullmatch(name)):
        return None
    number = int(match[1]), int(match[2]), int(match[3] or 0)
    # An unversioned build calls itself 0.0.0.
    return Tag(number, _STAGES[match[4]], int(match[5] or 0)) if any(number) else None
