"""Bugs with concurrent calls, and with writes and watches that fail."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from conformance.reference.asks import Reader
from conformance.reference.extender import Extender
from conformance.reference.kube import Api, Obj, TryAgainError, annotations, pod_path, uid, wait_for
from conformance.reference.ledger import Ledger, NoRoomError
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record

_LOCK = "reference.conformance/lock"


@mutant("binds-without-lock", "burst-arrivals vgpu=overcommit neuron,mig,gpu=rejected")
class BindsWithoutLock(Extender):
    """It chooses outside its lock, so pods that arrive together all see the same free device."""

    def bind(self, call: Obj) -> Obj:
        self.settle(self.api.get(f"/api/v1/namespaces/{call['PodNamespace']}/pods/{call['PodName']}"), call["Node"])
        return {}

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        # As slow as a loaded API server, so that the race is lost every time.
        time.sleep(1.5)
        with self.lock:
            self.await_admissions(node)
            super().commit(pod, node, notes)


@mutant(
    "serves-strictly-in-order",
    "impossible-pod neuron,vgpu,mig,gpu=starved",
    "waiting-pod-deletion neuron,vgpu,mig,gpu=starved",
)
class ServesStrictlyInOrder(Extender):
    """It keeps the node for the first pod that it refused, whatever becomes of that pod."""

    first = ""

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        if self.first not in ("", uid(pod)):
            raise NoRoomError("an earlier pod is waiting")
        self.first = uid(pod)
        record = super().place(pod, name, nodes, holders)
        self.first = ""
        return record


@mutant("retries-under-lock", "refused-bind/always neuron,vgpu,mig,gpu=starved")
class RetriesUnderLock(Extender):
    """It repeats a refused bind until it succeeds, and keeps its lock meanwhile."""

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        while True:
            with suppress(TryAgainError):
                return super().commit(pod, node, notes)


@mutant(
    "leaks-node-lock",
    "restart-mid-bind neuron,vgpu,mig,gpu=starved",
    "deletion-mid-bind neuron,vgpu,mig,gpu=starved",
    "refused-bind/once neuron,vgpu,mig,gpu=starved",
    "sweep/refused-writes neuron,vgpu,mig=starved",
    "sweep/lost-replies neuron,vgpu,mig=starved",
)
class LeaksNodeLock(Extender):
    """It locks the node with an annotation, which only a bind that succeeds removes."""

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        path = f"/api/v1/nodes/{node}"
        if _LOCK in annotations(self.api.get(path)):
            raise TryAgainError(f"{node} is locked")
        self.api.annotate(path, {_LOCK: uid(pod)})
        super().commit(pod, node, notes)
        self.api.annotate(path, {_LOCK: None})


@mutant("takes-timeout-for-failure", "lost-bind-reply neuron,vgpu=overcommit mig,gpu=rejected")
class TakesTimeoutForFailure(Extender):
    """When a bind times out it frees the share, although the bind may have taken effect."""

    @cached_property
    def freed(self) -> set[str]:
        return set()

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        self.freed.add(uid(pod))
        super().commit(pod, node, notes)
        self.freed.remove(uid(pod))

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        return super().place(pod, name, nodes, [other for other in holders if uid(other) not in self.freed])


@mutant(
    "never-lists-again",
    "release-while-cut-off neuron,vgpu,mig,gpu=starved",
    "broken-watch vgpu=overcommit neuron,mig,gpu=rejected",
)
class NeverListsAgain(Ledger):
    """Once its watch of pods has expired, it lives on what it knew."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.cache: dict[str, Obj] = {}
        self.follower = threading.Thread(target=self.follow, daemon=True)
        self.follower.start()

    def follow(self) -> None:
        with suppress(TryAgainError):
            for change in self.api.watch("/api/v1/pods"):
                self.cache[uid(change["object"])] = change["object"]

    def pods(self) -> list[Obj]:
        return super().pods() if self.follower.is_alive() else list(self.cache.values())


@mutant("gives-up-on-slow-kubelet", "sweep/slow-allocate neuron,vgpu=disturbed")
class GivesUpOnSlowKubelet(Extender):
    """It takes a pod that the kubelet has not admitted within two seconds for stuck, and deletes it."""

    def await_admissions(self, node: str) -> None:
        def unadmitted() -> list[Obj]:
            return [pod for pod in self.ledger.on(node, self.ledger.holders()) if "startTime" not in pod["status"]]

        with suppress(TryAgainError):
            return wait_for(lambda: not unadmitted(), "the kubelet", seconds=2)
        for pod in unadmitted():
            self.api.request("DELETE", pod_path(pod))
        return super().await_admissions(node)


@mutant("leaks-lock-on-failed-read", "sweep/refused-reads vgpu=starved")
class LeaksLockOnFailedRead(Extender):
    """A bind that cannot read its pod returns without letting go of the lock."""

    def bind(self, call: Obj) -> Obj:
        self.lock.acquire()
        self.api.get(f"/api/v1/namespaces/{call['PodNamespace']}/pods/{call['PodName']}")
        self.lock.release()
        return super().bind(call)
