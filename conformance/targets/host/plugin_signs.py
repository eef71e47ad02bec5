"""How to tell that a node's real software has met its kubelet, without calling it."""

from collections.abc import Callable
from typing import Protocol

from conformance.kube.api import Api
from conformance.node.checkpoint import Checkpoint
from conformance.node.silicon import Silicon


class Sign(Protocol):
    def shown(self) -> bool: ...

    def reset(self) -> None:
        """What has shown so far counts no more."""


class DevicesListed:
    """Each of its sockets has sent the kubelet a list."""

    def __init__(self, checkpoint: Checkpoint, silicon: Silicon) -> None:
        self._checkpoint, self._silicon = checkpoint, silicon
        self.reset()

    def shown(self) -> bool:
        if self._checkpoint.version == self._stale:
            return False
        counts = self._checkpoint.healthy_counts().values()
        all_healthy = all(device.healthy for device in self._silicon.hardware.devices)
        return sum(count > 0 or not all_healthy for count in counts) >= max(1, self._checkpoint.plugins())

    def reset(self) -> None:
        self._stale = self._checkpoint.version


class WordsLogged:
    def __init__(self, words: str, log: Callable[[], str]) -> None:
        """`log` reads what all of its starts have written."""
        self._words, self._log = words, log
        self.reset()

    def shown(self) -> bool:
        return self._log().count(self._words) > self._times

    def reset(self) -> None:
        self._times = self._log().count(self._words)


class SlicesPublished:
    """A kubelet deletes its node's ResourceSlices when it starts, and a driver takes a while to notice."""

    def __init__(self, api: Api, node: str) -> None:
        self._api, self._path = api, f"/apis/resource.k8s.io/v1/resourceslices?fieldSelector=spec.nodeName%3D{node}"

    def shown(self) -> bool:
        return bool(self._api.items(self._path))

    def reset(self) -> None:
        pass
