"""Pods that the user makes with kubectl, read as a case's would be."""

from collections.abc import Collection
from typing import NamedTuple

from conformance.devices.shares import on_cards
from conformance.dialects.api import BatchDialect, containers_of
from conformance.files.workloads import containers_in
from conformance.harness.observer import Guest
from conformance.kube.api import Obj, annotations
from conformance.model.batch import Terms
from conformance.model.errors import CannotExpressError, UsageError
from conformance.model.share import Container, Selection
from conformance.running.live.selections import read_selection
from conformance.running.own_workloads import ShareReader

_HOSTNAME = "kubernetes.io/hostname"


class Wishes(NamedTuple):
    """What a pod says by labels and annotations, which can be edited."""

    cards: Selection | None
    terms: Terms | None
    unread_cards: list[str]
    unread_terms: str


def read_wishes(pod: Obj, batch: BatchDialect, models: Collection[str], features: Collection[str]) -> Wishes:
    cards, unread = read_selection(annotations(pod), batch.devices, models, features)
    try:
        return Wishes(cards, batch.read_terms(pod), unread, "")
    except CannotExpressError as error:
        return Wishes(cards, None, unread, str(error))


def read_guest(reader: ShareReader, pod: Obj, cards: Selection | None = None, terms: Terms | None = None) -> Guest:
    """Raises UsageError, with the reason, for a pod that the audit has to leave alone."""
    if pod["metadata"]["namespace"] == "kube-system":
        raise UsageError("it is in kube-system")
    if pod["spec"].get("resourceClaims"):
        raise UsageError("it has a DRA claim")
    written = list(containers_in(pod["spec"], "spec"))
    read = [reader.share(each) for each in written]
    # A webhook may have renamed its resources, and some targets are asked by annotation.
    shares = [share for share, asked in zip(read, written, strict=True) if any(asked.resources.values())]
    containers = (
        Container(share and on_cards(share, cards), role=each.role, name=entry["name"])
        for share, each, entry in zip(read, written, containers_of(pod), strict=True)
    )
    only_on = pod["spec"].get("nodeSelector", {}).get(_HOSTNAME, "")
    return Guest(tuple(containers), not shares or None in shares, terms, only_on)


def selects_by_label(pod: Obj) -> bool:
    """Whether it chooses nodes in another way than by naming one in its node selector."""
    spec = pod["spec"]
    required = spec.get("affinity", {}).get("nodeAffinity", {}).get("requiredDuringSchedulingIgnoredDuringExecution")
    return bool(required or spec.get("nodeSelector", {}).keys() - {_HOSTNAME})


def needs_besides_devices(pod: Obj) -> str:
    """What else may keep it, or another pod, from a node. A scheduler may evict for that too."""
    spec, containers = pod["spec"], containers_of(pod)
    requests = [each.get("resources", {}).get("requests", {}) for each in (spec, *containers)]
    needs = [
        *(f"requests {name}" for each in requests for name in each if "/" not in name),
        *(f"has a {key}" for key in ("nodeSelector", "topologySpreadConstraints") if spec.get(key)),
        *("has a hostPort" for each in containers for port in each.get("ports", ()) if port.get("hostPort")),
        *(
            "has a volume claim"
            for each in spec.get("volumes", ())
            if each.keys() & {"persistentVolumeClaim", "ephemeral"}
        ),
    ]
    return "has an affinity" if spec.get("affinity") else next(iter(needs), "")


def tolerates(pod: Obj, taint: Obj) -> bool:
    return any(
        each.get("key", "") in ("", taint["key"])
        and each.get("effect", "") in ("", taint["effect"])
        and (each.get("operator", "Equal") != "Equal" or each.get("value", "") == taint.get("value", ""))
        for each in pod["spec"].get("tolerations", ())
    )
