"""Turns a wait that ended badly into a violation, once the history shows that the wait was fair."""

from collections.abc import Iterator
from dataclasses import dataclass

from conformance.audit.fit import placements
from conformance.audit.state import PodState, State
from conformance.model import history as h
from conformance.model.grant import describe
from conformance.model.verdict import Breach, Violation

_PLAIN = {
    h.Expect.UNDISTURBED: Breach.DISTURBED,
    h.Expect.ANNOTATION: Breach.DISTURBED,
    h.Expect.RECORD: Breach.BROKEN_PROMISE,
    h.Expect.SLICE_COUNT: Breach.WRONG_CAPACITY,
    h.Expect.ACCEPTED: Breach.STARVED,
}


@dataclass(frozen=True)
class Doubt:
    """A reason why the trial proves nothing."""

    message: str


def check_expectation(expected: h.Expected, state: State) -> Iterator[Violation | Doubt]:
    if expected.met:
        if expected.what is h.Expect.WAITS and state.room_for((pod := state.pods[expected.uid]).containers, must=True):
            yield Doubt(f"pod {pod.name} ({pod.asks}) was expected to wait, but there was room for it")
        return
    if expected.what in _PLAIN:
        yield Violation(_PLAIN[expected.what], expected.at, expected.detail, (expected.uid,) if expected.uid else ())
        return
    pod = state.pods[expected.uid]
    if expected.what is h.Expect.RUNS:
        yield _did_not_run(expected, pod, state)
    elif pod.bound_at is not None and expected.what is not h.Expect.ANSWERED:
        yield _did_not_wait(pod, state)
    else:
        message = f"pod {pod.name} ({pod.asks}) was neither placed nor refused in {expected.at - expected.since:.1f} s"
        yield Violation(Breach.NO_ANSWER, expected.at, message + _last_words(pod, expected), (pod.uid,))


def _did_not_run(expected: h.Expected, pod: PodState, state: State) -> Violation | Doubt:
    if pod.bound_at is not None:
        said = f"{pod.seen.reason}: {pod.seen.message}" if pod.seen.reason else f"its phase is {pod.seen.phase}"
        message = f"pod {pod.name} ({pod.asks}) was bound to {pod.seen.node} and never ran; {said}"
        # A missing ConfigMap is the target's doing. Anything else past the bind is the node's, and so ours.
        if pod.seen.reason == "CreateContainerConfigError":
            return Violation(Breach.STARVED, expected.at, message, (pod.uid,))
        return Doubt(message)
    nodes = state.room_for(pod.containers, must=True)
    if not nodes:
        return Doubt(f"pod {pod.name} ({pod.asks}) was expected to run, but nothing shows that it had to fit")
    node = nodes[0]
    if any(w.fault in (h.Fault.TARGET_DOWN, h.Fault.CUT_OFF) and w.ended > expected.at for w in state.windows):
        return Doubt(f"pod {pod.name} was expected to run while the case kept the target from working")
    if any((other.ended_at or 0) > (expected.since + expected.at) / 2 for other in state.pods_on(node)):
        return Doubt(f"the room for pod {pod.name} may have come only shortly before the deadline")
    share = next((container.share for container in pod.containers if container.share), None)
    room = next(placements(share, state.hardware[node], state.held_on(node, at_most=True), must=True)) if share else ()
    devices = tuple(part.device for part in room)
    message = (
        f"pod {pod.name} has waited {expected.at - expected.since:.1f} s although {describe(room) if room else 'room'} "
        f"on {node} has been free {_since(devices, node, state)}"
    )
    return Violation(Breach.STARVED, expected.at, message + _last_words(pod, expected), (pod.uid,), devices)


def _since(devices: tuple[str, ...], node: str, state: State) -> str:
    former = [
        (pod.ended_at, pod.name, pod.seen.phase.lower() if pod.seen.phase != "Running" else "was removed")
        for pod in state.pods_on(node)
        if pod.ended_at is not None and any(part.device in devices for part in pod.held(at_most=True))
    ]
    if not former:
        return "all along"
    at, name, fate = max(former)
    return f"since {name} {'was removed' if fate == 'pending' else fate} at {at:.1f} s"


def check_bind(seen: h.PodSeen, state: State) -> Iterator[Violation]:
    """A pod that had to wait stays unplaced for as long as there is no room, and not only while it is watched."""
    pod = state.pods[seen.uid]
    if pod.had_to_wait and pod.bound_at == seen.at and isinstance(finding := _did_not_wait(pod, state), Violation):
        yield finding


def _did_not_wait(pod: PodState, state: State) -> Violation | Doubt:
    node = pod.seen.node
    if node not in state.hardware or state.fits_on(node, pod.containers, must=False, but=pod.uid):
        return Doubt(f"pod {pod.name} ({pod.asks}) was expected to wait, but there was room for it on {node}")
    others = [other for other in state.pods_on(node) if other.holds and other is not pod]
    holders = "; ".join(f"pod {other.name} holds {describe(tuple(other.held(at_most=False)))}" for other in others)
    quota = f" within the quota of {state.quota} MiB" if state.quota is not None else ""
    message = f"pod {pod.name} ({pod.asks}) was placed on {node}, which had no room for it{quota}"
    devices = tuple(part.device for part in pod.held(at_most=True))
    at = pod.bound_at or 0.0
    return Violation(Breach.PLACED_WITHOUT_ROOM, at, message + (f": {holders}" if holders else ""), (pod.uid,), devices)


def _last_words(pod: PodState, expected: h.Expected) -> str:
    if pod.seen.gated:
        return "\nit is still behind a scheduling gate"
    if pod.seen.words:
        return f"\n{pod.seen.scheduler} last said: {pod.seen.words}"
    return f"\n{pod.seen.scheduler} said nothing" + (f"\n{expected.detail}" if expected.detail else "")


def check_controls(history: h.History, final: State) -> Iterator[Doubt]:
    """A dead scheduler refuses too, so a pod of the case that had to wait must be seen to run, or be deleted."""
    for event in history:
        if isinstance(event, h.ProbeBegan):
            return
        if isinstance(event, h.Expected) and event.what is h.Expect.WAITS and final.pods[event.uid].waiting:
            yield Doubt(f"the case never made room for pod {final.pods[event.uid].name}, so its wait proves nothing")
