"""What is scheduled as one: a lone pod, or the members that a gang still needs."""

from dataclasses import dataclass

from conformance.reference.kube import Obj, ended

_PREFIX = "batch.conformance/"


@dataclass(frozen=True)
class Job:
    pods: list[Obj]
    """They are placed all together or not at all."""
    begun: bool = False
    """Whether other members of its gang hold devices already."""

    @property
    def priority(self) -> int:
        return priority(self.pods[0])

    @property
    def queue(self) -> str:
        return term(self.pods[0], "queue")


def term(pod: Obj, name: str) -> str:
    """One of a pod's `queue`, `gang`, `minimum` and `protected`."""
    return str(pod["metadata"].get("labels", {}).get(_PREFIX + name, ""))


def is_batch(pod: Obj) -> bool:
    return bool(term(pod, "protected"))


def priority(pod: Obj) -> int:
    return int(pod["spec"].get("priority", 0))


def leaving(pod: Obj) -> bool:
    return "deletionTimestamp" in pod["metadata"]


def bound(pod: Obj) -> bool:
    return "nodeName" in pod["spec"]


def waiting(pod: Obj) -> bool:
    return not (bound(pod) or leaving(pod) or ended(pod))


def age_order(pod: Obj) -> tuple[str, str]:
    return pod["metadata"]["creationTimestamp"], pod["metadata"]["name"]
