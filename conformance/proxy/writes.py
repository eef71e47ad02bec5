"""A component's write to the API, and the faults that can befall it."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self


@dataclass(frozen=True)
class Write:
    component: str
    method: str
    resource: str
    """Such as `pods` or `pods/binding`."""
    name: str
    body: bytes
    namespace: str = ""

    @classmethod
    def of(cls, component: str, method: str, path: str, body: bytes) -> Self:
        parts = path.strip("/").split("/")
        parts = parts[2 if parts[0] == "api" else 3 :]
        namespace = ""
        if len(parts) > 2 and parts[0] == "namespaces":
            _, namespace, *parts = parts
        resource, name, *below = [*parts, ""] if len(parts) == 1 else parts or ["", ""]
        return cls(component, method, "/".join([resource, *below]), name, body, namespace)

    @property
    def routine(self) -> bool:
        """Whether it carries no decision: an event, a lease renewal or an access review."""
        return self.resource in ("events", "leases") or self.resource.endswith("reviews")

    @property
    def evicts(self) -> bool:
        """Whether it deletes or evicts one pod."""
        return bool(self.name) and (self.method, self.resource) in (("DELETE", "pods"), ("POST", "pods/eviction"))

    def json(self) -> Any:
        """The body, or an empty dict where it is protobuf."""
        try:
            return json.loads(self.body)
        except ValueError:
            return {}

    def binds(self, pod: str) -> bool:
        if self.resource == "bindings":
            return f'"{pod}"'.encode() in self.body or bytes([len(pod)]) + pod.encode() in self.body
        return self.resource == "pods/binding" and self.name == pod


class InterceptionKind(StrEnum):
    HOLD = "hold"
    """The write waits until it is let go, and is dropped if its sender dies."""
    REFUSE = "refuse"
    LOSE_REPLY = "lose-reply"
    """The write takes effect, and its sender is told that it timed out."""
    KILL = "kill"
    """The write takes effect, and its sender is killed before it hears so."""


@dataclass(eq=False)
class Interception:
    subject: str
    """Names it in the history."""
    matches: Callable[[Write], bool]
    kind: InterceptionKind
    once: bool = True
    reads: bool = False
    """Whether it is for a get or a list, and so for no write."""
    kill: Callable[[str], None] = lambda component: None
    began: Callable[[], None] = lambda: None
    """Called when a write matches, for a fault that counts as in force only from then."""
    claimed: bool = False
    fired: threading.Event = field(default_factory=threading.Event)
    let_go: threading.Event = field(default_factory=threading.Event)

    def claims(self, write: Write) -> bool:
        if (self.once and self.claimed) or self.reads != (write.method == "GET") or not self.matches(write):
            return False
        self.claimed = True
        self.began()
        return True
