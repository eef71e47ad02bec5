"""Turns what the watches and the container runtimes see into events."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from conformance.dialects.api import Dialect
from conformance.harness.manifests import TRIAL_LABEL, WORKLOAD_LABEL, PodOptions
from conformance.harness.recorder import Recorder
from conformance.kube.api import Obj, condition
from conformance.kube.mirror import revision
from conformance.kube.resources import resources_in
from conformance.model import history as h
from conformance.model.batch import Terms
from conformance.model.errors import HarnessError
from conformance.model.share import Container
from conformance.node.containers import BEHAVIOUR, Delivery
from conformance.node.silicon import Silicon
from conformance.proxy.writes import Write

_KUBERNETES_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/")


class Guest(NamedTuple):
    containers: tuple[Container, ...]
    shares_unknown: bool
    terms: Terms | None = None
    only_on: str = ""


class Observer:
    def __init__(self, recorder: Recorder, trial: str, dialect: Callable[[], Dialect], seconds: float) -> None:
        self.workloads: dict[str, tuple[Container, ...]] = {}
        """The containers of the pods that carry each workload label."""
        self.options: dict[str, PodOptions] = {}
        """Their options."""
        self.silicon: dict[str, Silicon] = {}
        self.guests: Callable[[Obj], Guest | None] | None = None
        """While the user makes pods by hand: what such a pod asks for, if it is to be followed."""
        self.first_sight: dict[str, Obj] = {}
        self.last_sight: dict[str, Obj] = {}
        self._strangers: set[str] = set()
        self._recorder, self._state = recorder, recorder.state
        self._trial, self._dialect, self._seconds = trial, dialect, seconds

    def report_harness_error(self, error: Exception) -> None:
        self._recorder.report_harness_error(error)

    def pods_on(self, node: str) -> list[Obj]:
        pods = self._recorder.read(lambda: list(self._state.pods_on(node)))
        return [self.last_sight[pod.uid] for pod in pods if not pod.seen.gone]

    def waiting_pods(self) -> list[Obj]:
        return [self.last_sight[pod.uid] for pod in self._recorder.pods(lambda pod: pod.waiting)]

    def guessed(self, pods: Sequence[Obj]) -> None:
        self._recorder.record(h.Guessed(tuple(pod["metadata"]["uid"] for pod in pods)))

    def evicting(self, write: Write) -> None:
        with self._recorder.transaction():
            for pod in self._state.pods.values():
                if pod.name == write.name and pod.left_at is None and self._namespace(pod.uid) == write.namespace:
                    self._recorder.record(h.Eviction(pod.uid, write.component))

    def word_for(self, namespace: str) -> str:
        """What the history calls a namespace. The user's own cannot be taken for one of the case's."""
        if namespace == self._trial:
            return ""
        ours = namespace.startswith(f"{self._trial}-")
        return namespace.removeprefix(f"{self._trial}-") if ours else f"/{namespace}"

    def _namespace(self, uid: str) -> str:
        return str(self.first_sight[uid]["metadata"]["namespace"])

    def node_changed(self, node: Obj, gone: bool) -> None:
        name = node["metadata"]["name"]
        if name not in self.silicon:
            return
        slices = self._dialect().advertised_slices(node) if self.silicon[name].hardware.has("placements") else None
        cordoned = bool(node["spec"].get("unschedulable"))
        seen = h.NodeSeen(
            name,
            ready=condition(node, "Ready").get("status") == "True",
            schedulable=not (cordoned or _hard_taints(node) or gone),
            slices=None if slices is None else tuple(sorted(slices.items())),
            cordoned=cordoned,
            taints=shutting_taints(node),
            gone=gone,
            allocatable=resources_in(node["status"].get("allocatable", {})),
        )
        before = self._state.nodes.get(name)
        if before is None or replace(before, at=0, revision=0) != seen:
            self._recorder.record(replace(seen, revision=revision(node)))

    def pod_changed(self, pod: Obj, gone: bool) -> None:
        uid, labels = pod["metadata"]["uid"], pod["metadata"].get("labels", {})
        new = None
        if uid not in self.first_sight:
            if self.guests:
                new = self.guests(pod)
            elif labels.get(TRIAL_LABEL) == self._trial:
                options = self.options.get(labels[WORKLOAD_LABEL], PodOptions())
                new = Guest(self.workloads[labels[WORKLOAD_LABEL]], False, options.terms, options.node)
            if new is None:
                with self._recorder.transaction():
                    self._strangers.add(uid)
                return
        seen = _pod_seen(pod, gone)
        self.last_sight[uid] = pod
        # A dialect may call the API for this, so it comes before the lock.
        promise = None
        if seen.node in self.silicon and not gone:
            promise = self._dialect().promise(pod, self.silicon[seen.node])
        with self._recorder.transaction():
            if new is not None:
                self.first_sight[uid] = pod
                name, namespace = pod["metadata"]["name"], self.word_for(pod["metadata"]["namespace"])
                once = pod["spec"]["restartPolicy"] == "Never"
                self._recorder.record(
                    h.PodCreated(uid, name, new.containers, namespace, new.terms, new.only_on, once, new.shares_unknown)
                )
            if replace(self._state.pods[uid].seen, at=0, revision=0) != seen:
                self._recorder.record(replace(seen, revision=revision(pod)))
            if promise not in (None, self._state.pods[uid].promise):
                self._recorder.record(h.Promised(uid, promise))

    def started(self, container_id: str, pod_uid: str, name: str, delivery: Delivery) -> bool:
        if BEHAVIOUR not in delivery.env and not self.guests:
            self._dialect().helper_started(delivery)
            return False
        pods = self._state.pods

        def known() -> object:
            return pod_uid in self._strangers or (pod_uid in pods and pods[pod_uid].seen.node)

        # The kubelet's watch may be ahead of ours, and the audit needs the bind before the start.
        if not self._recorder.wait_for(known, self._seconds):
            raise HarnessError(f"a container started in pod {pod_uid}, whose bind we never saw")
        if pod_uid not in pods:
            self._dialect().helper_started(delivery)
            return delivery.env.get(BEHAVIOUR) == "exit"
        node, container = pods[pod_uid].seen.node, pods[pod_uid].container(name)
        silicon, share = self.silicon.get(node), container.share if container else None
        delivery = self._dialect().runtime_hook(self.last_sight[pod_uid], delivery)
        grant = self._dialect().grant(delivery, silicon, share) if silicon else ()
        self._recorder.record(h.ContainerStarted(container_id, pod_uid, name, node, grant))
        # One that lingers stands for a container between two programs, whose slice no driver protects.
        behaviour = delivery.env.get(BEHAVIOUR, "exit" if container and container.role == "init" else "serve")
        if silicon and behaviour == "serve":
            silicon.process_started(container_id, grant)
        return behaviour == "exit"

    def ended(self, container_id: str, exit_code: int) -> None:
        self._recorder.record(h.ContainerEnded(container_id, exit_code))
        for silicon in list(self.silicon.values()):
            silicon.process_ended(container_id)


def shutting_taints(node: Obj) -> tuple[str, ...]:
    """The keys of those that keep pods away, without Kubernetes' own."""
    return tuple(key for key in _hard_taints(node) if not key.startswith(_KUBERNETES_TAINTS))


