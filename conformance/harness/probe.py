"""The refill probe: it shows a leak or an overcommit without reading the target's private state.

It fills the nodes before it deletes anything, because a deletion heals many leaks. It then ends every pod and fills
them again, because a share that is refunded twice, or not at all, shows only then.
"""

from functools import partial
from itertools import count

from conformance.audit.room import Request, Room
from conformance.devices.shapes import shape_of
from conformance.devices.shares import size
from conformance.harness.manifests import PodOptions, named
from conformance.harness.operations import Operations
from conformance.model import history as h
from conformance.model.acts import Verb
from conformance.model.share import Share


class Probe:
    def __init__(self, ops: Operations) -> None:
        self._ops, self._workloads, self._expect, self._target = ops, ops.workloads, ops.expect, ops.target
        self._waiter, self._recorder, self._state = ops.waiter, ops.recorder, ops.state
        self._numbers = count()

    def run(self) -> None:
        self._recorder.record(h.ProbeBegan())
        with self._ops.act(Verb.PROBE):
            self._await_calm()
            surplus = self._fill("one-more")
            self._drain(surplus)
            self._fill("one-more-again")

    def _await_calm(self) -> None:
        self._expect.in_service()
        if self._state.quota(""):
            self._workloads.set_quota(None, "")
        state = self._state
        if state.has_batch_pods:
            self._clear_batch_pods()
        self._waiter.for_kubernetes(
            lambda: (
                all(map(state.in_service, state.hardware)) and not any(pod.grant_unknown for pod in state.pods.values())
            ),
            "the nodes to be in service, and their pods to start",
        )

    def _clear_batch_pods(self) -> None:
        """Room may be kept for those that wait or are in a gang, and the probe's pods may reclaim from a queue."""
        pods = self._recorder.pods(lambda pod: not pod.seen.gone)
        staying = [p.uid for p in pods if not p.terms or (p.settled_in and not (p.terms.gang or p.terms.queue))]
        doomed = self._workloads.delete_all(but=staying)
        self._waiter.for_kubernetes(lambda: all(pod.over for pod in doomed), "the batch pods to end")
        self._workloads.tenancy.reconcile()

    def _fill(self, surplus_name: str) -> list[str]:
        """Returns the pod that was one too many, if there is a share that cannot fit."""
        while True:
            self._ask_across_cards()
            shares = self._recorder.read(self._candidates)
            share, nodes = self._recorder.read(partial(self._first_with_room, shares))
            if share is None:
                break
            # A pod for each node at once. They are alike, so all fit wherever the target puts each.
            wave = [self._submit(f"refill-{next(self._numbers)}", share) for _ in nodes]
            # They may be placed in any order, so the deadline is for the next one and not for each.
            self._expect.settled(wave)
            for uid in wave:
                self._expect_running(uid)
        with self._recorder.transaction():
            self._recorder.record(h.Filled(tuple(shares)))
            too_much = [share for share in shares if not self._nodes_for(share, must=False)]
        if not too_much:
            self._recorder.record(h.Note("the refill probe asked for nothing more: what is left may fit, but need not"))
            return []
        surplus = [self._submit(surplus_name, too_much[-1])]
        self._ops.expect_kept_out(h.Expect.WAITS, *surplus)
        return surplus

    def _first_with_room(self, shares: list[Share]) -> tuple[Share | None, list[str]]:
        rooms = ((share, self._nodes_for(share, must=True)) for share in shares)
        return next(((share, nodes) for share, nodes in rooms if nodes), (None, []))

    def _ask_across_cards(self) -> None:
        """On a full node, the node's total refuses a pod too. Only a card's own books can refuse this one."""
        if share := self._recorder.read(self._across_cards):
            uid = self._submit(f"across-cards-{next(self._numbers)}", share)
            self._ops.expect_kept_out(h.Expect.REFUSED, uid)
            if uid in self._state.pods:
                self._workloads.delete(uid)

    def _across_cards(self) -> Share | None:
        for node, hardware in self._state.hardware.items():
            share = shape_of(hardware).across_devices(self._state.held_on(node, at_most=False))
            if share and self._target.can_ask(share, hardware) and not self._nodes_for(share, must=False):
                return share
        return None

    def _drain(self, surplus: list[str]) -> None:
        """The pod that was one too many is the control: it has to run now."""
        with self._ops.act(Verb.DELETE_OTHERS):
            doomed = self._workloads.delete_all(but=surplus)
            self._waiter.for_kubernetes(
                lambda: all(pod.ended_at is not None or pod.bound_at is None for pod in doomed), "the pods to end"
            )
            # A target may act on the removal too. One whose finalizer never lets go has a case of its own.
            self._waiter.until(lambda: all(pod.seen.gone for pod in doomed), self._waiter.deadlines.decide)
            self._recorder.record(h.Drained())
        for uid in surplus:
            self._expect_running(uid)

    def _expect_running(self, uid: str) -> None:
        """A fault of ours may hit the device plugin, and the audit then excuses the kubelet's rejection."""
        with self._ops.expecting(Verb.EXPECT_RUNNING, uid):
            self._expect.settled([uid])
            if self._state.pods[uid].ended_at is None:
                self._expect.runs(uid)
            else:
                self._waiter.stop_if_failed(0)

    def _nodes_for(self, share: Share, *, must: bool) -> list[str]:
        return Room(self._state, must=must).nodes(Request(named([share])))

    def _submit(self, name: str, share: Share) -> str:
        return self._workloads.submit(name, named([share]), PodOptions())

    def _candidates(self) -> list[Share]:
        """What the dialect can ask for, the largest first."""
        state, target = self._state, self._target
        first = state.hardware["node-a"]
        asked = [container.share for pod in state.pods.values() if pod.grants for container in pod.containers]
        profiles = [share.profile for share in asked if share and share.profile]
        profiles = profiles or [target.unit(first).profile]
        shares = dict.fromkeys(
            share
            for node, hardware in state.hardware.items()
            for share in shape_of(hardware).largest_first(state.held_on(node, at_most=True), profiles)
        )
        askable = [share for share in shares if target.can_ask(share, first)]
        return sorted(askable, key=size, reverse=True) or [
            s for s in shape_of(first).units() if target.can_ask(s, first)
        ]
