"""The reference reads a pod's terms from its labels, and its queues from one ConfigMap."""

import json
from collections.abc import Sequence

from conformance.dialects.api import BatchDialect, Hardware, Obj, Queue, Terms, amount

_PREFIX = "batch.conformance/"


class ReferenceBatch(BatchDialect):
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

        metadata = {"name": "reference-queues", "namespace": "kube-system"}
        data = {queue.name: written(queue) for queue in queues}
        return [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}] if queues else []
