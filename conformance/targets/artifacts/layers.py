"""Finds one file in the layers of an image. No name from a layer ever becomes a path on this machine."""

import posixpath
import re
import shutil
import sys
import tarfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import IO

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Layer = Callable[[], IO[bytes]]
_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
"""A frame of data, or one to be skipped."""
_MAX_LINKS = 40


@dataclass(frozen=True)
class File:
    layer: Layer
    member: tarfile.TarInfo


Folder = dict[str, "Folder | File"]


class Overlay:
    """The tree that a container would see.

    `crane export` does not do: it keeps what an opaque folder hides, and lets a later layer change a hard link.
    """

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._root: Folder = {}
        for layer in layers:
            with _archive(layer) as archive:
                members = archive.getmembers()
            # A whiteout hides what the lower layers have, wherever it stands in its own.
            for member in sorted(members, key=lambda each: not posixpath.basename(each.name).startswith(_WHITEOUT)):
                self._add(File(layer, member))

    def regular_file(self, path: str) -> File | None:
        found = self._walk(path)
        return found if isinstance(found, File) and found.member.isreg() else None

    def _add(self, file: File) -> None:
        member = file.member
        above, name = posixpath.split(posixpath.normpath(f"/{member.name}"))
        folder = self._walk(above, making=True)
        if not name or not isinstance(folder, dict):
            return
        if name == _OPAQUE:
            folder.clear()
        elif name.startswith(_WHITEOUT):
            folder.pop(name.removeprefix(_WHITEOUT), None)
        elif member.islnk():
            folder[name] = self.regular_file(member.linkname) or file
        elif not member.isdir():
            folder[name] = file
        elif not isinstance(folder.get(name), dict):
            folder[name] = {}

    def _walk(self, path: str, *, making: bool = False) -> Folder | File | None:
        """Follows links as the kernel would in a container, where `..` stops at the image's root."""
        trail, left, links = [self._root], path.split("/"), 0
        while left:
            name = left.pop(0)
            if name in ("", ".", ".."):
                trail = trail[:-1] if name == ".." and trail[1:] else trail
                continue
            found = trail[-1].setdefault(name, {}) if making else trail[-1].get(name)
            if isinstance(found, dict):
                trail.append(found)
            elif found and found.member.issym() and (links := links + 1) <= _MAX_LINKS:
                left[:0] = found.member.linkname.split("/")
                trail = trail[:1] if found.member.linkname.startswith("/") else trail
            else:
                return None if left else found
        return trail[-1]


@contextmanager
def _archive(layer: Layer) -> Iterator[tarfile.TarFile]:
    with layer() as stream:
        is_zstd = _ZSTD.match(stream.read(4))
        stream.seek(0)
        try:
            with (
                zstd.ZstdFile(stream) if is_zstd else nullcontext(stream) as content,
                tarfile.open(fileobj=content, mode="r:" if is_zstd else "r") as archive,
            ):
                yield archive
        except zstd.ZstdError as error:
            raise tarfile.ReadError(f"a layer is not valid zstd: {error}") from error


def copy(file: File, destination: IO[bytes]) -> None:
    with _archive(file.layer) as archive:
        content = archive.extractfile(file.member)
        assert content is not None
        shutil.copyfileobj(content, destination)
