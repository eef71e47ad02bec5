"""Every rule of the audit, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from conformance.audit.checks import disruption, expectations, faults, grants, placement, probe, promises, slices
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
    """Whether it holds where the user acts by hand, and so may have done what it would blame on the target."""

    @property
    def summary(self) -> str:
        return (self.check.__doc__ or "").splitlines()[0]


_START, _POD = (h.ContainerStarted,), (h.PodSeen,)
RULES = (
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
    Rule("no-crash", disruption.no_crash, (h.Crashed,)),
    Rule("pods-kept", disruption.pods_kept, (*_POD, *_START), since=2, by_hand=False),
    Rule("nodes-kept", disruption.nodes_kept, (h.NodeSeen,), since=2, by_hand=False),
    Rule("expectation-met", expectations.met, (h.Expected,)),
    Rule("assertion-holds", expectations.assertions_hold, (h.Asserted,), since=2),
    Rule("fault-fired", faults.fired, (h.FaultEnded,)),
    Rule("probe-left-no-room", probe.left_no_room, (h.Filled,), since=2),
    Rule("probe-ran-whole", probe.ran_whole, since=2),
    Rule("wait-controlled", expectations.waits_are_controlled),
)
