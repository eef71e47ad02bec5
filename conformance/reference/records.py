"""The annotations in which the three parts talk to each other and to the device plugin."""

import json
from dataclasses import asdict, dataclass

from conformance.reference.kube import Obj, annotations

RECORD = "reference.conformance/record"
"""On a bound pod: what each of its containers has."""
ORDER = "reference.conformance/order"
"""On a pod that is about to be bound: the MIG slices that a node's agent is to make for it."""
INVENTORY = "reference.conformance/inventory"
"""On a node: its hardware."""
STALLED = "reference.conformance/stalled"
"""On a node whose kubelet does not count the slices that exist, as when the device plugin is dead."""
RECEIPT = "slices.conformance/"
"""On a node, followed by a pod's UID: the order that the agent has filled."""


@dataclass(frozen=True)
class Use:
    """A piece of one device."""

    device: str
    units: tuple[int, ...] = ()
    """Neuron cores, or MIG memory slices."""
    memory: int = 0
    compute: int = 0
    profile: str = ""


Record = list[list[Use]]
"""The uses of each container that asks for a device."""


def encode(record: Record, **more: str) -> str:
    return json.dumps({**more, "containers": [[asdict(use) for use in uses] for uses in record]})


def decode(text: str) -> Record:
    """Raises ValueError for nonsense, which anyone who may edit a pod can write."""
    try:
        containers = json.loads(text)["containers"]
        return [[Use(**{**use, "units": tuple(use["units"])}) for use in uses] for uses in containers]
    except (KeyError, TypeError) as error:
        raise ValueError(f"not a record: {text:.40}") from error


def ordered_on(pod: Obj) -> str:
    """The node on which an unbound pod has ordered slices, if any."""
    try:
        return "" if "nodeName" in pod["spec"] else str(json.loads(annotations(pod)[ORDER])["node"])
    except (KeyError, TypeError, ValueError):
        return ""
