"""Whether the history so far shows what a case expects. The lab waits on this, and the audit asks again."""

from conformance.audit.batch.demands import gang_of
from conformance.audit.batch.required_actions import required_actions
from conformance.audit.checks.slices import miscounts
from conformance.audit.pods import PodState
from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.phrases import KubernetesSays


def shown(expected: h.Expected, state: State) -> bool:
    what, pod = expected.what, state.pods.get(expected.uid)
    if denial := state.denials.get(expected.uid):
        return what in (h.Expect.REFUSED, h.Expect.ANSWERED) and not webhook_broke(denial)
    match what:
        case h.Expect.SLICE_COUNT:
            return not miscounts(state)
        case h.Expect.IN_SERVICE:
            return not any(map(state.shut_by_target, state.hardware))
        case h.Expect.LASTS:
            return expected.at - expected.since >= lasting(state)
        case h.Expect.PROGRESS:
            return not required_actions(state)
    return pod is not None and _shown_of(pod, expected, state)


def lasting(state: State) -> float:
    """For how long a lasting state is watched."""
    return state.deadlines.lasting + (2 * state.trial.gang_timeout if state.trial and state.gangs else 0)


def webhook_broke(denial: h.Denied) -> bool:
    return KubernetesSays.WEBHOOK_FAILED in denial.message or KubernetesSays.WEBHOOK_PANICKED in denial.message


def said_no(pod: PodState, what: h.Expect, state: State) -> bool:
    """Whether the pod looks refused. That may yet prove to be a passing state."""
    if not pod.waiting or pod.slipped_past_webhook:
        return False
    # A batch scheduler need not say why a pod waits, and any total is a reason.
    if pod.seen.gated or pod.terms:
        return True
    # A pod that can never run is as well kept out by any scheduler. The books of the devices are the target's alone.
    return pod.seen.refusal == "Unschedulable" and (what is not h.Expect.WAITS or not refused_by_another(pod, state))


def refused_by_another(pod: PodState, state: State) -> str:
    """What refused the pod, if not the target's books of its devices."""
    if state.trial is None:
        return ""
    if state.trial.scheduler not in ("", pod.seen.scheduler):
        return f"{pod.seen.scheduler}, and {state.trial.scheduler} never saw it"
    by_total = any(words in pod.seen.scheduling_message for words in state.trial.total_refusals)
    return "a total over all nodes, so no device's own books were asked" if by_total else ""


def watch_needed(pod: PodState, what: h.Expect, state: State) -> float:
    """For how long a pod that looks refused must stay so. An unregistered node or a held lock looks the same."""
    if pod.terms:
        # Silence may be a bind on its way, so it has to outlast the time that a bind may take.
        gang = gang_of(pod, state)
        unplaced = [each.seen for each in (gang.members if gang else [pod]) if each.waiting]
        refused = all(seen.gated or seen.refusal == "Unschedulable" for seen in unplaced)
        return state.deadlines.dwell if refused else state.deadlines.decide
    if pod.seen.gated:
        # A gate says nothing by itself. Only a pod that waits for room gets a control later: it has to run.
        return state.deadlines.dwell if what is h.Expect.WAITS else state.deadlines.lasting
    # A refusal after the last bind, by a target that has placed a pod since it was last disturbed, is proof enough.
    proved = what is h.Expect.ANSWERED or state.disturbed_at < state.last_bind < (pod.refused_at or 0.0)
    return 0.0 if proved else state.deadlines.dwell


def _next_in_line(pod: PodState, state: State) -> bool:
    """Whether a silent target may have promised it a terminating pod's room, and so have nothing to refuse."""
    ours = state.trial and state.trial.scheduler in ("", pod.seen.scheduler)
    if not (ours and pod.waiting) or pod.seen.refusal or pod.slipped_past_webhook:
        return False
    holders = [each for each in state.pods.values() if each.holds]
    room = Room(state, must=False, holders=[each for each in holders if each.settled_in])
    return any(
        room.on(node, Request.of(pod))
        for node in state.hardware
        if any(each.seen.node == node and not each.settled_in for each in holders)
    )


def _shown_of(pod: PodState, expected: h.Expected, state: State) -> bool:
    what = expected.what
    match what:
        case h.Expect.RUNS:
            return pod.running
        case h.Expect.PLACED | h.Expect.ANSWERED if pod.bound_at is not None:
            return True
        case h.Expect.WAITS | h.Expect.REFUSED | h.Expect.ANSWERED:
            watched = expected.at - expected.since
            if said_no(pod, what, state):
                return watched >= watch_needed(pod, what, state)
            return watched >= state.deadlines.decide and _next_in_line(pod, state)
        case h.Expect.UNDISTURBED:
            return pod.running and pod.holds and not pod.seen.terminating and pod.starts == len(pod.containers)
        case h.Expect.RECORD:
            return pod.promise is not None and not pod.promise.pending and not pod.record_lost
        case h.Expect.ANNOTATION:
            return pod.lost_annotations == ()
        case h.Expect.EVICTS:
            return any((other.evicted_at or 0) > pod.created_at for other in state.pods.values())
        case h.Expect.GANG_RUNS if gang := gang_of(pod, state):
            return not gang.missing and all(member.running for member in gang.placed)
        case h.Expect.GANG_WAITS if gang := gang_of(pod, state):
            return not gang.placed and expected.at - expected.since >= watch_needed(pod, what, state)
        case h.Expect.REMOVED:
            return pod.seen.gone
    return what is h.Expect.ACCEPTED
