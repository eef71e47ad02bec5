"""What several dialects share of AWS's conventions for Neuron devices."""

from collections.abc import Sequence
from itertools import groupby

from conformance.model.grant import Grant, Part
from conformance.model.hardware import Hardware
from conformance.node.containers import Delivery

DEVICE = "aws.amazon.com/neuron"
CORE = "aws.amazon.com/neuroncore"
_VISIBLE_CORES = "NEURON_RT_VISIBLE_CORES"


def neuron_delivery(resource: str, indexes: Sequence[int], hardware: Hardware) -> Delivery:
    """The device nodes, and for cores the variable, that give a container these devices or cores."""
    nodes = tuple(f"/dev/{part.device}" for part in neuron_parts(resource, indexes, hardware))
    return Delivery({_VISIBLE_CORES: ",".join(map(str, indexes))} if resource == CORE else {}, nodes)


def neuron_grant(delivery: Delivery, hardware: Hardware) -> Grant:
    """Reads such a delivery back."""
    if cores := delivery.env.get(_VISIBLE_CORES):
        return neuron_parts(CORE, [int(core) for core in cores.split(",")], hardware)
    numbers = [path.removeprefix("/dev/neuron") for path in delivery.device_nodes]
    return neuron_parts(DEVICE, [int(number) for number in numbers if number.isdigit()], hardware)


def neuron_parts(resource: str, indexes: Sequence[int], hardware: Hardware) -> Grant:
    """The devices or cores with these indexes, which count across the node."""
    each = hardware.units
    cores = indexes if resource == CORE else [index * each + unit for index in indexes for unit in range(each)]
    return tuple(
        Part(f"neuron{device}", units=tuple(core % each for core in group))
        for device, group in groupby(sorted(set(cores)), lambda core: core // each)
    )
