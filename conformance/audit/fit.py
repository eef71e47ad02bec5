"""What fits on a node. The audit accepts whatever *may* fit, and demands only what *must*."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby, islice

from conformance.audit.selection import admits
from conformance.model.grant import Grant, Part
from conformance.model.hardware import Device, Hardware
from conformance.model.share import Container, Mig, NeuronCores, NeuronDevices, Share, Vgpu

_MOST_CHOICES = 2000
"""Past this many for one pod, the search gives up: the pod may fit and need not, so any answer passes."""


def memory_in(part: Part, hardware: Hardware) -> int:
    """A part with no limit takes its whole card."""
    return part.memory or hardware.memory_of(part.device)


def excess(hardware: Hardware, parts: Sequence[Part]) -> str | None:
    """How these parts of one device exceed it, or None if they do not."""
    if hardware.family == "vgpu":
        memory = sum(memory_in(part, hardware) for part in parts)
        compute = sum(part.compute for part in parts)
        if parts and memory > (size := hardware.memory_of(parts[0].device)):
            return f"{memory} MiB of its {size}"
        if compute > hardware.compute:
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
    asking = [
        (each.share, each.role)
        for place, each in enumerate(containers)
        if each.share and not (each.role == "init" and _taken_over(each.share, containers[place + 1 :]))
    ]
    shares = [share for share, _ in asking]
    if any(next(placements(share, hardware, used, must=must), None) is None for share in shares):
        return False
    if _devices_to_spare(shares, hardware, used, must=must):
        return True
    allowance = iter(range(_MOST_CHOICES))

    def fits_from(place: int, used: Sequence[Part]) -> bool:
        share, role = asking[place]
        grants = placements(share, hardware, used, must=must)
        if place == len(asking) - 1:
            return next(grants, None) is not None
        # Some protocols keep an init container's share to the pod's end, unless a later container can take it over.
        lasts, tried = must or role != "init", False
        for grant in grants:
            if next(allowance, None) is None or fits_from(place + 1, [*used, *grant] if lasts else used) != must:
                return not must
            tried = True
        return must and tried

    return fits_from(0, used)


def _taken_over(share: Share, later: Sequence[Container]) -> bool:
    return any(other.role == "main" and other.share == share for other in later)


def _devices_to_spare(shares: Sequence[Share], hardware: Hardware, used: Sequence[Part], *, must: bool) -> bool:
    """Whether each share fits whichever devices those before it have used up. It saves trying every choice."""
    for place, share in enumerate(shares[1:], 1):
        if _on_one_numa_node(share):
            return False
        lost = sum(earlier.count for earlier in shares[:place])
        if isinstance(share, Vgpu | Mig):
            most = sorted(len(ways[-1]) for ways in _ways_by_card(share, hardware, used, must=must))
            if sum(most[: max(0, len(most) - lost)]) < share.count:
                return False
        elif len(list(islice(_apart(placements(share, hardware, used, must=must)), min(lost, 2**16) + 1))) <= lost:
            return False
    return True


def _apart(grants: Iterable[Grant]) -> Iterator[Grant]:
    """Some of the grants, of which no two have a device in common."""
    taken: set[str] = set()
    for grant in grants:
        if taken.isdisjoint(devices := {part.device for part in grant}):
            taken |= devices
            yield grant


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
    """Every legal grant for a share that has room on healthy devices. The first comes at once, however many follow."""
    if isinstance(share, Vgpu | Mig):
        groups: dict[int, list[list[Grant]]] = {}
        for card, ways in zip(hardware.devices, _ways_by_card(share, hardware, used, must=must), strict=True):
            groups.setdefault(card.numa if _on_one_numa_node(share) else 0, []).append(ways)
        for cards in groups.values() or [[]]:
            yield from _spread(share.count, cards)
        return
    for grant in _neuron_layouts(share, hardware, must=must):
        if all(_has_room(share, hardware, [part], used, must=must) for part in grant):
            yield grant


def is_legal(share: Share, grant: Grant, hardware: Hardware) -> bool:
    """Whether a grant of the share's size has a legal layout, whatever else is on its devices."""
    if isinstance(share, Vgpu):
        return len({part.device for part in grant}) == len(grant)
    if isinstance(share, Mig):
        places = [part for card in hardware.devices for part in _parts_of(share, card, hardware, must=False)]
        return len(set(grant)) == len(grant) and all(part in places for part in grant)
    return any(sorted(layout) == sorted(grant) for layout in _neuron_layouts(share, hardware, must=False))


def _on_one_numa_node(share: Share) -> bool:
    return isinstance(share, Vgpu) and share.cards is not None and share.cards.same_numa


def _has_room(share: Share, hardware: Hardware, parts: Sequence[Part], used: Sequence[Part], *, must: bool) -> bool:
    """For these parts of one device."""
    device = hardware.device(parts[0].device)
    together = [*on_device(used, parts[0].device), *parts]
    if not (device and device.healthy) or excess(hardware, together):
        return False
    return not (must and _disputed(share, hardware, together, used))


def _parts_of(share: Vgpu | Mig, card: Device, hardware: Hardware, *, must: bool) -> list[Part]:
    """What one of the share's `count` parts can be on an empty card."""
    if isinstance(share, Mig):
        profile = hardware.profile(share.profile)
        places = [tuple(range(start, start + profile.size)) for start in profile.starts] if profile else []
        return [Part(card.id, units=units, profile=share.profile) for units in places]
    # A target may refuse a suffix that it does not read.
    if must and (open_to_reading(share) or share.spelled):
        return []
    if share.cards and not admits(share.cards, card, hardware, must=must):
        return []
    size = hardware.memory_of(card.id)
    rounded_up = must and bool(share.percent and size * share.percent % 100)
    return [Part(card.id, memory=least_memory(share, size) + rounded_up, compute=min(share.compute, 100))]


def _ways_by_card(share: Vgpu | Mig, hardware: Hardware, used: Sequence[Part], *, must: bool) -> list[list[Grant]]:
    """For each card, the sets of the share's parts that it has room for, from the empty set to the largest."""
    cards = []
    for card in hardware.devices:
        there = on_device(used, card.id)
        ways: list[Grant] = [()]
        free = [
            p for p in _parts_of(share, card, hardware, must=must) if _has_room(share, hardware, [p], there, must=must)
        ]
        for size in range(1, min(share.count, len(free)) + 1):
            sets = combinations(free, size)
            ways += (way for way in sets if size == 1 or _has_room(share, hardware, way, there, must=must))
        cards.append(ways)
    return cards


def _spread(count: int, cards: Sequence[Sequence[Grant]]) -> Iterator[Grant]:
    """Each choice of one way on each card that makes `count` parts. It enters no dead end."""
    if not count:
        yield ()
        return
    left = sum(len(ways[-1]) for ways in cards)
    for place, ways in enumerate(cards):
        left -= len(ways[-1])
        for way in sorted(ways[1:], key=len, reverse=True):
            if 0 <= count - len(way) <= left:
                yield from ((*way, *rest) for rest in _spread(count - len(way), cards[place + 1 :]))


def _neuron_layouts(share: NeuronDevices | NeuronCores, hardware: Hardware, *, must: bool) -> Iterator[Grant]:
    layouts = _neuron_devices if isinstance(share, NeuronDevices) else _neuron_cores
    return layouts(share.count, hardware, must=must)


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
        return len(parts) > 1 and (share.compute == 100 or taken == hardware.compute)
    # Older MIG guides forbid 4g beside 3g, although the placements allow it.
    return {3, 4} <= {profile.compute for part in parts if (profile := hardware.profile(part.profile))}
