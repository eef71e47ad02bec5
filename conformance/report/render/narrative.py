"""A history in words."""

from collections.abc import Iterator

from conformance.model import history as h
from conformance.model.acts import Act, steps_in
from conformance.model.grant import describe


def steps(history: h.History, until: float = float("inf")) -> list[tuple[float, str]]:
    """What the case did."""
    return [(act.at, str(act)) for act in steps_in(history) if act.at <= until]


def words(history: h.History) -> list[tuple[float, str]]:
    """What the scheduler and the kubelet said of each pod, each saying once."""
    names, first = _names(history), dict[str, float]()
    for event in history:
        if isinstance(event, h.PodSeen):
            if event.words:
                first.setdefault(f"{event.scheduler} on {names[event.uid]}: {event.words}", event.at)
            if event.reason and event.message:
                first.setdefault(f"kubelet on {names[event.uid]}: {event.reason}: {event.message}", event.at)
    return [(at, said) for said, at in first.items()]


def events(history: h.History) -> Iterator[tuple[float, str]]:
    """The steps, and between them what came of them."""
    names, told = _names(history), set[str]()
    for event in history:
        match event:
            case Act(verb) if verb.sentence:
                yield event.at, str(event)
            case h.PodSeen(uid):
                fates = [f"is bound to {event.node}"] * bool(event.node) + ["is gone"] * event.gone
                fates += [f"has {event.phase.lower()}"] * (event.phase in ("Succeeded", "Failed"))
                yield from ((event.at, f"  {names[uid]} {fate}") for fate in fates if uid + fate not in told)
                told.update(uid + fate for fate in fates)
            case h.Promised(uid, promise):
                yield event.at, f"  {names[uid]} is promised {'; '.join(map(describe, promise.grants)) or 'nothing'}"
            case h.ContainerStarted(_, uid, container, _, grant):
                yield event.at, f"  {names[uid]} starts {container} with {describe(grant)}"
            case h.Eviction(uid, component):
                yield event.at, f"  {component} evicts {names[uid]}"
            case h.SliceMade(node, name):
                yield event.at, f"  slice {name} is made on {node}"
            case h.SliceDestroyed(node, name):
                yield event.at, f"  slice {name} is destroyed on {node}"
            case h.FaultBegan(fault, subject):
                yield event.at, f"  fault begins: {fault}, {subject}"
            case h.FaultEnded(fault, subject):
                yield event.at, f"  fault ends: {fault}, {subject}"
            case h.Written(component, method, resource, name, status, fault) if fault or status >= 400:
                yield event.at, f"  {component}: {method} {resource} {name}: {status} {fault}".rstrip()
            case h.Staged():
                yield event.at, "  the situation of the upstream report is in place"
            case h.Interrupted():
                yield event.at, "  the run is interrupted"
            case h.Crashed(component, status):
                yield event.at, f"  {component} exits with status {status}"


def _names(history: h.History) -> dict[str, str]:
    return {event.uid: event.name for event in history if isinstance(event, h.PodCreated)}
