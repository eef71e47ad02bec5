"""The node's cards, what is offered of each, and their health."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pynvml as nvml

_OF_APPLICATIONS = {13, 31, 43, 45, 68, 109}
"""These XIDs say that a program went wrong, and not its card."""
_LOOK_MILLISECONDS = 1000


@dataclass(frozen=True)
class Offer:
    """One id that the kubelet may hand out."""

    resource: str
    id: str
    device: str
    """The UUID of the card or the slice."""
    card: str


class Cards:
    def __init__(self, replicas: int) -> None:
        nvml.nvmlInit()
        self.handles: dict[str, Any] = {}
        for index in range(nvml.nvmlDeviceGetCount()):
            # One card that does not answer must not cost the node its others.
            with suppress(nvml.NVMLError):
                handle = nvml.nvmlDeviceGetHandleByIndex(index)
                self.handles[nvml.nvmlDeviceGetUUID(handle)] = handle
        self.offers = [offer for card in self.handles for offer in self._offers_of(card, replicas)]
        self._events = nvml.nvmlEventSetCreate()
        for handle in self.handles.values():
            nvml.nvmlDeviceRegisterEvents(handle, nvml.nvmlEventTypeXidCriticalError, self._events)
        # The driver raises an XID once, and perhaps did so before we started.
        self.failed = {card for card in self.handles if not self.is_sound(card)}

    def healthy(self, offer: Offer) -> bool:
        """Every replica and every slice is as healthy as its card."""
        return offer.card not in self.failed

    def kubelet_restarted(self) -> None:
        """That has mended no card, so there is nothing to forget."""

    def watch(self) -> None:
        """Waits a moment for an XID. No event tells of a recovery, so for that it asks."""
        try:
            event = nvml.nvmlEventSetWait_v2(self._events, _LOOK_MILLISECONDS)
        except nvml.NVMLError:
            self.failed = {card for card in self.failed if not self.has_recovered(card)}
            return
        if event.eventData not in _OF_APPLICATIONS:
            # A card that has fallen off the bus may answer no call at all.
            card = next(card for card, handle in self.handles.items() if _same(handle, event.device))
            logging.warning("XID %d on %s", event.eventData, card)
            self.fail(card)

    def fail(self, card: str) -> None:
        self.failed = self.failed | {card}

    def has_recovered(self, card: str) -> bool:
        return self.is_sound(card)

    def is_sound(self, card: str) -> bool:
        kind, since = nvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED, nvml.NVML_VOLATILE_ECC
        try:
            return not nvml.nvmlDeviceGetTotalEccErrors(self.handles[card], kind, since)
        except nvml.NVMLError:
            return False

    def open(self, offer: Offer) -> None:
        """Raises NVMLError if the driver would not let a container have it."""
        nvml.nvmlDeviceGetHandleByUUID(offer.card)

    def _offers_of(self, card: str, replicas: int) -> list[Offer]:
        handle = self.handles[card]
        try:
            partitioned = nvml.nvmlDeviceGetMigMode(handle)[0]
        except nvml.NVMLError:
            partitioned = False
        if not partitioned:
            return [Offer("nvidia.com/gpu", f"{card}::{replica}", card, card) for replica in range(replicas)]
        offers = []
        for index in range(nvml.nvmlDeviceGetMaxMigDeviceCount(handle)):
            try:
                instance = nvml.nvmlDeviceGetMigDeviceHandleByIndex(handle, index)
            except nvml.NVMLError:
                continue
            profile, uuid = nvml.nvmlDeviceGetName(instance).split()[-1], nvml.nvmlDeviceGetUUID(instance)
            offers.append(Offer(f"nvidia.com/mig-{profile}", uuid, uuid, card))
        return offers


def _same(one: Any, other: Any) -> bool:
    """A handle is a pointer, and two copies of one are not equal."""
    return bytes(one) == bytes(other)
