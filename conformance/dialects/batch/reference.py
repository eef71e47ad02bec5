"""The reference reads a pod's terms from its labels, and its queues from one ConfigMap."""

import json
from collections.abc import Sequence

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
)

_PREFIX, _QUEUES = "batch.conformance/", "reference-queues"


class ReferenceBatch(BatchDialect):
    queue_path = "/api/v1/namespaces/kube-system/configmaps"

    def enroll(self, pod: Obj, terms: Terms | None, hardware: Hardware) -> Sequence[Obj]:
        if terms:
            labels = {"queue": terms.queue, "protected": str(terms.protected).lower()}
            if terms.gang:
                labels |= {"gang": terms.gang.name, "minimum": str(terms.gang.minimum)}
            pod["metadata"]["labels"] |= {_PREFIX + key: value for key, value in labels.items()}
        return ()

    def queue_objects(self, queues: Sequence[Queue], cluster: Queue, hardware: Hardware) -> Sequence[Obj]:
        def written(queue: Queue) -> str:
            each = amount(queue.share, hardware)
            limit = None if queue.limit is None else queue.limit * each
            return json.dumps({"guarantee": queue.guarantee * each, "limit": limit, "parent": queue.parent})

        metadata = {"name": _QUEUES, "namespace": "kube-system"}
        data = {queue.name: written(queue) for queue in queues}
        return [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}] if queues else []

    def read_terms(self, pod: Obj) -> Terms | None:
        queue, gang, minimum, protected = (
            pod["metadata"].get("labels", {}).get(_PREFIX + key, "")
            for key in ("queue", "gang", "minimum", "protected")
        )
        if not protected:
            if queue or gang:
                raise CannotExpressError(f"it has no label {_PREFIX}protected, which makes a pod a batch pod")
            return BatchDialect(self.devices).read_terms(pod)
        if gang and not minimum.isdecimal():
            raise CannotExpressError(f"its label {_PREFIX}minimum is no number")
        return Terms(
            gang=Gang(gang, int(minimum)) if gang else None,
            priority=pod["spec"].get("priority", 0),
            queue=queue,
            protected=protected == "true",
        )

    def read_queues(self, objects: Sequence[Obj], hardware: Hardware) -> Sequence[QueueAmounts]:
        def read(name: str, text: str) -> QueueAmounts:
            try:
                said = json.loads(text)
                limit = None if said["limit"] is None else int(said["limit"])
                return QueueAmounts(name, limit, int(said["guarantee"]), str(said["parent"]))
            except (ValueError, KeyError, TypeError, OverflowError):
                return QueueAmounts(name, unread="is no JSON object with a guarantee, a limit and a parent")

        ours = (each for each in objects if each["metadata"]["name"] == _QUEUES)
        return [read(name, text) for each in ours for name, text in each.get("data", {}).items()]
