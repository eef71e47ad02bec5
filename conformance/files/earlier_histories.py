"""Turns what formats 1 and 2 stored in English into today's data. Nothing else in the suite reads a sentence."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from pydantic import TypeAdapter

from conformance.devices.shapes import queue_limits
from conformance.files import bundled
from conformance.files.documents import read_yaml
from conformance.model import history as h
from conformance.model.acts import Act, Mark, Verb
from conformance.model.batch import Queue
from conformance.model.resources import DEVICE_MEMORY, vector
from conformance.model.share import Container

Line = dict[str, Any]
_TURNED_AWAY = re.compile(r"(?:pod )?(\S+) (?:was turned away at admission|has no pod): (.*)", re.DOTALL)
_FIELDS = {
    "name": r"(?P<name>\S+)",
    "names": r"(?P<names>[^\s,]+(?:, [^\s,]+)*|)",
    "node": r"(?P<node>\S+)",
    "device": r"(?P<device>a card|\S+)",
    "kind": r"(?P<kind>.+)",
    "amount": r"(?:(?P<amount>-?\d{1,18})|N)",
    "asks": r"(?: for .*)?",
    "in_namespace": r"(?: in namespace (?P<namespace>\S+))?",
}
_NOTES = {"the refill probe was skipped": Verb.SKIP_PROBE, "the refill probe asked for nothing more": Verb.END_PROBE}
_ACTIONS = {
    "create": Verb.CREATE_OBJECT,
    "apply": Verb.APPLY_OBJECT,
    "delete": Verb.DELETE_OBJECT,
    "force-delete": Verb.FORCE_DELETE_OBJECT,
    "evict": Verb.EVICT_OBJECT,
    "scale-to-zero": Verb.SCALE_TO_ZERO,
    "finish": Verb.EXIT_CONTAINERS,
    "fail": Verb.EXIT_CONTAINERS,
}


def reader(version: int) -> Callable[[Line], Iterator[Line]]:
    """It takes the lines of one history, in their order."""
    first = _FirstVersion()
    return _with_acts if version == 2 else lambda line: chain.from_iterable(map(_with_acts, first.upgraded(line)))


def _with_acts(line: Line) -> Iterator[Line]:
    act = {"event": "Act", "at": line.get("at", 0)}
    match line["event"]:
        case "Step":
            yield act | _fields(line["text"])
        case "Scripted":
            yield act | {"verb": Verb.PLAY, "source": line["line"]}
        # These ends and this beginning had no step of their own.
        case "FaultEnded" if line.get("fault") in ("cut-off", "lag"):
            yield from (act | {"verb": "reconnect" if line["fault"] == "cut-off" else "catch-up"}, line)
        case "FaultBegan" if line.get("fault") == "write" and (begin := _write_fault(line))["verb"] == "spoil-write":
            yield from (line, act | begin)
        case "FaultEnded" if line.get("fault") == "write":
            begin = _write_fault(line)
            yield from (act | begin | {"verb": f"end-{begin['verb']}"}, line)
        case "FaultEnded" if line.get("fault") == "failed-allocate":
            yield from (act | {"verb": "end-fail-allocate", "node": line["subject"]}, line)
        case "FaultBegan" if line.get("fault") == "failed-allocate":
            yield from (line, act | {"verb": "fail-allocate", "node": line["subject"]})
        case "Note":
            yield line
            yield from (act | {"verb": verb} for words, verb in _NOTES.items() if words in line["text"])
        case _:
            yield line


def _write_fault(line: Line) -> Line:
    """Its subject is the sentence of its step, or else a point of `explore`."""
    fields = _fields(line["subject"])
    return fields | {"verb": "spoil-write"} if fields["verb"] is Verb.OTHER else fields


class _FirstVersion:
    """Version 1 has only the lab's word for some facts. This gives them the events that they have in version 2."""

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


def upgraded_action(line: Line) -> Iterator[Line]:
    """For a line of `actions.jsonl`."""
    what, containers = line.pop("what"), line.pop("containers", ())
    yield {**line, "event": "Act", "verb": _ACTIONS[what], "names": containers, "amount": int(what == "fail")}


def with_vectors(line: Line, before: Sequence[h.Event]) -> Line:
    """A quota was a number of MiB, and a queue counted pods of one share."""
    if line["event"] == "QuotaSet":
        return line | {"limit": vector(DEVICE_MEMORY, line["memory"])}
    if line["event"] == "QueueSet" and line["queue"]:
        nodes = [event.hardware for event in before if isinstance(event, h.Inventory) and event.hardware]
        if not nodes:
            raise ValueError("it has a queue before any node")
        return line | {"queue": queue_limits(TypeAdapter(Queue).validate_python(line["queue"]), nodes[0])}
    return line


def with_asks(events: list[h.Event]) -> list[h.Event]:
    """What a pod asked for is taken from the event that shows it next. A Deployment's pod has a longer name."""
    asks: dict[tuple[Verb, str], tuple[Container, ...]] = {}
    for index in reversed(range(len(events))):
        match events[index]:
            case h.PodCreated(_, name, containers) | h.Denied(_, name, containers):
                asks[Verb.SUBMIT, name] = asks[Verb.DEPLOY, name.rsplit("-", 2)[0]] = containers
            case Act(verb, name) as act if (verb, name) in asks:
                events[index] = replace(act, containers=asks.pop((verb, name)))
    return events


def mark_of(text: str) -> Mark:
    """For a line of an outline."""
    match text.split():
        case ["outcome", what, *name]:
            return Mark(outcome=h.Expect(what), name="".join(name))
        case ["fault", fault, "begins"]:
            return Mark(begins=h.Disruption(fault))
        case ["fault", fault, "ends"]:
            return Mark(ends=h.Disruption(fault))
    return Mark(act=Verb.PLAY) if text == "steps that the case makes up" else Mark.of(Act(**_fields(text)))


def _fields(text: str) -> Line:
    for verb, pattern in _patterns().items():
        if found := pattern.fullmatch(text):
            fields = {key: value for key, value in found.groupdict().items() if value}
            return {**fields, "verb": verb, "names": tuple(re.findall(r"[^\s,]+", fields.get("names", "")))}
    return {"verb": Verb.OTHER, "name": text}


@cache
def _patterns() -> dict[Verb, re.Pattern[str]]:
    sentences = read_yaml(bundled.FIXTURES / "earlier-steps.yaml")
    return {
        Verb(verb): re.compile(re.sub(r"\\{(\w+)\\}", lambda field: _FIELDS[field[1]], re.escape(text)), re.DOTALL)
        for verb, text in sentences.items()
    }
