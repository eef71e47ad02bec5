"""The steps of a trial that kubectl cannot take: faults, and changes of hardware."""

from conformance.model import history as h
from conformance.model.acts import EXPECTATIONS, Act, Verb, steps_in

# Any other step is taken for a fault, so that a new one is never passed over in silence.
_OF_KUBECTL = {
    *(Verb.SUBMIT, Verb.DEPLOY, Verb.SUPPLY_CONFIG, Verb.FINISH, Verb.FAIL, Verb.CRASH, Verb.CRASH_LOOP, Verb.END),
    *(Verb.DELETE, Verb.FORCE_DELETE, Verb.EVICT, Verb.DELETE_NAMESPACE, Verb.DELETE_ALL, Verb.DELETE_OTHERS),
    *(Verb.SET_QUOTA, Verb.LIFT_QUOTA, Verb.SET_IDLE_QUOTA, Verb.DELETE_IDLE_QUOTA, Verb.SET_QUEUES, Verb.DELETE_QUEUE),
    *(Verb.AWAIT_REPLACEMENT, Verb.PROBE, *EXPECTATIONS),
}


def case_began(history: h.History) -> float:
    return next((event.at for event in history if isinstance(event, h.CaseBegan)), 0.0)


def manual_steps(history: h.History) -> list[Act]:
    began = case_began(history)
    return [act for act in steps_in(history) if act.at >= began and not (act.verb.kubectl or act.verb in _OF_KUBECTL)]
