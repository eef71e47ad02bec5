"""inotify instances, of which a user has 128 by default, for all their processes and namespaces together."""

import os
import re
from contextlib import suppress
from pathlib import Path

A_KUBELET = 5
_LIMIT = Path("/proc/sys/fs/inotify/max_user_instances")
_EXHAUSTED = re.compile(r"(inotify|fsnotify|watcher|cadvisor).*too many open files", re.IGNORECASE)


def limit() -> int | None:
    return int(_LIMIT.read_text()) if _LIMIT.exists() else None


def in_use() -> int:
    """By those of this user's processes that can be seen."""
    count = 0
    for process in Path("/proc").glob("[0-9]*"):
        # A process may end, or close a file, at any moment.
        with suppress(OSError):
            for file in (process / "fd").iterdir() if process.stat().st_uid == os.getuid() else ():
                with suppress(OSError):
                    count += file.readlink().name == "anon_inode:inotify"
    return count


def cure(needed: int = 0) -> str:
    return f"Lower --jobs, or: sudo sysctl fs.inotify.max_user_instances={max(512, 2 * needed)}"


def exhaustion(log: str) -> str:
    """What to tell the user, if a program's log says that it got no instance."""
    return f"This user has run out of inotify instances. {cure(limit() or 0)}" if _EXHAUSTED.search(log) else ""
