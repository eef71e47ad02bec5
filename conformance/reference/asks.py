"""What a pod asks for."""

import re
from dataclasses import dataclass

from conformance.reference.kube import Obj, annotations

NEURON, NEURON_CORE, GPU, MIG = (
    "aws.amazon.com/neuron",
    "aws.amazon.com/neuroncore",
    "nvidia.com/gpu",
    "nvidia.com/mig-",
)
MEMORY, PERCENT, COMPUTE = "nvidia.com/gpumem", "nvidia.com/gpumem-percentage", "nvidia.com/gpucores"
_SUFFIXES = {"": 1} | {
    letter + binary: base**power
    for binary, base, letters in (("", 1000, "kMGTPE"), ("i", 1024, "KMGTPE"))
    for power, letter in enumerate(letters, 1)
}


@dataclass(frozen=True)
class Cards:
    """Which cards a pod accepts. An empty list says nothing."""

    models: tuple[str, ...] = ()
    barred_models: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    barred_ids: tuple[str, ...] = ()
    same_numa: bool = False


@dataclass(frozen=True)
class Ask:
    """One container's request."""

    resource: str
    count: int
    memory: int = 0
    percent: int = 0
    compute: int = 0
    transient: bool = False
    """An init container: what it has is free again for the containers after it."""
    cards: Cards = Cards()


def quantity(text: str) -> int:
    """The API server rewrites 2000 as `2k`, so even a user who writes no suffix needs this."""
    match = re.fullmatch(r"(\d+)([a-zA-Z]*)", text)
    return int(match[1]) * _SUFFIXES[match[2]] if match and match[2] in _SUFFIXES else int(float(text))


def mig_resource(profile: str) -> str:
    return MIG + profile.replace("+", ".")


class Reader:
    def asks(self, pod: Obj) -> list[Ask]:
        """In the order in which the kubelet allocates."""
        asks, cards = [], self.cards(pod)
        for container in self.containers(pod):
            limits = container.get("resources", {}).get("limits", {})
            for resource in limits:
                if resource in (NEURON, NEURON_CORE, GPU) or resource.startswith(MIG):
                    amounts = [self.amount(limits.get(name, "0")) for name in (resource, MEMORY, PERCENT, COMPUTE)]
                    # Slices are all made before the bind, so an init container's cannot make way for another.
                    transient = self.transient(container, pod) and not resource.startswith(MIG)
                    asks.append(Ask(resource, amounts[0], amounts[1], amounts[2], amounts[3], transient, cards))
        return [ask for ask in asks if ask.count]

    def cards(self, pod: Obj) -> Cards:
        def listed(key: str) -> tuple[str, ...]:
            return tuple(filter(None, annotations(pod).get(f"reference.conformance/{key}", "").split(",")))

        same_numa = listed("same-numa") == ("true",)
        return Cards(listed("models"), listed("barred-models"), listed("ids"), listed("barred-ids"), same_numa)

    def containers(self, pod: Obj) -> list[Obj]:
        return [*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"]]

    def transient(self, container: Obj, pod: Obj) -> bool:
        """A native sidecar is listed among the init containers, but runs for as long as the pod."""
        return container in pod["spec"].get("initContainers", ()) and container.get("restartPolicy") != "Always"

    def amount(self, text: str) -> int:
        return quantity(text)
