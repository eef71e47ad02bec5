"""The user's cache, in which programs are kept so that later runs work offline."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from conformance.files.cache import cache_dir
from conformance.model.errors import HarnessError

Fill = Callable[[Path], None]
"""Puts programs in `bin` below the folder that it is given."""
# Written last, so that whatever an interrupted download left is thrown away.
_COMPLETE = ".complete"


def found(name: str, programs: Sequence[str]) -> Path | None:
    """The folder of those programs, if the entry is whole."""
    prefix = (cache_dir() / name).resolve()
    files = [prefix / _COMPLETE, *(prefix / "bin" / program for program in programs)]
    return prefix / "bin" if all(map(os.path.exists, files)) else None


def filled(name: str, programs: Sequence[str], fill: Fill) -> Path:
    """The folder of those programs. Of several runs that lack them, one fetches and the others wait."""
    if not found(name, programs):
        with _locked(name) as prefix:
            if not found(name, programs):
                _remove(prefix)
                try:
                    fill(prefix)
                    (prefix / _COMPLETE).touch()
                except BaseException:
                    _remove(prefix)
                    raise
    return (cache_dir() / name / "bin").resolve()


def link(name: str, entry: Path, programs: Sequence[str]) -> None:
    """Gives an entry a second name."""
    with _locked(name) as prefix:
        if not found(name, programs):
            _remove(prefix)
            prefix.symlink_to(entry.name)


@contextmanager
def writing() -> Iterator[Path]:
    try:
        cache_dir().mkdir(parents=True, exist_ok=True)
        yield cache_dir()
    except OSError as error:
        raise HarnessError(f"cannot fill the cache {cache_dir()}: {error}; CONFORMANCE_CACHE moves it") from error


@contextmanager
def _locked(name: str) -> Iterator[Path]:
    with writing() as folder, FileLock(folder / f"{name}.lock"):
        yield folder / name


def _remove(prefix: Path) -> None:
    if prefix.is_symlink():
        prefix.unlink()
    else:
        (prefix / _COMPLETE).unlink(missing_ok=True)
        shutil.rmtree(prefix, ignore_errors=True)
