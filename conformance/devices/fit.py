"""What fits on a node. The audit accepts whatever *may* fit, and demands only what *must*."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice

from conformance.devices.counters import excess, on_device
from conformance.devices.shapes import shape_of
from conformance.model.grant import Grant, Part
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Share

_MOST_CHOICES = 2000
"""Past this many for one pod, the search gives up: the pod may fit and need not, so any answer passes."""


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


def pods_that_fit(
    containers: tuple[Container, ...], hardware: Hardware, used: Sequence[Part], *, must: bool, most: int
) -> int:
    """How many such pods fit on one node, up to `most`."""
    shares, taken = [container.share for container in containers if container.share], list(used)
    for count in range(most):
        if len(shares) == 1 and shares[0].count == 1:
            # Wherever one goes, it leaves as much for the others.
            if (grant := next(placements(shares[0], hardware, taken, must=must), None)) is None:
                return count
            taken += grant
        elif shares and not pod_fits(containers * (count + 1), hardware, used, must=must):
            return count
    return most


def _taken_over(share: Share, later: Sequence[Container]) -> bool:
    return any(other.role == "main" and other.share == share for other in later)


def _devices_to_spare(shares: Sequence[Share], hardware: Hardware, used: Sequence[Part], *, must: bool) -> bool:
    """Whether each share fits whichever devices those before it have used up. It saves trying every choice."""
    for place, share in enumerate(shares[1:], 1):
        if _on_one_numa_node(share):
            return False
        lost = sum(earlier.count for earlier in shares[:place])
        if shape_of(hardware).layouts(share, must=must) is None:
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


def placements(share: Share, hardware: Hardware, used: Sequence[Part], *, must: bool) -> Iterator[Grant]:
    """Every legal grant for a share that has room on healthy devices. The first comes at once, however many follow."""
    if not share.is_for(hardware):
        return
    if (layouts := shape_of(hardware).layouts(share, must=must)) is not None:
        for grant in layouts:
            if all(_has_room(share, hardware, [part], used, must=must) for part in grant):
                yield grant
        return
    groups: dict[int, list[list[Grant]]] = {}
    for card, ways in zip(hardware.devices, _ways_by_card(share, hardware, used, must=must), strict=True):
        groups.setdefault(card.numa if _on_one_numa_node(share) else 0, []).append(ways)
    for cards in groups.values() or [[]]:
        yield from _spread(share.count, cards)


def _on_one_numa_node(share: Share) -> bool:
    return share.cards is not None and share.cards.same_numa


def _has_room(share: Share, hardware: Hardware, parts: Sequence[Part], used: Sequence[Part], *, must: bool) -> bool:
    """For these parts of one device."""
    device, there = hardware.device(parts[0].device), on_device(used, parts[0].device)
    together = [*there, *parts]
    if not (device and device.healthy) or excess(hardware, together):
        return False
    return not (must and shape_of(hardware).disputed(share, together, there))


def _ways_by_card(share: Share, hardware: Hardware, used: Sequence[Part], *, must: bool) -> list[list[Grant]]:
    """For each card, the sets of the share's parts that it has room for, from the empty set to the largest."""
    shape, cards = shape_of(hardware), []
    for card in hardware.devices:
        there = on_device(used, card.id)
        ways: list[Grant] = [()]
        free = [p for p in shape.parts_on(share, card, must=must) if _has_room(share, hardware, [p], there, must=must)]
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
