"""The emulated devices of one node, with the MIG slices that exist on them."""

import threading
import uuid
from collections.abc import Callable

from conformance.model import history as h
from conformance.model.grant import Part
from conformance.model.hardware import Hardware
from conformance.node.bell import Bell


class DriverError(Exception):
    """The driver refuses, as a real one would."""


class Silicon:
    def __init__(self, node: str, hardware: Hardware, record: Callable[[h.Event], None]) -> None:
        self.node = node
        self.hardware = hardware
        self.fail_next_open = False
        self.bell = Bell()
        self._record = record
        self._slices: dict[str, Part] = {}
        self._ever: dict[str, Part] = {}
        self._lock = threading.Lock()
        record(h.Inventory(node, hardware))

    @property
    def slices(self) -> list[Part]:
        return list(self._slices.values())

    def slice(self, slice_id: str) -> Part:
        """Where a slice is, or was before it was destroyed."""
        return self._ever.get(slice_id) or Part(slice_id)

    def change(self, hardware: Hardware) -> None:
        self._record(h.Inventory(self.node, hardware))
        self.hardware = hardware
        self.bell.ring()

    def open(self) -> None:
        """What a plugin does before it hands a device over. A case can make it fail."""
        if self.fail_next_open:
            self.fail_next_open = False
            self._record(h.Fired(h.Fault.FAILED_ALLOCATE, "the driver refused to open a device", self.node))
            raise DriverError("the driver failed to open the device")

    def make_slice(self, device: str, profile: str, start: int) -> Part:
        shape = self.hardware.profile(profile)
        if shape is None or self.hardware.device(device) is None or start not in shape.starts:
            raise DriverError(f"{device} has no placement of {profile} at {start}")
        units = tuple(range(start, start + shape.size))
        with self._lock:
            for other in self.slices:
                both_media = shape.media and other.profile.endswith("+me")
                if other.device == device and (both_media or set(other.units) & set(units)):
                    raise DriverError(f"insufficient resources: {other} is in the way")
            made = Part(device, units=units, profile=profile, slice=f"MIG-{uuid.uuid4()}")
            self._record(h.SliceMade(self.node, made.slice))
            self._slices[made.slice] = self._ever[made.slice] = made
        self.bell.ring()
        return made

    def destroy_slice(self, slice_id: str) -> None:
        with self._lock:
            if self._slices.pop(slice_id, None) is None:
                raise DriverError(f"there is no slice {slice_id}")
            self._record(h.SliceDestroyed(self.node, slice_id))
        self.bell.ring()

    def lose_power(self) -> None:
        self._slices.clear()
