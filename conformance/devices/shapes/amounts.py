"""An amount of a card's memory and compute. A family with templates rounds the memory up to one of them."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import gcd

from conformance.devices.counters import left_on_cards, memory_in
from conformance.devices.selection import admits
from conformance.devices.shapes.base import WIDE, Shape
from conformance.model.grant import Grant, Part
from conformance.model.hardware import USUAL_SPLIT, Device
from conformance.model.share import Share, Vgpu

_MIB = 2**20
_SUFFIXED = {
    "1Ki": 2**10,
    "2k": 2000,
    "1e3": 1000,
    "1M": 10**6,
    "2Gi": 2**31,
    "4Gi": 2**32,
    "16Gi": 2**34,
    "1Pi": 2**50,
}


def open_to_reading(share: Share) -> bool:
    """Whether the target may say what a quantity means: zero, or a percentage over 100, which it may take as 100."""
    return 0 in (share.memory, share.percent) or max(share.compute, share.percent or 0) > 100


def memory_asked(share: Share, card: int, *, at_most: bool) -> int:
    """The most or the least of one card of that size that a target may take the share to mean."""
    if not isinstance(share, Vgpu):
        return 0
    if at_most:
        return share.memory_on(card)
    return 1 if 0 in (share.memory, share.percent) else share.memory or min(share.memory_on(card), card)


class Amounts(Shape[Vgpu]):
    def parts_on(self, share: Vgpu, device: Device, *, must: bool) -> list[Part]:
        # A target may refuse a suffix that it does not read.
        if must and (open_to_reading(share) or share.spelled):
            return []
        if share.cards and not admits(share.cards, device, self.hardware, must=must):
            return []
        size = self.hardware.memory_of(device.id)
        rounded_up = must and bool(share.percent and size * share.percent % 100)
        memory = self._charged(memory_asked(share, size, at_most=False) + rounded_up, size)
        return [Part(device.id, memory=memory, compute=min(share.compute, 100))]

    def _charged(self, memory: int, card: int) -> int:
        """The smallest template that holds it. Above the largest it is the whole card."""
        templates = self.hardware.geometry.templates
        return min((size for size in (*templates, card) if size >= memory), default=memory) if templates else memory

    def of_its_size(self, share: Vgpu, grant: Grant, memory_unit: int) -> bool:
        """A percentage may round either way. What zero means is the target's choice, so long as it is booked."""
        rounding = memory_unit if share.percent else 0

        def right(part: Part) -> bool:
            card = self.hardware.memory_of(part.device)
            least = self._charged(memory_asked(share, card, at_most=False) - rounding, card)
            most = self._charged(share.memory_on(card) + rounding, card)
            computes = (share.compute, min(share.compute, 100))
            return least <= memory_in(part, self.hardware) <= most and (not share.compute or part.compute in computes)

        return len(grant) == share.count and all(map(right, grant))

    def disputed(self, share: Vgpu, together: Sequence[Part], there: Sequence[Part]) -> bool:
        """All of the compute may be read as "the card to myself", and none of it as "whatever is left"."""
        taken = sum(part.compute for part in there)
        return len(together) > 1 and (share.compute == 100 or taken == self.hardware.compute)

    def amount(self, share: Vgpu) -> int:
        card = self.hardware.memory
        return share.count * (self._charged(share.memory_on(card), card) if self.hardware.split > 1 else card)

    def capacity(self, device: Device) -> int:
        return self.hardware.memory_of(device.id)

    def measure(self, amounts: Sequence[int]) -> Share:
        return Vgpu(gcd(self.hardware.memory, *amounts))

    def units(self, default: Share | None = None) -> list[Share]:
        card = self.hardware.memory
        ordinary: list[Share] = [Vgpu(card * 2 // 5, compute=20), Vgpu(card // self.hardware.split)]
        # A much smaller one would take too many pods to fill a card.
        return [default, *ordinary] if default and card // USUAL_SPLIT <= (default.memory or 0) <= card else ordinary

    def largest_first(self, used: Sequence[Part], profiles: Sequence[str]) -> Iterator[Share]:
        for memory, compute in sorted(left_on_cards(self.hardware, used), reverse=True):
            if memory > 0 and compute > 0:
                # All of the compute would ask for the card to itself.
                yield Vgpu(memory, compute=min(compute, 99))
        yield from map(Vgpu, reversed(self.hardware.geometry.templates))
        yield Vgpu(1, compute=1)

    def across_devices(self, used: Sequence[Part]) -> Share | None:
        left = [memory for memory, _ in left_on_cards(self.hardware, used)]
        largest = max(map(self.capacity, self.hardware.devices), default=0)
        return Vgpu(max(left) + 1) if 0 < max(left, default=0) < min(largest, sum(left)) else None

    def everyday(self) -> list[Share]:
        return [Vgpu(self.hardware.memory * tenths // 10) for tenths in (1, 3, 6)]

    def odd_quantities(self) -> dict[str, list[Share]]:
        devices, card = len(self.hardware.devices), self.hardware.memory
        return {
            "zero": [Vgpu(0), Vgpu(0, compute=10), Vgpu(1000, count=0)],
            "small": [Vgpu(1), Vgpu(1, compute=1), Vgpu(1023), Vgpu(card // 3 + 1, compute=33)],
            "all": [Vgpu(), Vgpu(card), Vgpu(card - 1), Vgpu(compute=50), Vgpu(count=devices)],
            "more": [Vgpu(card + 1), Vgpu(card * 2), Vgpu(1000, count=devices + 1), Vgpu(1000, compute=101)],
            "compute": [Vgpu(1000, compute=percent) for percent in (49, 50, 51, 99, 100)],
            "cards": [Vgpu(memory, compute=30, count=count) for count in (2, 3) for memory in (1000, card * 6 // 10)],
            "percent": [
                *(Vgpu(percent=percent) for percent in (0, 1, 33, 51, 99, 100, 101, 2**32 + 10)),
                Vgpu(percent=50, compute=50, count=devices),
            ],
            "suffix": [Vgpu(value, spelled=text) for text, value in _SUFFIXED.items()],
            "wide": [
                *(Vgpu(value) for value in (*WIDE, 2**32 + 1000, 2**53)),
                # A dialect may ask for the total in bytes, which has to stay below that too.
                *(Vgpu(1, count=value) for value in WIDE[1:]),
                *(Vgpu(1000, compute=value) for value in WIDE[1:]),
            ],
        }

    def made_of(self, numbers: Sequence[int]) -> Iterator[Share]:
        sizes = [
            (None, None),
            *((each * unit, None) for unit in (1, 1024) for each in numbers),
            *((None, each) for each in numbers),
            *((each // _MIB, None) for each in numbers if each % _MIB == 0),
        ]
        for count, (memory, percent), compute in product([1, *numbers], sizes, [0, *numbers]):
            yield Vgpu(memory, percent=percent, compute=compute, count=count)
