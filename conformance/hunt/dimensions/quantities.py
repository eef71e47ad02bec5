"""Amounts at the edges: of the type, of the card, and of the room that is left."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.hunt.dimensions.base import Dimension, Draw
from conformance.hunt.dimensions.shapes import with_containers
from conformance.hunt.steps import Step, Submit, containers_of, shares_of
from conformance.model.hardware import Hardware
from conformance.model.share import Mig, NeuronCores, NeuronDevices, Share, Vgpu

_WIDE = (2**31 - 1, 2**31, 2**32, 2**32 + 1)
"""The API server takes none near 64 bits, as it counts in thousandths."""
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


def odd_quantities(hardware: Hardware) -> dict[str, list[Share]]:
    """By their sort. Those that the dialect cannot ask for are skipped in play."""
    devices, card = len(hardware.devices), hardware.memory
    if hardware.family == "vgpu":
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
                *(Vgpu(value) for value in (*_WIDE, 2**32 + 1000, 2**53)),
                # A dialect may ask for the total in bytes, which has to stay below that too.
                *(Vgpu(1, count=value) for value in _WIDE[1:]),
                *(Vgpu(1000, compute=value) for value in _WIDE[1:]),
            ],
        }
    if hardware.family == "neuron":
        cores = devices * hardware.units
        return {
            "zero": [NeuronDevices(0), NeuronCores(0)],
            "small": [NeuronCores(1), NeuronCores(2), NeuronDevices(1)],
            "odd": [NeuronCores(3), NeuronCores(5), *map(NeuronDevices, (2, 3, 4, 5))],
            "all": [NeuronDevices(devices), NeuronCores(cores)],
            "more": [NeuronDevices(devices + 1), NeuronCores(cores + 1)],
            "wide": [kind(value) for value in _WIDE for kind in (NeuronDevices, NeuronCores)],
        }
    smallest, largest = hardware.profiles[0], hardware.profiles[-1]
    places = len(smallest.starts) * devices
    return {
        "zero": [Mig(smallest.name, count=0)],
        "small": [Mig(profile.name) for profile in hardware.profiles],
        "odd": [Mig(profile.name, count=count) for profile in hardware.profiles[:4] for count in (2, 3)],
        "all": [Mig(smallest.name, count=places), Mig(largest.name, count=devices)],
        "more": [Mig(smallest.name, count=places + 1), Mig(largest.name, count=devices + 1)],
        "wide": [Mig(smallest.name, count=value) for value in _WIDE],
    }


class Quantities(Dimension):
    name = "quantities"

    def offer(self, draw: Draw) -> Iterator[Step]:
        for _ in range(3):
            yield self.vary(draw.pod(), draw)
        yield from draw.at_the_edge()

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        sort = draw.chance.choice(list(odd_quantities(draw.scene.hardware).values()))
        share, containers = draw.chance.choice(sort), list(containers_of(submit))
        index = draw.chance.choice([number for number, each in enumerate(containers) if each.share])
        if len(containers) > 1 and (not share.count or type(share) is not type(containers[index].share)):
            return submit
        containers[index] = replace(containers[index], share=share)
        return with_containers(submit, containers)

    def traits(self, step: Step) -> Iterator[str]:
        for share in shares_of(step) if isinstance(step, Submit) else ():
            marks = {
                "count of zero": not share.count,
                "count above one": 1 < share.count < _WIDE[0],
                "count beyond 31 bits": share.count >= _WIDE[0],
                "cores": isinstance(share, NeuronCores),
                "media engines": isinstance(share, Mig) and share.profile.endswith("+me"),
            }
            if isinstance(share, Vgpu):
                marks |= {
                    "memory of zero": 0 in (share.memory, share.percent),
                    "memory beyond 31 bits": max(share.memory or 0, share.percent or 0) >= _WIDE[0],
                    "whole card": share.memory is None and share.percent is None,
                    "percentage": share.percent is not None,
                    "suffix": bool(share.spelled),
                    "compute": 0 < share.compute < 100,
                    "all compute": 100 <= share.compute < _WIDE[0],
                    "compute beyond 31 bits": share.compute >= _WIDE[0],
                }
            yield from (mark for mark, present in marks.items() if present)

    def simpler(self, step: Step) -> Iterator[Step]:
        if not isinstance(step, Submit):
            return
        containers = containers_of(step)
        for share in dict.fromkeys(shares_of(step)):
            for plainer in dict.fromkeys(_plainer(share)):
                # Neuron's cores and devices do not mix in one pod.
                if plainer != share and (type(plainer) is type(share) or len(set(shares_of(step))) == 1):
                    changed = [replace(each, share=plainer) if each.share == share else each for each in containers]
                    yield with_containers(step, changed)


def _plainer(share: Share) -> Iterator[Share]:
    """Most cards have more than 15,000 MiB, so these are a small share and one of more than half."""
    if isinstance(share, Vgpu):
        if not 0 < (share.memory or 0) < _WIDE[0]:
            yield from (replace(share, memory=memory, percent=None, spelled=None) for memory in (1000, 10000))
        yield replace(share, spelled=None)
        yield replace(share, compute=0)
    yield replace(share, count=1)
    if isinstance(share, NeuronCores):
        yield NeuronDevices(1)
    if isinstance(share, Mig):
        yield replace(share, profile=share.profile.removesuffix("+me"))
