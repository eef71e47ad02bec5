"""Serves one resource to a kubelet over the device plugin protocol."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.node.bell import Bell
from conformance.node.containers import Delivery
from conformance.node.rpc import Handler, Reply, RpcRefusalError, RpcServer, Streamer, call
from conformance.node.silicon import DriverError


class AllocateError(Exception):
    """Raised by `DevicePlugin.allocate`. The kubelet rejects the pod with this text."""


@dataclass(frozen=True)
class DevicePlugin:
    resource: str
    devices: Callable[[], Mapping[str, bool]]
    """Each id that the kubelet may hand out, and whether it is healthy. It is asked again all the time."""
    allocate: Callable[[Sequence[str]], Delivery]
    """What one container gets, given the ids that the kubelet chose."""
    prefer: Callable[[int], Sequence[str]] | None = None
    """The ids that it would like the kubelet to choose, given how many it needs."""


class DevicePluginServer:
    def __init__(self, plugin: DevicePlugin, kubelet: Path, bell: Bell, on_error: Callable[[Exception], None]) -> None:
        self.plugin = plugin
        self.registered = False
        self._bell, self._on_error = bell, on_error
        self._kubelet = kubelet / "device-plugins" / "kubelet.sock"
        self._socket = self._kubelet.with_name(f"{zlib.crc32(plugin.resource.encode()):08x}.sock")
        self._server: RpcServer | None = None
        self._options = {"get_preferred_allocation_available": plugin.prefer is not None}

    def tend(self) -> None:
        """Registers, and again after each start of the kubelet, which deletes every socket in this folder."""
        if self.registered and self._socket.exists():
            return
        self.registered = False
        if not self._kubelet.exists():
            return
        if self._server is None or not self._socket.exists():
            self.stop()
            handlers: dict[str, Handler | Streamer] = {
                "GetDevicePluginOptions": lambda _: self._options,
                "ListAndWatch": self._list_and_watch,
                "GetPreferredAllocation": self._prefer,
                "Allocate": self._allocate,
            }
            self._server = RpcServer(self._socket, {"v1beta1.DevicePlugin": handlers}, self._on_error)
        request = {
            "version": "v1beta1",
            "endpoint": self._socket.name,
            "resource_name": self.plugin.resource,
            "options": self._options,
        }
        self.registered = call(self._kubelet, "v1beta1.Registration", "Register", request)

    def stop(self) -> None:
        self.registered = False
        if self._server:
            self._server.stop()
            self._server = None
            self._socket.unlink(missing_ok=True)

    def _list_and_watch(self, listening: Callable[[], bool]) -> Iterator[Reply]:
        sent = None
        while listening():
            heard, devices = self._bell.rings, self.plugin.devices()
            if devices != sent:
                sent = devices
                yield {"devices": [{"id": i, "health": "Healthy" if ok else "Unhealthy"} for i, ok in devices.items()]}
            self._bell.wait(heard)

    def _prefer(self, request: Any) -> Reply:
        prefer = self.plugin.prefer or (lambda _: ())
        return {"containers": [{"ids": prefer(choice.size)} for choice in request.containers]}

    def _allocate(self, request: Any) -> Reply:
        try:
            deliveries = [self.plugin.allocate(list(container.ids)) for container in request.containers]
        except (AllocateError, DriverError) as error:
            raise RpcRefusalError(str(error)) from error
        return {"containers": [{"envs": each.env, "devices": _device_specs(each)} for each in deliveries]}


def _device_specs(delivery: Delivery) -> list[Reply]:
    # A real runtime needs a real device node behind each name.
    return [{"container_path": path, "host_path": "/dev/null", "permissions": "rw"} for path in delivery.device_nodes]
