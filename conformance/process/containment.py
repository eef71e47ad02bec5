"""User, network, mount and PID namespaces around a worker.

Nothing inside can be reached from the host or collide with another worker, and when the worker ends, however it
ends, the kernel takes its processes and its files with it.
"""

import os
import shutil
import socket
import struct
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from conformance.model.errors import HarnessError, UsageError

WRAPPER = ("setpriv", "--pdeathsig", "KILL", "unshare", "-Urnpf", "--kill-child", "--mount-proc")
# A tmpfs over /tmp would hide users' binaries. This path is also short enough for any socket below it.
SCRATCH = Path("/dev/shm")
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


def obstacle() -> str | None:
    """Why this machine cannot contain a worker, and how to mend it."""
    if sys.platform != "linux":
        return (
            "the local cluster needs Linux. Run the suite in a container instead:\n"
            "  docker build -t accelerator-conformance . && "
            'docker run --rm --privileged -v "$PWD/reports:/reports" accelerator-conformance'
        )
    if missing := [tool for tool in ("setpriv", "unshare", "mount") if not shutil.which(tool)]:
        return f"{' and '.join(missing)} not found on PATH; install the packages util-linux and mount"
    trial = [*WRAPPER, "mount", "-t", "tmpfs", "scratch", str(SCRATCH)]
    result = subprocess.run(trial, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return None
    if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        cure = "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
    else:
        cure = "sudo sysctl user.max_user_namespaces=15000 (in a container: docker run --privileged)"
    return f"unprivileged user namespaces do not work here ({result.stderr.strip()}). Allow them with:\n  {cure}"


def refuse_hidden(paths: Iterable[tuple[str, Path]]) -> None:
    """A worker mounts a folder of its own over SCRATCH, so the size of the host's does not matter."""
    for name, path in paths:
        if path.resolve().is_relative_to(SCRATCH.resolve()):
            raise UsageError(f"{name} {path}: a worker has its own {SCRATCH}, and cannot see this; use another folder")


def settle_in() -> Path:
    """Called once inside the wrapper: raises the loopback interface and returns a private folder in memory."""
    # Imported here: on Windows, `obstacle` must still be able to speak.
    import fcntl

    if os.getpid() != 1:
        raise HarnessError("this worker is not in namespaces of its own, so it starts no kubelet")
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    subprocess.run(["mount", "-t", "tmpfs", "scratch", str(SCRATCH)], check=True)
    return SCRATCH
