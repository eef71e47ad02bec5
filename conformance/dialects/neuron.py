"""The wire contract of AWS's Neuron scheduler extension. Its device plugin is closed, so ours follows the documents."""

from collections.abc import Mapping, Sequence
from functools import partial

from conformance.dialects.api import (
    AllocateError,
    CannotExpressError,
    Delivery,
    DevicePlugin,
    Dialect,
    Follower,
    Grant,
    Hardware,
    NeuronCores,
    NeuronDevices,
    NodeSide,
    Obj,
    Promise,
    Share,
    Silicon,
    Turn,
    annotate,
    annotations,
    aws,
    containers_of,
    limits_of,
    protocol_in,
    quantity,
)

_RESOURCES = (aws.DEVICE, aws.CORE)
_IDS, _ALLOCATED = "AWS_NEURON_IDS", "NEURON_ALLOCATED"


class Neuron(Dialect):
    families = ("neuron",)
    node_side = "inferred"
    pod_records = (_IDS, _ALLOCATED, "NEURON_ALLOC_TIME")
    node_records = ("NEURON_DEV_USAGE_MAP", "NEURON_CORE_USAGE_MAP")

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        return {aws.DEVICE if isinstance(share, NeuronDevices) else aws.CORE: share.count}

    def attach(self, node: NodeSide) -> None:
        follower = Follower(self.context, node.name, _RESOURCES)
        for resource in _RESOURCES:
            devices = partial(self._ids, node, resource)
            allocate = partial(self._allocate, node, follower, resource)
            node.serve(DevicePlugin(resource, devices, allocate, partial(self._prefer, follower, resource)))

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        return aws.neuron_grant(delivery, silicon.hardware)

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        """The record is one list for the whole pod, so it names no container."""
        if (recorded := _recorded(pod)) is None:
            return None
        grants = tuple(aws.neuron_parts(resource, indexes, silicon.hardware) for resource, indexes in recorded)
        return Promise(grants, pending=annotations(pod).get(_ALLOCATED) != "true")

    def _ids(self, node: NodeSide, resource: str) -> dict[str, bool]:
        each = node.hardware.units if resource == aws.CORE else 1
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
        return aws.neuron_delivery(resource, list(map(int, ids)) if promised is None else promised, node.hardware)


class HamiNeuron(Neuron):
    """HAMi books the same number of cores on each of a pod's devices. From v2.10 its webhook says so."""

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        version = protocol_in(self.context.settings)
        odd = isinstance(share, NeuronCores) and share.count > 1 and share.count % 2
        if odd and (version is None or version >= (2, 10, 0)):
            raise CannotExpressError(f"HAMi takes one core or an even number, and not {share}")
        return super().limits(share, hardware)


def _recorded(pod: Obj) -> list[tuple[str, list[int]]] | None:
    """The pod has one list of ids, from which its containers take theirs in turn."""
    try:
        ids = [int(index) for index in annotations(pod)[_IDS].split(",")]
    except (KeyError, ValueError):
        return None
    asks = [(r, quantity(n)) for c in containers_of(pod) for r, n in limits_of(c).items() if r in _RESOURCES]
    recorded = []
    for position, (resource, count) in enumerate(asks, 1):
        taken = len(ids) if position == len(asks) else count
        recorded.append((resource, ids[:taken]))
        ids = ids[taken:]
    return recorded


def _indexes(turn: Turn) -> list[int] | None:
    recorded = _recorded(turn.pod)
    return recorded[turn.index][1] if recorded else None
