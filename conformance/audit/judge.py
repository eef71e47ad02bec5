"""From a history to a verdict."""

from collections.abc import Iterator

from conformance.audit.expectations import Doubt, check_bind, check_controls, check_expectation
from conformance.audit.grants import check_promise, check_start
from conformance.audit.slices import check_capacity, check_destroyed
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.grant import describe
from conformance.model.verdict import Breach, Judgement, Verdict, Violation

_OUTAGES = {h.Fault.POWER_CUT, h.Fault.KUBELET_RESTART}
_UNFORESEEABLE = _OUTAGES | {h.Fault.NODE_CHANGE, h.Fault.FAILED_ALLOCATE}


def judge(history: h.History) -> Judgement:
    state = State()
    findings: list[Violation | Doubt] = []
    for event in history:
        if trouble := _trouble(event, state):
            return Judgement(Verdict.ERROR, trouble)
        state.apply(event)
        findings += _check(event, state)
    findings += check_capacity(history, state)
    findings += check_controls(history, state)

    violations = _distinct([finding for finding in findings if isinstance(finding, Violation)])
    ours = [v for v in violations if _of_a_swap(v) and state.guessed.intersection(v.pods)]
    if ours:
        return Judgement(Verdict.ERROR, f"our device plugin had to guess the pod, and then {ours[0].message}")
    if violations:
        return Judgement(Verdict.FAIL, "\n".join(violation.message for violation in violations[:3]), violations)
    if declined := next((event for event in history if isinstance(event, h.Declined)), None):
        return Judgement(Verdict.UNSUPPORTED, declined.reason, reason=declined.code)
    if findings:
        return Judgement(Verdict.ERROR, findings[0].message)
    if not any(isinstance(event, h.Finished) for event in history):
        return Judgement(Verdict.ERROR, "the trial did not run to its end")
    if not any(isinstance(event, h.Expected) for event in history):
        return Judgement(Verdict.ERROR, "the trial expected nothing")
    return Judgement(Verdict.PASS)


def _of_a_swap(violation: Violation) -> bool:
    """Whether a device plugin could cause this by taking one pod for another."""
    refused_by_plugin = violation.kind is Breach.REJECTED and "rpc error" in violation.message
    return refused_by_plugin or violation.kind is Breach.BROKEN_PROMISE


def _trouble(event: h.Event, before: State) -> str | None:
    if isinstance(event, h.Trouble):
        return event.message
    if isinstance(event, h.NodeSeen) and not event.ready:
        was = before.nodes.get(event.node)
        if was and was.ready and not before.faults_on(event.node, event.at, event.at) & _OUTAGES:
            return f"{event.node} went NotReady unplanned at {event.at:.1f} s; the machine may be overloaded"
    return None


def _check(event: h.Event, state: State) -> Iterator[Violation | Doubt]:
    match event:
        case h.ContainerStarted():
            yield from check_start(event, state)
        case h.Promised(uid):
            yield from check_promise(state.pods[uid], event.at)
        case h.SliceDestroyed():
            yield from check_destroyed(event, state)
        case h.PodSeen():
            yield from _check_admission(event, state)
            yield from check_bind(event, state)
        case h.Expected():
            yield from check_expectation(event, state)
        case h.Crashed(component, status, log):
            yield Violation(Breach.CRASHED, event.at, f"{component} exited with status {status}; its log ends:\n{log}")
        case h.FaultEnded(fault, subject, fired=False):
            yield Doubt(f"the fault never fired: {fault}, {subject}")


def _check_admission(seen: h.PodSeen, state: State) -> Iterator[Violation]:
    pod = state.pods[seen.uid]
    for_devices = seen.reason == "UnexpectedAdmissionError" or (seen.reason.startswith("OutOf") and "/" in seen.reason)
    if seen.phase != "Failed" or not for_devices or pod.ended_at != seen.at or seen.terminating:
        return
    if state.faults_on(seen.node, pod.bound_at or seen.at, seen.at) & _UNFORESEEABLE:
        return
    promised = tuple(pod.held(at_most=True))
    message = (
        f"pod {pod.name} was bound to {seen.node} for {describe(promised) if promised else pod.asks}, "
        f"and the kubelet rejected it: {seen.reason}: {seen.message}"
    )
    yield Violation(Breach.REJECTED, seen.at, message, (pod.uid,), tuple(part.device for part in promised))


def _distinct(violations: list[Violation]) -> tuple[Violation, ...]:
    """One violation for each kind and pod. A bad placement is dropped where the harm that it did was seen too."""
    first: dict[tuple[Breach, tuple[str, ...]], Violation] = {}
    for violation in sorted(violations, key=lambda violation: violation.at):
        first.setdefault((violation.kind, violation.pods), violation)
    harmed = {uid for kind, uids in first if kind is not Breach.PLACED_WITHOUT_ROOM for uid in uids}
    return tuple(v for v in first.values() if v.kind is not Breach.PLACED_WITHOUT_ROOM or v.pods[0] not in harmed)
