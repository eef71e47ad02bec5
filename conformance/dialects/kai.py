"""KAI Scheduler's cards and fractions, over a plain device plugin.

A fraction's card is held by a reservation pod of KAI's, whose program says which card it was given. Our runtime runs no
program, so the stand-in says that for it.
"""

from collections.abc import Mapping, Sequence
from functools import partial

from conformance.dialects.api import (
    CannotExpressError,
    Container,
    Delivery,
    DevicePlugin,
    Dialect,
    Grant,
    Hardware,
    NodeSide,
    Obj,
    Part,
    Share,
    Silicon,
    Vgpu,
    annotate,
    nvidia,
)


class Kai(Dialect):
    families = ("vgpu",)
    ships_node_side = False
    pod_records = ("runai/shared-gpu-configmap", "received-resource-type")

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        assert isinstance(share, Vgpu)
        if share.spelled:
            raise CannotExpressError("KAI reads a fraction's memory as a plain number")
        return {} if _is_fraction(share, hardware) else {nvidia.GPU: share.count}

    def mutate_pod(self, pod: Obj, containers: Sequence[Container], hardware: Hardware) -> Sequence[Obj]:
        asking = [(each, each.share) for each in containers if isinstance(each.share, Vgpu)]
        for container, share in asking:
            if not _is_fraction(share, hardware):
                continue
            if len(asking) > 1:
                raise CannotExpressError("in a pod with a fraction, no other container can have a card")
            size = {"gpu-memory": share.memory} if share.percent is None else {"gpu-fraction": share.percent / 100}
            notes = {**size, "gpu-fraction-num-devices": share.count, "gpu-fraction-container-name": container.name}
            pod["metadata"]["annotations"] |= {key: str(value) for key, value in notes.items()}
        return ()

    def attach(self, node: NodeSide) -> None:
        def cards() -> dict[str, bool]:
            return {card.id: card.healthy for card in node.hardware.devices}

        node.serve(DevicePlugin(nvidia.GPU, cards, partial(self._allocate, node)))
        node.publish(partial(self._label, node))

    def helper_started(self, delivery: Delivery) -> None:
        if (name := delivery.env.get("POD_NAME", "")).startswith("gpu-reservation"):
            pod = {"metadata": {"name": name, "namespace": delivery.env["POD_NAMESPACE"]}}
            annotate(self.api, pod, {"run.ai/reserve_for_gpu_index": delivery.env[nvidia.VISIBLE]})

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        """Nothing enforces a fraction: the container is trusted to keep to what it asked for."""
        memory = share.memory_on(silicon.offered.memory) if isinstance(share, Vgpu) else 0
        return tuple(Part(card, memory=memory) for card in nvidia.visible(delivery, silicon))

    def _label(self, node: NodeSide) -> None:
        """As NVIDIA's GPU feature discovery does."""
        labels = {f"{nvidia.GPU}.count": len(node.hardware.devices), f"{nvidia.GPU}.memory": node.hardware.memory}
        change = {"metadata": {"labels": {key: str(value) for key, value in labels.items()}}}
        self.api.patch(f"/api/v1/nodes/{node.name}", change)

    def _allocate(self, node: NodeSide, ids: Sequence[str]) -> Delivery:
        node.silicon.open()
        return Delivery({nvidia.VISIBLE: ",".join(ids)})


def _is_fraction(share: Vgpu, hardware: Hardware) -> bool:
    return 0 in (share.memory, share.percent) or share.memory_on(hardware.memory) != hardware.memory
