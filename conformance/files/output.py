"""The folder of `--out`. It lists the files that we wrote, and only those are ever replaced or deleted."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.files.packed import ARCHIVE
from conformance.files.whole import PARTIALS, write_whole
from conformance.model.errors import HarnessError, UsageError

_LIST = ".conformance-files"
_TOP = ("report.json", "report.html", "junit.xml", "summary.md", "coverage.json", ARCHIVE)
_FOLDERS = ("trials", "allure-results", "findings")
_OURS = (*_TOP, "trials/**/*")


class Output:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def claimed(self, *, clear: bool = True, inputs: Sequence[tuple[str, Path]] = ()) -> Iterator[None]:
        """Keeps other runs out, and clears what the last one wrote, unless that is among the `inputs` of an option."""
        for option, path in inputs:
            if self.replaces(path):
                cure = "choose another folder"
                raise UsageError(f"--out {self.path}: it would replace {path}, which {option} names; {cure}")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            listing = (self.path / _LIST).open("a+")
        except OSError as error:
            raise UsageError(f"--out {self.path}: cannot write there: {error.strerror}") from error
        with listing:
            try:
                fcntl.flock(listing, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(f"--out {self.path}: another run is writing there") from None
            if clear:
                self._clear({self.path / name for name in self._listed()})
                listing.truncate(0)
            yield

    def replaces(self, path: Path) -> bool:
        """Whether a run here would clear or overwrite what is at that path, however it is spelled or linked."""
        ours = {*_TOP, *_FOLDERS, _LIST, *self._listed()}
        for spelling in _way_to(path):
            # One of our folders may itself be a link.
            if any(
                _same_folder(place, self.path / name) for place in (spelling, *spelling.parents) for name in _FOLDERS
            ):
                return True
            for folder in spelling.parents:
                if _same_folder(folder, self.path):
                    name = spelling.relative_to(folder)
                    if str(name) in ours or name.parts[0] in _FOLDERS:
                        return True
        return False

    def write(self, name: str, content: str | bytes) -> None:
        """A reader, a kill or a full disk finds the old content or the new, never a part. Any process may call this."""
        self._write(name, content, listed=True)

    def discard(self, folder: str) -> None:
        """Deletes what an unfinished trial has written."""
        for name in self._listed():
            if str(Path(name).parent) == folder and (self.path / folder).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink(missing_ok=True)

    def leave(self, name: str, content: bytes) -> None:
        """Writes a file that is the user's from then on, so that no later run clears it."""
        self._write(name, content, listed=False)

    def _write(self, name: str, content: str | bytes, *, listed: bool) -> None:
        path = self.path / name
        try:
            if listed and not path.exists():
                with (self.path / _LIST).open("a") as listing:
                    listing.write(f"{name}\n")
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content if isinstance(content, bytes) else content.encode(errors="backslashreplace"))
        except OSError as error:
            raise HarnessError(f"cannot write {path}: {error.strerror}") from error

    def _listed(self) -> list[str]:
        listing = self.path / _LIST
        # A line that a full disk cut short could be the name of someone else's file.
        return listing.read_text().split("\n")[:-1] if listing.is_file() else []

    def _clear(self, written: set[Path]) -> None:
        written |= {left for folder in {path.parent for path in written} for left in folder.glob(PARTIALS)}
        for pattern in _OURS:
            for path in self.path.glob(pattern):
                if path not in written and not path.is_dir():
                    raise UsageError(f"--out {self.path}: {path} was not written by this suite; choose another folder")
        root = self.path.resolve()
        for path in written:
            if path.parent.resolve().is_relative_to(root) and not path.is_dir():
                path.unlink(missing_ok=True)
                with suppress(OSError):
                    os.removedirs(path.parent)


def _way_to(path: Path) -> set[Path]:
    """What a path leads to, and each link on the way, since it is lost with any of them."""
    links: set[Path] = set()
    while path.is_symlink() and (place := Path(os.path.realpath(path.parent), path.name)) not in links:
        links.add(place)
        path = place.parent / place.readlink()
    return links | {Path(os.path.realpath(path))}


def _same_folder(one: Path, other: Path) -> bool:
    """Neither need exist yet."""
    with suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
