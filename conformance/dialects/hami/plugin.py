"""What HAMi's device plugin does with the API, release by release."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from conformance.dialects.api import (
    AllocateError,
    Api,
    Delivery,
    DriverError,
    NodeSide,
    Obj,
    Version,
    annotate,
    annotations,
    nvidia,
)

REGISTER, HANDSHAKE, LOCK = "hami.io/node-nvidia-register", "hami.io/node-handshake", "hami.io/mutex.lock"
TO_ALLOCATE, NODE, PHASE = "hami.io/vgpu-devices-to-allocate", "hami.io/vgpu-node", "hami.io/bind-phase"
PERIOD = 30
"""The seconds between two looks at its cards."""


class Plugin:
    def __init__(self, api: Api, node: NodeSide, version: Version) -> None:
        self._api, self._node, self._version = api, node, version
        self._path = f"/api/v1/nodes/{node.name}"
        self._seen = self._registered = ""

    def look(self) -> None:
        self._seen = self._cards()

    def register(self) -> None:
        cards = self._seen
        changes = {REGISTER: cards} if cards != self._registered else {}
        if self._version < (2, 8, 0) and (changes or not self._on_node(HANDSHAKE).startswith("Reported")):
            changes |= {REGISTER: cards, HANDSHAKE: f"Reported {datetime.now(UTC)}"}
        if self._version < (2, 6, 0) and not self._registered:
            # These releases wipe a node once, a minute after another vendor's plugin has failed to answer.
            changes[f"{HANDSHAKE}-dcu"] = "Deleted_never"
        if changes:
            self._api.patch(self._path, {"metadata": {"annotations": changes}})
            self._registered = cards

    def allocate(self, ids: Sequence[str]) -> Delivery:
        """The record picks the cards. Of the kubelet's ids only the number counts."""
        pod = self._pending_pod()
        left = annotations(pod).get(TO_ALLOCATE, "")
        try:
            grant = nvidia.next_slot(left, len(ids))
            self._node.silicon.open()
            left = nvidia.without_first_slot(left)
            annotate(self._api, pod, {TO_ALLOCATE: left})
        except (AllocateError, DriverError):
            self._conclude(pod, "failed")
            raise
        if not any(nvidia.parse_slots(left)):
            self._conclude(pod, "success")
        return nvidia.vgpu_delivery(grant)

    def _cards(self) -> str:
        hardware = self._node.silicon.offered
        cards = [
            {
                "id": card.id,
                "count": hardware.split,
                "devmem": hardware.memory_of(card.id),
                "devcore": hardware.compute,
                "type": f"NVIDIA-{nvidia.product_name(hardware.model_of(card.id))}",
                "numa": card.numa,
                "health": card.healthy,
                **({"index": card.index, "mode": "hami-core"} if self._version >= (2, 5, 0) else {}),
            }
            for card in hardware.devices
        ]
        if self._version >= (2, 8, 0):
            return json.dumps([{key: value for key, value in card.items() if value} for card in cards])
        fields = ([json.dumps(each) if isinstance(each, bool) else str(each) for each in c.values()] for c in cards)
        return "".join(",".join(each) + ":" for each in fields)

    def _pending_pod(self) -> Obj:
        _, *owner = self._on_node(LOCK).split(",")
        if len(owner) == 2:
            if pod := self._api.find(f"/api/v1/namespaces/{owner[0]}/pods/{owner[1]}"):
                return pod
            raise AllocateError(f"the node's lock names pod {owner[1]}, which does not exist")
        phases = ("allocating", "success") if self._version >= (2, 9, 0) else ("allocating",)
        for pod in self._api.items("/api/v1/pods", fieldSelector=f"spec.nodeName={self._node.name}"):
            notes = annotations(pod)
            promised = "hami.io/bind-time" in notes and notes.get(NODE) == self._node.name
            if pod["status"]["phase"] == "Pending" and promised and notes.get(PHASE) in phases:
                return pod
        raise AllocateError(f"no pod on {self._node.name} is being bound")

    def _conclude(self, pod: Obj, phase: str) -> None:
        annotate(self._api, pod, {PHASE: phase})
        lock, name = self._on_node(LOCK), pod["metadata"]["name"]
        if self._version >= (2, 7, 1):
            ours = "," not in lock or lock.endswith(f",{pod['metadata']['namespace']},{name}")
        else:
            ours = self._version < (2, 5, 0) or name in lock
        if lock and ours:
            self._api.patch(self._path, {"metadata": {"annotations": {LOCK: None}}})

    def _on_node(self, key: str) -> str:
        return annotations(self._api.get(self._path)).get(key, "")
