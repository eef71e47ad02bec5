"""A packed run. Its histories are so alike that in one archive they shrink to a fifteenth."""

import io
import lzma
import re
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from conformance.files import limits
from conformance.model.errors import UsageError

ARCHIVE = "trials.tar.xz"
PACKED_REPORT = "report.json.xz"
SMALLEST = 9 | lzma.PRESET_EXTREME
"""A tenth smaller than the default, and too slow for logs."""
_FORMAT = "conformance-trials 1"
_MEMBER = re.compile(r"(?:\./)?(trials/[^/.][^/]*)/([^/.][^/]*)")


@dataclass(frozen=True)
class PackedFile:
    archive: Path
    trial: str
    name: str
    content: bytes

    def __str__(self) -> str:
        return f"{self.archive}: {self.trial}/{self.name}"


StoredFile = Path | PackedFile


def pack(files: Iterable[tuple[str, bytes]], preset: int = lzma.PRESET_DEFAULT) -> bytes:
    """The same files give the same bytes: it has no owners and no times."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", pax_headers={"comment": _FORMAT}) as archive:
        for name, content in files:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return lzma.compress(packed.getvalue(), preset=preset)


def unpack(path: Path) -> list[PackedFile]:
    """Into memory, so no name in it reaches the disk. Links, and files outside a trial's folder, are left out."""
    files, total = [], 0
    try:
        with _Bounded(path) as raw, tarfile.open(fileobj=raw, mode="r:") as archive:
            if (said := archive.pax_headers.get("comment", _FORMAT)) != _FORMAT:
                raise UsageError(f"{path}: this release reads {_FORMAT!r}, not {said!r:.60}")
            for count, member in enumerate(archive, 1):
                _check_size(member.size, path)
                total += member.size
                if total > limits.PACKED_BYTES or count > limits.PACKED_FILES:
                    raise UsageError(f"{path}: {limits.TOO_MUCH_PACKED}")
                if member.isreg() and (named := _MEMBER.fullmatch(member.name)):
                    content = archive.extractfile(member)
                    files.append(PackedFile(path, named[1], named[2], content.read() if content else b""))
            # The checksum comes after tar's padding.
            raw.read(limits.MIB)
    except (OSError, EOFError, lzma.LZMAError, tarfile.TarError) as error:
        raise UsageError(f"{path}: not an archive of trials, or cut short ({error})") from error
    return files


def decompressed(path: Path) -> bytes:
    try:
        with lzma.open(path) as file:
            content = file.read(limits.STORED_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise UsageError(f"{path}: not an xz file, or cut short ({error})") from error
    _check_size(len(content), path)
    return content


def _check_size(size: int, path: Path) -> None:
    if size > limits.STORED_BYTES:
        raise UsageError(f"{path}: a file in it is larger than the limit of {limits.STORED_BYTES // limits.MIB} MiB")


class _Bounded(lzma.LZMAFile):
    """tarfile reads a member's extended header whole, whatever size that claims."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._path = path

    def read(self, size: int | None = -1) -> bytes:
        _check_size(size or 0, self._path)
        return super().read(-1 if size is None else size)
