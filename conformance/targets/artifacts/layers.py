"""Finds one file in the layers of an image. No name from a layer ever becomes a path on this machine."""

import posixpath
import shutil
import tarfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO

Layer = Callable[[], IO[bytes]]
_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
_ZSTD = b"\x28\xb5\x2f\xfd"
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
            with layer() as stream:
                if stream.read(len(_ZSTD)) == _ZSTD:
                    raise ValueError("its layers are compressed with zstd, and only gzip is supported")
                stream.seek(0)
                with tarfile.open(fileobj=stream) as archive:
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


def copy(file: File, destination: IO[bytes]) -> None:
    with file.layer() as stream, tarfile.open(fileobj=stream) as archive:
        content = archive.extractfile(file.member)
        assert content is not None
        shutil.copyfileobj(content, destination)
