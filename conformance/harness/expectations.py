"""The waits whose outcome counts towards the verdict. Each is recorded, and the audit decides what it means."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from conformance.audit import evidence
from conformance.audit.batch.required_actions import progress_timeout, required_actions
from conformance.audit.pods import PodState
from conformance.audit.room import Room
from conformance.harness.installed import InstalledTarget
from conformance.harness.waiter import SettledError, Waiter
from conformance.harness.workloads import Workloads
from conformance.kube.api import annotations
from conformance.kube.mirror import Mirror
from conformance.model import history as h
from conformance.model.errors import CannotExpressError, CannotStageError, HarnessError

_OF_SILENCE = (h.Expect.RUNS, h.Expect.PLACED, h.Expect.WAITS, h.Expect.REFUSED, h.Expect.ANSWERED)
_MOST_TIMEOUTS = 6
"""A cluster that is not quiet by then never will be."""


class Expectations:
    """Each method raises SettledError unless the history comes to show what it expects."""

    def __init__(self, waiter: Waiter, target: InstalledTarget, pods: Mirror, workloads: Workloads) -> None:
        self._waiter, self._target, self._mirror, self._workloads = waiter, target, pods, workloads
        self._recorder, self._state, self._deadlines = waiter.recorder, waiter.recorder.state, waiter.deadlines

    def accepted(self, uid: str) -> PodState:
        if uid in self._state.denials:
            self._conclude(h.Expect.ACCEPTED, uid, self._recorder.now())
        return self._state.pods[uid]

    def runs(self, uid: str, *, requeue: bool = True) -> None:
        pod, since = self.accepted(uid), self._recorder.now()
        if pod.terms and pod.waiting:
            self.progress(requeue=requeue)
        if (pod.terms or self._await_placement([pod], requeue=requeue)) and pod.bound_at is not None:
            self._await_start(pod, self._deadlines.kubernetes)
        self._conclude(h.Expect.RUNS, uid, since)

    def placed(self, uid: str) -> None:
        pod, since = self.accepted(uid), self._recorder.now()
        self._await_placement([pod])
        self._conclude(h.Expect.PLACED, uid, since)

    def settled(self, uids: Sequence[str]) -> list[str]:
        """Every pod that must fit runs, in any order. Returns those that are left waiting."""
        pods = [self.accepted(uid) for uid in uids]

        def standing() -> tuple[list[PodState], list[PodState], PodState | None]:
            starting = [pod for pod in pods if pod.holds and not pod.running and not pod.ending]
            waiting = [pod for pod in pods if pod.waiting]
            return starting, waiting, None if starting else Room(self._state, must=True).first_that_fits(waiting)

        while True:
            starting, waiting, fitting = self._recorder.read(standing)
            if starting:
                # If the kubelet rejects it, the audit says whether anyone is to blame.
                since = self._recorder.now()
                self._await_start(starting[0], self._deadlines.kubernetes)
                if starting[0].holds:
                    self._conclude(h.Expect.RUNS, starting[0].uid, since)
            elif fitting:
                since = self._recorder.now()
                self._await_placement(waiting)
                first = next((pod for pod in waiting if pod.bound_at is not None), fitting)
                self._conclude(h.Expect.PLACED, first.uid, since)
            else:
                return [pod.uid for pod in waiting]

    def kept_out(self, uids: Sequence[str], what: h.Expect) -> None:
        """They wait, are refused or are answered, as `what` says."""
        since = self._recorder.now()
        if what is not h.Expect.WAITS and uids[0] in self._state.denials:
            return self._conclude(what, uids[0], since)
        pods = [self.accepted(uid) for uid in uids]

        def over() -> bool:
            return any(not pod.waiting or pod.slipped_past_webhook for pod in pods)

        def looks_refused() -> bool:
            return over() or all(evidence.said_no(pod, what, self._state) for pod in pods)

        if self._waiter.until(looks_refused, self._deadlines.decide, requeue=True):
            since, watch = self._recorder.now(), max(evidence.watch_needed(pod, what, self._state) for pod in pods)
            self._waiter.until(
                lambda: over() or all(self._shown(what, pod.uid, since) for pod in pods),
                watch + self._deadlines.decide,
                requeue=True,
            )
        for pod in sorted(pods, key=lambda pod: pod.waiting):
            if pod.bound_at is not None:
                # The harm that follows, a shared device or the kubelet's rejection, says more than the bind does.
                self._await_start(pod, self._deadlines.decide)
            self._conclude(what, pod.uid, since)
        return None

    def progress(self, *, requeue: bool = True) -> None:
        """The target comes to owe nothing. Each change in the cluster gives it its time anew."""
        state, since = self._state, self._recorder.now()

        def moved_on() -> bool:
            return state.changed_at != stamp or bool(self._under_way()) or not required_actions(state)

        while self._recorder.now() < since + _MOST_TIMEOUTS * progress_timeout(state):
            self._waiter.for_untainted_nodes()
            self._await_kubernetes()
            self._workloads.tenancy.reconcile()
            with self._recorder.transaction():
                stamp = state.changed_at
                if not (self._under_way() or required_actions(state) or state.stale_taint):
                    return self._conclude(h.Expect.PROGRESS, "", since)
            if not self._waiter.until(moved_on, progress_timeout(state), requeue=requeue):
                break
        batch = self._target.spec.file.batch
        remedies = self._recorder.read(lambda: [action.remedy for action in required_actions(state)])
        if batch and batch.slow_rollback and "roll back" in remedies:
            raise CannotStageError(f"a gang runs in part, and the lab does not wait for {batch.slow_rollback}")
        return self._conclude(h.Expect.PROGRESS, "", since)

    def gang(self, uid: str, what: h.Expect) -> None:
        """The gang of this member runs, or holds nothing."""
        pod, since = self.accepted(uid), self._recorder.now()
        if what is h.Expect.GANG_WAITS:
            self._waiter.until(
                lambda: self._recorder.now() - since >= evidence.watch_needed(pod, what, self._state),
                2 * self._deadlines.decide,
                requeue=True,
            )
        self.progress()
        self._conclude(what, uid, since)

    def evicts(self, uid: str) -> None:
        since = self._recorder.now()
        self.accepted(uid)
        self.progress()
        self._conclude(h.Expect.EVICTS, uid, since)

    def lasts(self) -> None:
        """Watches for as long as the target could take to change its mind."""
        since = self._recorder.now()
        self._waiter.sleep(evidence.lasting(self._state), requeue=True)
        self._catch_up()
        self._conclude(h.Expect.LASTS, "", since)

    def undisturbed(self, uids: Sequence[str]) -> None:
        self._catch_up()
        for uid in uids:
            self._conclude(h.Expect.UNDISTURBED, uid, self._recorder.now())

    def true_record(self, uid: str) -> None:
        self._catch_up()
        pod, since, observer = self.accepted(uid), self._recorder.now(), self._target.observer
        if pod.promise is None:
            raise CannotExpressError("this dialect keeps no record of a pod's devices")
        self._waiter.until(lambda: self._shown(h.Expect.RECORD, uid, since), self._deadlines.decide)
        # A target gets a moment in which to spoil its record; the audit holds each version of it against the grants.
        self._waiter.sleep(self._deadlines.notice)
        promise = self._target.dialect.promise(observer.last_sight[uid], observer.silicon[pod.seen.node])
        if promise != pod.promise:
            self._recorder.record(h.Promised(uid, promise) if promise else h.RecordLost(uid))
        self._conclude(h.Expect.RECORD, uid, since)

    def annotations_kept(self, uid: str, submitted: Mapping[str, str]) -> None:
        self._catch_up()
        now = annotations(self._target.observer.last_sight[self.accepted(uid).uid])
        found = tuple((key, now[key]) for key in submitted if key in now)
        self._recorder.record(h.AnnotationsSeen(uid, tuple(submitted.items()), found))
        self._conclude(h.Expect.ANNOTATION, uid, self._recorder.now())

    def true_slice_count(self) -> None:
        self._eventually(h.Expect.SLICE_COUNT)

    def in_service(self) -> None:
        """A target may keep pods from a node that is starting or unwell, and then has to let them back."""
        if not self._recorder.read(lambda: self._shown(h.Expect.IN_SERVICE, "", 0)):
            self._eventually(h.Expect.IN_SERVICE)

    def removed(self, uid: str) -> None:
        if uid in self._state.denials:
            return
        pod, since = self._state.pods[uid], self._recorder.now()
        gone = self._waiter.until(lambda: pod.seen.gone, self._deadlines.decide)
        finalizers = self._target.observer.last_sight[uid]["metadata"].get("finalizers", ())
        if not gone and not finalizers:
            self._waiter.for_kubernetes(lambda: pod.seen.gone, f"pod {pod.name} to be removed")
        self._conclude(h.Expect.REMOVED, uid, since, ", ".join(finalizers))

    def await_status(self, uids: Sequence[str]) -> None:
        """The kubelet reports a start up to a second late, and a target may act on the report."""
        pods = [pod for uid in uids if (pod := self._state.pods[uid]).seen.phase == "Pending"]
        self._waiter.for_kubernetes(
            lambda: all(pod.seen.phase != "Pending" or pod.ended_at for pod in pods),
            f"the kubelet to report that pod {' and pod '.join(pod.name for pod in pods)} runs",
        )

    def _eventually(self, what: h.Expect) -> None:
        since = self._recorder.now()
        self._waiter.until(lambda: self._shown(what, "", since), self._deadlines.decide)
        self._conclude(what, "", since)

    def _await_placement(self, pods: Sequence[PodState], *, requeue: bool = True) -> bool:
        """Until one of them no longer waits. If we hit one of the target's writes meanwhile, its time begins anew."""

        def placed() -> bool:
            return not all(pod.waiting for pod in pods)

        since, names = self._recorder.now(), {"", *(pod.name for pod in pods)}
        if self._waiter.until(placed, self._deadlines.decide, requeue=requeue):
            return True
        hits = (
            w.fired_at or 0.0 for w in list(self._state.windows) if w.fault is h.Disruption.WRITE and w.pod in names
        )
        lost = max(hits, default=0.0) - since
        return lost > 0 and self._waiter.until(placed, lost + 1, requeue=requeue)

    def _under_way(self) -> list[PodState]:
        """The pods that the kubelet is starting, or is ending with no further step of the case's."""
        holders = (pod for pod in self._state.pods.values() if pod.holds and not self._state.troubled(pod.seen.node))
        return [
            pod
            for pod in holders
            if (not self._workloads.lingers(pod.uid) if pod.left_at else pod.seen.phase == "Pending" and not pod.ending)
        ]

    def _await_kubernetes(self) -> None:
        since = self._recorder.now()
        if self._waiter.until(lambda: not self._under_way(), self._deadlines.kubernetes):
            return
        for pod in self._recorder.read(self._under_way):
            self._conclude(h.Expect.RUNS, pod.uid, since)
            raise HarnessError(f"waited {self._deadlines.kubernetes:.0f} s for the kubelet to report on pod {pod.name}")

    def _await_start(self, pod: PodState, seconds: float) -> None:
        self._waiter.until(lambda: pod.running or pod.ended_at, seconds)

    def _catch_up(self) -> None:
        self._mirror.catch_up(self._deadlines.kubernetes)

    def _shown(self, what: h.Expect, uid: str, since: float) -> bool:
        return evidence.shown(h.Expected(what, uid, False, since, at=self._recorder.now()), self._state)

    def _conclude(self, what: h.Expect, uid: str, since: float, detail: str = "") -> None:
        expected = h.Expected(what, uid, True, since)
        with self._recorder.transaction():
            if self._shown(what, uid, since):
                return self._recorder.record(expected)
        detail = self._target.log_ends() if what in _OF_SILENCE else detail
        self._recorder.record(replace(expected, met=False, detail=detail))
        raise SettledError(f"expected, and did not see: {what}")
