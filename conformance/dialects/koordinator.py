"""Koordinator's GPU shares. It has no device plugin: the stand-in follows its koordlet and its manager of v1.8.0."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from conformance.dialects.api import (
    CannotExpressError,
    Container,
    Delivery,
    Dialect,
    Grant,
    Hardware,
    NodeSide,
    Obj,
    Part,
    Share,
    Silicon,
    Vgpu,
    annotations,
    nvidia,
    quantity,
)

_PREFIX = "koordinator.sh/"
_SHARED, _CORE, _MEMORY, _RATIO = (
    _PREFIX + name for name in ("gpu.shared", "gpu-core", "gpu-memory", "gpu-memory-ratio")
)
_ALLOCATED = "scheduling.koordinator.sh/device-allocated"
_MIB = 2**20
_RESYNC_SECONDS = 2
"""A kubelet that starts sets the extended resources of its node to zero, and the manager puts them back."""


class Koordinator(Dialect):
    families = ("vgpu",)
    pod_records = (_ALLOCATED,)
    unlike_cards = True

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        """Each amount is a total, which is spread over the cards."""
        assert isinstance(share, Vgpu)
        if share.spelled:
            raise CannotExpressError("Koordinator counts memory in bytes, so a suffix would mean something else to it")
        percent = 100 if share.percent is None else share.percent
        each = {_RATIO: percent} if share.memory is None else {_MEMORY: share.memory * _MIB}
        each |= {_CORE: share.compute} if share.compute else {}
        return {name: amount * share.count for name, amount in {_SHARED: 1, **each}.items()}

    def mutate_pod(self, pod: Obj, containers: Sequence[Container], hardware: Hardware) -> Sequence[Obj]:
        if len(containers) > 1 and any(container.share for container in containers):
            raise CannotExpressError("Koordinator gives a share to a whole pod, and not to one of its containers")
        return ()

    def attach(self, node: NodeSide) -> None:
        node.publish(partial(self._report_devices, node))
        node.publish(partial(self._report_totals, node), every=_RESYNC_SECONDS)

    def neutral_objects(self) -> Sequence[Obj]:
        """Its plugins retry a pod when a bound one is deleted, perhaps before their own books show that."""
        spec = {
            "nodeName": "none",
            "terminationGracePeriodSeconds": 0,
            "containers": [{"name": "none", "image": "none"}],
        }
        metadata = {"name": "conformance-nudge", "namespace": "kube-system"}
        return [{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}]

    def runtime_hook(self, pod: Obj, delivery: Delivery) -> Delivery:
        """The record is for the whole pod, and koordlet's hook gives it to every container."""
        if not (cards := json.loads(annotations(pod).get(_ALLOCATED, "{}")).get("gpu")):
            return delivery
        env = {nvidia.VISIBLE: ",".join(str(card["minor"]) for card in cards)}
        return replace(delivery, env={**delivery.env, **env, _ALLOCATED: json.dumps(cards)})

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        """Nothing enforces a share: the container is trusted to keep to what is booked for it."""
        booked = [card["resources"] for card in json.loads(delivery.env.get(_ALLOCATED, "[]"))]
        return tuple(
            Part(card, memory=quantity(each.get(_MEMORY, "0")) // _MIB, compute=quantity(each.get(_CORE, "0")))
            for card, each in zip(nvidia.visible(delivery, silicon), booked, strict=True)
        )

    def _report_devices(self, node: NodeSide) -> None:
        devices = [
            {
                "type": "gpu",
                "id": card.id,
                "minor": card.index,
                "health": card.healthy,
                "resources": _resources(node.hardware, card.id),
                "topology": {"socketID": card.numa, "nodeID": card.numa, "pcieID": str(card.index)},
            }
            for card in node.hardware.devices
        ]
        kind = {"apiVersion": "scheduling.koordinator.sh/v1alpha1", "kind": "Device"}
        # It goes with its Node. One that outlived it would not be news to the scheduler when the name comes again.
        uid = self.api.get(f"/api/v1/nodes/{node.name}")["metadata"]["uid"]
        owner = {"apiVersion": "v1", "kind": "Node", "name": node.name, "uid": uid}
        self.api.apply(
            {**kind, "metadata": {"name": node.name, "ownerReferences": [owner]}, "spec": {"devices": devices}}
        )

    def _report_totals(self, node: NodeSide) -> None:
        cards = [_resources(node.hardware, card.id) for card in node.hardware.devices if card.healthy]
        totals = {name: str(sum(card[name] for card in cards)) for name in (_CORE, _MEMORY, _RATIO)}
        totals |= dict.fromkeys((_SHARED, f"{_PREFIX}gpu"), str(100 * len(cards)))
        self.api.patch(f"/api/v1/nodes/{node.name}/status", {"status": {"capacity": totals, "allocatable": totals}})


def _resources(hardware: Hardware, card: str) -> dict[str, int]:
    return {_CORE: 100, _RATIO: 100, _MEMORY: hardware.memory_of(card) * _MIB}
