"""The Dynamic Accelerator Slicer, InstaSlice's successor. Its plugin makes a slice in Allocate, and has no stand-in."""

from collections.abc import Mapping, Sequence

from conformance.dialects.api import (
    CannotExpressError,
    Delivery,
    Dialect,
    Grant,
    Hardware,
    Mig,
    NodeSide,
    Obj,
    Part,
    Promise,
    Resolution,
    Settings,
    Share,
    Silicon,
    Write,
    containers_of,
    limits_of,
    nvidia,
    quantity,
)

_NAMESPACE = "das-operator"
_CLAIMS = f"/apis/inference.redhat.com/v1alpha1/namespaces/{_NAMESPACE}/allocationclaims"
_RESOURCES = "mig.das.com/"


class Das(Dialect):
    families = ("mig",)

    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        assert isinstance(share, Mig)
        if "+" in share.profile:
            raise CannotExpressError(f"its scheduler knows no profile with media engines, such as {share.profile}")
        return {nvidia.mig_resource(share.profile): share.count}

    def attach(self, node: NodeSide) -> None:
        raise CannotExpressError("the plugin of DAS has no stand-in; give the target a `device_plugin`")

    def prepare_plugin(self, silicon: Silicon) -> Mapping[str, str]:
        """Its namespace is fixed, and outlives an uninstall."""
        self.api.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": _NAMESPACE}})
        return {}

    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        return tuple(map(silicon.slice, nvidia.visible(delivery, silicon)))

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        """There is a claim for each slice. They go one by one as the containers stop, and what is left is no record."""
        claims = {claim["metadata"]["name"]: claim["spec"] for claim in self.api.items(_CLAIMS)}
        grants = []
        for container in containers_of(pod):
            count = sum(quantity(n) for resource, n in limits_of(container).items() if resource.startswith(_RESOURCES))
            stem = f"{pod['metadata']['uid']}-{silicon.node}-{container['name']}-"
            specs = [spec for name, spec in sorted(claims.items()) if name.removeprefix(stem).isdecimal()]
            if len(specs) < count:
                return None
            if specs:
                grants.append(tuple(map(_slice, specs)))
        # Only a claim's name has the container, and nothing reads that, so a pod's containers may swap equal slices.
        return Promise(tuple(grants)) if grants else None

    def records_release(self, write: Write, pod: Obj) -> bool:
        of_pod = write.resource == "allocationclaims" and write.name.startswith(pod["metadata"]["uid"])
        return of_pod and write.method == "DELETE"

    @classmethod
    def resolve(cls, settings: Settings, chart: Sequence[Obj] | None) -> Resolution:
        warnings = super().resolve(settings, chart).warnings
        return Resolution(node_labels={"nvidia.com/mig.capable": "true"}, warnings=warnings)


def _slice(claim: Obj) -> Part:
    start, size = claim["migPlacement"]["start"], claim["migPlacement"]["size"]
    return Part(claim["gpuUUID"], units=tuple(range(start, start + size)), profile=claim["profile"])
