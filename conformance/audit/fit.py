"""What fits on a node. The audit accepts whatever *may* fit, and demands only what *must*."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby

from conformance.model.grant import Grant, Part
from conformance.model.hardware import Device, Hardware
from conformance.model.share import Container, Mig, NeuronCores, NeuronDevices, Share, Vgpu


def excess(hardware: Hardware, parts: Sequence[Part]) -> str | None:
    """How these parts of one device exceed it, or None if they do not."""
    if hardware.family == "vgpu":
        memory = sum(part.memory or hardware.memory for part in parts)
        compute = sum(part.compute for part in parts)
        if memory > hardware.memory:
            return f"{memory} MiB of its {hardware.memory}"
        if compute > 100:
            return f"{compute}% of its compute"
        return f"{len(parts)} sharers where {hardware.split} are allowed" if len(parts) > hardware.split else None
    units = [unit for part in parts for unit in part.units]
    if twice := sorted({unit for unit in units if units.count(unit) > 1}):
        return f"{'core' if hardware.family == 'neuron' else 'memory slice'} {twice[0]} given twice"
    return "its media engines given twice" if sum(part.profile.endswith("+me") for part in parts) > 1 else None


def on_device(parts: Iterable[Part], device: str) -> list[Part]:
    return [part for part in parts if part.device == device]


def pod_fits(containers: Sequence[Container], hardware: Hardware, used: Sequence[Part], *, must: bool) -> bool:
    """Whether the containers fit beside `used`.

    They *may* if any choice of devices works, with an init container's share free again for those after it. They
    *must* only if every choice works, since an honest scheduler may take them one by one and never look back.
    """
    if not containers:
        return True
    first, *rest = containers
    lent = first.role == "init" and any(other.role == "main" and other.share == first.share for other in rest)
    if first.share is None or lent:
        return pod_fits(rest, hardware, used, must=must)
    grants = placements(first.share, hardware, used, must=must)
    if not any(other.share for other in rest):
        return next(grants, None) is not None
    # Some protocols keep an init container's share to the pod's end, unless a later container can take it over.
    lasts = must or first.role != "init"
    outcomes = (pod_fits(rest, hardware, [*used, *grant] if lasts else used, must=must) for grant in grants)
    return next(outcomes, False) and all(outcomes) if must else any(outcomes)


def open_to_reading(share: Share) -> bool:
    """Whether the target may say what a quantity means: zero, or a percentage over 100, which it may take as 100."""
    return isinstance(share, Vgpu) and (
        0 in (share.memory, share.percent) or max(share.compute, share.percent or 0) > 100
    )


def least_memory(share: Vgpu, card: int) -> int:
    """The least of one card that a target may take the share to mean."""
    if 0 in (share.memory, share.percent):
        return 1
    return share.memory or min(share.memory_on(card), card)


def placements(share: Share, hardware: Hardware, used: Sequence[Part], *, must: bool) -> Iterator[Grant]:
    """Every legal grant for a share that has room on healthy devices."""
    healthy = {device.id for device in hardware.devices if device.healthy}
    for grant in layouts(share, hardware, must=must):
        together = [*used, *grant]
        on_each = [on_device(together, part.device) for part in grant]
        if not all(part.device in healthy for part in grant) or any(excess(hardware, parts) for parts in on_each):
            continue
        if not (must and any(_disputed(share, hardware, parts, used) for parts in on_each)):
            yield grant


def layouts(share: Share, hardware: Hardware, *, must: bool) -> Iterator[Grant]:
    """Every legal grant for a share on an empty node, whatever the devices' health."""
    match share:
        case NeuronDevices(count):
            yield from _neuron_devices(count, hardware, must=must)
        case NeuronCores(count):
            yield from _neuron_cores(count, hardware, must=must)
        # A target may refuse a suffix that it does not read.
        case Vgpu() if not (must and (open_to_reading(share) or share.spelled)):
            memory, compute = least_memory(share, hardware.memory), min(share.compute, 100)
            # A percentage may round up.
            memory += must and bool(share.percent and hardware.memory * share.percent % 100)
            yield from _sets([Part(card.id, memory=memory, compute=compute) for card in hardware.devices], share.count)
        case Mig(name) if profile := hardware.profile(name):
            slices = [
                Part(card.id, units=tuple(range(start, start + profile.size)), profile=name)
                for card in hardware.devices
                for start in profile.starts
            ]
            yield from _sets(slices, share.count)


def _sets(parts: Sequence[Part], count: int) -> Iterable[Grant]:
    # `combinations` allocates for the count before it looks at it.
    return combinations(parts, count) if count <= len(parts) else ()


def _runs(count: int, total: int, *, step: int, wrap: bool) -> Iterator[list[int]]:
    if 0 < count <= total:
        last = total - 1 if wrap and count < total else total - count
        for first in range(0, last + 1, step):
            yield sorted((first + offset) % total for offset in range(count))


def _neuron_devices(count: int, hardware: Hardware, *, must: bool) -> Iterator[Grant]:
    if hardware.groups and count not in hardware.groups:
        return
    cores = tuple(range(hardware.units))
    # The vendor draws a ring, but shows no set that wraps around it.
    wrap = not must and not hardware.groups
    for run in _runs(count, len(hardware.devices), step=count if hardware.groups else 1, wrap=wrap):
        yield tuple(Part(hardware.devices[index].id, units=cores) for index in run)


def _neuron_cores(count: int, hardware: Hardware, *, must: bool) -> Iterator[Grant]:
    # Which core counts a torus allows is undocumented.
    if must and hardware.groups and count > hardware.units:
        return

    def device_of(core: int) -> Device:
        return hardware.devices[core // hardware.units]

    step = hardware.units if must and count > 1 else 1
    for run in _runs(count, len(hardware.devices) * hardware.units, step=step, wrap=not must):
        yield tuple(
            Part(device.id, units=tuple(core % hardware.units for core in cores))
            for device, cores in groupby(run, device_of)
        )


def _disputed(share: Share, hardware: Hardware, parts: Sequence[Part], used: Sequence[Part]) -> bool:
    """Whether an honest scheduler might refuse these parts of one device although they fit."""
    if isinstance(share, Vgpu):
        # All of the compute may be read as "the card to myself", and none of it as "whatever is left".
        taken = sum(part.compute for part in on_device(used, parts[0].device))
        return len(parts) > 1 and 100 in (share.compute, taken)
    # Older MIG guides forbid 4g beside 3g, although the placements allow it.
    return {3, 4} <= {profile.compute for part in parts if (profile := hardware.profile(part.profile))}
