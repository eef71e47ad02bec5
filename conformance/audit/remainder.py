"""The shares that the refill probe asks for."""

from collections.abc import Iterator, Sequence

from conformance.audit.fit import memory_in, on_device
from conformance.model.grant import Part
from conformance.model.hardware import Hardware
from conformance.model.share import Mig, NeuronCores, NeuronDevices, Share, Vgpu

_FEW_CARDS = 4


def units(hardware: Hardware) -> list[Share]:
    """Ordinary shares of this hardware, best first: a case that names none gets the first that its dialect has."""
    if hardware.family == "neuron":
        return [NeuronDevices(1)]
    if hardware.family == "vgpu":
        return [Vgpu(hardware.memory * 2 // 5, compute=20), Vgpu(hardware.memory // hardware.split)]
    plain = [profile for profile in hardware.profiles if not profile.media and profile.compute == profile.size]
    small = [profile for profile in reversed(plain) if profile.size <= 2]
    # Slices are made one after the other, and small ones would take minutes to fill many cards.
    large = hardware.profiles[-1:] if len(hardware.devices) > _FEW_CARDS else ()
    return [Mig(profile.name) for profile in [*large, *(small or hardware.profiles[:1])]]


def size(share: Share) -> tuple[int, int]:
    """Orders the candidates of several nodes. MIG's come in order already."""
    if isinstance(share, Vgpu):
        return share.memory or 0, share.compute
    return share.count if isinstance(share, NeuronDevices) else 0, 0


def left_on_cards(hardware: Hardware, used: Sequence[Part]) -> list[tuple[int, int]]:
    """The MiB and the compute that each vGPU card has free."""
    cards = [(hardware.memory_of(card.id), on_device(used, card.id)) for card in hardware.devices]
    return [
        (size - sum(memory_in(part, hardware) for part in parts), hardware.compute - sum(p.compute for p in parts))
        for size, parts in cards
    ]


def across_cards(hardware: Hardware, used: Sequence[Part]) -> Share | None:
    """A share that fits the free memory of the node's cards together, and that of no one card."""
    if hardware.family != "vgpu":
        return None
    left = [memory for memory, _ in left_on_cards(hardware, used)]
    largest = max((hardware.memory_of(card.id) for card in hardware.devices), default=0)
    return Vgpu(max(left) + 1) if 0 < max(left, default=0) < min(largest, sum(left)) else None


def largest_first(hardware: Hardware, used: Sequence[Part], profiles: Sequence[str]) -> Iterator[Share]:
    """Candidates for the remainder of a node. The last of them is the smallest share that there is.

    MIG is asked for in the trial's own `profiles` alone, so that a bug in one profile fails one case.
    """
    if hardware.family == "neuron":
        yield from (NeuronDevices(count) for count in range(len(hardware.devices), 0, -1))
        yield NeuronCores(1)
    elif hardware.family == "vgpu":
        for memory, compute in sorted(left_on_cards(hardware, used), reverse=True):
            if memory > 0 and compute > 0:
                # All of the compute would ask for the card to itself.
                yield Vgpu(memory, compute=min(compute, 99))
        yield Vgpu(1, compute=1)
    else:
        known = [profile for profile in hardware.profiles if profile.name in profiles]
        yield from (Mig(profile.name) for profile in sorted(known, key=lambda profile: -profile.size))
