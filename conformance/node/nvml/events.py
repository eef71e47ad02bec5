"""Answers the calls through which a program hears that a card has failed."""

import itertools
import threading
from collections import deque
from ctypes import c_ulonglong
from dataclasses import dataclass, field

from conformance.node.nvml import abi
from conformance.node.nvml.abi import Handle, Status
from conformance.node.nvml.calls import NvmlError, Results, answers
from conformance.node.nvml.handles import Handles, Kind

_SINGLE_BIT_ECC, _DOUBLE_BIT_ECC, _XID = 0x1, 0x2, 0x8
_SUPPORTED = _SINGLE_BIT_ECC | _DOUBLE_BIT_ECC | _XID


@dataclass
class _EventSet:
    cards: set[str] = field(default_factory=set)
    waiting: deque[abi.EventData] = field(default_factory=deque)


class Events:
    def __init__(self, handles: Handles) -> None:
        self._handles = handles
        self._sets: dict[int, _EventSet] = {}
        self._serial = itertools.count()
        self._closed = False
        self._changed = threading.Condition()

    def raise_xid(self, card_id: str, xid: int) -> None:
        """Only the sets that are registered now ever hear of it."""
        event = abi.EventData(
            device=self._handles.of(Kind.CARD, card_id),
            type=_XID,
            data=xid,
            gpu_instance=abi.NO_INSTANCE,
            compute_instance=abi.NO_INSTANCE,
        )
        with self._changed:
            for events in self._sets.values():
                if card_id in events.cards:
                    events.waiting.append(event)
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    @answers("nvmlEventSetCreate")
    def create(self) -> Results:
        with self._changed:
            handle = self._handles.of(Kind.EVENT_SET, str(next(self._serial)))
            self._sets[handle] = _EventSet()
        return [Handle(handle)]

    @answers("nvmlEventSetFree")
    def free(self, handle: int) -> Results:
        with self._changed:
            self._set(handle)
            del self._sets[handle]
            self._changed.notify_all()
        return []

    @answers("nvmlDeviceGetSupportedEventTypes")
    def supported(self, device: int) -> Results:
        self._handles.card(device)
        return [c_ulonglong(_SUPPORTED)]

    @answers("nvmlDeviceRegisterEvents")
    def register(self, device: int, types: int, handle: int) -> Results:
        card = self._handles.card(device)
        if types & ~_SUPPORTED:
            raise NvmlError(Status.NOT_SUPPORTED)
        with self._changed:
            events = self._set(handle)
            if types & _XID:
                events.cards.add(card.id)
        return []

    @answers("nvmlEventSetWait_v2")
    def wait(self, handle: int, milliseconds: int) -> Results:
        with self._changed:
            if not self._changed.wait_for(lambda: self._closed or self._set(handle).waiting, milliseconds / 1000):
                raise NvmlError(Status.TIMEOUT)
            if self._closed:
                raise NvmlError(Status.DRIVER_NOT_LOADED)
            return [self._set(handle).waiting.popleft()]

    def _set(self, handle: int) -> _EventSet:
        if handle not in self._sets:
            raise NvmlError(Status.INVALID_ARGUMENT)
        return self._sets[handle]
