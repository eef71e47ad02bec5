"""The numbers by which a program refers to cards and instances."""

import threading
from enum import Enum, auto

from conformance.model.grant import Part
from conformance.model.hardware import Device
from conformance.node.nvml.abi import Status
from conformance.node.nvml.calls import NvmlError
from conformance.node.silicon import Silicon

# Go keeps a handle in a pointer, and ends the program if a pointer is in the first page.
_FIRST = 0x1000_0000
_ALIGNMENT = 16


class Kind(Enum):
    CARD = auto()
    MIG_DEVICE = auto()
    GPU_INSTANCE = auto()
    COMPUTE_INSTANCE = auto()
    EVENT_SET = auto()


class Handles:
    """A handle stands for an id and is never reused, so it cannot come to mean a thing that took another's place."""

    def __init__(self, silicon: Silicon) -> None:
        self._silicon = silicon
        self._handles: dict[tuple[Kind, str], int] = {}
        self._meanings: dict[int, tuple[Kind, str]] = {}
        self._lock = threading.Lock()

    def of(self, kind: Kind, identity: str) -> int:
        with self._lock:
            handle = self._handles.setdefault((kind, identity), _FIRST + _ALIGNMENT * len(self._handles))
            self._meanings[handle] = kind, identity
        return handle

    def is_a(self, kind: Kind, handle: int) -> bool:
        return handle in self._meanings and self._meanings[handle][0] is kind

    def reachable(self, card_id: str) -> Device:
        card = self._silicon.hardware.device(card_id)
        if card is None or card_id in self._silicon.lost:
            raise NvmlError(Status.GPU_IS_LOST)
        return card

    def card(self, handle: int) -> Device:
        return self.reachable(self.identity(Kind.CARD, handle))

    def slice(self, kind: Kind, handle: int) -> Part:
        """The slice behind a GPU instance, a compute instance or a MIG device."""
        part = self._silicon.slice(self.identity(kind, handle))
        self.reachable(part.device)
        exists = self._silicon.has_slice if kind is Kind.GPU_INSTANCE else self._silicon.has_compute_instance
        if not exists(part.slice):
            raise NvmlError(Status.INVALID_ARGUMENT)
        return part

    def device(self, handle: int) -> tuple[Device, Part | None]:
        """A card, or a MIG device with the card that it is on."""
        if self.is_a(Kind.MIG_DEVICE, handle):
            part = self.slice(Kind.MIG_DEVICE, handle)
            return self.reachable(part.device), part
        return self.card(handle), None

    def identity(self, kind: Kind, handle: int) -> str:
        if not self.is_a(kind, handle):
            raise NvmlError(Status.INVALID_ARGUMENT)
        return self._meanings[handle][1]
