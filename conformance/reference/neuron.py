"""The annotations of the Neuron wire contract."""

import time
from collections.abc import Sequence

from conformance.model.hardware import DeviceCounter, Geometry, Hardware
from conformance.reference.allocator import Load, Loads
from conformance.reference.asks import NEURON, NEURON_CORE, Ask, quantity
from conformance.reference.kube import Obj
from conformance.reference.records import Record

IDS, DEVICE_MAP, CORE_MAP = "AWS_NEURON_IDS", "NEURON_DEV_USAGE_MAP", "NEURON_CORE_USAGE_MAP"
_GEOMETRY = Geometry(
    counters=(DeviceCounter("positions", "core"),), shape="cores", sets="neighbours", device_id="neuron{index}"
)


def hardware_of(node: Obj) -> Hardware | None:
    """The vendor's plugin publishes no inventory, so without our agent the counts and the instance type must do."""
    devices, cores = (quantity(node["status"].get("capacity", {}).get(name, "0")) for name in (NEURON, NEURON_CORE))
    if not devices or not cores:
        return None
    model = node["metadata"].get("labels", {}).get("node.kubernetes.io/instance-type", "")
    groups = (1, 4, 8, 16) if model.startswith("trn") else ()
    hardware = Hardware(model, "neuron", model, (), units=cores // devices, groups=groups, geometry=_GEOMETRY)
    return hardware.with_devices(devices, "")


def pod_annotations(asks: Sequence[Ask], record: Record, hardware: Hardware) -> dict[str, str]:
    ids = []
    for ask, uses in zip(asks, record, strict=True):
        for use in uses:
            index = int(use.device.removeprefix("neuron"))
            ids += [index] if ask.resource == NEURON else [index * hardware.units + unit for unit in use.units]
    return {IDS: ",".join(map(str, ids)), "NEURON_ALLOCATED": "false", "NEURON_ALLOC_TIME": str(time.time_ns())}


def usage_maps(hardware: Hardware, loads: Loads) -> dict[str, str]:
    taken = [loads.get(device.id, Load()).units for device in hardware.devices]
    maps = {
        DEVICE_MAP: [bool(cores) for cores in taken],
        CORE_MAP: [core in cores for cores in taken for core in range(hardware.units)],
    }
    return {key: ",".join(str(flag).lower() for flag in flags) for key, flags in maps.items()}
