"""Turns a wait that ended badly into a violation, once the history shows that the wait was fair."""

from conformance.audit import evidence
from conformance.audit.batch import overdue
from conformance.audit.batch.required_actions import required_actions
from conformance.audit.checks.placement import did_not_wait
from conformance.audit.checks.slices import miscounts
from conformance.audit.findings import Findings, Inconclusive, Observation
from conformance.audit.pods import PodState
from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.devices.fit import placements
from conformance.model import history as h
from conformance.model.acts import describe_asks
from conformance.model.grant import describe
from conformance.model.phrases import KubernetesSays
from conformance.model.verdict import Breach, Harm, Violation

_PLAIN = {
    h.Expect.UNDISTURBED: Breach.DISTURBED,
    h.Expect.ANNOTATION: Breach.DISTURBED,
    h.Expect.RECORD: Breach.BROKEN_PROMISE,
    h.Expect.SLICE_COUNT: Breach.WRONG_CAPACITY,
    h.Expect.ACCEPTED: Breach.STARVED,
    h.Expect.REMOVED: Breach.STARVED,
    h.Expect.IN_SERVICE: Breach.NODE_OUT_OF_SERVICE,
}


def met(expected: h.Expected, state: State) -> Findings:
    """What the case expected shows in the history: a pod that must fit runs, and one that cannot is refused."""
    pod = state.pods.get(expected.uid)
    if evidence.shown(expected, state):
        if pod and expected.what in (h.Expect.WAITS, h.Expect.GANG_WAITS) and _had_to_run(pod, state):
            yield Inconclusive(
                f"pod {pod.name} ({pod.asks}) was expected to wait, but there was room for it", case_does_not_fit=True
            )
        return
    if expected.what is h.Expect.PROGRESS:
        # The rules on gangs, preemption and queues say what is overdue.
        if not overdue.quiet_for_long_enough(expected, state):
            yield Inconclusive(
                f"the cluster never stayed quiet for long enough to judge {required_actions(state)[0].demand}"
            )
        return
    finding = _unmet(expected, state)
    hasty = expected.met and expected.at - expected.since < state.deadlines.decide
    if hasty and isinstance(finding, Violation) and finding.kind in (Breach.STARVED, Breach.NO_ANSWER):
        yield Inconclusive(f"the lab went on before the history showed what it expected: {finding.message}")
    else:
        yield finding


def waits_are_controlled(history: h.History, final: State) -> Findings:
    """A dead scheduler refuses too, so a pod of the case that had to wait must be seen to run, or be deleted."""
    waiting: dict[str, None] = {}
    for event in history:
        match event:
            case h.Expected(h.Expect.WAITS | h.Expect.GANG_WAITS, uid) if uid in final.pods:
                waiting[uid] = None
            case h.Ending(uid):
                waiting.pop(uid, None)
            case h.ProbeBegan():
                break
    # The probe's own deletion of the pod is none of the case's.
    for pod in map(final.pods.__getitem__, waiting):
        if pod.bound_at is None and (pod.ending or pod.waiting):
            yield Inconclusive(f"the case never made room for pod {pod.name}, so its wait proves nothing")


def assertions_hold(asserted: h.Asserted, state: State) -> Findings:
    """An `assert` in a case holds."""
    yield Violation(Breach.ASSERTION, asserted.at, asserted.message)


def _had_to_run(pod: PodState, state: State) -> bool:
    if pod.terms:
        return any(pod in action.demand.pods for action in required_actions(state))
    return bool(Room(state, must=True).nodes(Request.of(pod)))


