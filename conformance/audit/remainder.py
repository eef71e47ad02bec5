"""The shares that the refill probe asks for."""

from conformance.devices.shapes import shape_of
from conformance.model.hardware import Hardware
from conformance.model.share import Share


def units(hardware: Hardware) -> list[Share]:
    return shape_of(hardware).units()
