"""Which devices may go together in one container, in a family where not any will do."""

from collections.abc import Iterator

from conformance.model.grant import Grant
from conformance.model.hardware import Device, Hardware


def runs(count: int, total: int, *, step: int, wrap: bool) -> Iterator[list[int]]:
    """Each `count` neighbours among `total` that start at a multiple of `step`."""
    if 0 < count <= total:
        last = total - 1 if wrap and count < total else total - count
        for first in range(0, last + 1, step):
            yield sorted((first + offset) % total for offset in range(count))


def legal_sets(count: int, hardware: Hardware, *, must: bool) -> Iterator[list[Device]]:
    total, groups, sets = len(hardware.devices), hardware.groups, hardware.geometry.sets
    found: Iterator[list[int]]
    if isinstance(sets, tuple):
        found = (sorted(each) for each in sets if len(each) == count and max(each) < total)
    elif groups:
        found = runs(count if count in groups else 0, total, step=count, wrap=False)
    else:
        # Vendors draw a ring, but show no set that wraps around it.
        found = runs(count, total, step=1, wrap=not must)
    return ([hardware.devices[index] for index in indexes] for indexes in found)


def go_together(grant: Grant, hardware: Hardware) -> bool:
    if not hardware.has("sets"):
        return True
    given = {part.device for part in grant}
    return any(given == {device.id for device in each} for each in legal_sets(len(grant), hardware, must=False))
