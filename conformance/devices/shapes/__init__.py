"""The shapes, of which a family's file names one."""

from typing import Any

from conformance.devices.shapes.amounts import Amounts
from conformance.devices.shapes.base import Shape
from conformance.devices.shapes.cores import Cores
from conformance.devices.shapes.counted import Counted
from conformance.devices.shapes.profiles import Profiles
from conformance.model.batch import Queue, QueueLimits
from conformance.model.hardware import Hardware, ShapeName
from conformance.model.resources import DEVICE_MEMORY, vector
from conformance.model.share import Share

_SHAPES: dict[ShapeName, type[Shape[Any]]] = {
    "counts": Counted,
    "cores": Cores,
    "amounts": Amounts,
    "profiles": Profiles,
}


def shape_of(hardware: Hardware) -> Shape[Any]:
    return _SHAPES[hardware.geometry.shape](hardware)


def amount(share: Share, hardware: Hardware) -> int:
    """What a queue is charged for a share: whole devices or their time slices, cores, memory slices or MiB."""
    return _SHAPES[share.shape](hardware).amount(share)


def resource_of(shape: ShapeName) -> str:
    """What `amount` counts."""
    return {"counts": "devices", "cores": "cores", "amounts": DEVICE_MEMORY, "profiles": "memory-slices"}[shape]


def queue_limits(queue: Queue, hardware: Hardware) -> QueueLimits:
    name, each = resource_of(queue.share.shape), amount(queue.share, hardware)
    limit = vector(name, None if queue.limit is None else queue.limit * each)
    return QueueLimits(queue.name, queue.share, vector(name, queue.guarantee * each), limit, queue.parent)
