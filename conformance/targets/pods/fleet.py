"""The pods of a target: which of them run, which have crashed, and what they have logged."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from conformance.backends.protocol import Containers
from conformance.kube.api import Api, ApiError, Obj, condition, pod_path
from conformance.kube.mirror import revision
from conformance.model import history as h
from conformance.process.child import log_tail
from conformance.targets.pods.admission import GATE, TARGET_LABEL, component

_LEASES = "/apis/coordination.k8s.io/v1"


@dataclass(frozen=True)
class Run:
    """One run of one container."""

    id: str
    node: str
    component: str


def runs(pods: Iterable[Obj]) -> list[Run]:
    return [
        Run(_id(status), pod["spec"]["nodeName"], component(pod, status["name"]))
        for pod in pods
        for status in _statuses(pod)
        if "running" in status["state"]
    ]


def ended(pod: Obj) -> bool:
    return pod["status"]["phase"] in ("Succeeded", "Failed")


def gated(pod: Obj) -> bool:
    return GATE in pod["spec"].get("schedulingGates", ())


class Fleet:
    def __init__(self, api: Api, containers: Containers, logs: Path, seconds: float) -> None:
        self.off: set[str] = set()
        """The nodes that are down."""
        self._api, self._containers, self._logs, self._seconds = api, containers, logs, seconds
        self._watched: set[str] = set()
        self._ended: set[str] = set()
        self._saved: set[str] = set()
        self._orphaned_leases: list[tuple[str, int, float]] = []

    def pods(self, *, fresh: bool = False) -> list[Obj]:
        if fresh:
            self._containers.pods.catch_up(self._seconds)
        return [pod for pod in self._containers.pods.all() if TARGET_LABEL in pod["metadata"].get("labels", ())]

    def live(self, *, fresh: bool = False) -> list[Obj]:
        """Those that should be running."""
        return [
            pod
            for pod in self.pods(fresh=fresh)
            if not ended(pod) and "deletionTimestamp" not in pod["metadata"]
            if pod["spec"].get("nodeName") not in self.off and not gated(pod)
        ]

    def hindrance(self, pod: Obj, *, probes: bool) -> str:
        """Why a pod is not running, or with `probes` not Ready. For a while its status shows what we have killed."""
        if not pod["spec"].get("nodeName"):
            return f"it has no node. {condition(pod, 'PodScheduled').get('message', '')}".strip()
        statuses = {status["name"]: status for status in pod["status"].get("containerStatuses", ())}
        for container in pod["spec"]["containers"]:
            state = statuses.get(name := container["name"], {}).get("state", {})
            if "running" not in state or _id(statuses[name]) in self._ended:
                waiting = state.get("waiting", {})
                return f"{name} is not running. {waiting.get('reason', '')} {waiting.get('message', '')}".strip()
        return "it is not Ready" if probes and condition(pod, "Ready").get("status") != "True" else ""

    def watch(self) -> None:
        """From now on, it is a crash if one of the containers that run now ends. Restarts during a start are not."""
        lasting = [pod for pod in self.live() if pod["spec"]["restartPolicy"] == "Always"]
        self._watched |= {run.id for run in runs(lasting)}

    def excuse(self, doomed: Iterable[Run]) -> None:
        self._ended |= {run.id for run in doomed}

    def crashed(self) -> h.Crashed | None:
        for pod in self.live():
            for status in _statuses(pod):
                for state, previous in ((status["state"], False), (status["lastState"], True)):
                    if (end := state.get("terminated")) and _id(end) in self._watched - self._ended:
                        log = log_tail(self._log(pod, status["name"], previous=previous))
                        return h.Crashed(component(pod, status["name"]), end["exitCode"], log)
        return None

    def kill_containers(self, doomed: Sequence[Run]) -> None:
        """The kubelet starts them again."""
        pods = [pod for pod in self.live() if set(runs([pod])) & set(doomed)]
        self.save_logs(pods, doomed)
        self._signal("SIGKILL", doomed)
        self._note_leases(pods)

    def destroy(self, pods: Sequence[Obj]) -> None:
        """Ends the pods without warning. They are frozen first, so that none hears of its deletion or is restarted."""
        doomed = runs(pods)
        self._signal("SIGSTOP", doomed)
        self.save_logs(pods)
        self._note_leases(pods)
        for pod in pods:
            self._api.delete(pod_path(pod), gracePeriodSeconds="0")
        self._signal("SIGKILL", doomed)
        self._containers.pods.catch_up(self._seconds)

    def leases_of(self, pod: Obj) -> list[Obj]:
        host = pod["spec"].get("nodeName") if pod["spec"].get("hostNetwork") else pod["metadata"]["name"]
        return [
            lease
            for lease in self._api.items(f"{_LEASES}/leases", fieldSelector="metadata.namespace!=kube-node-lease")
            if lease["spec"].get("holderIdentity", "").partition("_")[0] == host
        ]

    def awaited_leases(self) -> Iterator[str]:
        """A killed leader's successor has to sit its lease out. That is part of starting, and no pod's deadline."""
        for path, written, until in self._orphaned_leases:
            if time.monotonic() < until and (lease := self._api.find(path)) and revision(lease) == written:
                yield f"a new holder of the lease {lease['metadata']['name']}"

    def delete_leases(self) -> None:
        while self._orphaned_leases:
            self._api.delete(self._orphaned_leases.pop()[0])

    def save_logs(self, pods: Iterable[Obj], only: Sequence[Run] | None = None) -> None:
        """A log goes with its pod, so this comes before whatever ends one."""
        for pod in pods:
            for status in _statuses(pod) if pod["spec"].get("nodeName") not in self.off else ():
                name, earlier = status["name"], status["lastState"].get("terminated", {})
                if only is not None and _id(status) not in [run.id for run in only]:
                    continue
                for run, previous in ((_id(earlier), True), (_id(status), False)):
                    if run and run not in self._saved:
                        self._saved.add(run)
                        with (self._logs / f"{component(pod, name)}.log").open("a") as file:
                            file.write(self._log(pod, name, previous=previous))

    def log_ends(self) -> str:
        return "\n".join(
            f"the log of {component(pod, status['name'])} ends:\n{log_tail(self._log(pod, status['name']))}"
            for pod in self.pods()
            if pod["spec"].get("nodeName") not in self.off
            for status in _statuses(pod)
        )

    def _log(self, pod: Obj, container: str, *, previous: bool = False) -> str:
        # A container that has not started has none.
        with suppress(ApiError):
            return self._api.text("GET", f"{pod_path(pod)}/log", container=container, previous=str(previous).lower())
        return ""

    def _signal(self, name: str, doomed: Sequence[Run]) -> None:
        self.excuse(doomed)
        for node, on_node in groupby(sorted(doomed, key=lambda run: run.node), lambda run: run.node):
            if node not in self.off:
                self._containers.signal(node, name, [run.id for run in on_node])

    def _note_leases(self, pods: Iterable[Obj]) -> None:
        for lease in (lease for pod in pods for lease in self.leases_of(pod)):
            path = f"{_LEASES}/namespaces/{lease['metadata']['namespace']}/leases/{lease['metadata']['name']}"
            # A successor counts from the moment at which it first sees the lease, and not from the last renewal.
            until = time.monotonic() + self._seconds / 2 + lease["spec"].get("leaseDurationSeconds", 0)
            self._orphaned_leases.append((path, revision(lease), until))


def _statuses(pod: Obj) -> list[Obj]:
    return [*pod["status"].get("initContainerStatuses", ()), *pod["status"].get("containerStatuses", ())]


def _id(status: Obj) -> str:
    return str(status.get("containerID", "").rpartition("/")[2])
