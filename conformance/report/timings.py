"""How fast a target was, read from a history. No verdict depends on it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import median

from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.devices.shares import unspelled
from conformance.model import history as h


def starts(history: h.History) -> Iterator[float]:
    """From the creation of each pod that had room and never had to wait, to its first container."""
    waiters, state = _waiters(history), State()
    since: dict[str, float] = {}
    for event in history:
        state.apply(event)
        if isinstance(event, h.PodCreated) and event.uid not in waiters:
            if any(container.share for container in event.containers) and _has_room(state, event.uid):
                since[event.uid] = event.at
        elif isinstance(event, h.ContainerStarted) and event.uid in since:
            began = since.pop(event.uid)
            if _calm(state, began):
                yield event.at - began


def reuses(history: h.History) -> Iterator[float]:
    """From the end of the pod that made room for a waiting one, to the first container of the latter."""
    state = State()
    waiting: set[str] = set()
    since: dict[str, float] = {}
    for event in history:
        state.apply(event)
        if isinstance(event, h.Expected) and event.what is h.Expect.WAITS and event.met:
            waiting.add(event.uid)
        elif isinstance(event, h.PodSeen) and state.pods[event.uid].ended_at == event.at:
            for uid in waiting:
                if state.pods[uid].waiting and _has_room(state, uid):
                    since.setdefault(uid, event.at)
        elif isinstance(event, h.ContainerStarted):
            if event.uid in since and _calm(state, since[event.uid]):
                yield event.at - since[event.uid]
            since.pop(event.uid, None)
            # It may have taken the room that the others were waiting for.
            since = {uid: at for uid, at in since.items() if _has_room(state, uid)}


def typical(seconds: Iterable[float | None]) -> float | None:
    known = [each for each in seconds if each is not None]
    return round(median(known), 3) if known else None


def _has_room(state: State, uid: str) -> bool:
    """A target may refuse a suffix, or charge a quota for a pod that waits. One that does neither is timed too."""
    pod = state.pods[uid]
    if state.quotas:
        state = replace(state, pods={key: each for key, each in state.pods.items() if each.holds or each is pod})
    plain = (replace(c, share=unspelled(c.share)) for c in pod.containers)
    return bool(Room(state, must=True).nodes(Request(tuple(plain), pod.namespace, own=[pod])))


def _waiters(history: h.History) -> set[str]:
    return {event.uid for event in history if isinstance(event, h.Expected) and event.what is h.Expect.WAITS}


def _calm(state: State, since: float) -> bool:
    """A wait that overlaps a fault would time the fault."""
    return all(window.ended < since for window in state.windows)
