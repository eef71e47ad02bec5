"""Every rule of the audit, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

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


@dataclass(frozen=True)
class Rule:
    name: str
    check: Callable[[Any, State], Findings]
    on: tuple[type[h.Event], ...] = ()
    """The events that it is given, each with the state just after it. With none, it is given the whole history."""
    since: int = 1
    """The first catalogue that has it. An older history lacks the events on which it rests."""
    by_hand: bool = True
    """Whether it holds where the user acts by hand. One that demands progress does not: nobody said what to expect."""
    needs_author: bool = False
    """Whether it must know who did a thing, which a history made by hand says only once it is `Attended`."""
    batch: bool = False
    """Whether it holds only once there is a pod with a gang, a priority or a queue."""

    def in_force(self, state: State) -> bool:
        if self.since > state.catalogue or (self.batch and not state.has_batch_pods):
            return False
        if state.attended:
            return self.by_hand
        return not (state.trial and state.trial.by_hand and self.needs_author)

    @property
    def summary(self) -> str:
        return (self.check.__doc__ or "").splitlines()[0]


_START, _POD, _WAIT = (h.ContainerStarted,), (h.PodSeen,), (h.Expected,)
_batch = partial(Rule, since=2, batch=True)
_progress = partial(_batch, on=_WAIT, by_hand=False)
RULES = (
    # These come first, so that a violation which a general rule finds too goes by the more telling name.
    _batch("gang-all-or-nothing", gangs.all_or_nothing, _WAIT),
    _progress("gang-starts", gangs.starts),
    _batch("gangs-take-turns", gangs.take_turns, _WAIT),
    _progress("gang-gives-back", gangs.gives_back),
    _batch("gang-recovers", gangs.recovers, _WAIT),
    _batch("gang-outlives-success", gangs.outlives_success, _POD),
    _progress("gang-takes-replacement", gangs.takes_replacement),
    _batch("gang-charged-together", gangs.charged_together, (*_START, *_POD)),
    _batch("victims-leave-first", preemption.victims_leave_first, (*_START, *_POD)),
    _progress("preemptor-runs", preemption.preempts),
    _batch("eviction-not-in-vain", preemption.not_in_vain, _POD),
    _batch("eviction-only-in-need", preemption.only_in_need, _POD),
    _batch("victim-in-the-way", preemption.victim_in_the_way, _POD),
    _batch("victim-is-lower", preemption.victim_is_lower, _POD),
    _batch("eviction-ends", preemption.eviction_ends, _POD),
    _batch("gang-evicts-only-to-fit", preemption.whole_gang_fits, _POD),
    _batch("victim-keeps-grace", preemption.grace_kept, _POD),
    _progress("room-not-stranded", preemption.room_not_stranded),
    _batch("fewest-victims", preemption.fewest_victims, _POD),
    _batch("status-kept", preemption.status_kept, _POD),
    _batch("queue-within-limit", queues.within_limit, _POD),
    _progress("queue-exact-fit", queues.exact_fit),
    _progress("queue-refunded", queues.quota_returns),
    _progress("queue-reclaims", queues.reclaims),
    _batch("guarantee-kept", queues.guarantee_kept, _POD),
    _progress("queues-independent", queues.independent),
    _progress("queue-wakes", queues.wakes),
    _progress("idle-device-lent", queues.lends),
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
    Rule("slices-advertised", slices.advertised_while_promised),
    Rule("admitted-by-kubelet", placement.admitted_by_kubelet, _POD),
    Rule("waits-for-room", placement.waits_for_room, _POD),
    Rule("cordon-honoured", placement.honours_cordon, _POD, since=2),
    Rule("node-selector-honoured", placement.honours_selector, _POD, since=2),
    Rule("no-crash", disruption.no_crash, (h.Crashed,)),
    Rule("pods-kept", disruption.pods_kept, (*_POD, *_START), since=2, needs_author=True),
    Rule("nodes-kept", disruption.nodes_kept, (h.NodeSeen,), since=2, needs_author=True),
    Rule("expectation-met", expectations.met, _WAIT),
    Rule("assertion-holds", expectations.assertions_hold, (h.Asserted,), since=2),
    Rule("fault-fired", faults.fired, (h.FaultEnded,)),
    Rule("probe-left-no-room", probe.left_no_room, (h.Filled,), since=2),
    Rule("probe-ran-whole", probe.ran_whole, since=2),
    Rule("wait-controlled", expectations.waits_are_controlled),
)
