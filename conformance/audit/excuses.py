"""Our own trouble voids the violations that it could have caused, and no others."""

from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.disruptions import Excuse
from conformance.model.phrases import KubernetesSays
from conformance.model.verdict import Breach, Violation

_OF_SILENCE = {Breach.STARVED, Breach.NO_ANSWER, Breach.CRASHED, Breach.ASSERTION, Breach.PARTIAL_GANG}
"""A sick cluster causes these too, and may be found out only afterwards."""
_OF_DELIVERY = {Breach.WRONG_GRANT, Breach.BROKEN_PROMISE, Breach.OVERCOMMIT, Breach.ILLEGAL_LAYOUT, Breach.SLICE_LOST}


def trouble_in(event: h.Event, before: State) -> h.Trouble | None:
    if isinstance(event, h.Trouble):
        return event
    if isinstance(event, h.NodeSeen) and not event.ready and not event.gone:
        was = before.nodes.get(event.node)
        if was and was.ready and not before.excuses(Excuse.OUTAGE, event.node, event.at, event.at):
            message = f"{event.node} went NotReady unplanned at {event.at:.1f} s; the machine may be overloaded"
            return h.Trouble(message, at=event.at)
    return None


def outlasts_trouble(violation: Violation) -> bool:
    """For a violation that came before the trouble."""
    return violation.kind not in _OF_SILENCE


def of_our_guesses(violations: tuple[Violation, ...], state: State) -> list[Violation]:
    """Those that our device plugin may have caused, by taking one pod for another."""
    signs = [v for v in violations if v.kind is Breach.BROKEN_PROMISE or _refused_by_plugin(v, state)]
    # Where each pod got what its own record says, the guess was right.
    swapped = {uid for uids in state.guessed if any(set(uids) & set(sign.pods) for sign in signs) for uid in uids}
    return [v for v in violations if swapped & set(v.pods) and (v.kind in _OF_DELIVERY or _refused_by_plugin(v, state))]


def _refused_by_plugin(violation: Violation, state: State) -> bool:
    rejected = violation.pods if violation.kind is Breach.REJECTED else ()
    return any(KubernetesSays.PLUGIN_REFUSED in state.pods[uid].seen.message for uid in rejected)
