"""The wire contract of AWS's Neuron scheduler extension. Its device plugin is closed, so ours follows the documents."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby

from conformance.dialects.base import Dialect, containers_of, limits_of
from conformance.dialects.follower import Follower, Turn
from conformance.dialects.node_side import NodeSide
from conformance.kube.api import Obj, annotate, annotations, quantity
from conformance.model.grant import Grant, Part, Promise
from conformance.model.hardware import Hardware
from conformance.model.share import NeuronDevices, Share
from conformance.node.containers import Delivery
from conformance.node.device_plugin import AllocateError, DevicePlugin
from conformance.node.silicon import Silicon

DEVICE, CORE = "aws.amazon.com/neuron", "aws.amazon.com/neuroncore"
_IDS, _ALLOCATED, _VISIBLE_CORES = "AWS_NEURON_IDS", "NEURON_ALLOCATED", "NEURON_RT_VISIBLE_CORES"


class Neuron(Dialect):
    families = ("neuron",)
    node_side = "inferred"
    pod_records = (_IDS, _ALLOCATED, "NEURON_ALLOC_TIME")
    node_records = ("NEURON_DEV_USAGE_MAP", "NEURON_CORE_USAGE_MAP")

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        return {DEVICE if isinstance(share, NeuronDevices) else CORE: share.count}

    def attach(self, node: NodeSide) -> None:
        follower = Follower(self.context, node.name, (DEVICE, CORE))
        for resource in (DEVICE, CORE):
            devices = partial(self._ids, node, resource)
            allocate = partial(self._allocate, node, follower, resource)
            node.serve(DevicePlugin(resource, devices, allocate, partial(self._prefer, follower, resource)))

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        return neuron_grant(delivery, silicon.hardware)

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        if (recorded := _recorded(pod)) is None:
            return None
        grants = tuple(_parts(resource, indexes, silicon.hardware) for resource, indexes in recorded)
        return Promise(grants, pending=annotations(pod).get(_ALLOCATED) != "true")

    def _ids(self, node: NodeSide, resource: str) -> dict[str, bool]:
        each = node.hardware.units if resource == CORE else 1
        return {str(d.index * each + unit): d.healthy for d in node.hardware.devices for unit in range(each)}

    def _prefer(self, follower: Follower, resource: str, count: int) -> list[str]:
        """Keeps the kubelet's own books on the devices that the pod really gets."""
        try:
            return [str(index) for index in _indexes(follower.peek(resource, count)) or ()]
        except AllocateError:
            return []

    def _allocate(self, node: NodeSide, follower: Follower, resource: str, ids: Sequence[str]) -> Delivery:
        turn = follower.take(resource, len(ids))
        node.silicon.open()
        promised = _indexes(turn)
        if promised is not None and turn.last:
            annotate(self.api, turn.pod, {_ALLOCATED: "true"})
        # A pod that the extension never saw gets the kubelet's choice, as from the plugin alone.
        return neuron_delivery(resource, list(map(int, ids)) if promised is None else promised, node.hardware)


def neuron_delivery(resource: str, indexes: Sequence[int], hardware: Hardware) -> Delivery:
    nodes = tuple(f"/dev/{part.device}" for part in _parts(resource, indexes, hardware))
    return Delivery({_VISIBLE_CORES: ",".join(map(str, indexes))} if resource == CORE else {}, nodes)


def neuron_grant(delivery: Delivery, hardware: Hardware) -> Grant:
    if cores := delivery.env.get(_VISIBLE_CORES):
        return _parts(CORE, [int(core) for core in cores.split(",")], hardware)
    numbers = [path.removeprefix("/dev/neuron") for path in delivery.device_nodes]
    return _parts(DEVICE, [int(number) for number in numbers if number.isdigit()], hardware)


def _parts(resource: str, indexes: Sequence[int], hardware: Hardware) -> Grant:
    each = hardware.units
    cores = indexes if resource == CORE else [index * each + unit for index in indexes for unit in range(each)]
    return tuple(
        Part(f"neuron{device}", units=tuple(core % each for core in group))
        for device, group in groupby(sorted(set(cores)), lambda core: core // each)
    )


def _recorded(pod: Obj) -> list[tuple[str, list[int]]] | None:
    """The pod has one list of ids, from which its containers take theirs in turn."""
    try:
        ids = [int(index) for index in annotations(pod)[_IDS].split(",")]
    except (KeyError, ValueError):
        return None
    asks = [(r, quantity(n)) for c in containers_of(pod) for r, n in limits_of(c).items() if r in (DEVICE, CORE)]
    recorded = []
    for position, (resource, count) in enumerate(asks, 1):
        taken = len(ids) if position == len(asks) else count
        recorded.append((resource, ids[:taken]))
        ids = ids[taken:]
    return recorded


def _indexes(turn: Turn) -> list[int] | None:
    recorded = _recorded(turn.pod)
    return recorded[turn.index][1] if recorded else None
