"""Creates and ends the pods of one trial, with their namespaces and quotas."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from conformance.audit.pods import PodState
from conformance.harness import manifests, requeue
from conformance.harness.installed import InstalledTarget, scheduler_name
from conformance.harness.machines import Machines
from conformance.harness.manifests import WORKLOAD_LABEL, PodOptions
from conformance.harness.tenancy import MAX_PODS_A_NODE, Tenancy
from conformance.harness.waiter import Waiter
from conformance.kube.api import Api, ApiError, Obj, condition, if_present, pod_path
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.errors import CannotExpressError, CannotStageError
from conformance.model.phrases import KubernetesSays
from conformance.model.resources import DEVICE_MEMORY, loosest, vector
from conformance.model.share import Container

_AMPLE = 10**9
_CROWD = 501
"""A page of client-go's has 500."""
_OF_ADMISSION = ("webhook", "ValidatingAdmissionPolicy", "exceeded quota")
_NO_PROCESS = (
    "A container that stops slowly has no process on its slice here, as between two CUDA programs. "
    "While it has one, the driver refuses to destroy the slice."
)
_FAILED_OPEN = re.compile(r"^apiserver_admission_webhook_fail_open_count\{.*\} (\S+)$", re.MULTILINE)


class Workloads:
    """A pod is known by its UID, or by the id of its denial."""

    def __init__(self, api: Api, target: InstalledTarget, machines: Machines, waiter: Waiter) -> None:
        self.namespaces: list[str] = []
        """By their names in Kubernetes."""
        self._api, self._target, self._machines, self._waiter = api, target, machines, waiter
        self._recorder, self._state, self._observer = waiter.recorder, waiter.recorder.state, target.observer
        self.tenancy = Tenancy(api, target, waiter, self._noted)
        self._numbers = count()
        self._deployments: dict[str, Obj] = {}

    def manifest(self, uid: str) -> Obj:
        return self._observer.last_sight[uid]

    def namespace(self, word: str) -> str:
        """Makes the namespace if it is new, and returns its name."""
        name = self._target.manifests.namespace_name(word)
        if name not in self.namespaces:
            self.namespaces.append(name)
            for obj in self._target.manifests.namespace(word):
                self._api.apply(self._noted(Verb.APPLY_OBJECT, obj))
        return name

    def submit(self, name: str, containers: tuple[Container, ...], options: PodOptions) -> str:
        options = replace(options, namespace=name) if options.own_namespace else options
        try:
            pod = self._prepare(name, containers, options)
        except ApiError as error:
            # Its queue or its group has to pass a webhook too.
            if KubernetesSays.WEBHOOK_FAILED not in error.message:
                raise
            return self._deny(name, containers, error.message, options.namespace)
        if options.lingers and self._target.real_plugin and self._machines.hardware.has("placements"):
            self._recorder.record(h.Caveat(_NO_PROCESS))
        with self._recorder.act(Act(Verb.SUBMIT, name, containers=containers)):
            # This also waits out the restart of a component that a fault has killed.
            self._waiter.check()
            try:
                created = self._api.create(self._noted(Verb.CREATE_OBJECT, pod))
            except ApiError as error:
                if not any(words in error.message for words in _OF_ADMISSION):
                    raise
                return self._deny(name, containers, error.message, options.namespace)
            uid: str = created["metadata"]["uid"]
            self._waiter.for_kubernetes(lambda: uid in self._state.pods, f"our watch to show pod {name}")
            if self._state.pods[uid].wants_device and self._slipped_past_webhook(pod, created):
                self._recorder.record(h.WebhookFailed(uid))
            return uid

    def deploy(self, name: str, containers: tuple[Container, ...]) -> None:
        pod = self._deployments[name] = self._prepare(name, containers, PodOptions(restarts=True))
        with self._recorder.act(Act(Verb.DEPLOY, name, containers=containers)):
            self._api.create(self._noted(Verb.CREATE_OBJECT, manifests.deployment(pod)))

    def pods_of(self, deployment: str) -> list[PodState]:
        """Every pod that it has had, the oldest first."""
        label = self._label(deployment)
        sights = self._observer.first_sight
        return self._recorder.pods(lambda pod: sights[pod.uid]["metadata"]["labels"][WORKLOAD_LABEL] == label)

    def requeue_replica_sets(self, deployment: str) -> None:
        self._recorder.record(h.Nudged())
        selector = f"{WORKLOAD_LABEL}={self._label(deployment)}"
        requeue.wake_replica_sets(self._api, self.namespace(""), selector, stamp=str(self._recorder.now()))

    def obstacle(self, deployment: str) -> str:
        """Why Kubernetes cannot make its pod."""
        found = self._api.get(self._deployment_path(deployment))
        return str(condition(found, "ReplicaFailure").get("message", ""))

    def deny_deployment(self, deployment: str, message: str) -> str:
        return self._deny(deployment, self._observer.workloads[self._label(deployment)], message, "")

    def alive(self, uid: str, container: str = "") -> list[h.ContainerStarted]:
        """That container if it runs, or else the main ones that do."""
        pod = self._state.pods[uid]
        names = [container] if container else [each.name for each in pod.containers if each.role == "main"]
        return self._recorder.read(lambda: [started for started in pod.alive.values() if started.container in names])

    def exit(self, uid: str, code: int, container: str = "") -> None:
        self._recorder.record(h.Ending(uid))
        alive = self.alive(uid, container)
        if alive:
            self._noted(Verb.EXIT_CONTAINERS, self.manifest(uid), [started.container for started in alive], code)
        for started in alive:
            self._machines.nodes[started.node].machine.exit_container(started.id, code)

    def delete(self, uid: str, *, force: bool = False) -> None:
        self._recorder.record(h.Forced(uid) if force else h.Ending(uid))
        # Another pod may have its name by now.
        if not self._state.pods[uid].seen.gone:
            self._noted(Verb.FORCE_DELETE_OBJECT if force else Verb.DELETE_OBJECT, self.manifest(uid))
            self._api.delete(pod_path(self.manifest(uid)), **({"gracePeriodSeconds": "0"} if force else {}))

    def evict(self, uid: str) -> None:
        self._recorder.record(h.Ending(uid))
        if self._state.pods[uid].seen.gone:
            return
        pod = self._noted(Verb.EVICT_OBJECT, self.manifest(uid))
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["metadata"]["name"]}}
        with if_present():
            self._api.request("POST", f"{pod_path(pod)}/eviction", eviction)

    def delete_namespace(self, word: str) -> None:
        for pod in self._present():
            if pod.namespace == word:
                self._recorder.record(h.Ending(pod.uid))
        self._noted(Verb.DELETE_OBJECT, {"kind": "Namespace", "metadata": {"name": self.namespace(word)}})
        self._api.delete(f"/api/v1/namespaces/{self.namespace(word)}")

    def delete_pods_on(self, node: str) -> None:
        """The pod garbage collector would do this a minute after the node has gone."""
        for namespace in self.namespaces:
            path = f"/api/v1/namespaces/{namespace}/pods"
            self._api.delete(path, fieldSelector=f"spec.nodeName={node}", gracePeriodSeconds="0")

    def delete_all(self, *, but: Sequence[str] = ()) -> list[PodState]:
        """Deletes every pod, finished ones too, and returns them. Those that wait go first, or they would be placed."""
        doomed = sorted((pod for pod in self._present() if pod.uid not in but), key=lambda pod: not pod.waiting)
        deployed = {pod.uid for name in self._deployments for pod in self.pods_of(name)}
        for pod in doomed:
            self._recorder.record(h.Ending(pod.uid))
        for name, template in self._deployments.items():
            self._noted(Verb.SCALE_TO_ZERO, manifests.deployment(template))
            # Its ReplicaSet would replace a pod that we deleted.
            self._api.patch(self._deployment_path(name), {"spec": {"replicas": 0}})
        for pod in doomed:
            if pod.uid not in deployed or pod.ended_at is not None:
                self._api.delete(pod_path(self._noted(Verb.DELETE_OBJECT, self.manifest(pod.uid))))
            if self.lingers(pod.uid):
                self.exit(pod.uid, 0)
        return doomed

    def await_end(self, pod: PodState) -> None:
        if node := self._machines.nodes.get(pod.seen.node):
            node.await_end(pod)
        else:
            self._waiter.for_end_of(pod)

    def lingers(self, uid: str) -> bool:
        return bool(self._state.pods[uid].alive) and self.manifest(uid)["spec"]["terminationGracePeriodSeconds"] > 60

    def set_quota(self, memory: int | None, word: str, *, kept: bool = False) -> None:
        """Returns once the target has had time to hear of it. The looser of the two limits holds until then."""
        quota = manifests.quota("quota", self.namespace(word), self._hard(memory or 0))
        if memory is None and kept:
            quota["spec"]["hard"] = {"services": str(_AMPLE)}
        before, change = self._state.quota(word), h.QuotaSet(vector(DEVICE_MEMORY, memory), word)
        looser = loosest([before, change.limit]) != before
        verb = Verb.LIFT_QUOTA if memory is None else Verb.SET_QUOTA
        with self._recorder.act(Act(verb, amount=memory or 0, namespace=word)):
            if looser:
                self._recorder.record(change)
            if memory is None and not kept:
                self._api.delete(self._api.path_of(self._noted(Verb.DELETE_OBJECT, quota)))
            else:
                self._api.apply(self._noted(Verb.APPLY_OBJECT, quota))
            # One that is down or cut off gets that time when it is back.
            if not self._state.target_hindered:
                self._waiter.sleep(self._waiter.deadlines.notice)
            if not looser:
                self._recorder.record(change)

    def toggle_idle_quota(self, word: str, *, on_devices: bool) -> None:
        """Makes a second quota that binds nobody, or deletes it if it is there."""
        name, hard = ("ample", self._hard(_AMPLE)) if on_devices else ("services", {"services": _AMPLE})
        quota = manifests.quota(name, self.namespace(word), hard)
        path = self._api.path_of(quota)
        there = self._api.find(path) is not None
        with self._recorder.act(Act(Verb.DELETE_IDLE_QUOTA if there else Verb.SET_IDLE_QUOTA, names=tuple(hard))):
            self._noted(Verb.DELETE_OBJECT if there else Verb.APPLY_OBJECT, quota)
            if there:
                self._api.delete(path)
            else:
                self._api.apply(quota)

    def relabel(self) -> None:
        """Changes a label that means nothing on every pod and every node."""
        value = str(next(self._numbers))
        with self._recorder.act(Act(Verb.RELABEL)):
            paths = [pod_path(self.manifest(pod.uid)) for pod in self._present()]
            for path in [*paths, *(f"/api/v1/nodes/{node}" for node in list(self._state.hardware))]:
                with if_present():
                    self._api.patch(path, {"metadata": {"labels": {"example.com/changed": value}}})

    def gather_crowd(self) -> None:
        """Pods of no concern to anyone, which come first in every list, and fill more than a page of it."""
        namespace = self.namespace("")
        with self._recorder.act(Act(Verb.CREATE_CROWD, amount=_CROWD)):
            for _ in range(_CROWD):
                self._api.create(manifests.stranger(f"0-{next(self._numbers)}", namespace))

    def supply_config(self, uid: str) -> None:
        metadata = self.manifest(uid)["metadata"]
        self._api.apply(
            self._noted(Verb.APPLY_OBJECT, manifests.empty("Secret", metadata["name"], metadata["namespace"]))
        )

    def _hard(self, memory: int) -> Mapping[str, object]:
        if (hard := self._target.dialect.quota(memory)) is None:
            raise CannotExpressError("this dialect has no quota on vGPU memory")
        return hard

    def _noted(self, verb: Verb, obj: Obj, containers: Sequence[str] = (), status: int = 0) -> Obj:
        """Records the request for a reproducer. A pod that a watch has shown may not say its kind."""
        metadata, sent = obj["metadata"], obj if verb in (Verb.CREATE_OBJECT, Verb.APPLY_OBJECT) else None
        act = Act(verb, metadata["name"], kind=obj.get("kind", "Pod"), namespace=metadata.get("namespace", ""))
        self._recorder.record(replace(act, manifest=sent, names=tuple(containers), amount=status))
        return obj

    def _present(self) -> list[PodState]:
        return self._recorder.pods(lambda pod: not pod.seen.gone)

    def _deployment_path(self, name: str) -> str:
        return f"/apis/apps/v1/namespaces/{self.namespace('')}/deployments/{name}"

    def _label(self, deployment: str) -> str:
        return str(self._deployments[deployment]["metadata"]["labels"][WORKLOAD_LABEL])

    def _prepare(self, name: str, containers: tuple[Container, ...], options: PodOptions) -> Obj:
        if sum(pod.ended_at is None for pod in self._present()) >= MAX_PODS_A_NODE * len(self._state.hardware):
            raise CannotStageError(f"a trial has at most {MAX_PODS_A_NODE} live pods for each node")
        target, hardware = self._target, self._machines.hardware
        pod, needs = target.manifests.pod(name, containers, options, target.dialect, hardware)
        # A name may be too long for a label, and may come again with other containers.
        label = pod["metadata"]["labels"][WORKLOAD_LABEL] = str(next(self._numbers))
        self._observer.workloads[label] = containers
        self._observer.options[label] = options
        namespace = self.namespace(options.namespace)
        if options.owner:
            # It stands for some operator's object. The controller of a Job or a StatefulSet would act on our pods.
            owner = self._api.apply(
                self._noted(Verb.APPLY_OBJECT, manifests.empty("ConfigMap", options.owner, namespace))
            )
            pod["metadata"]["ownerReferences"] = [manifests.controlled_by(owner)]
        if options.terms:
            if share := next((each.share for each in containers if each.share), None):
                self.tenancy.count_in(share)
            self.tenancy.reconcile()
        if target.spec.file.batch:
            self.tenancy.apply(needs)
        else:
            for obj in needs:
                self._api.apply(self._noted(Verb.APPLY_OBJECT, obj))
        return pod

    def _deny(self, name: str, containers: tuple[Container, ...], message: str, namespace: str) -> str:
        denial = h.Denied(f"denied-{next(self._numbers)}", name, containers, message, namespace)
        self._recorder.record(denial)
        return denial.id

    def _slipped_past_webhook(self, pod: Obj, created: Obj) -> bool:
        """A webhook that is ignored when it fails leaves no trace on the pod, but the API server counts the times."""
        target = self._target.spec
        routed = created["spec"]["schedulerName"] == scheduler_name(target)
        if routed or not target.file.routes_pods or self._state.target_hindered:
            return False

        def failures() -> float:
            return sum(map(float, _FAILED_OPEN.findall(self._api.text("GET", "/metrics"))))

        before = failures()
        # Admission comes before the conflict with the pod that now exists.
        with suppress(ApiError):
            self._api.create(pod, dryRun="All")
        return failures() > before
