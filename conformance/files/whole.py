"""Replaces a file only by a whole one."""

import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

PARTIALS = ".conformance-*.partial"
"""What a process that is killed while it writes may leave beside the file."""


def write_whole(path: Path, content: bytes) -> None:
    """A reader, a kill or a full disk finds the old content or the new. The file keeps its mode and its owner.

    A link at `path` is replaced and not followed, so resolve a path that the user has named.
    """
    partial = path.with_name(PARTIALS.replace("*", secrets.token_hex(6)))
    try:
        with partial.open("xb") as file:
            if path.is_file() and not path.is_symlink():
                old = path.stat()
                # Only root may give a file away, and not even root to a user that its namespace does not map.
                with suppress(OSError):
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.write(content)
            file.flush()
            # Some file systems say only now that they are full.
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
