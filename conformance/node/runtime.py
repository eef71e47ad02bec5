"""A CRI runtime that runs nothing: its containers start, exit and stop slowly on command."""

import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from conformance.node import cdi
from conformance.node.containers import BEHAVIOUR, ContainerListener, Delivery
from conformance.node.rpc import Handler, Reply, RpcRefusalError, RpcServer

_VERSION = {"version": "0.1.0", "runtime_name": "emulated", "runtime_version": "1.0.0", "runtime_api_version": "v1"}
_READY, _NOT_READY = 0, 1
_CREATED, _RUNNING, _EXITED = 0, 1, 2
_SIGTERM, _SIGKILL, _POWER_LOST = 143, 137, 255


@dataclass
class _Entry:
    """A sandbox or a container."""

    config: Any
    state: int = 0
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    created_at: int = field(default_factory=time.time_ns)

    def fields(self) -> Reply:
        config = self.config
        described = {"metadata": config.metadata, "labels": config.labels, "annotations": config.annotations}
        return {"id": self.id, "state": self.state, "created_at": self.created_at, **described}

    def passes(self, wanted: Any) -> bool:
        return (
            wanted.id in ("", self.id)
            and (not wanted.HasField("state") or wanted.state.state == self.state)
            and all(self.config.labels.get(key) == value for key, value in wanted.label_selector.items())
        )


@dataclass(kw_only=True)
class _Container(_Entry):
    sandbox: _Entry
    edits: cdi.Edits = field(default_factory=cdi.Edits)
    started_at: int = 0
    finished_at: int = 0
    exit_code: int = 0
    over: threading.Event = field(default_factory=threading.Event)

    @property
    def env(self) -> dict[str, str]:
        return {entry.key: entry.value.decode() for entry in self.config.envs} | self.edits.env

    @property
    def cdi_names(self) -> tuple[str, ...]:
        return (*(device.name for device in self.config.cdi_devices), *cdi.annotated(self.config.annotations))

    def fields(self) -> Reply:
        return {**super().fields(), "image": self.config.image, "image_ref": "workload"}


E = TypeVar("E", bound=_Entry)


def _find(entries: dict[str, E], entry_id: str) -> E:
    if entry := entries.get(entry_id):
        return entry
    raise RpcRefusalError(f"{entry_id} not found", not_found=True)


