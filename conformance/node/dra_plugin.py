"""Serves one Dynamic Resource Allocation driver to a kubelet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.node.rpc import Handler, Reply, RpcServer
from conformance.node.silicon import DriverError


@dataclass(frozen=True)
class PreparedDevice:
    request: str
    pool: str
    device: str
    cdi: str


@dataclass(frozen=True)
class DraPlugin:
    driver: str
    prepare: Callable[[str, str, str], Sequence[PreparedDevice]]
    """Given a claim's namespace, name and UID."""
    unprepare: Callable[[str], None]
    """Given a claim's UID."""
    registered: Callable[[], None]
    """Called after each registration. A kubelet deletes its node's ResourceSlices when it starts: publish here."""


class DraPluginServer:
    def __init__(self, plugin: DraPlugin, kubelet: Path, on_error: Callable[[Exception], None]) -> None:
        self.plugin = plugin
        self.registered = False
        self._socket = kubelet / "plugins_registry" / "dra.sock"
        self._on_error = on_error
        self._server: RpcServer | None = None

    def tend(self) -> None:
        """The kubelet finds the socket by itself, after a restart too."""
        if self._server:
            return
        info = {
            "type": "DRAPlugin",
            "name": self.plugin.driver,
            "endpoint": f"/var/lib/kubelet/plugins_registry/{self._socket.name}",
            "supported_versions": ["v1.DRAPlugin"],
        }
        registration: dict[str, Handler] = {"GetInfo": lambda _: info, "NotifyRegistrationStatus": self._notified}
        claims: dict[str, Handler] = {"NodePrepareResources": self._prepare, "NodeUnprepareResources": self._unprepare}
        services = {"pluginregistration.Registration": registration, "k8s.io.kubelet.pkg.apis.dra.v1.DRAPlugin": claims}
        self._server = RpcServer(self._socket, services, self._on_error)

    def stop(self) -> None:
        self.registered = False
        if self._server:
            self._server.stop()
            self._server = None
            self._socket.unlink(missing_ok=True)

    def _notified(self, status: Any) -> None:
        if status.plugin_registered:
            self.plugin.registered()
            self.registered = True

    def _prepare(self, request: Any) -> Reply:
        return {"claims": {claim.uid: self._prepare_one(claim) for claim in request.claims}}

    def _prepare_one(self, claim: Any) -> Reply:
        try:
            prepared = self.plugin.prepare(claim.namespace, claim.name, claim.uid)
        except DriverError as error:
            return {"error": str(error)}
        return {
            "devices": [
                {"request_names": [d.request], "pool_name": d.pool, "device_name": d.device, "cdi_device_ids": [d.cdi]}
                for d in prepared
            ]
        }

    def _unprepare(self, request: Any) -> Reply:
        for claim in request.claims:
            self.plugin.unprepare(claim.uid)
        return {"claims": {claim.uid: {} for claim in request.claims}}
