"""What a trial did to Kubernetes objects. A reproducer is made from it, and no verdict."""

from dataclasses import dataclass
from typing import Any, Literal

Verb = Literal["create", "apply", "delete", "force-delete", "evict", "scale-to-zero", "finish", "fail"]


@dataclass(frozen=True)
class Action:
    at: float
    """On the clock of the trial's history."""
    what: Verb
    kind: str
    name: str
    namespace: str = ""
    manifest: dict[str, Any] | None = None
    """As it was submitted, before any webhook."""
    containers: tuple[str, ...] = ()
    """Those that were made to exit."""
