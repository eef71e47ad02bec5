"""Gangs, priorities and queues, as a case speaks of them."""

from dataclasses import KW_ONLY, dataclass, field, replace

from conformance.model.resources import Resources, loosest
from conformance.model.share import Share

PRIORITIES = range(4)
"""An ordinary pod has the lowest."""


@dataclass(frozen=True)
class Gang:
    """Pods that are of use only together."""

    name: str
    size: int
    _: KW_ONLY
    optional: int = 0
    """How many of them it can do without."""

    @property
    def minimum(self) -> int:
        return self.size - self.optional


@dataclass(frozen=True)
class Queue:
    """A tenant's part of the cluster, counted in pods of one `share`."""

    name: str
    share: Share
    _: KW_ONLY
    guarantee: int = 0
    """So many are its own. What it leaves idle, others may borrow."""
    limit: int | None = None
    """The most that it may hold, with what it borrows and what its children hold."""
    parent: str = ""
    """A queue with children has no pods of its own."""


@dataclass(frozen=True)
class QueueLimits:
    """A queue as a history has it."""

    name: str
    share: Share = field(compare=False)
    """The share of the pods in which its amounts were counted. Targets differ on what any other is charged."""
    guarantee: Resources
    limit: Resources
    parent: str = ""

    def or_looser(self, earlier: "QueueLimits | None") -> "QueueLimits":
        """What holds until the target has heard of the change."""
        earlier = earlier or self
        guarantee = tuple((name, min(own, dict(earlier.guarantee).get(name, 0))) for name, own in self.guarantee)
        return replace(self, guarantee=guarantee, limit=loosest([self.limit, earlier.limit]))


@dataclass(frozen=True, kw_only=True)
class Terms:
    """On what terms a batch pod competes for devices."""

    gang: Gang | None = None
    priority: int = 0
    queue: str = ""
    protected: bool = False
    """Whether it is marked as never to be preempted."""

    def __str__(self) -> str:
        said = {
            f"of gang {self.gang and self.gang.name}": self.gang,
            f"in queue {self.queue}": self.queue,
            f"at priority {self.priority}": True,
            "protected": self.protected,
        }
        return ", ".join(words for words, applies in said.items() if applies)
