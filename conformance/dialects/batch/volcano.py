"""Volcano's PodGroups, and its Queues as the plugin `capacity` reads them."""

from collections.abc import Sequence

from conformance.dialects.api import BatchDialect, Gang, Hardware, Obj, Queue, Terms, limits_of, quantity

_API = "scheduling.volcano.sh/v1beta1"


class VolcanoBatch(BatchDialect):
    def enroll(self, pod: Obj, terms: Terms | None, hardware: Hardware) -> Sequence[Obj]:
        if terms is None:
            return ()
        notes, queue = pod["metadata"]["annotations"], terms.queue or "default"
        notes["scheduling.volcano.sh/queue-name"] = queue
        if terms.protected:
            notes["volcano.sh/preemptable"] = "false"
        if terms.gang is None:
            return ()
        notes["scheduling.k8s.io/group-name"] = terms.gang.name
        (group,), least = self.gang_objects(terms.gang, pod["metadata"]["namespace"]), terms.gang.minimum
        needed = {name: str(least * quantity(each)) for name, each in limits_of(pod["spec"]["containers"][0]).items()}
        priority = {key: value for key, value in pod["spec"].items() if key == "priorityClassName"}
        return [{**group, "spec": {"minMember": least, "minResources": needed, "queue": queue, **priority}}]

    def gang_objects(self, gang: Gang, namespace: str) -> Sequence[Obj]:
        return [{"apiVersion": _API, "kind": "PodGroup", "metadata": {"name": gang.name, "namespace": namespace}}]

    def queue_objects(self, queues: Sequence[Queue], cluster: Queue, hardware: Hardware) -> Sequence[Obj]:
        def written(queue: Queue) -> Obj:
            counts = {"deserved": queue.guarantee, "capability": queue.limit}
            amounts = {key: self.resources(queue.share, n, hardware) for key, n in counts.items() if n is not None}
            spec = {"parent": queue.parent or "root", "reclaimable": True, "weight": 1, **amounts}
            return {"apiVersion": _API, "kind": "Queue", "metadata": {"name": queue.name}, "spec": spec}

        return list(map(written, queues))
