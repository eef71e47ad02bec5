"""KAI Scheduler's PodGroups and Queues. Its podgrouper makes the group of a lone pod."""

from collections.abc import Sequence
from math import ceil

from conformance.dialects.api import (
    BatchDialect,
    CannotExpressError,
    Gang,
    Hardware,
    Obj,
    Queue,
    QueueAmounts,
    Terms,
    amount,
    annotations,
)

_UNLIMITED = -1
_ROOT, _DEFAULT = "default-parent-queue", "default-queue"
"""As its chart makes them."""


class KaiBatch(BatchDialect):
    queue_path = "/apis/scheduling.run.ai/v2/queues"
    # A group's priority depends on the kind of its owner, and a fraction is rounded against a guarantee.
    reads_all_terms = False

    def enroll(self, pod: Obj, terms: Terms | None, hardware: Hardware) -> Sequence[Obj]:
        metadata, terms = pod["metadata"], terms or Terms()
        preemptibility = "non-preemptible" if terms.protected else "preemptible"
        queue = terms.queue or _DEFAULT
        metadata["labels"] |= {"kai.scheduler/queue": queue, "kai.scheduler/preemptibility": preemptibility}
        if terms.gang is None:
            return ()
        metadata["annotations"] |= {"pod-group-name": terms.gang.name, "kai.scheduler/skip-podgrouper": "true"}
        (group,) = self.gang_objects(terms.gang, metadata["namespace"])
        priority = {key: value for key, value in pod["spec"].items() if key == "priorityClassName"}
        spec = {"minMember": terms.gang.minimum, "queue": queue, "preemptibility": preemptibility, **priority}
        return [{**group, "spec": spec}]

    def gang_objects(self, gang: Gang, namespace: str) -> Sequence[Obj]:
        metadata = {"name": gang.name, "namespace": namespace}
        return [{"apiVersion": "scheduling.run.ai/v2alpha2", "kind": "PodGroup", "metadata": metadata}]

    def queue_objects(self, queues: Sequence[Queue], cluster: Queue, hardware: Hardware) -> Sequence[Obj]:
        def cards(queue: Queue, pods: int | None) -> float:
            # It charges a fraction in hundredths of a card, rounded up.
            hundredths = -(-100 * amount(queue.share, hardware) // hardware.memory)
            return _UNLIMITED if pods is None else pods * hundredths / 100

        # Beside queues of the case's own, the default one is guaranteed nothing.
        quota = 0 if queues else _UNLIMITED
        own = (_queue(each.name, each.parent, cards(each, each.guarantee), cards(each, each.limit)) for each in queues)
        return [_queue(_ROOT, "", quota, _UNLIMITED), _queue(_DEFAULT, _ROOT, quota, _UNLIMITED), *own]

    def read_terms(self, pod: Obj) -> Terms | None:
        metadata, notes = pod["metadata"], annotations(pod)
        if "kai.scheduler/skip-podgrouper" in notes and (name := notes.get("pod-group-name")):
            gang, spec = self.read_group(name, metadata["namespace"])
            return Terms(gang=gang, queue=spec.get("queue", ""))
        if metadata.get("ownerReferences"):
            raise CannotExpressError("its queue and its gang are those that the podgrouper gives its owner")
        return Terms(queue=metadata.get("labels", {}).get("kai.scheduler/queue", ""))

    def read_queues(self, objects: Sequence[Obj], hardware: Hardware) -> Sequence[QueueAmounts]:
        def read(name: str, spec: Obj) -> QueueAmounts:
            cards = spec.get("resources", {}).get("gpu", {}).get("limit", _UNLIMITED)
            return QueueAmounts(name, None if cards < 0 else ceil(cards * card), parent=spec.get("parentQueue", ""))

        card = max(hardware.memory_of(each.id) for each in hardware.devices)
        return [read(each["metadata"]["name"], each.get("spec", {})) for each in objects]


def _queue(name: str, parent: str, quota: float, limit: float) -> Obj:
    ample = {"quota": _UNLIMITED, "limit": _UNLIMITED, "overQuotaWeight": 1}
    resources = {"gpu": {**ample, "quota": quota, "limit": limit}, "cpu": ample, "memory": ample}
    spec = {"resources": resources} | ({"parentQueue": parent} if parent else {})
    return {"apiVersion": "scheduling.run.ai/v2", "kind": "Queue", "metadata": {"name": name}, "spec": spec}
