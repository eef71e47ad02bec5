"""A point: one fault at one of the target's writes. `conformance explore` tries each in turn."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, dropwhile
from typing import Self

from conformance.faults.writes import AtProxy
from conformance.model import history as h
from conformance.model.acts import fault_verb
from conformance.model.errors import UsageError
from conformance.proxy.traffic import STAND_IN
from conformance.proxy.writes import Interception, InterceptionKind, Write

_KINDS = (InterceptionKind.REFUSE, InterceptionKind.LOSE_REPLY, InterceptionKind.KILL)
_SPELLING = re.compile(rf"({'|'.join(_KINDS)}):([^:]+):([A-Z]+):([^:]+):([1-9]\d*)")


@dataclass(frozen=True)
class Point:
    kind: InterceptionKind
    component: str
    method: str
    resource: str
    number: int
    """Which of that component's writes of this sort, from 1. Names are left out, as some are random."""

    def __str__(self) -> str:
        return f"{self.kind}:{self.component}:{self.method}:{self.resource}:{self.number}"

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _SPELLING.fullmatch(text)):
            raise UsageError(f"{text}: expected a point such as refuse:extender:POST:pods/binding:1")
        return cls(InterceptionKind(match[1]), match[2], match[3], match[4], int(match[5]))


class FaultAtPoint(AtProxy):
    """The write that the point names is refused, loses its reply, or has its sender killed. It must come."""

    begins = fault_verb("spoil-write", "spoil a write of the target's: {name}")

    @contextmanager
    def inject(self, point: Point) -> Iterator[None]:
        seen = count(1)

        def matches(write: Write) -> bool:
            alike = (write.component, write.method, write.resource) == (point.component, point.method, point.resource)
            return alike and next(seen) == point.number

        with self.disrupting(str(point)):
            self.recorder.record(self.act(self.begins, name=str(point)))
            self.target.proxy.traffic.faults.append(
                Interception(str(point), matches, point.kind, kill=self.target.restart)
            )
            yield
            self.recorder.record(self.act(self.ends, name=str(point)))


def points_in(history: h.History) -> list[Point]:
    """Each kind of fault at each write of the running target. The body's last writes fall in the probe."""
    body = dropwhile(lambda event: not isinstance(event, h.CaseBegan), history)
    numbers: Counter[tuple[str, str, str]] = Counter()
    writes = []
    for event in body:
        if isinstance(event, h.Written) and event.component != STAND_IN:
            sort = (event.component, event.method, event.resource)
            numbers[sort] += 1
            writes.append((*sort, numbers[sort]))
    return [Point(kind, *write) for kind in _KINDS for write in writes]
