"""Plain device plugins: the kubelet picks the ids, and nobody keeps a record. It is the control."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from conformance.dialects.api import (
    CannotExpressError,
    Delivery,
    DevicePlugin,
    Devices,
    Dialect,
    Grant,
    Hardware,
    Mig,
    NeuronDevices,
    NodeSide,
    Obj,
    Part,
    Resolution,
    Settings,
    Share,
    Silicon,
    UsageError,
    Vgpu,
    aws,
    nvidia,
)

_SHARING = ("time-slicing", "none")


class Stock(Dialect):
    families = ("neuron", "vgpu", "mig", "gpu")
    shapes = ("counts",)
    unlike_cards = True

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        match share:
            case Devices(count) if count <= 1 or hardware.split == 1:
                return {nvidia.GPU: count}
            case Devices():
                raise CannotExpressError("under time slicing, the replicas that a container gets may be of one card")
            case NeuronDevices(1):
                return {aws.DEVICE: 1}
            case Mig(profile) if profile == hardware.profiles[0].name:
                return {nvidia.mig_resource(profile): share.count}
            case Mig():
                raise CannotExpressError(f"a plain plugin lists a fixed layout, here of {hardware.profiles[0].name}")
            case Vgpu() if self._whole_cards and share.memory_on(hardware.memory) < hardware.memory:
                raise CannotExpressError(f"its cards are not shared, and {share} is a part of one")
            case Vgpu(percent=None, spelled=None) if hardware.split == 1 and share.memory != 0 and share.count:
                if share.memory_on(hardware.memory) <= hardware.memory and share.compute <= 100:
                    return {nvidia.GPU: share.count}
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
        elif node.hardware.family == "mig":
            profile = node.hardware.profiles[0].name
            node.publish(partial(self._partition, node.silicon))
            devices = partial(nvidia.slice_ids, node.silicon, profile)
            node.serve(DevicePlugin(nvidia.mig_resource(profile), devices, allocate))
        else:
            node.serve(DevicePlugin(nvidia.GPU, lambda: nvidia.slot_ids(node.hardware), allocate))

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        if silicon.hardware.family == "neuron":
            return aws.neuron_grant(delivery, silicon.hardware)
        if silicon.hardware.has("counts"):
            return tuple(map(Part, nvidia.visible(delivery, silicon)))
        if isinstance(share, Vgpu):
            # Time slicing delivers no limits: the container is trusted to keep to what it meant to use.
            cards = nvidia.visible(delivery, silicon)
            return tuple(Part(card, memory=share.memory or 0, compute=share.compute) for card in cards)
        return tuple(map(silicon.slice, nvidia.visible(delivery, silicon)))

    def prepare_plugin(self, silicon: Silicon) -> Mapping[str, str]:
        """The configuration of NVIDIA's k8s-device-plugin."""
        hardware = silicon.hardware
        config: Obj = {"version": "v1", "flags": {"migStrategy": "mixed" if hardware.family == "mig" else "none"}}
        if hardware.family == "mig":
            self._partition(silicon)
        elif hardware.split > 1:
            config["sharing"] = {"timeSlicing": {"resources": [{"name": nvidia.GPU, "replicas": hardware.split}]}}
        return {"/config/config.yaml": json.dumps(config)}

    def configure(self, hardware: Hardware) -> Hardware:
        return replace(hardware, split=1) if hardware.split and self._whole_cards else hardware

    @classmethod
    def resolve(cls, settings: Settings, chart: Sequence[Obj] | None) -> Resolution:
        if (sharing := settings.get("sharing", _SHARING[0])) not in _SHARING:
            raise UsageError(f"settings.sharing: expected {' or '.join(_SHARING)}, not {sharing!r}")
        return super().resolve(settings, chart)

    def advertised_slices(self, node: Obj) -> Mapping[str, int]:
        return nvidia.mig_capacity(node)

    @property
    def _whole_cards(self) -> bool:
        return self.context.settings.get("sharing") == "none"

    def _neuron_ids(self, node: NodeSide) -> dict[str, bool]:
        return {str(device.index): device.healthy for device in node.hardware.devices}

    def _partition(self, silicon: Silicon) -> None:
        """Cuts each new card into its smallest slices, as an administrator would."""
        smallest = silicon.hardware.profiles[0]
        cut = {part.device for part in silicon.slices}
        for card in silicon.hardware.devices:
            for start in smallest.starts if card.id not in cut else ():
                silicon.make_slice(card.id, smallest.name, start)

    def _allocate(self, node: NodeSide, ids: Sequence[str]) -> Delivery:
        node.silicon.open()
        if node.hardware.family == "neuron":
            return aws.neuron_delivery(aws.DEVICE, list(map(int, ids)), node.hardware)
        devices = ids if node.hardware.family == "mig" else [slot.rpartition("-")[0] for slot in ids]
        return Delivery({nvidia.VISIBLE: ",".join(devices)})
