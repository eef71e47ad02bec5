"""Bugs in when a share comes back."""

import time
from collections.abc import Sequence
from functools import cached_property

from conformance.reference.allocator import Load
from conformance.reference.extender import Extender
from conformance.reference.kube import Obj, ended, uid
from conformance.reference.ledger import Ledger
from conformance.reference.mutants.memory import Recalling, Trusting
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record


@mutant(
    "releases-on-delete-only",
    "completed-pod-release/succeeded neuron,vgpu,mig,gpu=starved",
    "completed-pod-release/failed neuron,vgpu,mig,gpu=starved",
    "completed-pod-release/cores-to-device neuron=starved",
    "completed-pod-release/device-to-cores neuron=starved",
    "turnover neuron,vgpu,mig,gpu=starved",
    "churn neuron,vgpu,mig,gpu=starved",
)
class ReleasesOnDeleteOnly(Ledger):
    """A finished pod keeps its devices until its object is deleted."""

    def holds(self, pod: Obj) -> bool:
        return True


@mutant(
    "misses-deletions",
    "sweep/endings mig=starved",
    "deleted-pod-release/graceful neuron,vgpu,mig,gpu=starved",
    "deleted-pod-release/forced neuron,vgpu,mig,gpu=starved",
    "evicted-pod-release neuron,vgpu,mig,gpu=starved",
    "namespace-deletion-release neuron,vgpu,mig,gpu=starved",
)
class MissesDeletions(Ledger):
    """It frees a share when the pod finishes, and takes a pod that is deleted to be running still."""

    @cached_property
    def known(self) -> dict[str, Obj]:
        return {}

    def pods(self) -> list[Obj]:
        self.known.update({uid(pod): pod for pod in super().pods() if "deletionTimestamp" not in pod["metadata"]})
        return list(self.known.values())


@mutant(
    "keeps-rejected-pods",
    "rejected-pod-release neuron,vgpu,mig,gpu=starved",
    "failed-allocate neuron,vgpu,mig,gpu=starved",
)
class KeepsRejectedPods(Ledger):
    """It frees a share when the containers have exited, which those of a rejected pod never do."""

    def holds(self, pod: Obj) -> bool:
        return not ended(pod) or "reason" in pod["status"]


@mutant(
    "frees-terminating-pods",
    "terminating-pod-holds vgpu=overcommit neuron,mig,gpu=rejected",
    "terminating-pod-holds/two-cards vgpu=overcommit",
    "sweep/endings neuron,vgpu=overcommit",
)
class FreesTerminatingPods(Ledger):
    """It frees a share as soon as the pod's deletion is asked for."""

    def holds(self, pod: Obj) -> bool:
        return super().holds(pod) and "deletionTimestamp" not in pod["metadata"]


@mutant("frees-crashed-containers", "restarting-container-holds vgpu=placed-without-room neuron,mig,gpu=rejected")
class FreesCrashedContainers(Ledger):
    """It frees a share when the container exits, although the kubelet will start it again."""

    def holds(self, pod: Obj) -> bool:
        statuses = pod["status"].get("containerStatuses", ())
        return super().holds(pod) and not any(s["restartCount"] and "running" not in s["state"] for s in statuses)


@mutant("keys-by-name", "same-name-pod vgpu=overcommit neuron,mig,gpu=rejected")
class KeysByName(Extender):
    """It remembers its choice by the pod's name, and repeats it for a new pod of that name."""

    @cached_property
    def chosen(self) -> dict[str, Record]:
        return {}

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        key = pod["metadata"]["name"]
        return self.chosen.get(key) or self.chosen.setdefault(key, super().place(pod, name, nodes, holders))


@mutant("hears-of-releases-late", "unaided-wake neuron,vgpu,mig,gpu=starved")
class HearsOfReleasesLate(Ledger):
    """Its cache lags kube-scheduler's, and nothing wakes the pod that was refused in between."""

    @cached_property
    def ended_at(self) -> dict[str, float]:
        return {}

    def holds(self, pod: Obj) -> bool:
        return not ended(pod) or time.monotonic() < self.ended_at.setdefault(uid(pod), time.monotonic()) + 3


@mutant("forgets-running-pods", "spaced-arrivals neuron,vgpu,gpu=overcommit mig=rejected")
class ForgetsRunningPods(Ledger):
    """It counts the pods that it is placing, and drops each once it runs."""

    def holds(self, pod: Obj) -> bool:
        return bool(pod["status"]["phase"] == "Pending")


@mutant("frees-twice", "exact-fit vgpu=overcommit")
class FreesTwice(Recalling):
    """It subtracts a share when its pod ends and again when it is cleaned up, so its books go below zero."""

    def residue(self, released: Load) -> Load:
        return Load(memory=-released.memory, compute=-released.compute)


@mutant("leaks-on-release", "exact-fit vgpu=starved")
class LeaksOnRelease(Recalling):
    """It refunds memory in whole hundreds of MiB, so a little stays charged after a release."""

    def residue(self, released: Load) -> Load:
        return Load(memory=released.memory % 100)


@mutant("counts-started-pods", "starting-pod-holds neuron,vgpu,gpu=overcommit mig=rejected")
class CountsStartedPods(Trusting):
    """It stops charging a pod that the kubelet has admitted and that is still Pending."""

    def holds(self, pod: Obj) -> bool:
        return super().holds(pod) and not (pod["status"]["phase"] == "Pending" and "startTime" in pod["status"])
