"""Hardware as the devices of a ResourceSlice, and a share as the requests of a claim."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from conformance.dialects.api import (
    CannotExpressError,
    Grant,
    Hardware,
    Mig,
    NeuronCores,
    NeuronDevices,
    Obj,
    Part,
    Selection,
    Share,
    Vgpu,
)

DRIVER = "accelerator.conformance.test"
_MOST_DEVICES = 32


@dataclass(frozen=True)
class Offer:
    """One device of a ResourceSlice. Offers overlap, and a counter for each core or memory slice keeps them apart."""

    name: str
    shape: str
    parts: Grant
    index: int
    """That of its first device."""


def offers(hardware: Hardware) -> Iterator[Offer]:
    whole = tuple(range(hardware.units))
    for device in hardware.devices:
        at = device.index
        if hardware.family == "vgpu":
            yield Offer(f"card-{at}", "card", (Part(device.id),), at)
        if hardware.family == "neuron":
            yield from (Offer(f"core-{at}-{core}", "core", (Part(device.id, units=(core,)),), at) for core in whole)
            # A claim cannot ask for neighbours, so on a ring each run of them is a device of its own.
            for count in range(1, 2 if hardware.groups else len(hardware.devices) - at + 1):
                run = tuple(Part(each.id, units=whole) for each in hardware.devices[at : at + count])
                yield Offer(f"devices-{at}-{count}", f"devices-{count}", run, at)
        for number, profile in enumerate(hardware.profiles):
            for start in profile.starts:
                part = Part(device.id, units=tuple(range(start, start + profile.size)), profile=profile.name)
                yield Offer(f"mig-{at}-{number}-{start}", profile.name, (part,), at)


def claim_spec(share: Share, hardware: Hardware) -> Obj:
    if not share.count:
        raise CannotExpressError("a claim takes a count of zero for one")
    match share:
        case NeuronDevices(count) if hardware.groups:
            return _claim("devices-1", count, {"matchAttribute": f"{DRIVER}/group{count}"})
        case NeuronDevices(count):
            return _claim(f"devices-{count}", 1)
        case NeuronCores(count) if count <= hardware.units:
            return _claim("core", count, {"matchAttribute": f"{DRIVER}/index"})
        case Mig(profile):
            return _claim(profile, share.count)
        case Vgpu(percent=None):
            amounts = {"compute": str(share.compute), "slots": "1"}
            # A claim that names no memory gets each card's default, which is all of it.
            if share.memory is not None or not hardware.unlike_cards:
                amounts["memory"] = f"{hardware.memory if share.memory is None else share.memory}Mi"
            spec = _claim("card", share.count, {"distinctAttribute": f"{DRIVER}/index"}, capacity={"requests": amounts})
            return _selecting(spec, share.cards or Selection())
    raise CannotExpressError(f"a claim has neither percentages nor ranges across devices, so it cannot ask for {share}")


def _claim(shape: str, count: int, *constraints: Obj, **more: Obj) -> Obj:
    if count > _MOST_DEVICES:
        raise CannotExpressError(f"a claim has at most {_MOST_DEVICES} devices")
    selector = {"cel": {"expression": f'device.attributes["{DRIVER}"].shape == "{shape}"'}}
    exactly = {"deviceClassName": DRIVER, "count": count, "selectors": [selector], **more}
    return {"devices": {"requests": [{"name": "share", "exactly": exactly}], "constraints": list(constraints)}}


def _selecting(spec: Obj, selection: Selection) -> Obj:
    lists = [
        ("", "model", selection.models),
        ("!", "model", selection.barred_models),
        ("", "id", selection.ids),
        ("!", "id", selection.barred_ids),
    ]
    spec["devices"]["requests"][0]["exactly"]["selectors"] += [
        {"cel": {"expression": f'{negation}(device.attributes["{DRIVER}"].{attribute} in {json.dumps(names)})'}}
        for negation, attribute, names in lists
        if names
    ]
    spec["devices"]["constraints"] += [{"matchAttribute": f"{DRIVER}/numa"}] * selection.same_numa
    return spec


def device_of(offer: Offer, hardware: Hardware) -> Obj:
    groups = {f"group{size}": {"int": offer.index // size} for size in hardware.groups}
    attributes = {"shape": {"string": offer.shape}, "index": {"int": offer.index}, **groups}
    device = {"name": offer.name, "attributes": attributes}
    if hardware.family != "vgpu":
        return device
    card = next(card for card in hardware.devices if card.index == offer.index)
    attributes |= {
        "model": {"string": hardware.model_of(card.id)},
        "id": {"string": card.id},
        "numa": {"int": card.numa},
    }
    # The enforcer would take a limit of zero for none, so the smallest share is one MiB.
    memory = f"{hardware.memory_of(offer.parts[0].device)}Mi"
    policy = {"default": memory, "validRange": {"min": "1Mi"}}
    capacity = {
        "memory": {"value": memory, "requestPolicy": policy},
        "compute": {"value": "100"},
        "slots": {"value": str(hardware.split)},
    }
    return {**device, "allowMultipleAllocations": True, "capacity": capacity}


def counters_of(offer: Offer, hardware: Hardware) -> Obj:
    index = {device.id: device.index for device in hardware.devices}
    return {
        f"d{index[part.device]}-{unit}": {"value": "1"}
        for part in offer.parts
        for unit in [*part.units, *(["media"] if part.profile.endswith("+me") else [])]
    }
