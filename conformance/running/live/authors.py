"""Tells the target's doings from the user's. Only the target's writes pass the proxy."""

from collections import deque

from conformance.harness.recorder import Recorder
from conformance.kube.api import Obj
from conformance.proxy.traffic import Traffic
from conformance.proxy.writes import Interception, InterceptionKind, Write

_KEPT = 1000


class Authors:
    def __init__(self, traffic: Traffic, recorder: Recorder) -> None:
        self._recorder = recorder
        self._writes = deque[tuple[float, Write]](maxlen=_KEPT)
        # A fault sees a write before the API server does, and so before any watch. This one never claims a write.
        traffic.faults.insert(0, Interception("who wrote it", self._note, InterceptionKind.HOLD))

    def made(self, pod: Obj) -> bool:
        """Whether the target made this pod."""
        metadata = pod["metadata"]
        name = (metadata.get("generateName") or metadata["name"]).encode()
        made = (w for w in self._recent("pods") if w.method == "POST" and w.namespace == metadata["namespace"])
        return any(name in write.body for write in made) and not _by_kubectl(pod, "f:containers")

    def shut(self, node: Obj, *, gone: bool, taints: list[str]) -> bool:
        """Whether the target deleted this node, or gave it these taints, or else its cordon."""
        writes = [write for write in self._recent("nodes") if write.name == node["metadata"]["name"]]
        if gone:
            return any(write.method == "DELETE" for write in writes)
        # A write of the whole node repeats what the user has put there.
        if _by_kubectl(node, "f:taints" if taints else "f:unschedulable"):
            return False
        return any(word.encode() in write.body for write in writes for word in taints or ["unschedulable"])

    def _note(self, write: Write) -> bool:
        if write.resource == "nodes" or (write.resource, write.method) == ("pods", "POST"):
            self._writes.append((self._recorder.now(), write))
        return False

    def _recent(self, resource: str) -> list[Write]:
        since = self._recorder.now() - self._recorder.state.deadlines.decide
        return [write for at, write in list(self._writes) if at >= since and write.resource == resource]


def _by_kubectl(obj: Obj, field: str) -> bool:
    managers = (each for each in obj["metadata"].get("managedFields", ()) if each["manager"].startswith("kubectl"))
    return any(field in each.get("fieldsV1", {}).get("f:spec", {}) for each in managers)
