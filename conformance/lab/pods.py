"""Pods and Deployments as a case holds them."""

from conformance.audit.pods import PodState
from conformance.harness.operations import Operations
from conformance.kube.api import Obj
from conformance.model.acts import Act, Verb
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError
from conformance.process.waiting import poll


class Pod:
    """A method that ends the pod returns once Kubernetes shows it terminal or gone.

    For a pod that admission turned away, or that is gone, there is nothing to end, and such a method does nothing.
    """

    def __init__(self, name: str, uid: str, ops: Operations) -> None:
        self.name, self.uid, self._ops = name, uid, ops
        denial = ops.state.denials.get(uid)
        self.denial = denial.message if denial else ""
        """What admission said, if it turned the pod away."""

    @property
    def devices(self) -> list[str]:
        """The ids of the devices on which it was granted anything."""
        grants = () if self.denial else list(self.state.grants.values())
        return sorted({part.device for grant in grants for part in grant})

    @property
    def waiting(self) -> bool:
        """Whether it exists and has no node yet."""
        return not self.denial and self.state.waiting

    @property
    def running(self) -> bool:
        """Whether all its containers run, but for init containers."""
        return not self.denial and self._ops.recorder.read(lambda: self.state.running)

    @property
    def node(self) -> str:
        """The name of the node to which it is bound, if it is."""
        return "" if self.denial else self.state.seen.node

    @property
    def succeeded(self) -> bool:
        """Whether its containers have all exited with status 0."""
        return not self.denial and self.state.seen.phase == "Succeeded" and self.state.left_at is None

    @property
    def evicted(self) -> bool:
        """Whether it was deleted, and not by the case. One that `lingers` runs on until `finish`."""
        return not self.denial and self.state.evicted_at is not None

    def supply_config(self) -> None:
        """For a pod that `lacks_config`."""
        self._ops.supply_config(self.uid)

    def finish(self) -> None:
        """Its containers exit with status 0."""
        self._ops.end(self.uid, Verb.FINISH)

    def fail(self) -> None:
        """Its containers exit with status 1."""
        self._ops.end(self.uid, Verb.FAIL)

    def crash(self) -> None:
        """Crashes a pod that `restarts`, once. Returns when its containers have ended."""
        self._ops.end(self.uid, Verb.CRASH, wait=False)

    def crash_loop(self) -> None:
        """Crashes a pod that `restarts`, twice, so that the kubelet leaves it down for ten seconds."""
        self._ops.crash_loop(self.uid)

    def delete(self) -> None:
        """A pod that `lingers` is left terminating, until `finish`."""
        self._ops.end(self.uid, Verb.DELETE)

    def force_delete(self) -> None:
        """Removes its object at once, while its containers still stop."""
        self._ops.end(self.uid, Verb.FORCE_DELETE)

    def evict(self) -> None:
        """Through the Eviction API, as a drain does."""
        self._ops.end(self.uid, Verb.EVICT)

    def delete_namespace(self) -> None:
        """For a pod that has its `own_namespace`, or a `namespace`."""
        self._ops.delete_namespace(self.uid)

    def await_end(self) -> None:
        """Waits for an end that the case did not cause."""
        if not self.denial:
            self._ops.workloads.await_end(self.state)

    # The rest is the lab's own, and no part of the public API.

    @property
    def state(self) -> PodState:
        if self.denial:
            raise HarnessError(f"this step needs pod {self.name} to exist, and admission turned it away: {self.denial}")
        return self._ops.state.pods[self.uid]

    @property
    def manifest(self) -> Obj:
        return self._ops.workloads.manifest(self.state.uid)


class Deployment:
    """One replica, which is replaced as soon as its node is found dead."""

    def __init__(self, name: str, ops: Operations) -> None:
        self.name = name
        self._workloads, self._waiter = ops.workloads, ops.waiter

    def await_replacement(self) -> None:
        """Waits until its pod is evicted and Kubernetes has made the next one, or has been turned away."""

        def tried() -> bool:
            self._waiter.check()
            pods = self._workloads.pods_of(self.name)
            evicted = any(pod.seen.terminating for pod in pods)
            return evicted and bool(len(pods) > 1 or self._workloads.obstacle(self.name))

        with self._waiter.recorder.act(Act(Verb.AWAIT_REPLACEMENT, self.name)):
            poll(tried, seconds=self._waiter.deadlines.kubernetes, what=f"the eviction of {self.name}", every=0.2)

    # The rest is the lab's own, and no part of the public API.

    def current(self) -> str:
        """The pod that it has once the kubelet has ended those that it replaces, or the denial of that pod."""
        waiter, workloads = self._waiter, self._workloads
        replaced = [pod for pod in workloads.pods_of(self.name) if pod.seen.terminating]
        waiter.for_kubernetes(lambda: not any(pod.holds for pod in replaced), f"the old pod of {self.name} to end")

        def live() -> list[PodState]:
            return [pod for pod in workloads.pods_of(self.name) if pod.ended_at is None and not pod.seen.terminating]

        # A ReplicaSet that was turned away may back off for minutes, which is no doing of the target's.
        for _ in range(round(waiter.deadlines.decide)):
            if waiter.until(live, Seconds.REPLICA_NUDGE):
                return live()[-1].uid
            workloads.requeue_replica_sets(self.name)
        if obstacle := workloads.obstacle(self.name):
            return workloads.deny_deployment(self.name, obstacle)
        waiter.for_kubernetes(live, f"a pod of {self.name}")
        return live()[-1].uid