def _hard_taints(node: Obj) -> list[str]:
    return [taint["key"] for taint in node["spec"].get("taints", ()) if taint["effect"] != "PreferNoSchedule"]


def _pod_seen(pod: Obj, gone: bool) -> h.PodSeen:
    spec, status = pod["spec"], pod["status"]
    scheduled = condition(pod, "PodScheduled")
    refusal = scheduled if scheduled.get("status") == "False" else {}
    stuck = (entry["state"].get("waiting", {}) for entry in status.get("containerStatuses", ()))
    trouble: Obj = next((state for state in stuck if state.get("reason", "").endswith("Error")), {})
    grace = spec.get("terminationGracePeriodSeconds", 0)
    said = status if status.get("reason") else trouble
    return h.PodSeen(
        pod["metadata"]["uid"],
        node=spec.get("nodeName", ""),
        phase=status["phase"],
        gated=bool(spec.get("schedulingGates")),
        terminating="deletionTimestamp" in pod["metadata"],
        gone=gone,
        admitted="startTime" in status,
        reason=said.get("reason", ""),
        message=said.get("message", ""),
        refusal=refusal.get("reason", ""),
        words=refusal.get("message", ""),
        scheduler=spec["schedulerName"],
        hurried=status["phase"] == "Running" and pod["metadata"].get("deletionGracePeriodSeconds", grace) < grace,
    )
