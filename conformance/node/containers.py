"""What a container runtime, ours or a real one, tells the lab."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

BEHAVIOUR = "CONFORMANCE_BEHAVIOUR"
"""The environment variable that holds a workload container's `Behaviour`."""
Behaviour = Literal["serve", "linger", "exit"]
"""It runs until it is told to exit or stop; it ignores a stop for its whole grace period; it exits at once."""


@dataclass(frozen=True)
class Delivery:
    """What reaches a container."""

    env: Mapping[str, str] = field(default_factory=dict)
    device_nodes: tuple[str, ...] = ()
    cdi: tuple[str, ...] = ()


class ContainerListener(Protocol):
    def started(self, container_id: str, pod_uid: str, name: str, delivery: Delivery) -> bool:
        """Whether the container is one that ends by itself, for a runtime that runs nothing."""

    def ended(self, container_id: str, exit_code: int) -> None: ...

    def report_harness_error(self, error: Exception) -> None:
        """A bug or a failure of ours on a background thread."""
