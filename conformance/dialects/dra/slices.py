"""Devices laid out as the ResourceSlices of one pool, within what each version of the API server accepts."""

from collections.abc import Sequence
from typing import TypeVar

from conformance.dialects.api import Hardware, Obj
from conformance.dialects.dra.devices import Offer, counters_of, device_of, offers

T = TypeVar("T")
_COUNTERS_APART_SINCE = (1, 35)
_MOST_DEVICES, _MOST_DEVICES_WITH_COUNTERS = 128, 64
_MOST_SETS, _MOST_COUNTERS = 8, 32


def slices(hardware: Hardware, kubernetes: Sequence[int]) -> dict[str, Obj]:
    """The content of each slice, by what follows the node's name in its own."""
    every = list(offers(hardware))
    healthy = {device.id for device in hardware.devices if device.healthy}
    sets = _counter_sets(every, hardware)
    homes = {counter: each["name"] for each in sets for counter in each["counters"]}
    devices = [
        device_of(offer, hardware) | _consumption(counters_of(offer, hardware), homes)
        for offer in every
        if all(part.device in healthy for part in offer.parts)
    ]
    apart = tuple(kubernetes) >= _COUNTERS_APART_SINCE
    if sets and not apart:
        # 1.34 looks for a device's counters in its own slice.
        return {"": {"devices": devices, "sharedCounters": sets}}
    first, *more = _batches(devices, _MOST_DEVICES_WITH_COUNTERS if sets else _MOST_DEVICES) or [[]]
    return {
        **{f".counters-{number}": {"sharedCounters": batch} for number, batch in enumerate(_batches(sets, _MOST_SETS))},
        **{f".devices-{number}": {"devices": batch} for number, batch in enumerate(more, 1)},
        "": {"devices": first},
    }


def _counter_sets(every: Sequence[Offer], hardware: Hardware) -> list[Obj]:
    """As few as hold them, since an offer may draw on only two. A card's counters stay together."""
    by_card: dict[str, Obj] = {}
    for offer in every:
        if len(offer.parts) == 1:
            by_card.setdefault(offer.parts[0].device, {}).update(counters_of(offer, hardware))
    sets: list[Obj] = []
    for counters in filter(None, by_card.values()):
        if not sets or len(sets[-1]["counters"]) + len(counters) > _MOST_COUNTERS:
            sets.append({"name": f"silicon-{len(sets)}" if sets else "silicon", "counters": {}})
        sets[-1]["counters"].update(counters)
    return sets


def _consumption(counters: Obj, homes: dict[str, str]) -> Obj:
    drawn: dict[str, Obj] = {}
    for name, amount in counters.items():
        drawn.setdefault(homes[name], {})[name] = amount
    uses = [{"counterSet": home, "counters": taken} for home, taken in drawn.items()]
    return {"consumesCounters": uses} if uses else {}


def _batches(items: list[T], size: int) -> list[list[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
