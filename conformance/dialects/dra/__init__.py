"""Dynamic Resource Allocation: the scheduler allocates claims, and our kubelet plugin prepares what it chose."""

import hashlib
import json
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from conformance.dialects.api import (
    Container,
    Context,
    Delivery,
    Dialect,
    DraPlugin,
    DriverError,
    Grant,
    Hardware,
    NodeSide,
    Obj,
    Part,
    PreparedDevice,
    Promise,
    Selection,
    Share,
    Silicon,
    containers_of,
    parse_version,
    quantity,
)
from conformance.dialects.dra.devices import DRIVER, claim_spec, offers
from conformance.dialects.dra.slices import slices

_VERSION = "resource.k8s.io/v1"
_CDI = f"{DRIVER}/claim="
_CLASS = {"apiVersion": _VERSION, "kind": "DeviceClass", "metadata": {"name": DRIVER}, "spec": {}}
_UNPREPARE_SECONDS = 10


class Dra(Dialect):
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

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        claim_spec(share, hardware)
        return {}

    def select(self, selection: Selection) -> Mapping[str, str]:
        """Each claim says it."""
        return {}

    def mutate_pod(self, pod: Obj, containers: Sequence[Container], hardware: Hardware) -> Sequence[Obj]:
        templates: dict[str, Obj] = {}
        for container, written in zip(containers, containers_of(pod), strict=True):
            if container.share:
                # A claim lasts as long as its pod. An init container borrows that of a later container like it.
                later = (
                    c
                    for c in containers
                    if container.role == "init" and c.role == "main" and c.share == container.share
                )
                name = next(later, container).name
                written["resources"]["claims"] = [{"name": name}]
                spec = claim_spec(container.share, hardware)
                templates[name] = {
                    "apiVersion": _VERSION,
                    "kind": "ResourceClaimTemplate",
                    "metadata": {
                        # A template cannot be changed, and a pod's name may come again with another share.
                        "name": f"share-{hashlib.sha256(json.dumps(spec).encode()).hexdigest()[:16]}",
                        "namespace": pod["metadata"]["namespace"],
                    },
                    "spec": {"spec": spec},
                }
        pod["spec"]["resourceClaims"] = [
            {"name": name, "resourceClaimTemplateName": template["metadata"]["name"]}
            for name, template in templates.items()
        ]
        return [_CLASS, *templates.values()]

    def attach(self, node: NodeSide) -> None:
        publish = partial(self._publish, node)
        node.serve(DraPlugin(DRIVER, partial(self._prepare, node), partial(self._unprepare, node), publish))
        node.publish(publish, every=1)

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        claims = dict.fromkeys(name.removeprefix(_CDI) for name in delivery.cdi)
        return tuple(part for claim in claims for part in self._prepared[claim])

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        made = {each["name"]: each.get("resourceClaimName") for each in pod["status"].get("resourceClaimStatuses", ())}
        uses = [(c["name"], use["name"]) for c in containers_of(pod) for use in c["resources"].get("claims", ())]
        wanted = [made.get(claim) for _, claim in uses]
        claims = [self._claim(pod["metadata"]["namespace"], name) if name else {} for name in wanted]
        grants = tuple(_allocated(claim, silicon.hardware) for claim in claims)
        return Promise(grants, containers=tuple(container for container, _ in uses)) if grants and all(grants) else None

    def _claim(self, namespace: str, name: str) -> Obj:
        return self.api.find(f"/apis/{_VERSION}/namespaces/{namespace}/resourceclaims/{name}") or {}

    @cached_property
    def _kubernetes(self) -> Sequence[int]:
        """A build with no version is taken for the newest."""
        return parse_version(self.api.get("/version")["gitVersion"]) or (2,)

    def _publish(self, node: NodeSide) -> None:
        path = f"/apis/{_VERSION}/resourceslices"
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
                        {"apiVersion": _VERSION, "kind": "ResourceSlice", "metadata": {"name": name}, "spec": spec}
                    )
            for name in set(names) - contents.keys():
                self.api.delete(f"{path}/{name}")
            self._published[node.name] = hardware, list(contents)

    def _prepare(self, node: NodeSide, namespace: str, name: str, uid: str) -> list[PreparedDevice]:
        claim = self._claim(namespace, name)
        grant = self._prepared.get(uid, ())
        if not grant or any(part.slice and part not in node.silicon.slices for part in grant):
            self._prepared[uid] = tuple(_made(part, node.silicon) for part in _allocated(claim, node.hardware))
        return [PreparedDevice(each["request"], each["pool"], each["device"], _CDI + uid) for each in _results(claim)]

    def _unprepare(self, node: NodeSide, uid: str) -> None:
        for part in self._prepared.get(uid, ()):
            # A power cut, or an earlier call, may have taken it.
            with suppress(DriverError):
                node.silicon.destroy_slice(part.slice)


def _results(claim: Obj) -> list[Obj]:
    return list(claim.get("status", {}).get("allocation", {}).get("devices", {}).get("results", ()))


def _allocated(claim: Obj, hardware: Hardware) -> Grant:
    known = {offer.name: offer.parts for offer in offers(hardware)}
    parts: dict[tuple[str, object], Part] = {}
    for position, result in enumerate(_results(claim)):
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
