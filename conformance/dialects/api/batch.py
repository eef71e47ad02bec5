"""How a scheduler is told of gangs, priorities and queues. It is apart from how a pod asks for devices."""

from collections.abc import Sequence
from typing import ClassVar

from conformance.dialects.api.base import Dialect
from conformance.faults.writes import Write
from conformance.kube.api import Obj, quantity
from conformance.model.batch import Gang, Queue, Terms
from conformance.model.errors import CannotExpressError
from conformance.model.hardware import Hardware
from conformance.model.share import Share


class BatchDialect:
    """As it is, it is that of plain Kubernetes, which has priorities and nothing else. Each trial makes a new one."""

    admits_by_quota: ClassVar[bool] = False
    """Whether it admits and evicts by quota alone, and leaves the nodes to another scheduler."""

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

    def begins_eviction(self, write: Write) -> bool:
        """Whether this write decides on an eviction that a later one carries out."""
        return False

    def resources(self, share: Share, pods: int, hardware: Hardware) -> dict[str, int]:
        """The resource limits of so many pods together."""
        return {name: pods * quantity(str(each)) for name, each in self.devices.limits(share, hardware).items()}
