"""Volcano's PodGroups, and its Queues as the plugin `capacity` reads them."""

from collections.abc import Sequence

from conformance.dialects.api import (
    BatchDialect,
    CannotExpressError,
    Devices,
    Gang,
    Hardware,
    Obj,
    Queue,
    QueueAmounts,
    Terms,
    Vgpu,
    amount,
    annotations,
    limits_of,
    nvidia,
    quantity,
)

_API = "scheduling.volcano.sh/v1beta1"


class VolcanoBatch(BatchDialect):
    queue_path = f"/apis/{_API}/queues"
    # What a queue deserves, and whom it may evict, depends on the scheduler's plugins.
    reads_all_terms = False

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

    def read_terms(self, pod: Obj) -> Terms | None:
        metadata, notes = pod["metadata"], annotations(pod)
        if name := notes.get("scheduling.k8s.io/group-name"):
            gang, spec = self.read_group(name, metadata["namespace"])
            return Terms(gang=gang, queue=spec.get("queue", "default"))
        if metadata.get("ownerReferences"):
            raise CannotExpressError("its queue and its gang are those that the controller gives its owner")
        return Terms(queue=notes.get("scheduling.volcano.sh/queue-name", "default"))

    def read_queues(self, objects: Sequence[Obj], hardware: Hardware) -> Sequence[QueueAmounts]:
        def read(name: str, spec: Obj) -> QueueAmounts:
            limits = {key: text for key, text in spec.get("capability", {}).items() if "/" in key}
            # A part of a card may be asked for in words that the queue does not count.
            card = Devices() if hardware.has("counts") else Vgpu() if hardware.split == 1 else None
            limit = None
            if card and nvidia.GPU in limits:
                limit = quantity(str(limits.pop(nvidia.GPU))) * amount(card, hardware)
            unread = f"has a limit on {', '.join(limits)}" if limits else ""
            return QueueAmounts(name, limit, parent=spec.get("parent", ""), unread=unread)

        return [read(each["metadata"]["name"], each.get("spec", {})) for each in objects]
