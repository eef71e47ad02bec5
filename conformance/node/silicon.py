"""The emulated devices of one node, with the MIG slices that exist on them and the processes that use them."""

import itertools
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from conformance.model import history as h
from conformance.model.grant import Grant, Part
from conformance.model.hardware import Hardware
from conformance.node.bell import Bell

XID_DOUBLE_BIT_ECC = 48
XID_FALLEN_OFF_THE_BUS = 79
_FIRST_PID = 1 << 22
"""Above any that Linux gives, so that a plugin cannot take a process of the host for a container's."""


class DriverError(Exception):
    """The driver refuses, as a real one would."""


class NoRoomError(DriverError):
    """Another instance is in the way."""


class InUseError(DriverError):
    """A process, or a compute instance, still needs what was to be destroyed."""


@dataclass(frozen=True)
class Process:
    """What the driver knows of a running container."""

    pid: int
    grant: Grant


class Silicon:
    def __init__(
        self,
        node: str,
        hardware: Hardware,
        record: Callable[[h.Event], None],
        offered: Callable[[Hardware], Hardware] = lambda hardware: hardware,
    ) -> None:
        self.node = node
        self._offered = offered
        self.hardware = hardware
        self.boot_id = str(uuid.uuid4())
        self.fail_next_open = False
        self.lost: set[str] = set()
        """The cards that have fallen off the bus. Add one before the `change` that makes it unhealthy."""
        self.xid_listeners: list[Callable[[str, int], None]] = []
        """Each is told a card's id and the error's number, at the moment when the card fails."""
        self.bell = Bell()
        self._record = record
        self._slices: dict[str, Part] = {}
        self._ever: dict[str, Part] = {}
        self._with_compute_instance: set[str] = set()
        self._processes: dict[str, Process] = {}
        self._pids = itertools.count(_FIRST_PID)
        self._known_lost: set[str] = set()
        self._lock = threading.Lock()
        record(h.Inventory(node, self.offered))

    @property
    def offered(self) -> Hardware:
        """What the target's settings let it give out of the hardware, which is what the audit goes by."""
        return self._offered(self.hardware)

    @property
    def slices(self) -> list[Part]:
        return list(self._slices.values())

    @property
    def processes(self) -> list[Process]:
        return list(self._processes.values())

    def has_slice(self, slice_id: str) -> bool:
        return slice_id in self._slices

    def has_compute_instance(self, slice_id: str) -> bool:
        return slice_id in self._with_compute_instance

    def slice(self, slice_id: str) -> Part:
        """Where a slice is, or was before it was destroyed."""
        return self._ever.get(slice_id) or Part(slice_id)

    def change(self, hardware: Hardware) -> None:
        self._record(h.Inventory(self.node, self._offered(hardware)))
        before, self.hardware = self.hardware, hardware
        failed = {device.id for device in hardware.devices if not device.healthy}
        lost = failed & self.lost
        xids = {device.id: XID_DOUBLE_BIT_ECC for device in before.devices if device.healthy and device.id in failed}
        xids |= dict.fromkeys(sorted(lost - self._known_lost), XID_FALLEN_OFF_THE_BUS)
        self._known_lost = lost
        for listener, (card, xid) in itertools.product(self.xid_listeners, xids.items()):
            listener(card, xid)
        self.bell.ring()

    @contextmanager
    def failing_one_open(self) -> Iterator[None]:
        self.fail_next_open = True
        yield
        self.fail_next_open = False

    def open(self) -> None:
        """What a plugin does before it hands a device over. A case can make it fail."""
        if self.fail_next_open:
            self.fail_next_open = False
            self._record(h.Fired(h.Disruption.FAILED_ALLOCATE, "the driver refused to open a device", self.node))
            raise DriverError("the driver failed to open the device")

    def make_slice(self, device: str, profile: str, start: int, *, compute_instance: bool = True) -> Part:
        """A slice is a GPU instance. Nothing can run on it until it has a compute instance too."""
        shape = self.hardware.profile(profile)
        if shape is None or self.hardware.device(device) is None or start not in shape.starts:
            raise DriverError(f"{device} has no placement of {profile} at {start}")
        units = tuple(range(start, start + shape.size))
        with self._lock:
            for other in self.slices:
                both_media = shape.media and other.profile.endswith("+me")
                if other.device == device and (both_media or set(other.units) & set(units)):
                    raise NoRoomError(f"insufficient resources: {other} is in the way")
            made = Part(device, units=units, profile=profile, slice=f"MIG-{uuid.uuid4()}")
            self._record(h.SliceMade(self.node, made.slice))
            self._slices[made.slice] = self._ever[made.slice] = made
            if compute_instance:
                self._with_compute_instance.add(made.slice)
        self.bell.ring()
        return made

    def destroy_slice(self, slice_id: str, *, only_if_empty: bool = False) -> None:
        with self._lock:
            if only_if_empty and (self.has_compute_instance(slice_id) or self._in_use(slice_id)):
                raise InUseError(f"the slice {slice_id} is in use")
            if self._slices.pop(slice_id, None) is None:
                raise DriverError(f"there is no slice {slice_id}")
            self._with_compute_instance.discard(slice_id)
            self._record(h.SliceDestroyed(self.node, slice_id))
        self.bell.ring()

    def make_compute_instance(self, slice_id: str) -> None:
        with self._lock:
            if not self.has_slice(slice_id):
                raise DriverError(f"there is no slice {slice_id}")
            if self.has_compute_instance(slice_id):
                raise NoRoomError(f"the slice {slice_id} already has its compute instance")
            self._with_compute_instance.add(slice_id)

    def destroy_compute_instance(self, slice_id: str) -> None:
        with self._lock:
            if not self.has_compute_instance(slice_id):
                raise DriverError(f"the slice {slice_id} has no compute instance")
            if self._in_use(slice_id):
                raise InUseError(f"the slice {slice_id} is in use")
            self._with_compute_instance.remove(slice_id)

    def process_started(self, container_id: str, grant: Grant) -> None:
        """A part that names no slice is taken to use the one that is in its place, if there is one."""
        with self._lock:
            in_place = {part: part for part in self._slices.values()}
            used = tuple(part if part.slice else in_place.get(part, part) for part in grant)
            self._processes[container_id] = Process(next(self._pids), used)

    def process_ended(self, container_id: str) -> None:
        with self._lock:
            self._processes.pop(container_id, None)

    def lose_power(self) -> None:
        with self._lock:
            self.boot_id = str(uuid.uuid4())
            self._slices.clear()
            self._with_compute_instance.clear()
            self._processes.clear()

    def _in_use(self, slice_id: str) -> bool:
        return any(part.slice == slice_id for process in self.processes for part in process.grant)
