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


def as_memory(share: Mig, hardware: Hardware, allowed: Sequence[str]) -> Vgpu:
    """What a pod asks for to get this slice."""
    by_size = {profile.size: profile.name for profile in reversed(hardware.profiles) if profile.name in allowed}
    if share.profile not in by_size.values():
        raise CannotExpressError(f"a pod names only its memory, and the allowlist leads to no {share.profile} slice")
    gigabytes = int(share.profile.partition(".")[2].removesuffix("gb"))
    return Vgpu(gigabytes * _MIB_ASKED_A_GB, count=share.count)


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
