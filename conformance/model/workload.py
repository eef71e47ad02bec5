"""One of the user's own pods, of which only the shape is known."""

from dataclasses import dataclass

from conformance.model.hardware import Family
from conformance.model.share import Container


@dataclass(frozen=True)
class Workload:
    name: str
    """Such as `deployment-trainer`."""
    family: Family
    containers: tuple[Container, ...]
