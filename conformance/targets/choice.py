"""Chooses how a target runs on a cluster."""

from conformance.model.errors import UsageError
from conformance.targets.host.processes import Processes
from conformance.targets.installation import Installation, Site
from conformance.targets.pods.installation import Pods
from conformance.targets.spec.target import Target


def check_fit(target: Target, cluster: str) -> None:
    """Raises UsageError if the target cannot run on that back end."""
    file = target.file
    if cluster == "local" and file.pods and not (file.components or file.kube_scheduler):
        raise UsageError(f"{file.name} runs only as pods, and the local cluster runs no containers; add --cluster kind")
    if cluster == "kind" and file.listens_everywhere and not file.pods:
        raise UsageError(
            f"{target.path}: listens_everywhere: beside kind its processes would listen on every address of this "
            "machine; use --cluster local, or describe the target under `pods`"
        )


def installation_for(target: Target, site: Site) -> Installation:
    if target.file.pods and (containers := site.cluster.containers):
        return Pods(target, site, containers)
    return Processes(target, site)
