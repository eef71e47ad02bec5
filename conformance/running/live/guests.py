"""Pods that the user makes with kubectl, read as a case's would be."""

from dataclasses import replace

from conformance.dialects.api import containers_of
from conformance.files.workloads import containers_in
from conformance.kube.api import Obj
from conformance.model.errors import UsageError
from conformance.model.share import Container
from conformance.running.own_workloads import ShareReader


def containers_of_guest(reader: ShareReader, pod: Obj) -> tuple[Container, ...] | None:
    """None for a pod whose shares cannot be read, and which the audit therefore leaves alone."""
    if pod["metadata"]["namespace"] == "kube-system" or pod["spec"].get("resourceClaims"):
        return None
    try:
        read = [Container(reader.share(each), role=each.role) for each in containers_in(pod["spec"], "spec")]
    except UsageError:
        return None
    return tuple(replace(each, name=written["name"]) for each, written in zip(read, containers_of(pod), strict=True))
