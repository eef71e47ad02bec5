"""Version 1 of the history format has only the lab's word for some facts. This gives them their events."""

import re
from collections.abc import Iterator
from typing import Any

Line = dict[str, Any]
_TURNED_AWAY = re.compile(r"(?:pod )?(\S+) (?:was turned away at admission|has no pod): (.*)", re.DOTALL)


class FirstVersion:
    """Turns the lines of one history, in their order, into those of version 2."""

    def __init__(self) -> None:
        self._step = ""
        self._started: set[str] = set()
        self._bound: dict[str, None] = {}
        self._denials = 0

    def upgraded(self, line: Line) -> Iterator[Line]:
        match line:
            case {"event": "Step", "text": text}:
                self._step = text
            case {"event": "ContainerStarted", "uid": uid}:
                self._started.add(uid)
            case {"event": "PodSeen", "uid": uid, "node": node} if node:
                self._bound.setdefault(uid)
            case {"event": "FaultEnded", "fault": fault, "subject": subject, "fired": True} if fault != "node-change":
                yield _beside(line, "Fired", fault=fault, effect="it took effect", subject=subject)
            case {"event": "Expected", "what": "annotation", "uid": uid, "met": met}:
                lost = [] if met else line["detail"].rpartition(" annotation ")[2].split(", ")
                yield _beside(line, "AnnotationsSeen", uid=uid, submitted=[(key, "") for key in lost], found=[])
            case {"event": "Expected", "what": "record", "uid": uid, "met": False, "detail": detail}:
                if detail.endswith("is gone"):
                    yield _beside(line, "RecordLost", uid=uid)
            case {"event": "Expected", "what": "accepted" | "refused" | "answered", "uid": "", "detail": detail} if (
                detail
            ):
                self._denials += 1
                found = _TURNED_AWAY.fullmatch(detail)
                name, message = found.groups() if found else ("", detail)
                line = line | {"uid": f"denied-{self._denials}"}
                yield _beside(line, "Denied", id=line["uid"], name=name, containers=[], message=message)
            case {"event": "Expected", "what": "runs", "uid": uid, "met": met}:
                if self._step.endswith(" to be placed"):
                    line = line | {"what": "placed"}
                elif self._step.endswith(" as fit") and met and uid not in self._started and self._bound:
                    # It waited for any of the pods that fitted to be placed, and named the first of them.
                    line = line | {"what": "placed", "uid": next(reversed(self._bound))}
        yield line


def _beside(line: Line, event: str, **fields: Any) -> Line:
    return {"event": event, "at": line.get("at", 0.0), **fields}
