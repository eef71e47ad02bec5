"""What the holders of one device are charged, and whether that exceeds the device or breaks its mode."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from conformance.model.grant import Part
from conformance.model.hardware import DeviceCounter, Hardware


def on_device(parts: Iterable[Part], device: str) -> list[Part]:
    return [part for part in parts if part.device == device]


def memory_in(part: Part, hardware: Hardware) -> int:
    """A part with no limit takes its whole card."""
    return part.memory or hardware.memory_of(part.device)


def left_on_cards(hardware: Hardware, used: Sequence[Part]) -> list[tuple[int, int]]:
    """The MiB and the compute that each card has free."""
    cards = [(hardware.memory_of(card.id), on_device(used, card.id)) for card in hardware.devices]
    return [
        (size - sum(memory_in(part, hardware) for part in parts), hardware.compute - sum(p.compute for p in parts))
        for size, parts in cards
    ]


def excess(hardware: Hardware, parts: Sequence[Part]) -> str | None:
    """How these parts of one device exceed it or disagree on its mode, or None if they do not."""
    for counter in hardware.geometry.counters if parts else ():
        if over := _beyond(counter, hardware, parts):
            return over
    if hardware.geometry.mode == "one-size":
        sizes = {(part.profile, len(part.units), memory_in(part, hardware)) for part in parts}
        return f"{len(sizes)} sizes where it can have one at a time" if len(sizes) > 1 else None
    return None


def _beyond(counter: DeviceCounter, hardware: Hardware, parts: Sequence[Part]) -> str | None:
    match counter.kind:
        case "memory":
            memory, size = sum(memory_in(part, hardware) for part in parts), hardware.memory_of(parts[0].device)
            return f"{memory} MiB of its {size}" if memory > size else None
        case "compute":
            compute = sum(part.compute for part in parts)
            return f"{compute}% of its compute" if compute > hardware.compute else None
        case "sharers":
            return f"{len(parts)} sharers where {hardware.split} are allowed" if len(parts) > hardware.split else None
        case "positions":
            units = [unit for part in parts for unit in part.units]
            twice = [unit for unit in units if units.count(unit) > 1]
            return f"{counter.name} {min(twice)} given twice" if twice else None
        case "by-profile":
            taken = sum(n for part in parts for pattern, n in counter.charges if fnmatchcase(part.profile, pattern))
            how = "given twice" if counter.capacity == 1 else f"charged {taken} of {counter.capacity}"
            return f"its {counter.name} {how}" if taken > counter.capacity else None
