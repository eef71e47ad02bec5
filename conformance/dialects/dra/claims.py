"""What every DRA driver has in common: a pod asks by claims, and their allocation is the record."""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence

from conformance.dialects.api import (
    Container,
    Dialect,
    Grant,
    Hardware,
    Obj,
    Promise,
    Selection,
    Share,
    Silicon,
    containers_of,
)

VERSION = "resource.k8s.io/v1"


class Claims(Dialect):
    @abstractmethod
    def claim_spec(self, share: Share, hardware: Hardware) -> Obj:
        """Raises CannotExpressError if the driver has no such device."""

    @abstractmethod
    def allocated(self, claim: Obj, hardware: Hardware) -> Grant: ...

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        self.claim_spec(share, hardware)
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
                spec = self.claim_spec(container.share, hardware)
                templates[name] = {
                    "apiVersion": VERSION,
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
        return list(templates.values())

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        made = {each["name"]: each.get("resourceClaimName") for each in pod["status"].get("resourceClaimStatuses", ())}
        uses = [(c["name"], use["name"]) for c in containers_of(pod) for use in c["resources"].get("claims", ())]
        wanted = [made.get(claim) for _, claim in uses]
        claims = [self.claim(pod["metadata"]["namespace"], name) if name else {} for name in wanted]
        grants = tuple(self.allocated(claim, silicon.hardware) for claim in claims)
        return Promise(grants, containers=tuple(container for container, _ in uses)) if grants and all(grants) else None

    def claim(self, namespace: str, name: str) -> Obj:
        return self.api.find(f"/apis/{VERSION}/namespaces/{namespace}/resourceclaims/{name}") or {}


def results(claim: Obj) -> list[Obj]:
    return list(claim.get("status", {}).get("allocation", {}).get("devices", {}).get("results", ()))
