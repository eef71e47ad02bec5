"""The one guard against writing over an input, however either path is spelled or linked."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

Input = tuple[str, Path]
"""A file or folder that a command reads, after the option or the words by which the user knows it."""


def first_lost(inputs: Iterable[Input], replaced: Collection[Path]) -> Input | None:
    """The first input that would go if these files and folders were replaced. None of them need exist yet."""
    identities = {_identity(path) for path in replaced}
    return next((each for each in inputs if not identities.isdisjoint(map(_identity, way_to(each[1])))), None)


def way_to(path: Path) -> set[Path]:
    """The place of a path, and of each folder and link on the way to it, since it is lost with any of them."""
    places: set[Path] = set()
    pending = [path.absolute()]
    while pending:
        last = pending.pop()
        for place in {place_of(step) for step in (last, *last.parents)} - places:
            places.add(place)
            if os.path.islink(place):  # noqa: PTH114 - it never raises
                pending.append(place.parent / place.readlink())
    return places


def place_of(path: Path) -> Path:
    """Where the name itself is, also if it is a link."""
    return Path(os.path.realpath(path.parent), path.name)


def _identity(path: Path) -> tuple[int, int] | str:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return os.path.realpath(path)