class Runtime:
    def __init__(self, socket: Path, listener: ContainerListener) -> None:
        self.network_ready = False
        """The kubelet reports its node Ready only once this is set."""
        self.cdi: tuple[Path, Callable[[cdi.Hook], None]] | None = None
        """The folder of the node's CDI files, and what runs a hook. A stand-in's names need no file."""
        self._listener = listener
        self._sandboxes: dict[str, _Entry] = {}
        self._containers: dict[str, _Container] = {}
        self._lock = threading.RLock()
        runtime: dict[str, Handler] = {
            "Version": lambda _: _VERSION,
            "Status": self._status,
            "RunPodSandbox": self._run_sandbox,
            "StopPodSandbox": self._stop_sandbox,
            "RemovePodSandbox": self._remove,
            "PodSandboxStatus": self._sandbox_status,
            "ListPodSandbox": self._list_sandboxes,
            "CreateContainer": self._create,
            "StartContainer": self._start,
            "StopContainer": self._stop,
            "RemoveContainer": self._remove,
            "ListContainers": self._list_containers,
            "ContainerStatus": self._container_status,
        }
        images: dict[str, Handler] = {
            "ImageStatus": lambda _: {"image": {"id": "workload", "size": 1}},
            "PullImage": lambda _: {"id": "workload"},
            "ImageFsInfo": self._filesystems,
        }
        services = {"runtime.v1.RuntimeService": runtime, "runtime.v1.ImageService": images}
        self._server = RpcServer(socket, services, listener.report_harness_error)

    def exit(self, container_id: str, code: int) -> None:
        with self._lock:
            container = self._containers.get(container_id)
            if container is None or container.state == _EXITED:
                return
            # The history hears first, or the kubelet could hand the device on before this use has ended there.
            self._listener.ended(container.id, code)
            container.finished_at, container.exit_code, container.state = time.time_ns(), code, _EXITED
            container.over.set()
        if self.cdi and code != _POWER_LOST:
            for hook in container.edits.after_stop:
                self.cdi[1](hook)

    def lose_power(self) -> None:
        """As a real runtime after a boot, it still knows its containers, and they are all dead."""
        self.network_ready = False
        for container_id in list(self._containers):
            self.exit(container_id, _POWER_LOST)
        for sandbox in list(self._sandboxes.values()):
            sandbox.state = _NOT_READY

    def close(self) -> None:
        self.lose_power()
        self._server.stop()

    def _status(self, _: Any) -> Reply:
        network = {"type": "NetworkReady", "status": self.network_ready, "reason": "Booting"}
        return {"status": {"conditions": [{"type": "RuntimeReady", "status": True}, network]}}

    def _filesystems(self, _: Any) -> Reply:
        usage = {"timestamp": time.time_ns(), "fs_id": {"mountpoint": "/var/lib"}, "used_bytes": {}, "inodes_used": {}}
        return {"image_filesystems": [usage], "container_filesystems": [usage]}

    def _run_sandbox(self, request: Any) -> Reply:
        sandbox = _Entry(request.config, _READY)
        self._sandboxes[sandbox.id] = sandbox
        return {"id": sandbox.id}

    def _stop_sandbox(self, request: Any) -> None:
        for container in list(self._containers.values()):
            if container.sandbox.id == request.id:
                self.exit(container.id, _SIGKILL)
        if sandbox := self._sandboxes.get(request.id):
            sandbox.state = _NOT_READY

    def _remove(self, request: Any) -> None:
        self.exit(request.id, _SIGKILL)
        self._containers.pop(request.id, None)
        self._sandboxes.pop(request.id, None)

    def _sandbox_status(self, request: Any) -> Reply:
        sandbox = _find(self._sandboxes, request.id)
        linux = {"namespaces": {"options": sandbox.config.linux.security_context.namespace_options}}
        # The kubelet replaces a sandbox that has no address. This one is reserved for documentation, and never used.
        return {"status": {**sandbox.fields(), "network": {"ip": "192.0.2.1"}, "linux": linux}}

    def _list_sandboxes(self, request: Any) -> Reply:
        return {"items": [s.fields() for s in list(self._sandboxes.values()) if s.passes(request.filter)]}

    def _create(self, request: Any) -> Reply:
        container = _Container(request.config, _CREATED, sandbox=_find(self._sandboxes, request.pod_sandbox_id))
        if self.cdi:
            try:
                container.edits = cdi.resolve(container.cdi_names, self.cdi[0])
            except cdi.UnresolvableError as error:
                raise RpcRefusalError(str(error)) from error
        self._containers[container.id] = container
        return {"id": container.id}

    def _start(self, request: Any) -> None:
        container = _find(self._containers, request.id)
        config, env = container.config, container.env
        nodes = (*(device.container_path for device in config.devices), *container.edits.device_nodes)
        delivery = Delivery(env, nodes, container.cdi_names)
        with self._lock:
            if container.state != _CREATED:
                raise RpcRefusalError("the container was stopped before it started")
            pod = container.sandbox.config.metadata.uid
            brief = self._listener.started(container.id, pod, config.metadata.name, delivery)
            container.started_at, container.state = time.time_ns(), _RUNNING
        if brief:
            self.exit(container.id, 0)

    def _stop(self, request: Any) -> None:
        if container := self._containers.get(request.id):
            lingers = container.env.get(BEHAVIOUR) == "linger"
            container.over.wait(request.timeout if lingers else 0)
            self.exit(container.id, _SIGKILL if lingers else _SIGTERM)

    def _list_containers(self, request: Any) -> Reply:
        wanted = request.filter
        found = [c for c in list(self._containers.values()) if wanted.pod_sandbox_id in ("", c.sandbox.id)]
        return {"containers": [{**c.fields(), "pod_sandbox_id": c.sandbox.id} for c in found if c.passes(wanted)]}

    def _container_status(self, request: Any) -> Reply:
        container = _find(self._containers, request.id)
        status = {
            **container.fields(),
            "started_at": container.started_at,
            "finished_at": container.finished_at,
            "exit_code": container.exit_code,
            "reason": "" if container.state != _EXITED else "Error" if container.exit_code else "Completed",
            # The kubelet removes `<log_path>*` with a container. Were this empty, it would empty its working directory.
            "log_path": f"{container.sandbox.config.log_directory}/{container.config.log_path}",
        }
        return {"status": status}
