"""What NVIDIA's kernel module shows under /proc/driver, and the kernel of a card under /sys."""

from conformance.node.nvml import geometry
from conformance.node.nvml.devices import pci_address
from conformance.node.silicon import Silicon

_CARDS, _GPU_INSTANCES, _COMPUTE_INSTANCES = 32, 15, 8
"""The module lists so many, whether or not they exist."""


def files(silicon: Silicon) -> dict[str, str]:
    """By path below /proc/driver. They stay right when slices are made and when cards are added, up to 32."""
    hardware = silicon.hardware
    cards = max([_CARDS, *(card.index + 1 for card in hardware.devices)])
    instances = max([_GPU_INSTANCES, *(instance + 1 for instance in geometry.instance_ids(hardware))])
    capabilities = ["config", "monitor"]
    for card in range(cards):
        for instance in range(instances):
            folder = f"gpu{card}/gi{instance}"
            capabilities.append(f"{folder}/access")
            capabilities += [f"{folder}/ci{compute}/access" for compute in range(_COMPUTE_INSTANCES)]
    return {"nvidia-caps/mig-minors": "".join(f"{name} {minor}\n" for minor, name in enumerate(capabilities, 1))}


def numa_files(silicon: Silicon) -> dict[str, str]:
    """Where sysfs tells each card's NUMA node, by absolute path. A machine with only one has none to tell."""
    cards = silicon.hardware.devices if silicon.hardware.several_numa_nodes else ()
    folder = "/sys/bus/pci/devices/{:04x}:{:02x}:{:02x}.0"
    return {f"{folder.format(*pci_address(card))}/numa_node": f"{card.numa}\n" for card in cards}
