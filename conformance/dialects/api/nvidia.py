"""What several dialects share of NVIDIA's conventions."""

import json
import re
from collections.abc import Mapping, Sequence

from conformance.dialects.api.base import promise_by_slot
from conformance.kube.api import Obj, quantity
from conformance.model.grant import Grant, Part, Promise
from conformance.model.hardware import Hardware
from conformance.model.share import Selection, Vgpu
from conformance.node.containers import Delivery
from conformance.node.device_plugin import AllocateError
from conformance.node.nvml import procfs
from conformance.node.nvml.products import product
from conformance.node.silicon import Silicon

GPU = "nvidia.com/gpu"
VISIBLE = "NVIDIA_VISIBLE_DEVICES"
_MIG = "nvidia.com/mig-"
_MEMORY_LIMIT, _COMPUTE_LIMIT = "CUDA_DEVICE_MEMORY_LIMIT_", "CUDA_DEVICE_SM_LIMIT"
_SCALES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30}
VGPU_RESOURCES = (GPU, "nvidia.com/gpumem", "nvidia.com/gpumem-percentage", "nvidia.com/gpucores")


def mig_resource(profile: str) -> str:
    """The extended resource of a MIG profile."""
    return _MIG + profile.replace("+", ".")


def product_name(model: str) -> str:
    """What the driver calls a card of this model."""
    return product(model).name


def mig_capacity(node: Obj) -> dict[str, int]:
    """The count of each MIG profile in a Node's capacity."""
    capacity = node["status"].get("capacity", {})
    return {
        name.removeprefix(_MIG).replace(".me", "+me"): quantity(count)
        for name, count in capacity.items()
        if name.startswith(_MIG)
    }


def visible(delivery: Delivery, silicon: Silicon | None = None) -> list[str]:
    """The cards or slices that a container can see. With `silicon`, `all` and indexes are read too."""
    names = [name for name in delivery.env.get(VISIBLE, "").split(",") if name not in ("", "none", "void")]
    if silicon is None:
        return names
    cards = [card.id for card in silicon.hardware.devices]
    if "all" in names:
        return [part.slice for part in silicon.slices] or cards
    by_index = {str(index): card for index, card in enumerate(cards)}
    return [by_index.get(name, name) for name in names]


def device_node_grant(delivery: Delivery, silicon: Silicon) -> Grant:
    """The whole cards or the slices that a container can use through its device nodes, as CDI gives them."""
    return procfs.reached_through(delivery.device_nodes, silicon)


def slice_ids(silicon: Silicon, profile: str) -> dict[str, bool]:
    """What a plugin advertises of one profile: the slices that exist, each as healthy as its card."""
    healthy = {card.id for card in silicon.hardware.devices if card.healthy}
    return {part.slice: part.device in healthy for part in silicon.slices if part.profile == profile}


def slot_ids(hardware: Hardware) -> dict[str, bool]:
    """A shared card is advertised once for each container that may share it."""
    return {f"{card.id}-{slot}": card.healthy for card in hardware.devices for slot in range(hardware.split)}


def vgpu_limits(share: Vgpu, resources: tuple[str, str, str, str] = VGPU_RESOURCES) -> Mapping[str, object]:
    """`resources` names the count, the memory, the memory as a percentage, and the compute."""
    amounts = (share.count, share.spelled or share.memory, share.percent, share.compute or None)
    return {name: amount for name, amount in zip(resources, amounts, strict=True) if amount is not None}


def selection_annotations(selection: Selection) -> dict[str, str]:
    """HAMi's. Volcano reads those for models. Both match the name that the driver gives a card."""
    lists = {
        "use-gputype": map(product_name, selection.models),
        "nouse-gputype": map(product_name, selection.barred_models),
        "use-gpuuuid": selection.ids,
        "nouse-gpuuuid": selection.barred_ids,
        "numa-bind": ["true"] * selection.same_numa,
    }
    return {f"nvidia.com/{key}": text for key, names in lists.items() if (text := ",".join(names))}


def vgpu_delivery(grant: Grant) -> Delivery:
    """The variables that HAMi-core, the usual enforcer of a share, reads."""
    memory = {f"{_MEMORY_LIMIT}{index}": f"{part.memory}m" for index, part in enumerate(grant)}
    return Delivery({VISIBLE: ",".join(part.device for part in grant), _COMPUTE_LIMIT: str(grant[0].compute), **memory})


def vgpu_grant(delivery: Delivery, silicon: Silicon | None = None) -> Grant:
    """Reads such a delivery back, as HAMi-core does: a limit that is missing or is no number is no limit."""
    env = delivery.env
    compute, for_all = _amount(env.get(_COMPUTE_LIMIT, "")), env.get(_MEMORY_LIMIT.rstrip("_"), "")
    return tuple(
        Part(card, memory=-(-_amount(env.get(f"{_MEMORY_LIMIT}{index}", for_all)) // 2**20), compute=compute)
        for index, card in enumerate(visible(delivery, silicon))
    )


def _amount(text: str) -> int:
    match = re.fullmatch(r"(-?[0-9]{1,20})([kmg]?)", text.lower())
    return int(match[1]) * _SCALES[match[2]] if match else 0


def node_config(silicon: Silicon) -> dict[str, str]:
    """The file from which HAMi's plugin, and Volcano's, take the settings of one node."""
    hardware = silicon.hardware
    mode = {"operatingmode": "mig"} if hardware.has("placements") else {"devicesplitcount": hardware.split}
    return {"/config/config.json": json.dumps({"nodeconfig": [{"name": silicon.node, **mode}]})}


def parse_slots(text: str) -> list[Grant]:
    """HAMi's and Volcano's record: `uuid,type,MiB,compute` a card, `:` between cards and `;` between containers."""
    return [tuple(filter(None, map(_parse_card, slot.split(":")))) for slot in text.split(";")]


def _parse_card(text: str) -> Part | None:
    try:
        card, _, memory, compute, *_ = text.split(",")
        return Part(card, memory=int(memory), compute=int(compute)) if card else None
    except ValueError:
        return None


def slots_promise(allocated: str | None, to_allocate: str | None, containers: Sequence[Obj]) -> Promise | None:
    """The promise in such a record. `containers` are those for which the protocol has a slot."""
    if allocated is None:
        return None
    return promise_by_slot(parse_slots(allocated), containers, pending=any(parse_slots(to_allocate or "")))


def next_slot(text: str, count: int) -> Grant:
    """The real plugins give each Allocate call the first slot that is not empty, whichever container it is for."""
    grant = next(filter(None, parse_slots(text)), ())
    if len(grant) != count:
        raise AllocateError(
            f"the kubelet asks for {count} cards, and the pod's record has {len(grant)} to allocate next"
        )
    return grant


def without_first_slot(text: str) -> str:
    """A record of what is left to allocate, after one more container has had its turn."""
    slots = text.split(";")
    slots[next(index for index, grant in enumerate(parse_slots(text)) if grant)] = ""
    return ";".join(slots)
