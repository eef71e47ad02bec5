"""Serves one resource to the kubelet."""

import logging
import threading
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
import pynvml as nvml

from conformance.reference.plugin.cards import Cards
from conformance.reference.plugin.delivery import Delivery

KUBELET = Path("/var/lib/kubelet/device-plugins/kubelet.sock")
# The protocol's one copy in this package, found through `sys.path`.
messages, services = grpc.protos_and_services("conformance/node/proto/deviceplugin.proto")


class Server:
    def __init__(self, resource: str, cards: Cards, delivery: Delivery) -> None:
        self.news = threading.Event()
        self._resource, self._cards, self._delivery = resource, cards, delivery
        self._offers = {offer.id: offer for offer in cards.offers if offer.resource == resource}
        self._socket = KUBELET.with_name(f"{zlib.crc32(resource.encode()):08x}.sock")
        self._server: grpc.Server | None = None

    def tend(self) -> None:
        """A kubelet that starts deletes every socket in its folder, and knows no plugin until it registers again."""
        if (self._server and self._socket.exists()) or not KUBELET.exists():
            return
        if self._server:
            self._server.stop(None).wait()
            self._cards.kubelet_restarted()
        self._server = grpc.server(ThreadPoolExecutor(8))
        services.add_DevicePluginServicer_to_server(self, self._server)
        self._server.add_insecure_port(f"unix:{self._socket}")
        self._server.start()
        request = messages.RegisterRequest(version="v1beta1", endpoint=self._socket.name, resource_name=self._resource)
        with grpc.insecure_channel(f"unix:{KUBELET}", options=[("grpc.default_authority", "localhost")]) as channel:
            try:
                services.RegistrationStub(channel).Register(request, timeout=5, wait_for_ready=True)
            except grpc.RpcError as error:
                logging.warning("cannot register %s: %s", self._resource, error)
                self._socket.unlink(missing_ok=True)

    def GetDevicePluginOptions(self, request: Any, context: grpc.ServicerContext) -> Any:
        return messages.Options()

    def GetPreferredAllocation(self, request: Any, context: grpc.ServicerContext) -> Any:
        return messages.PreferenceReply()

    def ListAndWatch(self, request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        sent = None
        while context.is_active():
            self.news.clear()
            health = {name: self._cards.healthy(offer) for name, offer in self._offers.items()}
            if health != sent:
                sent = health
                devices = [{"id": name, "health": "Healthy" if ok else "Unhealthy"} for name, ok in health.items()]
                yield messages.Devices(devices=devices)
            self.news.wait(1)

    def Allocate(self, request: Any, context: grpc.ServicerContext) -> Any:
        chosen = [[self._offers[name] for name in container.ids] for container in request.containers]
        try:
            for offer in (offer for offers in chosen for offer in offers):
                self._cards.open(offer)
        except nvml.NVMLError as error:
            context.abort(grpc.StatusCode.UNAVAILABLE, f"the driver: {error}")
        devices = ([*dict.fromkeys(offer.device for offer in offers)] for offers in chosen)
        return messages.AllocateReply(containers=list(map(self._delivery.allocation, devices)))
