"""Koordinator's gangs by annotation, and its ElasticQuotas."""

from collections.abc import Sequence

from conformance.dialects.api import BatchDialect, Hardware, Obj, Queue, Terms

_GANG, _QUOTA = "gang.scheduling.koordinator.sh/", "quota.scheduling.koordinator.sh/"
_WAITING_TIME = "5s"
"""Ten minutes by default. It is the target file's `gang_timeout`."""
_MANY = 1000


class KoordinatorBatch(BatchDialect):
    def enroll(self, pod: Obj, terms: Terms | None, hardware: Hardware) -> Sequence[Obj]:
        if terms and terms.protected:
            pod["metadata"]["labels"][f"{_QUOTA}preemptible"] = "false"
        if terms and terms.queue:
            pod["metadata"]["labels"][f"{_QUOTA}name"] = terms.queue
        if terms and (gang := terms.gang):
            notes = {"name": gang.name, "min-available": gang.minimum, "total-number": gang.size}
            notes |= {"waiting-time": _WAITING_TIME}
            pod["metadata"]["annotations"] |= {_GANG + key: str(value) for key, value in notes.items()}
        return ()

    def queue_objects(self, queues: Sequence[Queue], cluster: Queue, hardware: Hardware) -> Sequence[Obj]:
        def written(queue: Queue) -> Obj:
            is_parent = any(each.parent == queue.name for each in queues)
            labels = {"parent": queue.parent or "koordinator-root-quota", "is-parent": str(is_parent).lower()}
            # It has to have a `max`, which is also its weight.
            counts = {"min": queue.guarantee, "max": _MANY if queue.limit is None else queue.limit}
            return {
                "apiVersion": "scheduling.sigs.k8s.io/v1alpha1",
                "kind": "ElasticQuota",
                "metadata": {
                    "name": queue.name,
                    "namespace": "kube-system",
                    "labels": {_QUOTA + key: value for key, value in labels.items()},
                },
                "spec": {key: self.resources(queue.share, pods, hardware) for key, pods in counts.items()},
            }

        return list(map(written, queues))
