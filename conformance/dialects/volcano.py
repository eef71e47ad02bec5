"""Volcano's vGPU sharing. The stand-in follows the release of its device plugin that was current for each Volcano."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, partial

from conformance.dialects.api import (
    AllocateError,
    CannotExpressError,
    Delivery,
    DevicePlugin,
    Dialect,
    DriverError,
    Grant,
    Hardware,
    NodeSide,
    Obj,
    Promise,
    Resolution,
    Selection,
    Settings,
    Share,
    Silicon,
    UsageError,
    Version,
    Vgpu,
    annotate,
    annotations,
    limits_of,
    nvidia,
    parse_version,
    protocol_in,
    protocol_of,
    said_by,
)

_NUMBER, _MEMORY, _CORES = "volcano.sh/vgpu-number", "volcano.sh/vgpu-memory", "volcano.sh/vgpu-cores"
_REGISTER, _HANDSHAKE = "volcano.sh/node-vgpu-register", "volcano.sh/node-vgpu-handshake"
_ALLOCATED, _TO_ALLOCATE = "volcano.sh/vgpu-ids-new", "volcano.sh/devices-to-allocate"
_NODE, _TIME, _PHASE = "volcano.sh/vgpu-node", "volcano.sh/vgpu-time", "volcano.sh/bind-phase"
_NEVER = 2**64 - 1
_NEWEST = (1, 15, 1)
_MOST_MEMORY = 4 * 2**20 // 66
"""A list of devices may have 4 MiB, and each of the real plugin's takes 66 bytes."""