def _unmet(expected: h.Expected, state: State) -> Observation:
    if denial := state.denials.get(expected.uid):
        return _denied(expected, denial, state)
    if expected.what is h.Expect.LASTS:
        return Inconclusive(f"a lasting state was watched for only {expected.at - expected.since:.1f} s")
    if expected.what in _PLAIN:
        # A pod that has lost an annotation runs on.
        harm = Harm.WRONG_RECORD if expected.what is h.Expect.ANNOTATION else None
        pods = (expected.uid,) if expected.uid else ()
        return Violation(_PLAIN[expected.what], expected.at, _account(expected, state), pods, harm=harm)
    pod = state.pods[expected.uid]
    if pod.terms and not (expected.what is h.Expect.RUNS and pod.holds):
        message = f"pod {pod.name} ({pod.asks}, {pod.terms}): no rule makes the target do what was expected"
        return Inconclusive(f"{message}: {expected.what}", case_does_not_fit=True)
    if expected.what in (h.Expect.RUNS, h.Expect.PLACED):
        return _did_not_run(expected, pod, state)
    if pod.bound_at is not None and expected.what is not h.Expect.ANSWERED:
        return did_not_wait(pod, state)
    return _unanswered(expected, pod, state)


def _account(expected: h.Expected, state: State) -> str:
    if expected.what is h.Expect.SLICE_COUNT:
        return "; ".join(miscounts(state))
    if expected.what is h.Expect.IN_SERVICE:
        shut = "; ".join(f"{node} is still {how}" for node in state.hardware if (how := state.shut_by_target(node)))
        return f"{shut}, although nothing is wrong with it"
    pod = state.pods[expected.uid]
    devices = ", ".join(sorted({part.device for grant in pod.grants.values() for part in grant}))
    match expected.what:
        case h.Expect.UNDISTURBED:
            fate = f"{pod.seen.reason or ('deleted' if pod.seen.terminating else 'restarted')} {pod.seen.message}"
            return f"pod {pod.name} did not keep running on {devices}: {fate.strip()}"
        case h.Expect.ANNOTATION:
            lost = ", ".join(pod.lost_annotations or ())
            return f"pod {pod.name} on {devices} lost another controller's annotation {lost}"
        case h.Expect.RECORD:
            flaw = "is gone" if pod.record_lost or not pod.promise else "leaves a device pending"
            return f"pod {pod.name} runs on {describe(tuple(pod.held(at_most=True)))}, but its record {flaw}"
    return f"pod {pod.name} has ended, but a finalizer still keeps its object: {expected.detail}"


def _denied(expected: h.Expected, denial: h.Denied, state: State) -> Observation:
    who = f"pod {denial.name} ({describe_asks(denial.containers)})"
    if state.hindered_at(denial.at) or state.spoiled(denial):
        return Inconclusive(f"{who} was submitted while the case kept the target from working: {denial.message}")
    if expected.what in (h.Expect.REFUSED, h.Expect.ANSWERED):
        message = f"{who} was not refused: the webhook failed on it: {denial.message}"
        return Violation(Breach.NO_ANSWER, expected.at, message, (denial.id,))
    own_setup = state.trial is not None and state.trial.own_setup
    if own_setup and not Room(state, must=True).nodes(Request(denial.containers, denial.namespace)):
        return Inconclusive(f"{who} was expected to run, but nothing shows that it had to fit", case_does_not_fit=True)
    return Violation(Breach.STARVED, expected.at, f"{who} was turned away at admission: {denial.message}", (denial.id,))


def _unanswered(expected: h.Expected, pod: PodState, state: State) -> Observation:
    who = f"pod {pod.name} ({pod.asks})"
    if excuse := _our_doing(expected, pod, state):
        return excuse
    if pod.slipped_past_webhook:
        message = f"{who} was not refused: the webhook failed on it, and left it to {pod.seen.scheduler}"
        return Violation(Breach.NO_ANSWER, expected.at, message, (pod.uid,))
    if pod.seen.refusal == "Unschedulable" and (other := evidence.refused_by_another(pod, state)):
        return Inconclusive(f"{who} was refused by {other}{_last_words(pod, expected)}")
    if evidence.said_no(pod, expected.what, state) or not pod.waiting:
        return Inconclusive(f"{who} was not watched for long enough to show that it is refused")
    message = f"{who} was neither placed nor refused in {expected.at - expected.since:.1f} s"
    return Violation(Breach.NO_ANSWER, expected.at, message + _last_words(pod, expected), (pod.uid,))


