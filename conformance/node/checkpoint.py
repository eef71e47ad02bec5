"""What a kubelet has heard from its device plugins, read from the file in which it keeps that."""

import json
from pathlib import Path


class Checkpoint:
    """Asking a plugin itself would take the news that it sends to its one listener."""

    def __init__(self, kubelet: Path) -> None:
        self._folder = kubelet / "device-plugins"
        self._file = self._folder / "kubelet_internal_checkpoint"
        self._read: tuple[object, dict[str, int]] = (None, {})

    @property
    def version(self) -> object:
        """The kubelet replaces the file at each list that a plugin sends."""
        try:
            status = self._file.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns

    @property
    def kubelet_listens(self) -> bool:
        return (self._folder / "kubelet.sock").exists()

    def plugins(self) -> int:
        """Each resource has a socket of its own."""
        return sum(path.is_socket() and path.name != "kubelet.sock" for path in self._folder.iterdir())

    def healthy_counts(self) -> dict[str, int]:
        if (version := self.version) != self._read[0]:
            listed = json.loads(self._file.read_bytes())["Data"]["RegisteredDevices"] if version else None
            self._read = version, {resource: len(ids or ()) for resource, ids in (listed or {}).items()}
        return self._read[1]
