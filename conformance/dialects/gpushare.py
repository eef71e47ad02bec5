"""Alibaba's gpushare: whole GiB of one card for a pod. The stand-in follows its device plugin at 45fb8b8."""

import time
from collections.abc import Mapping, Sequence
from functools import partial

from conformance.dialects.api import (
    CannotExpressError,
    Delivery,
    DevicePlugin,
    Dialect,
    Grant,
    Hardware,
    NodeSide,
    Obj,
    Part,
    Promise,
    Share,
    Silicon,
    Vgpu,
    annotate,
    annotations,
    limits_of,
    nvidia,
    promise_by_slot,
    quantity,
)

_MEMORY, _COUNT = "aliyun.com/gpu-mem", "aliyun.com/gpu-count"
_CARD, _ASSIGNED, _TIME = "ALIYUN_COM_GPU_MEM_IDX", "ALIYUN_COM_GPU_MEM_ASSIGNED", "ALIYUN_COM_GPU_MEM_ASSUME_TIME"
_OF_CONTAINER = "ALIYUN_COM_GPU_MEM_CONTAINER"
_GIB = 1024


class Gpushare(Dialect):
    families = ("vgpu",)
    pod_records = (_CARD, _ASSIGNED, _TIME)

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        assert isinstance(share, Vgpu)
        if share.count != 1 or share.percent is not None or share.memory == 0:
            raise CannotExpressError(f"a gpushare container has some GiB of one card, so it cannot ask for {share}")
        return {_MEMORY: share.memory_on(hardware.memory) // _GIB}

    def attach(self, node: NodeSide) -> None:
        node.serve(DevicePlugin(_MEMORY, lambda: _units(node.hardware), partial(self._allocate, node)))
        # The real one restarts with the kubelet, and so also reports to a Node that has registered anew.
        node.publish(partial(self._report_count, node), every=2)

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        memory = int(delivery.env.get(_OF_CONTAINER, 0)) * _GIB
        return tuple(Part(card, memory=memory) for card in nvidia.visible(delivery, silicon))

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        if (card := _card_of(pod, silicon.hardware)) is None:
            return None
        containers = pod["spec"]["containers"]
        slots = [(Part(card, memory=_asked(each) * _GIB),) if _asked(each) else () for each in containers]
        return promise_by_slot(slots, containers, pending=annotations(pod).get(_ASSIGNED) == "false")

    def _report_count(self, node: NodeSide) -> None:
        path, count = f"/api/v1/nodes/{node.name}", {_COUNT: str(len(node.hardware.devices))}
        if not count.items() <= self.api.get(path)["status"].get("capacity", {}).items():
            self.api.patch(f"{path}/status", {"status": {"capacity": count, "allocatable": count}})

    def _allocate(self, node: NodeSide, ids: Sequence[str]) -> Delivery:
        """It never fails: a container that it cannot serve starts with a card that does not exist."""
        cards, card = node.hardware.devices, None
        if pod := self._assumed_pod(node.name, len(ids)):
            if card := _card_of(pod, node.hardware):
                annotate(self.api, pod, {_ASSIGNED: "true", _TIME: str(time.time_ns())})
        elif len(cards) == 1:
            card = cards[0].id
        return Delivery({nvidia.VISIBLE: card or f"no-gpu-has-{len(ids)}GiB-to-run", _OF_CONTAINER: str(len(ids))})

    def _assumed_pod(self, node: str, units: int) -> Obj | None:
        """The plugin's own rule: the first to be placed of the pending pods that ask for so much in all."""
        pods = [
            pod
            for pod in self.api.items("/api/v1/pods", fieldSelector=f"spec.nodeName={node},status.phase=Pending")
            if annotations(pod).get(_ASSIGNED) == "false" and _TIME in annotations(pod)
            if sum(map(_asked, pod["spec"]["containers"])) == units
        ]
        return min(pods, key=lambda pod: int(at) if (at := annotations(pod)[_TIME]).isdecimal() else 0, default=None)


def _asked(container: Obj) -> int:
    return quantity(limits_of(container).get(_MEMORY, "0"))


def _card_of(pod: Obj, hardware: Hardware) -> str | None:
    return next((card.id for card in hardware.devices if str(card.index) == annotations(pod).get(_CARD)), None)


def _units(hardware: Hardware) -> dict[str, bool]:
    return {f"{card.id}-_-{unit}": card.healthy for card in hardware.devices for unit in range(hardware.memory // _GIB)}
