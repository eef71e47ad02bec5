"""Whether the case did to the target what it says."""

from conformance.audit.findings import Findings, Inconclusive
from conformance.audit.state import State
from conformance.model import history as h


def fired(ended: h.FaultEnded, state: State) -> Findings:
    """A fault counts only if the history shows its effect: a process ended, a call was hit, a field in use spoiled."""
    # A change of a node is no fault of its own, but the time that the target gets to hear of one.
    if ended.fault is h.Disruption.NODE_CHANGE:
        return
    windows = [w for w in state.windows if (w.fault, w.subject, w.ended) == (ended.fault, ended.subject, ended.at)]
    if all(window.fired_at is None for window in windows):
        yield Inconclusive(f"the fault never fired: {ended.fault}, {ended.subject}")
