"""HAMi's dynamic MIG: a pod asks for memory, and gets the smallest allowed profile that has as much."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from conformance.dialects.api import (
    CannotExpressError,
    Hardware,
    Mig,
    Obj,
    Part,
    Promise,
    Vgpu,
    nvidia,
    promise_by_slot,
)
from conformance.dialects.hami.plugin import TO_ALLOCATE

_ALLOCATIONS = "hami.io/vgpu-mig-allocations"
_MIB_ASKED_A_GB = 900
"""A slice has somewhat less than its name says, and always more than this."""


def limits(share: Mig, hardware: Hardware) -> Mapping[str, object]:
    # Its allowlist has the first profile of each size in memory slices that has compute to match.
    allowed = {p.size: p.name for p in reversed(hardware.profiles) if not p.media and 2 * p.compute > p.size}
    if share.profile not in allowed.values():
        raise CannotExpressError(f"a pod names only its memory, and that leads to no {share.profile} slice")
    gigabytes = int(share.profile.partition(".")[2].removesuffix("gb"))
    return nvidia.vgpu_limits(Vgpu(gigabytes * _MIB_ASKED_A_GB, count=share.count))


def promise(notes: Mapping[str, str], containers: Sequence[Obj]) -> Promise | None:
    slots: dict[int, list[Part]] = defaultdict(list)
    try:
        for each in json.loads(notes[_ALLOCATIONS]):
            start, size = each["placement"]["start"], each["placement"]["size"]
            part = Part(each["gpuUUID"], units=tuple(range(start, start + size)), profile=each["profile"])
            slots[each["containerIndex"]].append(part)
        grants = [tuple(slots[index]) for index in range(max(slots) + 1)]
    except (KeyError, TypeError, ValueError):
        return None
    return promise_by_slot(grants, containers, pending=any(nvidia.parse_slots(notes.get(TO_ALLOCATE, ""))))
