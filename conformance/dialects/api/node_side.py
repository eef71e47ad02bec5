"""Our stand-in for what a target runs on a node: its kubelet plugins, and whatever they publish."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from conformance.model.hardware import Hardware
from conformance.node.containers import Delivery
from conformance.node.device_plugin import DevicePlugin, DevicePluginServer
from conformance.node.dra_plugin import DraPlugin, DraPluginServer
from conformance.node.silicon import Silicon


@dataclass
class _Chore:
    work: Callable[[], None]
    every: float
    hears_failures: bool
    due: float = 0.0


class NodeSide:
    """What a target runs on one node. A dialect's `attach` calls `serve` and `publish`."""

    real = lists_once = False

    def __init__(self, silicon: Silicon, kubelet: Path, on_error: Callable[[Exception], None]) -> None:
        self.name = silicon.node
        self.silicon = silicon
        self._kubelet, self._on_error = kubelet, on_error
        self._servers: list[DevicePluginServer | DraPluginServer] = []
        self._chores: list[_Chore] = []
        self._published: Hardware | None = None
        self._stopping = threading.Event()
        self._answering = threading.Event()
        self._answering.set()
        self._thread = threading.Thread(target=self._tend, daemon=True)

    @property
    def hardware(self) -> Hardware:
        """As it is now: a case may change it."""
        return self.silicon.hardware

    def serve(self, plugin: DevicePlugin | DraPlugin) -> None:
        """Keeps a plugin registered with this node's kubelet."""
        if isinstance(plugin, DevicePlugin):
            plugin = replace(plugin, allocate=partial(self._allocate, plugin))
            self._servers.append(DevicePluginServer(plugin, self._kubelet, self.silicon.bell, self._on_error))
        else:
            self._servers.append(DraPluginServer(plugin, self._kubelet, self._on_error))

    def publish(self, work: Callable[[], None], *, every: float = float("inf"), hears_failures: bool = True) -> None:
        """Calls `work` now, after each change of the hardware, and `every` so many seconds.

        Unless it `hears_failures`, a device that fails is left to its next turn. See `Dialect.report_period`.
        """
        self._chores.append(_Chore(work, every, hears_failures))

    # The rest is the lab's own, and no part of the public API.

    def start(self) -> None:
        self._thread.start()

    def stop(self, *, grace: float = 0) -> None:
        self._stopping.set()
        self._answering.set()
        self.silicon.bell.ring()
        self._thread.join()
        for server in self._servers:
            server.stop()

    def expect_news(self) -> None:
        """It compares what it has published with the hardware."""

    def failing_one_allocation(self) -> AbstractContextManager[None]:
        return self.silicon.failing_one_open()

    @contextmanager
    def holding_allocations(self) -> Iterator[None]:
        self._answering.clear()
        yield
        self._answering.set()

    def supervise(self) -> None:
        """Its threads report their own trouble."""

    def log_end(self) -> str:
        return ""

    def kubelet_restarted(self) -> None:
        for server in self._servers:
            server.registered = False
        self.silicon.bell.ring()

    @property
    def settled(self) -> bool:
        return self._published == self.hardware and all(server.registered for server in self._servers)

    @property
    def serves_claims(self) -> bool:
        return any(isinstance(server, DraPluginServer) for server in self._servers)

    def healthy_counts(self) -> dict[str, int]:
        """What the node's allocatable resources should come to."""
        plugins = (server.plugin for server in self._servers if isinstance(server, DevicePluginServer))
        return {plugin.resource: sum(plugin.devices().values()) for plugin in plugins}

    def _allocate(self, plugin: DevicePlugin, ids: Sequence[str]) -> Delivery:
        self._answering.wait()
        return plugin.allocate(ids)

    def _tend(self) -> None:
        try:
            while True:
                heard = self.silicon.bell.rings
                if self._stopping.is_set():
                    return
                for server in self._servers:
                    server.tend()
                hardware = self.hardware
                for chore in self._chores:
                    heard_of = chore.hears_failures or not _only_failures(self._published, hardware)
                    if (hardware != self._published and heard_of) or time.monotonic() >= chore.due:
                        chore.work()
                        chore.due = time.monotonic() + chore.every
                self._published = hardware
                self.silicon.bell.wait(heard, self._rest())
        except Exception as error:
            self._on_error(error)

    def _rest(self) -> float:
        """Nothing rings when a starting kubelet makes its socket."""
        if not self.settled:
            return 0.05
        return min((chore.due - time.monotonic() for chore in self._chores), default=float("inf"))


def _only_failures(before: Hardware | None, after: Hardware) -> bool:
    failed = {device.id for device in after.devices if not device.healthy}
    return before is not None and after == replace(
        before, devices=tuple(replace(each, healthy=each.healthy and each.id not in failed) for each in before.devices)
    )
