"""The folder of `--out`. It lists the files that we wrote, and only those are ever replaced or deleted."""

import fcntl
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.files.overwriting import Input, first_lost
from conformance.files.packed import ARCHIVE, PACKED_REPORT
from conformance.files.whole import PARTIALS, write_whole
from conformance.model.errors import HarnessError, UsageError

_LIST = ".conformance-files"
_TOP = ("report.json", "report.html", "junit.xml", "summary.md", "coverage.json", ARCHIVE, PACKED_REPORT)
_FOLDERS = ("trials", "allure-results", "findings")
_OURS = (*_TOP, "trials/**/*")


class Output:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def claimed(self, *, clear: bool = True, inputs: Iterable[Input] = (), only: Sequence[str] = ()) -> Iterator[None]:
        """Keeps other runs out, and clears what the last one wrote, unless one of the `inputs` would be lost.

        `only` names the files that will be written, where they are fewer than a run's.
        """
        names = only or {*_TOP, *_FOLDERS, _LIST, *(name.partition("/")[0] for name in self._listed() if name)}
        if lost := first_lost(inputs, [self.path / name for name in names]):
            source, path = lost
            role = f"{source} names" if source.startswith("--") else f"belongs to {source}"
            raise UsageError(f"--out {self.path}: it would replace {path}, which {role}; choose another folder")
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
