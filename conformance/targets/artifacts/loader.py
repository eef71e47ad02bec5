"""Whether this machine can load a program. One that dies before `main` would look like a target that crashed."""

import os
import platform
import re
import struct
import subprocess
import sys
from pathlib import Path
from typing import IO

from conformance.model.deadlines import Seconds
from conformance.node.nvml import library

_ELF = b"\x7fELF"
_FOREIGN = {b"\xcf\xfa\xed\xfe": "macOS", b"\xca\xfe\xba\xbe": "macOS", b"MZ\x90\x00": "Windows"}
_MACHINES = {62: "x86_64", 183: "aarch64", 21: "ppc64le", 22: "s390x", 243: "riscv64"}
_PT_INTERP = 3
_REBUILD = "or give a program that was built for this machine"


def obstacle(program: Path) -> str | None:
    """Why it cannot start here, and the cure. None of the program's own code is run to find out."""
    if sys.platform != "linux" or not os.access(program, os.R_OK):
        return None
    with program.open("rb") as file:
        head = file.read(256)
        if head.startswith(b"#!"):
            named = os.fsdecode(re.split(rb"[ \t\n\0]", head[2:].lstrip(b" \t"))[0])
            return None if Path(named).is_file() else f"its interpreter {named!r} is not on this machine; install it"
        if system := _FOREIGN.get(head[:4]):
            return f"it is a program for {system}; build it for Linux"
        if not head.startswith(_ELF):
            return None
        try:
            machine, loader = _described(file, head)
        except (struct.error, OSError, OverflowError, ValueError):
            return "it is damaged or cut short; fetch or build it again"
    if machine in _MACHINES and _MACHINES[machine] != platform.machine():
        return f"it is built for {_MACHINES[machine]}, and this machine is {platform.machine()}; build it for that"
    if loader and not Path(loader).is_file():
        package = "the package musl" if "musl" in loader else "the C library that has it"
        return f"its loader {loader} is not on this machine; install {package}, {_REBUILD}"
    return _unlinked(loader, program) if loader else None


def _described(file: IO[bytes], head: bytes) -> tuple[int, str]:
    """Its machine and its loader, which a static program lacks."""
    order, wide = "<" if head[5:6] == b"\1" else ">", head[4:5] == b"\2"
    machine, table, size, count = struct.unpack_from(order + ("18xH12xQ14xHH" if wide else "18xH8xI10xHH"), head)
    for index in range(count):
        file.seek(table + index * size)
        kind, offset, length = struct.unpack_from(order + ("I4xQ16xQ" if wide else "II8xI"), file.read(size))
        if kind == _PT_INTERP:
            file.seek(offset)
            return machine, os.fsdecode(file.read(min(length, 4096)).partition(b"\0")[0])
    return machine, ""


def _unlinked(loader: str, program: Path) -> str | None:
    """Asks the loader as `ldd` does. With that variable, glibc's goes on past a missing library."""
    env = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")}
    command = [loader, *(["--list"] if "musl" in loader else []), str(program.resolve())]
    try:
        done = subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=Seconds.PROGRAM_QUERY, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"its loader {loader} does not run: {error}"
    said = (done.stdout + done.stderr).decode(errors="replace")
    if needed := re.findall(r"(?<!weak )version `GLIBC_(\d+)\.(\d+)[\d.]*' not found", said):
        newest = ".".join(max(needed, key=lambda parts: tuple(map(int, parts))))
        return (
            f"it needs glibc {newest}, and this machine has {platform.libc_ver()[1] or 'an older one'}; "
            f"run the suite on a newer system or in a container of one, {_REBUILD}"
        )
    if old := re.search(r"(\S+): version `(\S+)' not found", said):
        return f"it needs {old[2]}, which {old[1]} of this machine is too old to have; update that, {_REBUILD}"
    missing = re.findall(r"(\S+) => not found", said) + re.findall(r"Error loading shared library (\S+):", said)
    # The suite brings that one.
    if absent := [name for name in dict.fromkeys(missing) if name != library.NAME]:
        return f"it needs {', '.join(absent)}, which this machine lacks; install that, {_REBUILD}"
    if done.returncode and not missing:
        return f"its loader refuses it: {said.strip()[-300:] or 'it is damaged or cut short'}"
    return None