def _did_not_run(expected: h.Expected, pod: PodState, state: State) -> Observation:
    if pod.bound_at is not None:
        said = f"{pod.seen.reason}: {pod.seen.message}" if pod.seen.reason else f"its phase is {pod.seen.phase}"
        fate = "did not start again" if pod.starts else "never ran"
        message = f"pod {pod.name} ({pod.asks}) was bound to {pod.seen.node} and {fate}; {said}"
        # A missing ConfigMap or CDI file is the target's doing. Anything else past the bind is the node's, and so ours.
        if pod.seen.reason == "CreateContainerConfigError" or KubernetesSays.NO_CDI_FILE in pod.seen.message:
            return Violation(Breach.STARVED, expected.at, message, (pod.uid,))
        if _hangs_in_plugin(expected, pod, state):
            message += f", and the kubelet has not admitted it, as when a plugin does not answer\n{expected.detail}"
            return Violation(Breach.STARVED, expected.at, message, (pod.uid,))
        return Inconclusive(message)
    nodes = Room(state, must=True).nodes(Request.of(pod))
    if not nodes or not pod.waiting:
        message = f"pod {pod.name} ({pod.asks}) was expected to run, but nothing shows that it had to fit"
        return Inconclusive(message, case_does_not_fit=pod.waiting)
    node = nodes[0]
    if state.target_hindered:
        return Inconclusive(f"pod {pod.name} was expected to run while the case kept the target from working")
    if excuse := _our_doing(expected, pod, state):
        return excuse
    if any((other.ended_at or 0) > (expected.since + expected.at) / 2 for other in state.pods_on(node)):
        return Inconclusive(f"the room for pod {pod.name} may have come only shortly before the deadline")
    share = next((container.share for container in pod.containers if container.share), None)
    room = next(placements(share, state.hardware[node], state.held_on(node, at_most=True), must=True)) if share else ()
    devices = tuple(part.device for part in room)
    message = (
        f"pod {pod.name} has waited {expected.at - expected.since:.1f} s although {describe(room) if room else 'room'} "
        f"on {node} has been free {_since(devices, node, state)}"
    )
    return Violation(Breach.STARVED, expected.at, message + _last_words(pod, expected), (pod.uid,), devices)


def _hangs_in_plugin(expected: h.Expected, pod: PodState, state: State) -> bool:
    """A kubelet sets no limit to an Allocate call."""
    real = state.trial is not None and ("device plugin", "real") in state.trial.components
    stuck = pod.holds and not pod.seen.admitted and expected.at - (pod.bound_at or 0) >= state.deadlines.kubernetes
    ours = _our_doing(expected, pod, state) or state.faults_on(pod.seen.node, pod.bound_at or 0, expected.at)
    return real and stuck and not ours


def _our_doing(expected: h.Expected, pod: PodState, state: State) -> Inconclusive | None:
    """A write that we held or refused is no failure of the target's to act."""
    if state.target_hindered:
        return Inconclusive(f"an answer for pod {pod.name} was expected while the case kept the target from working")
    halfway = (expected.since + expected.at) / 2
    for window in state.windows:
        if window.fault is not h.Disruption.WRITE or window.fired_at is None:
            continue
        # Whatever hangs may hold a lock, and so stop other pods too.
        hangs = window.blocking and window.ended > halfway
        barred = [other for other in state.pods.values() if other.name == window.pod and other.waiting]
        # The target may keep a pod's share for it between two tries of its bind.
        crowded = window.open and any(
            not Room(state, must=True).nodes(Request(other.containers + pod.containers, pod.namespace))
            for other in barred
        )
        if hangs or (window.fired_at > halfway and (window.pod in ("", pod.name) or crowded)):
            return Inconclusive(f"pod {pod.name} may have been kept waiting by our own fault: {window.subject}")
    return None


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


def _last_words(pod: PodState, expected: h.Expected) -> str:
    if pod.seen.gated:
        return "\nit is still behind a scheduling gate"
    if pod.seen.scheduling_message:
        return f"\n{pod.seen.scheduler} last said: {pod.seen.scheduling_message}"
    return f"\n{pod.seen.scheduler} said nothing" + (f"\n{expected.detail}" if expected.detail else "")
