"""Whole devices, which are only counted. With time slicing, each can be counted several times."""

from collections.abc import Iterator, Sequence

from conformance.devices.shapes.base import WIDE, Shape
from conformance.model.grant import Grant, Part
from conformance.model.hardware import Device
from conformance.model.share import Devices, Share


class Counted(Shape[Devices]):
    def parts_on(self, share: Devices, device: Device, *, must: bool) -> list[Part]:
        return [Part(device.id)]

    def of_its_size(self, share: Devices, grant: Grant, memory_unit: int) -> bool:
        return len(grant) == share.count

    def says_size(self, part: Part) -> bool:
        return True

    def amount(self, share: Devices) -> int:
        return share.count

    def capacity(self, device: Device) -> int:
        return self.hardware.split

    def measure(self, amounts: Sequence[int]) -> Share:
        return Devices(1)

    def units(self, default: Share | None = None) -> list[Share]:
        return [Devices(1)]

    def largest_first(self, used: Sequence[Part], profiles: Sequence[str]) -> Iterator[Share]:
        return map(Devices, range(len(self.hardware.devices), 0, -1))

    def odd_quantities(self) -> dict[str, list[Share]]:
        devices = len(self.hardware.devices)
        counts = {"zero": [0], "small": [1], "odd": [2, 3], "all": [devices], "more": [devices + 1], "wide": [*WIDE]}
        return {sort: [*map(Devices, each)] for sort, each in counts.items()}

    def made_of(self, numbers: Sequence[int]) -> Iterator[Share]:
        return map(Devices, numbers)
