"""An Allocate call names no pod. This finds the container that it is for, for plugins that follow a pod's record."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from conformance.dialects.api.base import Context, containers_of, limits_of
from conformance.kube.api import Obj, quantity
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError
from conformance.node.device_plugin import AllocateError
from conformance.process.waiting import poll


@dataclass(frozen=True)
class Turn:
    """The container that an Allocate call is for."""

    pod: Obj
    index: int
    """Which of the pod's containers with a share this is."""
    last: bool


class Follower:
    """Finds the container that an Allocate call is for, among those that ask for one of `resources`.

    A kubelet admits pods in the order of their binds, and a pod's containers in the order of its spec.
    """

    def __init__(self, context: Context, node: str, resources: Collection[str]) -> None:
        self._context, self._node, self._resources = context, node, resources
        self._served: Counter[str] = Counter()

    def peek(self, resource: str, count: int) -> Turn:
        """The container that is next in line for that many of a resource."""
        try:
            poll(lambda: self._in_line(resource, count), seconds=Seconds.WATCH_LAG, what="a pod", every=0.01)
        except HarnessError:
            raise AllocateError(f"no pod on {self._node} is waiting for {count} of {resource}") from None
        turns = self._in_line(resource, count)
        if len(turns) > 1:
            self._context.guessed([turn.pod for turn in turns])
        return turns[0]

    def take(self, resource: str, count: int) -> Turn:
        """As `peek`, and takes the container out of the line."""
        turn = self.peek(resource, count)
        self._served[turn.pod["metadata"]["uid"]] += 1
        return turn

    def _in_line(self, resource: str, count: int) -> list[Turn]:
        turns = []
        for pod in self._context.pods_on(self._node):
            asking = [limits for limits in map(limits_of, containers_of(pod)) if limits.keys() & set(self._resources)]
            index = self._served[pod["metadata"]["uid"]]
            admitted = "startTime" in pod["status"] or pod["status"]["phase"] != "Pending"
            if not admitted and index < len(asking) and quantity(asking[index].get(resource, "0")) == count:
                turns.append(Turn(pod, index, last=index == len(asking) - 1))
        return turns
