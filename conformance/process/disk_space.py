"""Free space. A program that cannot write does odd things, none of which is its fault."""

import errno
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from conformance.model.errors import HarnessError
from conformance.process import containment

_MIB = 2**20
TO_GO_ON = 16 * _MIB
TO_START = 192 * _MIB
"""etcd sets 128 MiB aside as it starts."""
NO_SPACE = "no space left on device"
"""As Go, C and Python all say it, but for the capital."""


def shortage(folder: Path, needed: int = TO_GO_ON) -> str | None:
    """For a folder that need not exist yet."""
    with suppress(OSError):
        there = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        if (usage := shutil.disk_usage(there)).total and usage.free < needed:
            have = f"{usage.free // _MIB} of its {usage.total // _MIB} MiB are free, and {needed // _MIB} are needed"
            mount = next(place for place in (there.resolve(), *there.resolve().parents) if place.is_mount())
            if mount == containment.SCRATCH:
                return f"{mount} is too small or full: {have}. It lives in memory; give the machine more"
            return f"the disk at {mount}, which holds {folder}, is full: {have}. Free some space, or use another disk"
    return None


def require(folder: Path, needed: int = TO_GO_ON) -> None:
    if said := shortage(folder, needed):
        raise HarnessError(said)


def ran_out(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def explained(error: BaseException, folders: Iterable[Path]) -> str:
    """A failed write does not say where it went, so this looks for the full one among `folders`."""
    return next(filter(None, map(shortage, folders)), f"a disk is full: {error}")
