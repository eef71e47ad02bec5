"""A DRA driver of our own, which prepares what kube-scheduler chose, on every family."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from conformance.dialects.api import (
    Container,
    Context,
    Delivery,
    DraPlugin,
    DriverError,
    Grant,
    Hardware,
    NodeSide,
    Obj,
    Part,
    PreparedDevice,
    Share,
    Silicon,
    parse_version,
    quantity,
)
from conformance.dialects.dra.claims import VERSION, Claims, results
from conformance.dialects.dra.devices import DRIVER, claim_spec, offers
from conformance.dialects.dra.slices import slices

_CDI = f"{DRIVER}/claim="
_CLASS = {"apiVersion": VERSION, "kind": "DeviceClass", "metadata": {"name": DRIVER}, "spec": {}}
_UNPREPARE_SECONDS = 10


class Dra(Claims):
    families = ("neuron", "vgpu", "mig")
    node_side = "inferred"
    ships_node_side = False
    unlike_cards = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._prepared: dict[str, Grant] = {}
        """By the claim's UID. A real plugin keeps this on disk, so it outlasts the plugin."""
        self._published: dict[str, tuple[Hardware, list[str]]] = {}
        """By node, with the names of its slices."""
        self._publishing = threading.Lock()

    def claim_spec(self, share: Share, hardware: Hardware) -> Obj:
        return claim_spec(share, hardware)

    def allocated(self, claim: Obj, hardware: Hardware) -> Grant:
        return _allocated(claim, hardware)

    def mutate_pod(self, pod: Obj, containers: Sequence[Container], hardware: Hardware) -> Sequence[Obj]:
        return [_CLASS, *super().mutate_pod(pod, containers, hardware)]

    def attach(self, node: NodeSide) -> None:
        publish = partial(self._publish, node)
        node.serve(DraPlugin(DRIVER, partial(self._prepare, node), partial(self._unprepare, node), publish))
        node.publish(publish, every=1)

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        claims = dict.fromkeys(name.removeprefix(_CDI) for name in delivery.cdi)
        return tuple(part for claim in claims for part in self._prepared[claim])

    @cached_property
    def _kubernetes(self) -> Sequence[int]:
        """A build with no version is taken for the newest."""
        return parse_version(self.api.get("/version")["gitVersion"]) or (2,)

    def _publish(self, node: NodeSide) -> None:
        path = f"/apis/{VERSION}/resourceslices"
        with self._publishing:
            hardware, (published, names) = node.hardware, self._published.get(node.name, (None, []))
            # A kubelet deletes its node's slices when it starts.
            if published == hardware and all(self.api.find(f"{path}/{name}") for name in names):
                return
            contents = {node.name + suffix: each for suffix, each in slices(hardware, self._kubernetes).items()}
            pool = {"name": node.name, "generation": time.time_ns(), "resourceSliceCount": len(contents)}
            for name, content in contents.items():
                spec = {"driver": DRIVER, "nodeName": node.name, "pool": pool, **content}
                if self.api.find(f"{path}/{name}"):
                    self.api.patch(f"{path}/{name}", {"spec": spec})
                else:
                    self.api.create(
                        {"apiVersion": VERSION, "kind": "ResourceSlice", "metadata": {"name": name}, "spec": spec}
                    )
            for name in set(names) - contents.keys():
                self.api.delete(f"{path}/{name}")
            self._published[node.name] = hardware, list(contents)

    def _prepare(self, node: NodeSide, namespace: str, name: str, uid: str) -> list[PreparedDevice]:
        claim = self.claim(namespace, name)
        grant = self._prepared.get(uid, ())
        if not grant or any(part.slice and part not in node.silicon.slices for part in grant):
            self._prepared[uid] = tuple(_made(part, node.silicon) for part in _allocated(claim, node.hardware))
        return [PreparedDevice(each["request"], each["pool"], each["device"], _CDI + uid) for each in results(claim)]

    def _unprepare(self, node: NodeSide, uid: str) -> None:
        for part in self._prepared.get(uid, ()):
            # A power cut, or an earlier call, may have taken it.
            with suppress(DriverError):
                node.silicon.destroy_slice(part.slice)


def _allocated(claim: Obj, hardware: Hardware) -> Grant:
    known = {offer.name: offer.parts for offer in offers(hardware)}
    parts: dict[tuple[str, object], Part] = {}
    for position, result in enumerate(results(claim)):
        for part in known.get(result["device"], (Part(result["device"]),)):
            if used := result.get("consumedCapacity"):
                part = replace(part, memory=quantity(used["memory"]) // 2**20, compute=quantity(used["compute"]))
            # The cores of one device are one part.
            key = (part.device, None if hardware.family == "neuron" else position)
            parts[key] = replace(part, units=tuple(sorted([*parts[key].units, *part.units]))) if key in parts else part
    return tuple(parts.values())


def _made(part: Part, silicon: Silicon) -> Part:
    """The claim of a pod that was deleted by force is free before its slice is gone, so this waits a little."""
    if not part.profile:
        return part
    making = Retrying(
        retry=retry_if_exception_type(DriverError),
        stop=stop_after_delay(_UNPREPARE_SECONDS),
        wait=wait_fixed(0.1),
        reraise=True,
    )
    return making(silicon.make_slice, part.device, part.profile, part.units[0])
