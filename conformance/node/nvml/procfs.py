"""What NVIDIA's kernel module shows under /proc and /dev, and the kernel of a card under /sys."""

import re
from collections.abc import Sequence
from functools import cache

from conformance.model.grant import Grant, Part
from conformance.model.hardware import Hardware
from conformance.node.nvml import geometry
from conformance.node.nvml.devices import pci_address
from conformance.node.silicon import Silicon

MAJORS = "Character devices:\n195 nvidia\n195 nvidiactl\n236 nvidia-caps\n\nBlock devices:\n"
"""The text of /proc/devices."""
_CARDS, _GPU_INSTANCES, _COMPUTE_INSTANCES = 32, 15, 8
"""The module lists so many, whether or not they exist."""


def files(silicon: Silicon) -> dict[str, str]:
    """By path below /proc/driver. They stay right when slices are made, and the list of minors when cards are added."""
    hardware = silicon.hardware
    minors = _minors(hardware)
    found = {"nvidia-caps/mig-minors": "".join(f"{name} {minor}\n" for name, minor in minors.items())}
    for card in hardware.devices:
        for instance in geometry.instance_ids(hardware):
            for name in _capabilities(card.index, instance):
                text = f"DeviceFileMinor: {minors[name]}\nDeviceFileMode: 292\nDeviceFileModify: 1\n"
                found[f"nvidia/capabilities/{name.replace('/', '/mig/', 1)}"] = text
    return found


def device_nodes(hardware: Hardware) -> list[str]:
    return ["/dev/nvidiactl", *(f"/dev/nvidia{card.index}" for card in hardware.devices)]


def reached_through(nodes: Sequence[str], silicon: Silicon) -> Grant:
    """What a container with these device nodes can use. A slice takes its card's node and both of its own."""
    hardware = silicon.hardware
    cards = {card.id: card.index for card in hardware.devices if f"/dev/nvidia{card.index}" in nodes}
    if not hardware.has("placements"):
        return tuple(map(Part, cards))
    minors = _minors(hardware)
    held = {int(found[1]) for node in nodes if (found := re.fullmatch(r"/dev/nvidia-caps/nvidia-cap(\d+)", node))}

    def reached(part: Part) -> bool:
        needed = _capabilities(cards[part.device], geometry.instance_id(hardware, part))
        return held.issuperset(map(minors.get, needed))

    return tuple(part for part in silicon.slices if part.device in cards and reached(part))


def numa_files(silicon: Silicon) -> dict[str, str]:
    """Where sysfs tells each card's NUMA node, by absolute path. A machine with only one has none to tell."""
    cards = silicon.hardware.devices if silicon.hardware.several_numa_nodes else ()
    folder = "/sys/bus/pci/devices/{:04x}:{:02x}:{:02x}.0"
    return {f"{folder.format(*pci_address(card))}/numa_node": f"{card.numa}\n" for card in cards}


def _capabilities(card: int, instance: int) -> tuple[str, str]:
    folder = f"gpu{card}/gi{instance}"
    return f"{folder}/access", f"{folder}/ci{geometry.COMPUTE_INSTANCE_ID}/access"


@cache
def _minors(hardware: Hardware) -> dict[str, int]:
    cards = max([_CARDS, *(card.index + 1 for card in hardware.devices)])
    instances = max([_GPU_INSTANCES, *(instance + 1 for instance in geometry.instance_ids(hardware))])
    capabilities = ["config", "monitor"]
    for card in range(cards):
        for instance in range(instances):
            folder = f"gpu{card}/gi{instance}"
            capabilities.append(f"{folder}/access")
            capabilities += [f"{folder}/ci{compute}/access" for compute in range(_COMPUTE_INSTANCES)]
    return {name: minor for minor, name in enumerate(capabilities, 1)}
