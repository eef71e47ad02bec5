"""KAI Scheduler's cards and fractions, over a plain device plugin.

A fraction's card is held by a reservation pod of KAI's, whose program says which card it was given. Our runtime runs no
program, so the stand-in says that for it.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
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
    UsageError,
    Vgpu,
    annotate,
    nvidia,
)

_FRACTION, _MEMORY = "gpu-fraction", "gpu-memory"
_DEVICES, _CONTAINER = "gpu-fraction-num-devices", "gpu-fraction-container-name"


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
            size = {_MEMORY: share.memory} if share.percent is None else {_FRACTION: share.percent / 100}
            notes = {**size, _DEVICES: share.count, _CONTAINER: container.name}
            pod["metadata"]["annotations"] |= {key: str(value) for key, value in notes.items()}
        return ()

    def annotated_share(self, annotations: Mapping[str, str]) -> tuple[str, Share] | None:
        if not (sizes := annotations.keys() & {_FRACTION, _MEMORY}):
            return None
        if len(sizes) > 1:
            raise UsageError(f"{_FRACTION} and {_MEMORY} cannot be in one pod")
        container, count = annotations.get(_CONTAINER, ""), _positive(_DEVICES, annotations.get(_DEVICES, "1"))
        if _MEMORY in sizes:
            return container, Vgpu(_positive(_MEMORY, annotations[_MEMORY]), count=count)
        return container, Vgpu(percent=_percent(annotations[_FRACTION]), count=count)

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


def _positive(key: str, text: str) -> int:
    if not (re.fullmatch("[0-9]{1,18}", text) and int(text)):
        raise UsageError(f"{key}: should be a whole number above 0, not {text!r:.40}")
    return int(text)


def _percent(text: str) -> int:
    """To the nearest, as KAI counts a fraction against a queue. Neither 0 nor 100 would be a fraction."""
    with suppress(ValueError):
        if 0 < (fraction := float(text)) < 1:
            return min(max(int(fraction * 100 + 0.5), 1), 99)
    raise UsageError(f"{_FRACTION}: should be a number between 0 and 1, such as 0.5, not {text!r:.40}")
