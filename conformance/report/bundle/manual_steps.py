"""The steps of a trial that kubectl cannot take: faults, and changes of hardware."""

from collections.abc import Iterator

from conformance.model import history as h
from conformance.model.acts import EXPECTATIONS, Act, Verb, steps_in

# Any other step is taken for a fault, so that a new one is never passed over in silence.
_OF_KUBECTL = {
    *(Verb.SUBMIT, Verb.DEPLOY, Verb.SUPPLY_CONFIG, Verb.FINISH, Verb.FAIL, Verb.CRASH, Verb.CRASH_LOOP, Verb.END),
    *(Verb.DELETE, Verb.FORCE_DELETE, Verb.EVICT, Verb.DELETE_NAMESPACE, Verb.DELETE_ALL, Verb.DELETE_OTHERS),
    *(Verb.SET_QUOTA, Verb.LIFT_QUOTA, Verb.SET_IDLE_QUOTA, Verb.DELETE_IDLE_QUOTA, Verb.SET_QUEUES, Verb.DELETE_QUEUE),
    *(Verb.CORDON, Verb.UNCORDON, Verb.TAINT, Verb.UNTAINT, Verb.AWAIT_REPLACEMENT, Verb.PROBE, *EXPECTATIONS),
}
_ENDS = {
    h.Fault.CUT_OFF: "let the target reach the API again, with its watches expired",
    h.Fault.LAG: "let the target's watches catch up",
    h.Fault.WRITE: "end the fault: {}",
}


def case_began(history: h.History) -> float:
    return next((event.at for event in history if isinstance(event, h.CaseBegan)), 0.0)


def manual_steps(history: h.History) -> Iterator[tuple[float, str]]:
    """Some faults begin or end with no step of their own."""
    began, steps = case_began(history), set(map(str, steps_in(history)))
    for event in history:
        match event:
            case Act(verb) if verb.sentence and event.at >= began and verb not in _OF_KUBECTL:
                yield event.at, str(event)
            case h.FaultBegan(h.Fault.FAILED_ALLOCATE, node):
                yield event.at, f"make the device plugin of {node} fail its next Allocate call"
            case h.FaultBegan(h.Fault.WRITE, subject) if subject not in steps:
                yield event.at, f"spoil a write of the target's: {subject}"
            case h.FaultEnded(fault, subject) if fault in _ENDS:
                yield event.at, _ENDS[fault].format(subject)