class Volcano(Dialect):
    families = ("vgpu",)
    pod_records = (_ALLOCATED, _TO_ALLOCATE, _NODE, _TIME)
    node_records = (_REGISTER, _HANDSHAKE)
    report_period = 30
    unlike_cards = True
    # A pod that its queue turns away is tried on no node, so it gets its job's message and not a node's reason.
    total_refusals = ("pod group is not ready",)

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        assert isinstance(share, Vgpu)
        return nvidia.vgpu_limits(share, (_NUMBER, _MEMORY, f"{_MEMORY}-percentage", _CORES))

    def select(self, selection: Selection) -> Mapping[str, str]:
        if selection.ids or selection.barred_ids or selection.same_numa:
            raise CannotExpressError("Volcano selects cards only by their model")
        return nvidia.selection_annotations(selection)

    def attach(self, node: NodeSide) -> None:
        node.serve(DevicePlugin(_NUMBER, lambda: nvidia.slot_ids(node.hardware), partial(self._allocate, node)))
        node.serve(DevicePlugin(_MEMORY, lambda: _counter(node.hardware), lambda _: Delivery()))
        node.serve(DevicePlugin(_CORES, lambda: _counter(node.hardware, 100), lambda _: Delivery()))
        node.publish(partial(self._register, node), every=self.report_period, hears_failures=False)

    def prepare_plugin(self, silicon: Silicon) -> Mapping[str, str]:
        hardware = silicon.hardware
        if (total := sum(hardware.memory_of(card.id) for card in hardware.devices)) > _MOST_MEMORY:
            raise CannotExpressError(
                f"its plugin lists each of a node's {total} MiB as a device, and the kubelet takes {_MOST_MEMORY}; "
                "such a node needs a gpuMemoryFactor other than the default"
            )
        names = {"resourceCountName": _NUMBER, "resourceMemoryName": _MEMORY, "resourceCoreName": _CORES}
        names["resourceMemoryPercentageName"] = f"{_MEMORY}-percentage"
        factors = dict.fromkeys(("deviceMemoryScaling", "deviceCoreScaling", "gpuMemoryFactor", "defaultGPUNum"), 1)
        data = {"device-config.yaml": json.dumps({"nvidia": {**names, **factors}})}
        metadata = {"name": "volcano-vgpu-device-config", "namespace": "kube-system"}
        self.api.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
        return nvidia.node_config(silicon)

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        return nvidia.vgpu_grant(delivery, silicon)

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        # The scheduler writes a slot only for a container that asks (resourcereqs), and reads none by its position.
        asking = [each for each in pod["spec"]["containers"] if limits_of(each).keys() & {_NUMBER, _MEMORY}]
        return nvidia.slots_promise(annotations(pod).get(_ALLOCATED), annotations(pod).get(_TO_ALLOCATE), asking)

    @classmethod
    def resolve(cls, settings: Settings, chart: Sequence[Obj] | None) -> Resolution:
        lines = [] if settings["version"] else said_by(str(settings["scheduler"]), "--version").splitlines()
        said = [line.split()[-1] for line in lines if line.startswith("Version:") and parse_version(line)]
        if not (name := str(settings["version"]) or "".join(said)):
            raise UsageError(
                "settings.version: the binary does not say which release it is; pass --set version=v1.15.1, "
                "or for a build between releases --set version=COMMIT --set protocol=v1.15.1"
            )
        protocol, unknown = protocol_of(name, settings, _NEWEST)
        warnings = super().resolve(settings, chart).warnings
        return Resolution(settings={"version": name, "protocol": protocol}, warnings=warnings, notes=tuple(unknown))

    @property
    def _version(self) -> Version:
        return protocol_in(self.context.settings) or _NEWEST

    def _register(self, node: NodeSide) -> None:
        hardware = node.hardware
        cards = "".join(
            f"{card.id},{hardware.split},{hardware.memory_of(card.id)},"
            f"NVIDIA-{nvidia.product_name(hardware.model_of(card.id))},{str(card.healthy).lower()},hami-core:"
            for card in hardware.devices
        )
        notes = {_REGISTER: cards, _HANDSHAKE: f"Reported {datetime.now(UTC)}"}
        self.api.patch(f"/api/v1/nodes/{node.name}", {"metadata": {"annotations": notes}})

    def _allocate(self, node: NodeSide, ids: Sequence[str]) -> Delivery:
        pod = self._oldest_pod(node.name, len(ids))
        left = annotations(pod).get(_TO_ALLOCATE, "")
        try:
            grant = nvidia.next_slot(left, len(ids))
            node.silicon.open()
        except (AllocateError, DriverError):
            annotate(self.api, pod, {_PHASE: "failed", _TIME: str(_NEVER)})
            raise
        left = nvidia.without_first_slot(left)
        done = {} if any(nvidia.parse_slots(left)) else {_PHASE: "success", _TIME: str(_NEVER)}
        annotate(self.api, pod, {_TO_ALLOCATE: left, **done})
        return nvidia.vgpu_delivery(grant)

    def _oldest_pod(self, node: str, count: int) -> Obj:
        """The plugin's own rule, whose clock counts whole seconds. What it gets wrong, users get too."""
        pods = [pod for pod in self.api.items("/api/v1/pods") if annotations(pod).get(_NODE) == node]
        # Its v1.12.0 wants the pod's cards, over all its containers, to be as many as the call's.
        if self._version >= (1, 15, 0):
            left = [sum(map(len, nvidia.parse_slots(annotations(pod).get(_TO_ALLOCATE, "")))) for pod in pods]
            pods = [pod for pod, cards in zip(pods, left, strict=True) if cards == count]
            # Its search starts from the last of them.
            pods = pods[-1:] + pods
        if not pods:
            raise AllocateError(f"no pod on {node} has exactly {count} cards left to allocate")
        return min(pods, key=lambda pod: int(time) if (time := annotations(pod).get(_TIME, "")).isdigit() else _NEVER)


@cache
def _counter(hardware: Hardware, each: int = 0) -> dict[str, bool]:
    """An id for each MiB or each percent, which makes the kubelet count them."""
    sizes = {card: each or hardware.memory_of(card.id) for card in hardware.devices}
    return {f"{card.index}-{unit}": card.healthy for card, size in sizes.items() for unit in range(size)}
