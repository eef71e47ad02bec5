"""What can be said of a share, and made of it, without any hardware."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.devices.shapes.base import WIDE
from conformance.model.share import Mig, NeuronCores, NeuronDevices, Selection, Share, Vgpu


def size(share: Share) -> tuple[int, int]:
    """Orders the shares of one shape. Profiles keep the order of their table."""
    if isinstance(share, Vgpu):
        return share.memory or 0, share.compute
    return 0 if isinstance(share, NeuronCores | Mig) else share.count, 0


def names_no_size(share: Share) -> bool:
    """Whether it could give an amount of memory, and does not."""
    return isinstance(share, Vgpu) and share.memory is None and share.percent is None


def with_default(share: Share, default: Share | None) -> Share:
    """What a share that names no size means to a target that has a default."""
    if isinstance(share, Vgpu) and names_no_size(share) and default:
        return replace(share, memory=default.memory, compute=share.compute or default.compute)
    return share


def on_cards(share: Share, cards: Selection | None) -> Share:
    """With this selection, if it is a share that can have one."""
    return replace(share, cards=cards) if isinstance(share, Vgpu) else share


def unspelled(share: Share | None) -> Share | None:
    return replace(share, spelled=None) if isinstance(share, Vgpu) else share


def halves(share: Share | None) -> tuple[Share, Share] | None:
    """Two shares that come to this one, in the measure by which it is at an edge."""
    if share is None:
        return None
    measure = "count" if not isinstance(share, Vgpu) else "compute" if share.compute else "memory"
    whole: int = getattr(share, measure) or 0
    first, second = ({measure: amount} for amount in (whole // 2, whole - whole // 2))
    return (replace(share, **first), replace(share, **second)) if whole > 1 else None  # type: ignore[arg-type]


def oddities(share: Share) -> Iterator[str]:
    """What is special about its quantities."""
    marks = {
        "count of zero": not share.count,
        "count above one": 1 < share.count < WIDE[0],
        "count beyond 31 bits": share.count >= WIDE[0],
        "cores": isinstance(share, NeuronCores),
        "media engines": share.profile.endswith("+me"),
        "memory of zero": 0 in (share.memory, share.percent),
        "memory beyond 31 bits": max(share.memory or 0, share.percent or 0) >= WIDE[0],
        "whole card": names_no_size(share),
        "percentage": share.percent is not None,
        "suffix": bool(share.spelled),
        "compute": 0 < share.compute < 100,
        "all compute": 100 <= share.compute < WIDE[0],
        "compute beyond 31 bits": share.compute >= WIDE[0],
    }
    return (mark for mark, present in marks.items() if present)


def plainer(share: Share) -> Iterator[Share]:
    """Most cards have more than 15,000 MiB, so these are a small share and one of more than half."""
    if isinstance(share, Vgpu):
        if not 0 < (share.memory or 0) < WIDE[0]:
            yield from (replace(share, memory=memory, percent=None, spelled=None) for memory in (1000, 10000))
        yield replace(share, spelled=None)
        yield replace(share, compute=0)
    yield replace(share, count=1)
    if isinstance(share, NeuronCores):
        yield NeuronDevices(1)
    if isinstance(share, Mig):
        yield replace(share, profile=share.profile.removesuffix("+me"))
