"""The folder of `--out`. It lists the files that we wrote, and only those are ever replaced or deleted."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.model.errors import UsageError

_LIST = ".conformance-files"
_OURS = ("report.json", "report.html", "junit.xml", "summary.md", "trials/**/*")


class FolderInUseError(UsageError):
    """Another run is writing there."""


class Output:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def claimed(self, *, clear: bool = True) -> Iterator[None]:
        """Keeps other runs out, and clears what the last one wrote."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            listing = (self.path / _LIST).open("a+")
        except OSError as error:
            raise UsageError(f"--out {self.path}: cannot write there: {error.strerror}") from error
        with listing:
            try:
                fcntl.flock(listing, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise FolderInUseError(f"--out {self.path}: another run is writing there") from None
            if clear:
                listing.seek(0)
                self._clear({self.path / name for name in listing.read().splitlines()})
                listing.truncate(0)
            yield

    def write(self, name: str, content: str | bytes) -> None:
        """A reader, or a kill, finds the old content or the new and never a part. Any process may call this."""
        path = self.path / name
        partial = path.with_name(f".{path.name}.partial")
        if not path.exists():
            with (self.path / _LIST).open("a") as listing:
                listing.write(f"{name}\n{partial.relative_to(self.path)}\n")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content if isinstance(content, bytes) else content.encode(errors="backslashreplace"))
        partial.replace(path)

    def _clear(self, written: set[Path]) -> None:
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
