"""Gangs, priorities and queues, as a case speaks of them."""

from dataclasses import KW_ONLY, dataclass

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

    def __str__(self) -> str:
        limit = "no limit" if self.limit is None else f"a limit of {self.limit}"
        below = f", below {self.parent}" if self.parent else ""
        return f"queue {self.name} with a guarantee of {self.guarantee} and {limit}, in pods for {self.share}{below}"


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
