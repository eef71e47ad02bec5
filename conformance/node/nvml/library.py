"""Compiles `libnvidia-ml.so.1` at its first use, and keeps it in the cache."""

import hashlib
import os
import platform
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from conformance.files.cache import cache_dir
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError
from conformance.process.tools import ToolError, output_of

NAME = "libnvidia-ml.so.1"
SOCKET_VARIABLE = "CONFORMANCE_NVML"
"""The environment variable from which the library takes the path of its `NvmlSocket`."""
SOURCE = Path(__file__).with_name("c")
_FLAGS = ("-std=gnu11", "-O1", "-Wall", "-Wextra", "-shared", "-fPIC", "-fvisibility=hidden", f"-Wl,-soname,{NAME}")


def folder() -> Path:
    """A folder that holds the library, for a program's `LD_LIBRARY_PATH`."""
    library = _cached()
    if not library.exists():
        if lacking := obstacle():
            raise HarnessError(lacking)
        try:
            library.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(library.parent.parent / f"{library.parent.name}.lock"):
                if not library.exists():
                    _compile(library)
        except OSError as error:
            raise HarnessError(
                f"cannot fill the cache {library.parent}: {error}; CONFORMANCE_CACHE moves it"
            ) from error
    return library.parent


def variables(library: Path, socket: Path) -> dict[str, str]:
    """The environment of a program that finds the library's folder and its server there."""
    return {"LD_LIBRARY_PATH": str(library), SOCKET_VARIABLE: str(socket)}


def obstacle() -> str | None:
    """Why `folder` cannot even try, and the cure. A library that is in the cache needs no compiler."""
    try:
        compiler = _compiler()[0]
    except ValueError as error:
        cause = f"CC is not a command ({error})"
    else:
        if shutil.which(compiler):
            return None
        cause = f"{compiler} is not found"
    if _cached().exists():
        return None
    cure = "install the packages gcc and libc6-dev (or glibc-devel), or set CC to a C compiler"
    return f"the emulated NVML library needs a C compiler, and {cause}; {cure}"


def missing_function(log: str) -> str | None:
    """The NVML function for want of which the dynamic linker ended a program."""
    found = re.search(r"symbol lookup error: .*undefined symbol: (nvml\w+)", log)
    return found[1] if found else None


def _compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "")) or ["cc"]


def _cached() -> Path:
    # Machines of different kinds may share a home folder.
    digest = hashlib.sha256(repr((platform.machine(), platform.libc_ver(), _FLAGS)).encode())
    for source in sorted(SOURCE.glob("*.[ch]")):
        digest.update(source.name.encode() + b"\0" + source.read_bytes())
    return cache_dir() / "nvml" / digest.hexdigest()[:16] / NAME


def _compile(library: Path) -> None:
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=library.parent.parent) as scratch:
        partial = Path(scratch) / NAME
        try:
            output_of([*_compiler(), *_FLAGS, "-o", partial, *sorted(SOURCE.glob("*.c"))], seconds=Seconds.COMPILE)
        except ToolError as error:
            raise HarnessError(f"cannot compile the emulated NVML library: {error}") from error
        if not partial.exists():
            raise HarnessError(f"cannot compile the emulated NVML library: {_compiler()[0]} wrote no file")
        partial.replace(library)
