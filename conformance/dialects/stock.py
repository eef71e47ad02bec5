"""Plain device plugins: the kubelet picks the ids, and nobody keeps a record. It is the control."""

from collections.abc import Mapping, Sequence
from functools import partial

from conformance.dialects.api import (
    CannotExpressError,
    Delivery,
    DevicePlugin,
    Dialect,
    Grant,
    Hardware,
    Mig,
    NeuronDevices,
    NodeSide,
    Obj,
    Part,
    Share,
    Silicon,
    Vgpu,
    aws,
    nvidia,
)


class Stock(Dialect):
    families = ("neuron", "vgpu", "mig")

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        match share:
            case NeuronDevices(1):
                return {aws.DEVICE: 1}
            case Mig(profile) if profile == hardware.profiles[0].name:
                return {nvidia.mig_resource(profile): share.count}
            case Mig():
                raise CannotExpressError(f"a plain plugin lists a fixed layout, here of {hardware.profiles[0].name}")
            case Vgpu(memory) if memory and share.count == 1 and not share.spelled:
                # A share that is no larger than one slot can exceed no limit but the count of slots.
                if memory * hardware.split <= hardware.memory and share.compute * hardware.split <= 100:
                    return {nvidia.GPU: 1}
        if isinstance(share, Vgpu):
            raise CannotExpressError(f"a plain plugin counts equal slots, and {share} is not one slot")
        raise CannotExpressError(f"a plain plugin knows neither cores nor neighbours, so it cannot give {share}")

    def attach(self, node: NodeSide) -> None:
        allocate = partial(self._allocate, node)
        if node.hardware.family == "neuron":
            node.serve(DevicePlugin(aws.DEVICE, partial(self._neuron_ids, node), allocate))
        elif node.hardware.family == "vgpu":
            node.serve(DevicePlugin(nvidia.GPU, lambda: nvidia.slot_ids(node.hardware), allocate))
        else:
            profile = node.hardware.profiles[0].name
            node.publish(partial(self._partition, node))
            devices = partial(nvidia.slice_ids, node.silicon, profile)
            node.serve(DevicePlugin(nvidia.mig_resource(profile), devices, allocate))

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        if silicon.hardware.family == "neuron":
            return aws.neuron_grant(delivery, silicon.hardware)
        if isinstance(share, Vgpu):
            # Time slicing delivers no limits: the container is trusted to keep to what it meant to use.
            return tuple(Part(c, memory=share.memory or 0, compute=share.compute) for c in nvidia.visible(delivery))
        return tuple(map(silicon.slice, nvidia.visible(delivery)))

    def advertised_slices(self, node: Obj) -> Mapping[str, int]:
        return nvidia.mig_capacity(node)

    def _neuron_ids(self, node: NodeSide) -> dict[str, bool]:
        return {str(device.index): device.healthy for device in node.hardware.devices}

    def _partition(self, node: NodeSide) -> None:
        """Cuts each new card into its smallest slices, as an administrator would."""
        smallest = node.hardware.profiles[0]
        cut = {part.device for part in node.silicon.slices}
        for card in node.hardware.devices:
            for start in smallest.starts if card.id not in cut else ():
                node.silicon.make_slice(card.id, smallest.name, start)

    def _allocate(self, node: NodeSide, ids: Sequence[str]) -> Delivery:
        node.silicon.open()
        if node.hardware.family == "neuron":
            return aws.neuron_delivery(aws.DEVICE, list(map(int, ids)), node.hardware)
        devices = ids if node.hardware.family == "mig" else [slot.rpartition("-")[0] for slot in ids]
        return Delivery({nvidia.VISIBLE: ",".join(devices)})
