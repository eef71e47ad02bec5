"""NVIDIA's DRA driver, which gives whole cards and makes MIG slices on demand. It has no stand-in."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from conformance.dialects.api import (
    CannotExpressError,
    Container,
    Delivery,
    Devices,
    Grant,
    Hardware,
    Mig,
    NodeSide,
    Obj,
    Part,
    Share,
    Silicon,
    Vgpu,
    nvidia,
)
from conformance.dialects.dra.claims import VERSION, Claims, results

_DRIVER = "gpu.nvidia.com"
_ATTRIBUTES = f"device.attributes['{_DRIVER}']"
_NAME = re.compile(r"gpu-(?P<card>\d+)(?:-mig-(?P<profile>.+)-\d+-(?P<start>\d+))?")
_AT_LEAST = f"device.capacity['{_DRIVER}'].memory.compareTo(quantity('{{}}Mi')) >= 0"
_MOST_DEVICES = 32
"""Of one claim."""


class NvidiaDra(Claims):
    families = ("gpu", "mig", "vgpu")
    unlike_cards = True
    # It publishes again that long after a kubelet has deleted its ResourceSlices.
    report_period = 30

    def claim_spec(self, share: Share, hardware: Hardware) -> Obj:
        if not 0 < share.count <= _MOST_DEVICES:
            raise CannotExpressError(f"a claim has from 1 to {_MOST_DEVICES} devices, and not {share}")
        if isinstance(share, Mig):
            kind, wishes = "mig", [f"{_ATTRIBUTES}.profile == '{share.profile}'"]
        elif isinstance(share, Devices):
            kind, wishes = "gpu", []
        elif isinstance(share, Vgpu) and _is_whole(share, hardware):
            kind, wishes = "gpu", [_AT_LEAST.format(share.memory)] if share.memory else []
        else:
            raise CannotExpressError(f"the driver gives whole cards, and {share} is not one")
        request = {"deviceClassName": f"{kind}.nvidia.com", "count": share.count, "selectors": _selectors(*wishes)}
        return {"devices": {"requests": [{"name": "share", "exactly": request}]}}

    def mutate_pod(self, pod: Obj, containers: Sequence[Container], hardware: Hardware) -> Sequence[Obj]:
        kind = "mig" if hardware.family == "mig" else "gpu"
        spec = {"selectors": _selectors(f"device.driver == '{_DRIVER}' && {_ATTRIBUTES}.type == '{kind}'")}
        device_class = {"apiVersion": VERSION, "kind": "DeviceClass", "metadata": {"name": f"{kind}.nvidia.com"}}
        return [{**device_class, "spec": spec}, *super().mutate_pod(pod, containers, hardware)]

    def configure(self, hardware: Hardware) -> Hardware:
        return replace(hardware, split=1) if hardware.split else hardware

    def attach(self, node: NodeSide) -> None:
        raise CannotExpressError("NVIDIA's DRA driver has no stand-in; give the target a `device_plugin`")

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        # A whole card has no limit, and may be larger than was asked: the container is trusted to keep to that.
        memory = (share.memory or 0) if isinstance(share, Vgpu) else 0
        return tuple(replace(part, memory=memory) for part in nvidia.device_node_grant(delivery, silicon))

    def allocated(self, claim: Obj, hardware: Hardware) -> Grant:
        asked = re.search(r"quantity\('(\d+)Mi'\)", json.dumps(claim.get("spec")))
        memory = int(asked[1]) if asked else 0
        return tuple(replace(_part(result["device"], hardware), memory=memory) for result in results(claim))


def _is_whole(share: Vgpu, hardware: Hardware) -> bool:
    plain = not (share.spelled or share.compute or share.cards)
    return plain and share.memory_on(hardware.memory) == hardware.memory and 0 not in (share.memory, share.percent)


def _selectors(*expressions: str) -> list[Obj]:
    return [{"cel": {"expression": expression}} for expression in expressions]


def _part(device: str, hardware: Hardware) -> Part:
    """A device is named for its card's minor number, and a slice also for its profile and its start."""
    named = _NAME.fullmatch(device)
    card = next((each.id for each in hardware.devices if named and each.index == int(named["card"])), None)
    if named is None or card is None:
        return Part(device)
    for profile in hardware.profiles:
        if profile.name.replace(".", "").replace("+", "-") == named["profile"]:
            start = int(named["start"])
            return Part(card, units=tuple(range(start, start + profile.size)), profile=profile.name)
    return Part(card)
