"""Tries placements on paper."""

from collections.abc import Sequence
from contextlib import suppress

from conformance.reference import records
from conformance.reference.allocator import Allocator
from conformance.reference.batch.jobs import Job
from conformance.reference.kube import Obj
from conformance.reference.ledger import Ledger, NoRoomError


class Planner:
    def __init__(self, ledger: Ledger, allocator: Allocator) -> None:
        self.ledger, self.allocator = ledger, allocator

    def plan(self, job: Job, nodes: dict[str, Obj], holders: Sequence[Obj]) -> list[Obj]:
        """The job's pods as they would be once bound, so that they count as any holder does. Raises NoRoomError."""
        planned: list[Obj] = []
        for pod in job.pods:
            planned.append(self.first_fit(pod, nodes, [*holders, *planned]))
        return planned

    def first_fit(self, pod: Obj, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Obj:
        for name in (name for name, node in nodes.items() if self.takes_pods(node)):
            with suppress(NoRoomError):
                loads = self.ledger.loads(self.ledger.on(name, holders))
                record = self.allocator.choose(self.ledger.reader.asks(pod), self.ledger.hardware(nodes[name]), loads)
                if record is not None:
                    notes = {**pod["metadata"].get("annotations", {}), records.RECORD: records.encode(record)}
                    metadata = {**pod["metadata"], "annotations": notes}
                    return {**pod, "metadata": metadata, "spec": {**pod["spec"], "nodeName": name}}
        raise NoRoomError(f"no free device fits {pod['metadata']['name']}")

    def takes_pods(self, node: Obj) -> bool:
        """kube-scheduler sees to this for one pod. Room on a dead or cordoned node is none for a gang either."""
        ready = any(each["type"] == "Ready" and each["status"] == "True" for each in node["status"]["conditions"])
        return ready and not (node["spec"].get("unschedulable") or node["spec"].get("taints"))
