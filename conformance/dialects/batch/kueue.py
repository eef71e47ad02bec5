"""Kueue's queues for plain pods and pod groups. It knows no devices, only the quota that an administrator wrote."""

from collections.abc import Mapping, Sequence

from conformance.dialects.api import (
    BatchDialect,
    CannotExpressError,
    Dialect,
    Gang,
    Hardware,
    Obj,
    Queue,
    Terms,
    Write,
    containers_of,
    limits_of,
)

_PREFIX, _FLAVOR, _COHORT = "kueue.x-k8s.io/", "any", "cluster"
_ORDINARY = "ordinary"
"""The queue of pods with no terms. It has no limit, so that the scheduler below decides."""
_BATCH = "batch"
"""The queue of batch pods that name none. It has all of the cluster that is nobody's guarantee."""
_AMPLE = 2**60
_TOTALS = {"nvidia.com/gpumem": "nvidia.com/total-gpumem", "nvidia.com/gpucores": "nvidia.com/total-gpucores"}
"""The target file has Kueue multiply these by the number of cards, as its guide for HAMi says."""


class KueueBatch(BatchDialect):
    admits_by_quota = True

    def __init__(self, devices: Dialect) -> None:
        super().__init__(devices)
        self._asked_for = {"cpu"}
        self._api = str(devices.context.settings.get("api", "v1beta2"))

    def enroll(self, pod: Obj, terms: Terms | None, hardware: Hardware) -> Sequence[Obj]:
        if terms and (terms.protected or (terms.gang and terms.gang.optional)):
            raise CannotExpressError("Kueue has no protected pods, and a pod group has no optional members")
        metadata, queue = pod["metadata"], (terms.queue or _BATCH) if terms else _ORDINARY
        metadata["labels"][f"{_PREFIX}queue-name"] = queue
        local = self._object("LocalQueue", queue, {"clusterQueue": queue}, namespace=metadata["namespace"])
        if terms is None:
            self._asked_for |= {_TOTALS.get(name, name) for each in containers_of(pod) for name in limits_of(each)}
            quotas = {name: {"nominalQuota": str(_AMPLE)} for name in sorted(self._asked_for)}
            return [self._object("ClusterQueue", queue, {"namespaceSelector": {}, **_groups(quotas)}), local]
        if terms.gang:
            metadata["labels"][f"{_PREFIX}pod-group-name"] = terms.gang.name
            metadata["annotations"][f"{_PREFIX}pod-group-total-count"] = str(terms.gang.size)
        return [local]

    def gang_objects(self, gang: Gang, namespace: str) -> Sequence[Obj]:
        """Without this, a group keeps its quota for replacements."""
        return [self._object("Workload", gang.name, {}, namespace=namespace)]

    def queue_objects(self, queues: Sequence[Queue], cluster: Queue, hardware: Hardware) -> Sequence[Obj]:
        def quotas(queue: Queue, own: int) -> Obj:
            """A cohort has only what its children do not."""
            counts = {"nominalQuota": max(0, own)}
            if queue.limit is not None:
                counts["borrowingLimit"] = queue.limit - queue.guarantee
            each = {_TOTALS.get(name, name): n for name, n in self.resources(queue.share, 1, hardware).items()}
            written = {name: {key: str(pods * n) for key, pods in counts.items()} for name, n in each.items()}
            return _groups({**written, "cpu": {"nominalQuota": "1000"}})

        def below(parent: str) -> list[int]:
            return [queue.guarantee for queue in queues if queue.parent == parent]

        objects = [self._object("ResourceFlavor", _FLAVOR, {}), self._object("Cohort", _COHORT, {})]
        for queue in (*queues, Queue(_BATCH, cluster.share, guarantee=cluster.guarantee - sum(below("")))):
            parent, spec = queue.parent or _COHORT, quotas(queue, queue.guarantee - sum(below(queue.name)))
            if below(queue.name):
                objects.append(self._object("Cohort", queue.name, {"parentName": parent, **spec}))
            else:
                preemption = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
                cohort = "cohort" if self._api == "v1beta1" else "cohortName"
                spec |= {"namespaceSelector": {}, cohort: parent, "preemption": preemption}
                objects.append(self._object("ClusterQueue", queue.name, spec))
        return objects

    def begins_eviction(self, write: Write) -> bool:
        return write.resource == "workloads/status" and b"Preempted" in write.body

    def _object(self, kind: str, name: str, spec: Obj, **metadata: str) -> Obj:
        return {"apiVersion": _PREFIX + self._api, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def _groups(quotas: Mapping[str, Obj]) -> Obj:
    flavor = {"name": _FLAVOR, "resources": [{"name": name, **quota} for name, quota in quotas.items()]}
    return {"resourceGroups": [{"coveredResources": list(quotas), "flavors": [flavor]}]}
