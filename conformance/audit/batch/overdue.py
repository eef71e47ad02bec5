"""Required actions that a quiet cluster has not taken, each under the rule that best describes its circumstances."""

from dataclasses import replace

from conformance.audit.batch.demands import gangs, terms_of, waiting
from conformance.audit.batch.required_actions import RequiredAction, progress_timeout, required_actions
from conformance.audit.findings import Findings
from conformance.audit.queues import queue_and_ancestors, tenants, under_limits
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.verdict import Breach, Violation

_OF_THE_TARGET = (h.Disruption.WRITE, h.Disruption.TARGET_DOWN, h.Disruption.CUT_OFF)


def quiet_for_long_enough(expected: h.Expected, state: State) -> bool:
    return expected.at - max(expected.since, state.changed_at, state.disturbed_at) >= progress_timeout(state)


def actions_taken(expected: h.Expected, state: State) -> Findings:
    """A quiet cluster has taken every required action."""
    if expected.what is h.Expect.PROGRESS and quiet_for_long_enough(expected, state):
        # A pod that was made by hand may wait for a reason that the history does not show.
        owed = (action for action in required_actions(state) if action.remedy == "roll back" or not state.attended)
        yield from (replace(_violation(action, expected, state), rule=_rule_for(action, state)) for action in owed)


def _rule_for(action: RequiredAction, state: State) -> str:
    demand, pods = action.demand, list(state.pods.values())
    began = min(pod.created_at for pod in (demand.gang.members if demand.gang else demand.pods))
    faulted = any(w.fault in _OF_THE_TARGET and w.ended >= began for w in state.windows)
    others = [gang for gang in gangs(state) if not demand.gang or gang.members is not demand.gang.members]
    if action.remedy == "reclaim":
        return "queue-reclaims"
    if action.remedy == "preempt":
        return "room-not-stranded" if faulted else "preemptor-runs"
    if gang := demand.gang:
        circumstances = {
            "gang-takes-replacement": gang.was_whole,
            "gang-recovers": faulted,
            "gangs-take-turns": any(other.placed or other.was_whole for other in others),
            "gang-all-or-nothing": action.remedy == "roll back",
        }
        return next((rule for rule, present in circumstances.items() if present), "gang-starts")
    queues = list(queue_and_ancestors(demand.terms.queue, state))
    holders = [pod for pod in pods if pod.holds]
    other_queue_waits = any(other.terms.queue not in ("", demand.terms.queue) for other in waiting(state))
    circumstances = {
        "room-not-stranded": any(pod.evicted_at or (pod.ending and terms_of(pod).priority) for pod in pods),
        "gang-gives-back": bool(others),
        "queue-wakes": any(state.queues[queue.name][-1].at > began for queue in queues),
        "queue-refunded": any(pod.ended_at for queue in queues for pod in tenants(queue, pods, state)),
        "queues-independent": other_queue_waits or any(state.queue(name) is None for name in state.queues),
        "queue-exact-fit": under_limits(demand.terms.queue, demand.first.charge, holders, state) == demand.count,
    }
    return next((rule for rule, present in circumstances.items() if present), "idle-device-lent")


def _violation(action: RequiredAction, expected: h.Expected, state: State) -> Violation:
    demand, quiet = action.demand, f"{expected.at - max(state.changed_at, state.disturbed_at):.0f} quiet seconds"
    uids, names = tuple(pod.uid for pod in demand.pods), ", ".join(pod.name for pod in action.victims)
    if action.remedy == "roll back" and (gang := demand.gang):
        devices = tuple(dict.fromkeys(part.device for pod in demand.pods for part in pod.held(at_most=True)))
        message = (
            f"gang {gang.gang.name} needs {gang.gang.minimum} members, and after {quiet} only {len(demand.pods)} "
            f"are placed, which hold {', '.join(devices)}"
        )
        return Violation(Breach.PARTIAL_GANG, expected.at, message, uids, devices)
    why = {
        "place": "its devices are free" + (" and its queue has room" if demand.terms.queue else ""),
        "preempt": f"it would fit in the place of pods of lower priority: {names}",
        "reclaim": f"its queue is within its guarantee, and it would fit in the place of borrowers: {names}",
    }[action.remedy]
    seen = demand.first.seen
    said = "it is still behind a scheduling gate" if seen.gated else seen.scheduling_message
    last = said if seen.gated else f"{seen.scheduler} last said: {said}" if said else f"{seen.scheduler} said nothing"
    return Violation(Breach.STARVED, expected.at, f"{demand} still waits after {quiet} although {why}\n{last}", uids)
