"""The shapes, of which a family's file names one."""

from typing import Any

from conformance.devices.shapes.amounts import Amounts
from conformance.devices.shapes.base import Shape
from conformance.devices.shapes.cores import Cores
from conformance.devices.shapes.counted import Counted
from conformance.devices.shapes.profiles import Profiles
from conformance.model.hardware import Hardware, ShapeName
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
