"""Where a command writes without `--out`: a new folder each time, and a link that leads to the newest."""

import os
import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from conformance.files.output import Output
from conformance.files.overwriting import place_of, way_to
from conformance.model.errors import UsageError

LATEST = Path("reports/latest")
LATEST_LAB = Path("reports/up")


def destination(out: Path | None, link: Path = LATEST) -> tuple[Path, Path | None]:
    """The folder to write into, and the link that is to lead to it. Naming the link is the same as naming nothing."""
    if out is None or place_of(out) == place_of(link):
        return _dated(link, datetime.now()), link.absolute()
    return out, None


def point(link: Path, folder: Path) -> None:
    """Does nothing on a file system without links, where the folder is known only by its own name."""
    _set_aside(link)
    new = link.with_name(f".{link.name}-{secrets.token_hex(4)}")
    with suppress(OSError):
        new.symlink_to(os.path.relpath(folder, link.parent), target_is_directory=True)
        new.replace(link)


def pinned(path: Path) -> Path:
    """The same place by a way that does not lead through a link of ours, which the next run moves."""
    for link in (LATEST, LATEST_LAB):
        if place_of(link) in way_to(path):
            _set_aside(link)
            return Path(os.path.relpath(os.path.realpath(path)))
    return path


def _set_aside(link: Path) -> None:
    """A real folder in the link's place gets a name of its own, and the link leads to it."""
    if link.is_symlink() or not link.exists():
        return
    try:
        with Output(link).claimed(clear=False):
            kept = link.rename(_dated(link, datetime.fromtimestamp(link.stat().st_mtime)))
        link.symlink_to(kept.name, target_is_directory=True)
    except OSError as error:
        raise UsageError(f"{link}: cannot make it a link to the newest run: {error.strerror}; pass --out") from error


def _dated(link: Path, when: datetime) -> Path:
    return link.with_name(f"{when:%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}")
