"""How a scheduler is told of gangs, priorities and queues. It is apart from how a pod asks for devices."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from conformance.dialects.api.base import Dialect
from conformance.kube.api import Obj, quantity
from conformance.model.batch import Gang, Queue, Terms
from conformance.model.errors import CannotExpressError
from conformance.model.hardware import Hardware
from conformance.model.share import Share
from conformance.proxy.writes import Write


@dataclass(frozen=True)
class QueueAmounts:
    """A queue that was made by hand, in the units of `amount`."""

    name: str
    limit: int | None = None
    guarantee: int = 0
    parent: str = ""
    unread: str = ""
    """What else it says about devices, in words that follow its name."""


class BatchDialect:
    """As it is, it is that of plain Kubernetes, which has priorities and nothing else. Each trial makes a new one."""

    admits_by_quota: ClassVar[bool] = False
    """Whether it admits and evicts by quota alone, and leaves the nodes to another scheduler."""
    queue_path: ClassVar[str] = ""
    """The API's collection of the objects that `read_queues` reads."""
    reads_all_terms: ClassVar[bool] = True
    """Whether it reads priorities, protection and guarantees too. If not, no eviction in a live lab is judged."""

    def __init__(self, devices: Dialect) -> None:
        self.devices = devices

    def enroll(self, pod: Obj, terms: Terms | None, hardware: Hardware) -> Sequence[Obj]:
        """Marks a pod, and returns the objects that must exist before it. An ordinary pod has no terms.

        The pod already has its `priorityClassName`. Raises CannotExpressError for terms that it has no words for.
        """
        if terms and (terms.gang or terms.queue or terms.protected):
            raise CannotExpressError("without `batch` in the target file, a pod can have a priority and nothing else")
        return ()

    def gang_objects(self, gang: Gang, namespace: str) -> Sequence[Obj]:
        """What is deleted when a gang is over. Each needs only its kind and name."""
        return ()

    def queue_objects(self, queues: Sequence[Queue], cluster: Queue, hardware: Hardware) -> Sequence[Obj]:
        """All that an administrator would apply for these queues, of which parents come first.

        It is called after the install too, with none. The guarantee of `cluster` is what the empty cluster holds.
        """
        if queues:
            raise CannotExpressError("without `batch` in the target file, there are no queues")
        return ()

    def read_terms(self, pod: Obj) -> Terms | None:
        """The reverse of `enroll`, for a pod that was made by hand. Raises CannotExpressError if it cannot tell."""
        if type(self).enroll is not BatchDialect.enroll:
            raise CannotExpressError("this dialect cannot read a pod's queue, gang or priority")
        return Terms(priority=priority) if (priority := pod["spec"].get("priority")) else None

    def read_queues(self, objects: Sequence[Obj], hardware: Hardware) -> Sequence[QueueAmounts]:
        """The reverse of `queue_objects`, for all the objects at `queue_path`."""
        return ()

    def read_group(self, name: str, namespace: str) -> tuple[Gang | None, Obj]:
        """The gang and the `spec` of the PodGroup that `gang_objects` names. A group of one is no gang."""
        (named,), api = self.gang_objects(Gang(name, 1), namespace), self.devices.api
        if (group := api.find(api.path_of(named))) is None:
            raise CannotExpressError(f"its PodGroup {name} did not exist when it came")
        spec = group.get("spec", {})
        return (Gang(name, spec["minMember"]) if spec.get("minMember", 1) > 1 else None), spec

    def begins_eviction(self, write: Write) -> bool:
        """Whether this write decides on an eviction that a later one carries out."""
        return False

    def resources(self, share: Share, pods: int, hardware: Hardware) -> dict[str, int]:
        """The resource limits of so many pods together."""
        return {name: pods * quantity(str(each)) for name, each in self.devices.limits(share, hardware).items()}
