"""Preemption: whom to evict for a job that has no room. Victims are chosen on paper, and only if the job then fits."""

from collections.abc import Callable, Sequence

from conformance.reference.batch.jobs import Job, age_order, priority, term
from conformance.reference.batch.queues import Queues
from conformance.reference.kube import Api, Obj, pod_path, uid

Fits = Callable[[Sequence[Obj]], bool]
"""Whether the job has room, on the devices and in its queue, beside these holders."""


class Preemption:
    def __init__(self, api: Api, queues: Queues) -> None:
        self.api, self.queues = api, queues

    def victims(self, job: Job, holders: Sequence[Obj], fits: Fits, *, reclaims: bool) -> list[Obj]:
        """Takes the lowest and youngest pods away until it fits, and then gives back each that was not in the way."""
        staying, taken = list(holders), []
        for pod in sorted(sorted(holders, key=age_order, reverse=True), key=priority):
            if fits(staying):
                break
            if self.may_evict(job, pod, staying, reclaims=reclaims):
                staying.remove(pod)
                taken.append(pod)
        return self.needed(taken, staying, fits) if fits(staying) else []

    def may_evict(self, job: Job, pod: Obj, holders: Sequence[Obj], *, reclaims: bool) -> bool:
        """A gang is spared: to take a part of it would strand the rest."""
        if self.protected(pod) or term(pod, "gang"):
            return False
        if term(pod, "queue") == job.queue:
            return priority(pod) < job.priority
        return reclaims and self.queues.borrowed(pod, holders)

    def protected(self, pod: Obj) -> bool:
        return term(pod, "protected") == "true"

    def needed(self, taken: Sequence[Obj], staying: list[Obj], fits: Fits) -> list[Obj]:
        victims = []
        for pod in reversed(taken):
            if fits([*staying, pod]):
                staying.append(pod)
            else:
                victims.append(pod)
        return victims

    def evict(self, pod: Obj) -> None:
        """With its own grace period. If this fails, the next look at the cluster chooses again."""
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["metadata"]["name"]}}
        options = {"deleteOptions": {"preconditions": {"uid": uid(pod)}}}
        self.api.request("POST", f"{pod_path(pod)}/eviction", eviction | options)
