"""A conformance suite for Kubernetes schedulers of shared accelerators.

The names below, with those of `conformance.dialects.api`, are the public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conformance.lab.case import case
    from conformance.lab.lab import Lab
    from conformance.lab.nodes import Node
    from conformance.lab.pods import Pod
    from conformance.model.batch import Gang, Queue
    from conformance.model.share import Container, Devices, Mig, NeuronCores, NeuronDevices, Selection, Share, Vgpu
    from conformance.scenarios import steps
    from conformance.scenarios.player import play

__all__ = [
    "Container",
    "Devices",
    "Gang",
    "Lab",
    "Mig",
    "NeuronCores",
    "NeuronDevices",
    "Node",
    "Pod",
    "Queue",
    "Selection",
    "Share",
    "Vgpu",
    "case",
    "play",
    "steps",
]

_HOMES = {"case": "lab.case", "Lab": "lab.lab", "Node": "lab.nodes", "Pod": "lab.pods", "play": "scenarios.player"}
_HOMES |= dict.fromkeys(("Gang", "Queue"), "model.batch")


# Loaded on demand: the reference lives in this package, starts for every case and needs none of it.
def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "steps":
        return import_module(f"{__name__}.scenarios.steps")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'model.share')}"), name)
