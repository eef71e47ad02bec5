"""The reference's own protocol for whole cards, vGPU and MIG. For Neuron it speaks the vendor's."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial

from conformance.dialects.api import (
    AllocateError,
    Delivery,
    DevicePlugin,
    Devices,
    Dialect,
    Follower,
    Grant,
    Hardware,
    Mig,
    NodeSide,
    Obj,
    Part,
    Promise,
    Selection,
    Share,
    Silicon,
    Turn,
    Vgpu,
    Write,
    annotations,
    containers_of,
    limits_of,
    nvidia,
    promise_by_slot,
)

_RECORD, _INVENTORY, _SLICES = "reference.conformance/record", "reference.conformance/inventory", "slices.conformance/"


class Reference(Dialect):
    families = ("vgpu", "mig", "gpu")
    shapes = ("counts",)
    pod_records = (_RECORD,)
    node_records = (_INVENTORY,)
    unlike_cards = True

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        if isinstance(share, Mig):
            return {nvidia.mig_resource(share.profile): share.count}
        if isinstance(share, Devices):
            return {nvidia.GPU: share.count}
        assert isinstance(share, Vgpu)
        return nvidia.vgpu_limits(share)

    def select(self, selection: Selection) -> Mapping[str, str]:
        texts = {
            key: ",".join(value) if isinstance(value, tuple) else "true"
            for key, value in asdict(selection).items()
            if value
        }
        return {f"reference.conformance/{key.replace('_', '-')}": text for key, text in texts.items()}

    def attach(self, node: NodeSide) -> None:
        profiles = {nvidia.mig_resource(profile.name): profile.name for profile in node.hardware.profiles}
        follower = Follower(self.context, node.name, [nvidia.GPU, *profiles])
        if not profiles:
            allocate = partial(self._allocate, node, follower, nvidia.GPU)
            node.serve(DevicePlugin(nvidia.GPU, lambda: nvidia.slot_ids(node.hardware), allocate))
        for resource, profile in profiles.items():
            devices = partial(nvidia.slice_ids, node.silicon, profile)
            allocate = partial(self._allocate, node, follower, resource)
            node.serve(DevicePlugin(resource, devices, allocate, partial(self._prefer, node, follower, resource)))

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        if silicon.hardware.has("placements"):
            return tuple(map(silicon.slice, nvidia.visible(delivery)))
        return nvidia.vgpu_grant(delivery, silicon)

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        try:
            grants = json.loads(annotations(pod)[_RECORD])["containers"]
            slots = [tuple(Part(**{**use, "units": tuple(use["units"])}) for use in uses) for uses in grants]
        except (KeyError, ValueError, TypeError):
            return None
        # The record has a slot for each container that asks, and none for a plain one.
        resources = {nvidia.GPU, *(nvidia.mig_resource(profile.name) for profile in silicon.hardware.profiles)}
        return promise_by_slot(slots, [each for each in containers_of(pod) if limits_of(each).keys() & resources])

    def advertised_slices(self, node: Obj) -> Mapping[str, int]:
        return nvidia.mig_capacity(node)

    def records_release(self, write: Write, pod: Obj) -> bool:
        changed = write.json().get("metadata", {}).get("annotations", {}) if write.resource == "nodes" else {}
        return changed.get(_SLICES + pod["metadata"]["uid"], "") is None

    def quota(self, memory: int) -> Mapping[str, object]:
        return {"limits.nvidia.com/gpumem": memory}

    def _prefer(self, node: NodeSide, follower: Follower, resource: str, count: int) -> list[str]:
        try:
            return self._slices(node, self._promised(node, follower.peek(resource, count)))
        except AllocateError:
            return []

    def _allocate(self, node: NodeSide, follower: Follower, resource: str, ids: Sequence[str]) -> Delivery:
        grant = self._promised(node, follower.take(resource, len(ids)))
        node.silicon.open()
        if node.hardware.has("counts"):
            return Delivery({nvidia.VISIBLE: ",".join(part.device for part in grant)})
        if resource == nvidia.GPU:
            return nvidia.vgpu_delivery(grant)
        return Delivery({nvidia.VISIBLE: ",".join(self._slices(node, grant))})

    def _promised(self, node: NodeSide, turn: Turn) -> Grant:
        promise = self.promise(turn.pod, node.silicon)
        if promise is None or turn.index >= len(promise.grants):
            raise AllocateError(f"the record of pod {turn.pod['metadata']['name']} has no devices for this container")
        return promise.grants[turn.index]

    def _slices(self, node: NodeSide, grant: Grant) -> list[str]:
        existing = {part: part.slice for part in node.silicon.slices}
        if missing := [part for part in grant if part not in existing]:
            raise AllocateError(f"there is no slice {missing[0]}")
        return [existing[part] for part in grant]
