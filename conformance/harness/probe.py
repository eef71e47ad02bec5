"""The refill probe: it shows a leak or an overcommit without reading the target's private state.

It fills the nodes before it deletes anything, because a deletion heals many leaks. It then ends every pod and fills
them again, because a share that is refunded twice, or not at all, shows only then.
"""

from itertools import count

from conformance.devices.shapes import shape_of
from conformance.devices.shares import size
from conformance.harness.expectations import Expectations
from conformance.harness.installed import InstalledTarget
from conformance.harness.manifests import PodOptions, named
from conformance.harness.waiter import Waiter
from conformance.harness.workloads import Workloads
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.share import Share


class Probe:
    def __init__(self, workloads: Workloads, expect: Expectations, target: InstalledTarget, waiter: Waiter) -> None:
        self._workloads, self._expect, self._target, self._waiter = workloads, expect, target, waiter
        self._recorder, self._state = waiter.recorder, waiter.recorder.state
        self._numbers = count()

    def run(self) -> None:
        self._recorder.record(h.ProbeBegan())
        with self._recorder.act(Act(Verb.PROBE)):
            self._await_calm()
            surplus = self._fill("one-more")
            self._drain(surplus)
            self._fill("one-more-again")

    def _await_calm(self) -> None:
        self._expect.in_service()
        if self._state.quota("") is not None:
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
        with self._recorder.changed:
            pods = [pod for pod in self._state.pods.values() if not pod.seen.gone]
        staying = [p.uid for p in pods if not p.terms or (p.settled_in and not (p.terms.gang or p.terms.queue))]
        doomed = self._workloads.delete_all(but=staying)
        self._waiter.for_kubernetes(lambda: all(pod.over for pod in doomed), "the batch pods to end")
        self._workloads.tenancy.reconcile()

    def _fill(self, surplus_name: str) -> list[str]:
        """Returns the pod that was one too many, if there is a share that cannot fit."""
        while True:
            self._ask_across_cards()
            shares = self._candidates()
            with self._recorder.changed:
                rooms = ((share, self._state.room_for(named([share]), must=True)) for share in shares)
                share, nodes = next(((share, nodes) for share, nodes in rooms if nodes), (None, []))
            if share is None:
                break
            # A pod for each node at once. They are alike, so all fit wherever the target puts each.
            wave = {name: self._submit(name, share) for name in [f"refill-{next(self._numbers)}" for _ in nodes]}
            # They may be placed in any order, so the deadline is for the next one and not for each.
            self._expect.settled(list(wave.values()))
            for name, uid in wave.items():
                with self._recorder.act(Act(Verb.EXPECT_RUNNING, names=(name,))):
                    self._expect_running(uid)
        with self._recorder.changed:
            self._recorder.record(h.Filled(tuple(shares)))
            too_much = [share for share in shares if not self._state.room_for(named([share]), must=False)]
        if not too_much:
            self._recorder.record(h.Note("the refill probe asked for nothing more: what is left may fit, but need not"))
            return []
        surplus = [self._submit(surplus_name, too_much[-1])]
        with self._recorder.act(Act(Verb.EXPECT_WAITING, names=(surplus_name,))):
            self._expect.kept_out(surplus, h.Expect.WAITS)
        return surplus

    def _ask_across_cards(self) -> None:
        """On a full node, the node's total refuses a pod too. Only a card's own books can refuse this one."""
        state = self._state
        with self._recorder.changed:
            found = (
                (each, shape_of(each).across_devices(state.held_on(node, at_most=False)))
                for node, each in state.hardware.items()
            )
            shares = (share for each, share in found if share and self._target.can_ask(share, each))
            share = next((share for share in shares if not state.room_for(named([share]), must=False)), None)
        if share:
            name = f"across-cards-{next(self._numbers)}"
            uid = self._submit(name, share)
            with self._recorder.act(Act(Verb.EXPECT_REFUSED, names=(name,))):
                self._expect.kept_out([uid], h.Expect.REFUSED)
            if uid in state.pods:
                self._workloads.delete(uid)

    def _drain(self, surplus: list[str]) -> None:
        """The pod that was one too many is the control: it has to run now."""
        with self._recorder.act(Act(Verb.DELETE_OTHERS)):
            doomed = self._workloads.delete_all(but=surplus)
            self._waiter.for_kubernetes(
                lambda: all(pod.ended_at is not None or pod.bound_at is None for pod in doomed), "the pods to end"
            )
            # A target may act on the removal too. One whose finalizer never lets go has a case of its own.
            self._waiter.until(lambda: all(pod.seen.gone for pod in doomed), self._waiter.deadlines.decide)
            self._recorder.record(h.Drained())
        for uid in surplus:
            with self._recorder.act(Act(Verb.EXPECT_RUNNING, names=("one-more",))):
                self._expect_running(uid)

    def _expect_running(self, uid: str) -> None:
        """A fault of ours may hit the device plugin, and the audit then excuses the kubelet's rejection."""
        self._expect.settled([uid])
        if self._state.pods[uid].ended_at is None:
            self._expect.runs(uid)
        else:
            self._waiter.stop_if_failed(0)

    def _submit(self, name: str, share: Share) -> str:
        return self._workloads.submit(name, named([share]), PodOptions())

    def _candidates(self) -> list[Share]:
        """What the dialect can ask for, the largest first."""
        state, target = self._state, self._target
        with self._recorder.changed:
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
