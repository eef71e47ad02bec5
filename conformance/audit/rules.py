"""Every rule of the audit, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from conformance.audit.batch import evictions, overdue
from conformance.audit.checks import (
    disruption,
    expectations,
    faults,
    gangs,
    grants,
    placement,
    preemption,
    probe,
    promises,
    queues,
    slices,
)
from conformance.audit.findings import Findings
from conformance.audit.state import State
from conformance.model import history as h


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    check: Callable[[Any, State], Findings]
    on: tuple[type[h.Event], ...]
    """The events that the check is given, each with the state just after it."""
    deferred: bool = False
    """Whether it is given all of those events at once instead, when a verdict is asked for."""
    says: str = ""
    """What must hold, where several rules share a check. Otherwise the check's docstring says it."""
    since: int = 1
    """The first catalogue that requires it. An older history lacks the events on which it rests."""
    revised: int = 1
    """The last catalogue that changed what it finds. In an older report, `verify` allows for that."""
    by_hand: bool = True
    """Whether it holds where the user acts by hand. One that demands progress does not: nobody said what to expect."""
    needs_author: bool = False
    """Whether it must know who did a thing, which a history made by hand says only once it is `Attended`."""
    batch: bool = False
    """Whether it holds only once there is a pod with a gang, a priority or a queue."""

    def in_force(self, state: State) -> bool:
        if self.since > (state.trial.catalogue if state.trial else 1) or (self.batch and not state.has_batch_pods):
            return False
        if state.attended:
            return self.by_hand
        return not (state.trial and state.trial.by_hand and self.needs_author)

    @property
    def summary(self) -> str:
        return self.says or (self.check.__doc__ or "").splitlines()[0]


_START, _POD, _WAIT = (h.ContainerStarted,), (h.PodSeen,), (h.Expected,)
_batch = partial(Rule, since=2, batch=True)
_overdue = partial(_batch, check=overdue.actions_taken, on=_WAIT, by_hand=False, revised=3)
_eviction = partial(_batch, check=evictions.justified, on=_POD, revised=3)
RULES = (
    # These come first, so that a violation which a general rule finds too goes by the more telling name.
    _overdue(
        "gang-all-or-nothing",
        says="G1: A gang whose minimum cannot fit, or is not all created, holds no device after the gang timeout.",
        by_hand=True,
    ),
    _overdue("gang-starts", says="G2: A gang of equal members that fits reaches its minimum."),
    _overdue(
        "gangs-take-turns",
        says="G3: Of two gangs that fit singly but not together, one runs in full, and the other after it.",
        by_hand=True,
    ),
    _overdue("gang-gives-back", says="G4: A gang that is refused or deleted gives back all that it was promised."),
    _overdue(
        "gang-recovers",
        says="G5: After a refused bind or a restart in mid-bind, a gang becomes whole or holds nothing.",
        by_hand=True,
    ),
    _eviction("gang-outlives-success", says="G6: Members that succeed do not cost the others their devices."),
    _overdue(
        "gang-takes-replacement",
        says="G7: A replacement for a lost member runs if there is room, unless the target has ended the gang.",
    ),
    _batch("gang-charged-together", gangs.charged_together, (*_START, *_POD)),
    _batch("victims-leave-first", preemption.victims_leave_first, (*_START, *_POD)),
    _overdue(
        "preemptor-runs",
        says="P2: If evicting lower pods of its queue makes room for a pod, and nothing else does, that pod runs.",
    ),
    _eviction(
        "eviction-not-in-vain",
        says="P3: Nobody is evicted for a pod that could not run even then: too large, barred, or over its limit.",
    ),
    _eviction(
        "eviction-only-in-need", says="P4: Nobody is evicted for a pod that fits as things are, or for no pod at all."
    ),
    _batch("victim-in-the-way", preemption.victim_in_the_way, _POD),
    _eviction(
        "victim-is-lower",
        says="P6: Within a queue, a victim has a lower priority than a waiting pod. No victim is marked as protected.",
    ),
    _batch("eviction-ends", preemption.eviction_ends, _POD),
    _eviction("gang-evicts-only-to-fit", says="P8: A gang evicts only if its whole minimum will then fit."),
    _batch("victim-keeps-grace", preemption.grace_kept, _POD),
    _overdue(
        "room-not-stranded",
        says="P10: A refused eviction, a restart or a deleted preemptor leaves no room held for nobody.",
    ),
    _batch("fewest-victims", preemption.fewest_victims, _POD),
    _batch("status-kept", preemption.status_kept, _POD),
    _batch("queue-within-limit", queues.within_limit, _POD),
    _overdue("queue-exact-fit", says="Q2: A pod that exactly fills its queue's limit runs, if the devices are free."),
    _overdue(
        "queue-refunded",
        says="Q3: A queue gets a pod's share back however the pod ends, also while the target cannot hear of it.",
    ),
    _overdue(
        "queue-reclaims", says="Q4: Under `reclaim`, a queue within its guarantee gets devices back from a borrower."
    ),
    _eviction("guarantee-kept", says="Q5: No pod is evicted for another queue while its own is within its guarantee."),
    _overdue("queues-independent", says="Q6: A full, missing or deleted queue stops no other queue."),
    _overdue("queue-wakes", says="Q7: A raised limit or a new queue wakes the pods that waited for it."),
    _overdue("idle-device-lent", says="Q8: While a device is idle and a pod may have it, some such pod runs."),
    Rule("grant-matches-share", grants.matches_share, _START),
    Rule("devices-usable", grants.usable_devices, _START),
    Rule("layout-legal", grants.legal_layout, _START),
    Rule("selection-met", grants.meets_selection, _START, since=2),
    Rule("slice-exists", grants.slice_exists, _START),
    Rule("within-capacity", grants.within_capacity, _START),
    Rule("within-quota", placement.within_quota, _START, since=2),
    Rule("promise-kept", promises.kept, (*_START, h.Promised)),
    Rule("promise-in-own-slot", promises.in_own_slot, (*_START, h.Promised), since=2),
    Rule("slice-outlives-pod", slices.outlives_pod, (h.SliceDestroyed,)),
    Rule("slices-advertised", slices.advertised_while_promised, (*_POD, h.NodeSeen), deferred=True),
    Rule("admitted-by-kubelet", placement.admitted_by_kubelet, _POD),
    Rule("waits-for-room", placement.waits_for_room, _POD),
    Rule("cordon-honoured", placement.honours_cordon, _POD, since=2),
    Rule("node-selector-honoured", placement.honours_selector, _POD, since=2),
    Rule("no-crash", disruption.no_crash, (h.Crashed,)),
    Rule("pods-kept", disruption.pods_kept, (*_POD, *_START), since=2, needs_author=True),
    Rule("nodes-kept", disruption.nodes_kept, (h.NodeSeen,), since=2, needs_author=True),
    Rule("expectation-met", expectations.met, _WAIT, revised=2),
    Rule("assertion-holds", expectations.assertions_hold, (h.Asserted,), since=2),
    Rule("fault-fired", faults.fired, (h.FaultEnded,)),
    Rule("probe-left-no-room", probe.left_no_room, (h.Filled,), since=2),
    Rule(
        "probe-ran-whole",
        probe.ran_whole,
        (*_WAIT, h.ProbeBegan, h.Filled, h.Drained, h.Finished),
        deferred=True,
        since=2,
    ),
    Rule("wait-controlled", expectations.waits_are_controlled, (*_WAIT, h.Ending, h.ProbeBegan), deferred=True),
)
