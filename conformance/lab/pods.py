"""Pods and Deployments as a case holds them."""

from conformance.audit.state import PodState
from conformance.harness import requeue
from conformance.harness.manifests import WORKLOAD_LABEL
from conformance.kube.api import Obj, condition, pod_path
from conformance.lab.rig import Rig
from conformance.model import history as h
from conformance.model.errors import HarnessError
from conformance.process.waiting import poll


class Pod:
    """A method that ends the pod returns once Kubernetes shows it terminal or gone."""

    def __init__(self, rig: Rig, name: str, uid: str, *, denial: str = "") -> None:
        self.name, self.uid = name, uid
        self.denial = denial
        """What admission said, if it turned the pod away."""
        self._rig = rig

    @property
    def devices(self) -> list[str]:
        """The ids of the devices on which it was granted anything."""
        return sorted({part.device for grant in self.state.grants.values() for part in grant})

    @property
    def waiting(self) -> bool:
        return not self.denial and self.state.waiting

    @property
    def running(self) -> bool:
        return not self.denial and self.state.running

    def finish(self) -> None:
        """Its containers exit with status 0."""
        with self._rig.recorder.step(f"let pod {self.name} finish"):
            self._exit(0)
            self.await_end()

    def fail(self) -> None:
        """Its containers exit with status 1."""
        with self._rig.recorder.step(f"make pod {self.name} fail"):
            self._exit(1)
            self.await_end()

    def crash_loop(self) -> None:
        """Crashes a pod that `restarts`, twice, so that the kubelet leaves it down for ten seconds."""
        waiter = self._rig.waiter
        with self._rig.recorder.step(f"crash pod {self.name} until it backs off"):
            starts = self.state.starts
            self._exit(1)
            waiter.for_kubernetes(lambda: self.state.starts > starts, f"pod {self.name} to restart")
            self._exit(1)
            waiter.for_kubernetes(self._backing_off, f"pod {self.name} to back off")

    def delete(self) -> None:
        """A pod that `lingers` is left terminating, until `finish`."""
        with self._rig.recorder.step(f"delete pod {self.name}"):
            self._rig.api.delete(pod_path(self.manifest))
            self._rig.waiter.for_kubernetes(lambda: self.state.seen.terminating or self.state.seen.gone, "the deletion")
            if self.state.bound_at is not None and not self._lingers():
                self.await_end()

    def force_delete(self) -> None:
        with self._rig.recorder.step(f"delete pod {self.name} by force"):
            self._rig.recorder.record(h.Forced(self.uid))
            self._rig.api.delete(pod_path(self.manifest), gracePeriodSeconds="0")
            self.await_end()

    def evict(self) -> None:
        with self._rig.recorder.step(f"evict pod {self.name}"):
            eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": self.name}}
            self._rig.api.request("POST", f"{pod_path(self.manifest)}/eviction", eviction)
            self.await_end()

    def delete_namespace(self) -> None:
        """For a pod that has its `own_namespace`."""
        namespace = self.manifest["metadata"]["namespace"]
        if namespace == self._rig.name:
            raise HarnessError(f"pod {self.name} was not submitted with own_namespace=True")
        with self._rig.recorder.step(f"delete the namespace of pod {self.name}"):
            self._rig.api.delete(f"/api/v1/namespaces/{namespace}")
            self.await_end()

    def await_end(self) -> None:
        self._rig.waiter.for_kubernetes(lambda: self.state.ended_at is not None, f"pod {self.name} to end")

    # The rest is the lab's own, and no part of the public API.

    @property
    def state(self) -> PodState:
        return self._rig.state.pods[self.uid]

    @property
    def manifest(self) -> Obj:
        return self._rig.observer.last_sight[self.uid]

    def _lingers(self) -> bool:
        return bool(self.state.alive) and self.manifest["spec"]["terminationGracePeriodSeconds"] > 60

    def _backing_off(self) -> bool:
        statuses = self.manifest["status"].get("containerStatuses", ())
        return any(status["restartCount"] > 0 and "running" not in status["state"] for status in statuses)

    def _exit(self, code: int) -> None:
        with self._rig.recorder.changed:
            mains = {container.name for container in self.state.containers if container.role == "main"}
            alive = [started for started in self.state.alive.values() if started.container in mains]
        for started in alive:
            self._rig.nodes[started.node].machine.exit_container(started.id, code)


class Deployment:
    """One replica, which is replaced as soon as its node is found dead."""

    def __init__(self, rig: Rig, name: str) -> None:
        self.name = name
        self._rig = rig

    def await_replacement(self) -> None:
        """Waits until its pod is evicted and Kubernetes has made the next one, or has been turned away."""

        def tried() -> bool:
            self._rig.check()
            pods = self.pods()
            return any(pod.state.seen.terminating for pod in pods) and bool(len(pods) > 1 or self.obstacle())

        with self._rig.recorder.step(f"wait for the replacement of {self.name}"):
            poll(tried, seconds=self._rig.deadlines.kubernetes, what=f"the eviction of {self.name}", every=0.2)

    # The rest is the lab's own, and no part of the public API.

    def pods(self) -> list[Pod]:
        """Every pod that it has had, the oldest first."""
        sights = list(self._rig.observer.first_sight.items())
        ours = [(uid, pod["metadata"]) for uid, pod in sights if pod["metadata"]["labels"][WORKLOAD_LABEL] == self.name]
        return [Pod(self._rig, metadata["name"], uid) for uid, metadata in ours if uid in self._rig.state.pods]

    def nudge(self) -> None:
        """Makes its ReplicaSet try again now."""
        self._rig.recorder.record(h.Nudged())
        selector = f"{WORKLOAD_LABEL}={self.name}"
        requeue.wake_replica_sets(self._rig.api, self._rig.name, selector, stamp=str(self._rig.recorder.now()))

    def obstacle(self) -> str:
        """Why Kubernetes cannot make its pod."""
        deployment = self._rig.api.get(f"/apis/apps/v1/namespaces/{self._rig.name}/deployments/{self.name}")
        return str(condition(deployment, "ReplicaFailure").get("message", ""))
