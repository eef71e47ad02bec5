"""Queues: each has a hard limit, and a guarantee beyond which it only borrows.

What a queue holds is added up from its pods at each decision, so there is no counter to refund.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conformance.reference.batch.jobs import term
from conformance.reference.kube import Obj
from conformance.reference.ledger import Ledger, NoRoomError

_SOURCE = "/api/v1/namespaces/kube-system/configmaps?fieldSelector=metadata.name=reference-queues"


@dataclass(frozen=True)
class Queue:
    """Its amounts are Neuron cores, MIG memory slices, MiB or whole cards."""

    name: str
    guarantee: int
    limit: int | None
    parent: str


class Queues:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.known: dict[str, Queue] = {}

    def refresh(self) -> None:
        written = (entry for each in self.ledger.api.items(_SOURCE) for entry in each.get("data", {}).items())
        self.known = {name: Queue(name, **json.loads(text)) for name, text in written}

    def line(self, name: str) -> Iterator[Queue]:
        """The queue and its ancestors."""
        while name in self.known:
            yield (queue := self.known[name])
            name = queue.parent

    def charge(self, pod: Obj) -> int:
        """Every card counts, and every part of one."""
        return sum(len(use.units) or use.memory or 1 for uses in self.ledger.record(pod) for use in uses)

    def used(self, queue: Queue, holders: Sequence[Obj]) -> int:
        return sum(self.charge(pod) for pod in holders if queue in self.line(term(pod, "queue")))

    def check(self, name: str, holders: Sequence[Obj]) -> None:
        """Raises NoRoomError unless the queue may have these holders. It concerns no other queue."""
        if name and name not in self.known:
            raise NoRoomError(f"there is no queue {name}")
        for queue in self.line(name):
            if not self.allows(queue, self.used(queue, holders)):
                raise NoRoomError(f"queue {queue.name} is at its limit")

    def allows(self, queue: Queue, used: int) -> bool:
        return queue.limit is None or used <= queue.limit

    def within_guarantee(self, name: str, holders: Sequence[Obj]) -> bool:
        """A pod in no queue has no guarantee."""
        return name in self.known and self.used(self.known[name], holders) <= self.known[name].guarantee

    def borrowed(self, pod: Obj, holders: Sequence[Obj]) -> bool:
        """Whether its queue, with these holders, has more than is its own."""
        queue = self.known.get(term(pod, "queue"))
        return queue is None or self.used(queue, holders) > queue.guarantee
