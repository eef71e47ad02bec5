"""A kind worker, for as long as it is one node of one trial."""

from collections.abc import Mapping
from pathlib import Path

from trustme import CA

from conformance.backends.kind.runtime import RuntimeEvents
from conformance.backends.kind.worker import KindWorker
from conformance.backends.protocol import RESERVED_TAINT
from conformance.kube.api import Api, ApiError
from conformance.node.containers import ContainerListener
from conformance.process.waiting import poll

_BOOTING = {"key": "conformance/booting", "effect": "NoSchedule"}
_POWER_LOST = 255


class KindMachine:
    def __init__(
        self,
        name: str,
        *,
        labels: Mapping[str, str],
        worker: KindWorker,
        api: Api,
        authority: CA,
        listener: ContainerListener,
        log: Path,
        seconds: float,
        reserved: bool,
    ) -> None:
        self.name, self.worker = name, worker
        self.kubelet_dir = worker.home
        self.driver_socket = worker.shared / "driver.sock"
        self.removed = False
        self._api, self._log, self._seconds = api, log, seconds
        self._events = RuntimeEvents(listener)
        self._path = f"/api/v1/nodes/{name}"
        worker.become(name, authority)
        # The worker's network plugin goes on using the range that the worker was first given.
        networks = {"podCIDR": worker.pod_networks[0], "podCIDRs": worker.pod_networks}
        metadata = {"name": name, "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **labels}}
        spec = {**networks, "taints": [RESERVED_TAINT] if reserved else []}
        api.create({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec})

    def power_on(self) -> None:
        self._set_booting(booting=True)
        self.worker.boot(self._events)

    def open_for_pods(self) -> None:
        self._set_booting(booting=False)

    def power_off(self) -> None:
        self.worker.cut_power()
        self._end_containers()

    def restart_kubelet(self) -> None:
        self.worker.restart_kubelet()

    def exit_container(self, container_id: str, code: int) -> None:
        def exited() -> bool:
            # A container's first process is deaf to a signal until its shell has got as far as the trap.
            if container_id in self._events.alive:
                self.worker.node.signal("SIGUSR2" if code else "SIGUSR1", [container_id])
            return container_id not in self._events.alive

        poll(exited, seconds=self._seconds, what=f"a container on {self.name} to exit", every=0.2)

    def remove(self) -> None:
        if not self.removed:
            self.removed = True
            self.worker.wipe(self._log)
            self._end_containers()
            remove_node(self._api, self.name)

    def _end_containers(self) -> None:
        for container_id in list(self._events.alive):
            self._events.listener.ended(container_id, _POWER_LOST)
        self._events.alive.clear()

    def _set_booting(self, *, booting: bool) -> None:
        def written() -> bool:
            node = self._api.get(self._path)
            taints = [taint for taint in node["spec"].get("taints", ()) if taint != _BOOTING] + [_BOOTING] * booting
            # Taints are one list, which the node controller writes too.
            unchanged = {"resourceVersion": node["metadata"]["resourceVersion"]}
            try:
                self._api.patch(self._path, {"metadata": unchanged, "spec": {"taints": taints}})
            except ApiError as error:
                if error.status != 409:
                    raise
                return False
            return True

        poll(written, seconds=self._seconds, what=f"a turn to write the taints of {self.name}")


def remove_node(api: Api, name: str) -> None:
    """With its pods, which the garbage collector would take a minute to remove."""
    api.delete(f"/api/v1/nodes/{name}")
    api.delete(f"/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/{name}")
    api.delete(f"/apis/storage.k8s.io/v1/csinodes/{name}")
    on_node = f"spec.nodeName={name}"
    for namespace in {pod["metadata"]["namespace"] for pod in api.items("/api/v1/pods", fieldSelector=on_node)}:
        api.delete(f"/api/v1/namespaces/{namespace}/pods", fieldSelector=on_node, gracePeriodSeconds="0")
