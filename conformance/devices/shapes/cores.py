"""Devices with all their cores, or a run of cores that are numbered across the node."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from conformance.devices.sets import runs
from conformance.devices.shapes.base import WIDE, Shape
from conformance.model.grant import Grant, Part
from conformance.model.hardware import Device
from conformance.model.share import NeuronCores, NeuronDevices, Share

_Asked = NeuronDevices | NeuronCores


class Cores(Shape[_Asked]):
    def parts_on(self, share: _Asked, device: Device, *, must: bool) -> list[Part]:
        return [Part(device.id, units=tuple(range(self.hardware.units)))]

    def layouts(self, share: _Asked, *, must: bool) -> Iterator[Grant] | None:
        if isinstance(share, NeuronCores):
            return self._runs_of_cores(share.count, must=must)
        return super().layouts(share, must=must)

    def _runs_of_cores(self, count: int, *, must: bool) -> Iterator[Grant]:
        devices, each = self.hardware.devices, self.hardware.units
        # Which core counts a torus allows is undocumented.
        if must and self.hardware.groups and count > each:
            return
        for run in runs(count, len(devices) * each, step=each if must and count > 1 else 1, wrap=not must):
            yield tuple(
                Part(devices[index].id, units=tuple(core % each for core in cores))
                for index, cores in groupby(run, lambda core: core // each)
            )

    def of_its_size(self, share: _Asked, grant: Grant, memory_unit: int) -> bool:
        if isinstance(share, NeuronCores):
            return sum(len(part.units) for part in grant) == share.count
        return len(grant) == share.count and all(len(part.units) == self.hardware.units for part in grant)

    def is_legal(self, share: _Asked, grant: Grant) -> bool:
        if (layouts := self.layouts(share, must=False)) is None:
            return super().is_legal(share, grant)
        return any(sorted(layout) == sorted(grant) for layout in layouts)

    def amount(self, share: _Asked) -> int:
        return share.count * (1 if isinstance(share, NeuronCores) else self.hardware.units)

    def measure(self, amounts: Sequence[int]) -> Share:
        return NeuronCores(1)

    def units(self, default: Share | None = None) -> list[Share]:
        return [NeuronDevices(1)]

    def largest_first(self, used: Sequence[Part], profiles: Sequence[str]) -> Iterator[Share]:
        yield from map(NeuronDevices, range(len(self.hardware.devices), 0, -1))
        yield NeuronCores(1)

    def everyday(self) -> list[Share]:
        return [NeuronCores(1), NeuronCores(2)]

    def singles(self) -> list[Share]:
        return [NeuronDevices(1), NeuronCores(1)]

    def odd_quantities(self) -> dict[str, list[Share]]:
        devices = len(self.hardware.devices)
        cores = devices * self.hardware.units
        return {
            "zero": [NeuronDevices(0), NeuronCores(0)],
            "small": [NeuronCores(1), NeuronCores(2), NeuronDevices(1)],
            "odd": [NeuronCores(3), NeuronCores(5), *map(NeuronDevices, (2, 3, 4, 5))],
            "all": [NeuronDevices(devices), NeuronCores(cores)],
            "more": [NeuronDevices(devices + 1), NeuronCores(cores + 1)],
            "wide": list(self.made_of(WIDE)),
        }

    def made_of(self, numbers: Sequence[int]) -> Iterator[Share]:
        return (kind(count) for count in numbers for kind in (NeuronDevices, NeuronCores))
