"""Pods that the user makes with kubectl, read as a case's would be."""

from dataclasses import replace

from conformance.dialects.api import containers_of
from conformance.files.workloads import containers_in
from conformance.harness.observer import Guest
from conformance.kube.api import Obj
from conformance.model.errors import UsageError
from conformance.model.share import Container
from conformance.running.own_workloads import ShareReader


def read_guest(reader: ShareReader, pod: Obj) -> Guest | None:
    """None for a pod that the audit leaves alone."""
    if pod["metadata"]["namespace"] == "kube-system" or pod["spec"].get("resourceClaims"):
        return None
    try:
        written = list(containers_in(pod["spec"], "spec"))
        read = [Container(reader.share(each), role=each.role) for each in written]
    except UsageError:
        return None
    # A webhook may have renamed its resources, and some targets are asked by annotation.
    shares = [each.share for each, asked in zip(read, written, strict=True) if any(asked.resources.values())]
    named = (replace(each, name=entry["name"]) for each, entry in zip(read, containers_of(pod), strict=True))
    return Guest(tuple(named), shares_unknown=not shares or None in shares)
