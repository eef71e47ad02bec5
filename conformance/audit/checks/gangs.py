"""Gangs, whatever the policy. Binds are not atomic, so a gang may be partial for a while."""

from conformance.audit.batch import evictions, overdue
from conformance.audit.batch.demands import terms_of
from conformance.audit.checks import grants, queues
from conformance.audit.findings import Findings
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.verdict import Violation


def all_or_nothing(expected: h.Expected, state: State) -> Findings:
    """G1: A gang whose minimum cannot fit, or is not all created, holds no device after the target's gang timeout."""
    return overdue.under("G1", expected, state)


def starts(expected: h.Expected, state: State) -> Findings:
    """G2: A gang of equal members that fits reaches its minimum."""
    return overdue.under("G2", expected, state)


def take_turns(expected: h.Expected, state: State) -> Findings:
    """G3: Of two gangs that fit singly but not together, one runs in full, and the other after it."""
    return overdue.under("G3", expected, state)


def gives_back(expected: h.Expected, state: State) -> Findings:
    """G4: A gang that is refused or deleted gives back all that it was promised."""
    return overdue.under("G4", expected, state)


def recovers(expected: h.Expected, state: State) -> Findings:
    """G5: After a refused bind or a restart in mid-bind, a gang becomes whole or holds nothing."""
    return overdue.under("G5", expected, state)


def outlives_success(seen: h.PodSeen, state: State) -> Findings:
    """G6: Members that succeed do not cost the others their devices."""
    return evictions.under("G6", seen, state)


def takes_replacement(expected: h.Expected, state: State) -> Findings:
    """G7: A replacement for a lost member runs if there is room, unless the target has ended the gang."""
    return overdue.under("G7", expected, state)


def charged_together(event: h.ContainerStarted | h.PodSeen, state: State) -> Findings:
    """G8: The members of a gang never overbook a device or a queue between them."""
    if not terms_of(pod := state.pods[event.uid]).gang:
        return
    members = {member.uid for member in state.gangs[pod.gang_key]}
    if isinstance(event, h.PodSeen):
        yield from queues.within_limit(event, state)
    else:
        found = grants.within_capacity(event, state)
        yield from (each for each in found if isinstance(each, Violation) and len(members & set(each.pods)) > 1)
