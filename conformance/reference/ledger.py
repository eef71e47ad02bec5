"""Who holds what, read from the API server each time that it is needed."""

import json
from collections.abc import Sequence

from conformance.model.hardware import Hardware
from conformance.reference import neuron, records
from conformance.reference.allocator import Load, Loads, peak
from conformance.reference.asks import MEMORY, MIG, Ask, Reader, quantity
from conformance.reference.kube import Api, Obj, annotations, ended


class NoRoomError(Exception):
    """Why one node cannot take a pod. It never concerns another node."""


class Ledger:
    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        self.api, self.reader, self.release = api, reader, release

    def nodes(self) -> dict[str, Obj]:
        return {node["metadata"]["name"]: node for node in self.api.items("/api/v1/nodes")}

    def pods(self) -> list[Obj]:
        return self.api.items("/api/v1/pods")

    def holders(self) -> list[Obj]:
        return self.holders_among(self.pods())

    def holders_among(self, pods: Sequence[Obj]) -> list[Obj]:
        return [pod for pod in pods if "nodeName" in pod["spec"] and self.reader.asks(pod) and self.holds(pod)]

    def holds(self, pod: Obj) -> bool:
        """A pod that is terminating, or whose container is between two starts, has not ended."""
        return not ended(pod)

    def on(self, node: str, holders: Sequence[Obj]) -> list[Obj]:
        return [pod for pod in holders if pod["spec"]["nodeName"] == node]

    def hardware(self, node: Obj) -> Hardware:
        try:
            return Hardware.from_json(json.loads(annotations(node)[records.INVENTORY]))
        except (KeyError, TypeError, ValueError):
            if hardware := neuron.hardware_of(node):
                return hardware
            raise NoRoomError("the node has no readable inventory of devices") from None

    def record(self, pod: Obj) -> records.Record:
        try:
            return records.decode(annotations(pod).get(records.RECORD, ""))
        except ValueError:
            raise NoRoomError(f"pod {pod['metadata']['name']} holds devices, and nothing says which") from None

    def loads(self, holders: Sequence[Obj]) -> Loads:
        loads: dict[str, Load] = {}
        for pod in holders:
            for device, load in peak(self.reader.asks(pod), self.record(pod)).items():
                loads[device] = loads.get(device, Load()).plus(load)
        return loads

    def check_kubelet(self, pod: Obj, node: Obj, holders: Sequence[Obj]) -> None:
        """The kubelet keeps books of its own, and fails a pod that exceeds them: its plugin may be down."""
        if records.STALLED in annotations(node):
            raise NoRoomError("the kubelet does not count the node's slices")
        for resource in {ask.resource for ask in self.reader.asks(pod) if not ask.resource.startswith(MIG)}:
            wanted = sum(_count(resource, self.reader.asks(each)) for each in [*holders, pod])
            if wanted > quantity(node["status"].get("allocatable", {}).get(resource, "0")):
                raise NoRoomError(f"the kubelet has too few of {resource}")

    def check_quota(self, pod: Obj, record: records.Record, holders: Sequence[Obj]) -> None:
        if not (asked := sum(load.memory for load in peak(self.reader.asks(pod), record).values())):
            return
        namespace = pod["metadata"]["namespace"]
        for quota in self.quotas(namespace):
            limit = quota["spec"].get("hard", {}).get(f"limits.{MEMORY}")
            if limit and asked + self.quota_used(namespace, holders) > quantity(limit):
                raise NoRoomError(f"the quota of {limit} MiB is used up")

    def quotas(self, namespace: str) -> list[Obj]:
        return self.api.items(f"/api/v1/namespaces/{namespace}/resourcequotas")

    def quota_used(self, namespace: str, holders: Sequence[Obj]) -> int:
        loads = self.loads([pod for pod in holders if pod["metadata"]["namespace"] == namespace])
        return sum(load.memory for load in loads.values())


def _count(resource: str, asks: Sequence[Ask]) -> int:
    lasting = most = 0
    for ask in asks:
        if ask.resource == resource:
            most = max(most, lasting + ask.count)
            lasting += 0 if ask.transient else ask.count
    return most
