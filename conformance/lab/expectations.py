"""The waits whose outcome counts towards the verdict. Each is recorded, and the audit decides what it means."""

from collections.abc import Callable, Mapping, Sequence

from conformance.audit.checks.slices import slices_asked
from conformance.harness.waiter import SettledError
from conformance.kube.api import annotations
from conformance.lab.pods import Deployment, Pod
from conformance.lab.rig import Rig
from conformance.model import history as h
from conformance.model.errors import CannotExpressError
from conformance.model.grant import describe


class Expectations:
    """The half of `Lab` that expects."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._submitted: list[Pod] = []

    def expect_running(self, *workloads: Pod | Deployment, unaided: bool = False) -> None:
        """Each runs. Unless `unaided`, the lab makes a neutral cluster event every second meanwhile."""
        for workload in workloads:
            with self._rig.recorder.step(f"expect {workload.name} to run"):
                pod = workload if isinstance(workload, Pod) else self._current(workload)
                self._runs(pod, nudge=not unaided)
                self._await_status(pod)

    def expect_waiting(self, *pods: Pod) -> None:
        """Each is refused for want of room. The case must later see it run, or delete it."""
        with self._rig.recorder.step(f"expect {', '.join(pod.name for pod in pods)} to wait"):
            for pod in pods:
                self._accepted(pod)
            self._wait(pods, h.Expect.WAITS)

    def expect_refused(self, pod: Pod) -> None:
        """A pod that cannot run as things are: it waits, or admission turns it away."""
        with self._rig.recorder.step(f"expect {pod.name} to be refused"):
            if pod.denial:
                self._conclude(h.Expect.REFUSED, "", True, self._rig.recorder.now(), pod.denial)
            else:
                self._wait([pod], h.Expect.REFUSED)

    def expect_answered(self, pod: Pod) -> None:
        """The target places the pod, refuses it or turns it away; which of these is its own choice."""
        rig, since = self._rig, self._rig.recorder.now()
        with rig.recorder.step(f"expect an answer for {pod.name}"):
            if pod.denial:
                return self._conclude(h.Expect.ANSWERED, "", True, since, pod.denial)
            answered = self._decided(pod)
            if pod.state.bound_at is not None:
                rig.waiter.for_kubernetes(lambda: pod.state.seen.admitted or pod.state.ended_at, "the kubelet's word")
            return self._conclude(h.Expect.ANSWERED, pod.uid, answered, since)

    def expect_placed(self, pod: Pod) -> None:
        """The pod is bound to a node, whatever the kubelet then makes of it."""
        with self._rig.recorder.step(f"expect {pod.name} to be placed"):
            self._accepted(pod)
            since = self._rig.recorder.now()
            self._conclude(h.Expect.RUNS, pod.uid, self._placed([pod], nudge=True), since)

    def settle(self) -> list[Pod]:
        """Every pod that must fit runs, in any order. Returns those that are left waiting."""
        rig, pods = self._rig, self._submitted
        with rig.recorder.step("expect as many pods to run as fit"):
            for pod in pods:
                self._accepted(pod)
            while True:
                with rig.recorder.changed:
                    starting = [pod for pod in pods if pod.state.holds and not pod.state.running]
                    waiting = [pod for pod in pods if pod.waiting]
                    fitting = [pod for pod in waiting if rig.state.room_for(pod.state.containers, must=True)]
                if starting:
                    self._runs(starting[0], nudge=True)
                elif fitting:
                    since = rig.recorder.now()
                    self._conclude(h.Expect.RUNS, fitting[0].uid, self._placed(waiting, nudge=True), since)
                else:
                    self._await_status(*(pod for pod in pods if pod.running))
                    return waiting

    def expect_undisturbed(self, *pods: Pod) -> None:
        """Each still runs, in the containers that it started with."""
        self._catch_up("expect the running pods to be undisturbed")
        for pod in pods:
            state = pod.state
            kept = (
                state.running and state.holds and not state.seen.terminating and state.starts == len(state.containers)
            )
            fate = f"{state.seen.reason or ('deleted' if state.seen.terminating else 'restarted')} {state.seen.message}"
            detail = f"pod {pod.name} did not keep running on {', '.join(pod.devices)}: {fate.strip()}"
            self._conclude(h.Expect.UNDISTURBED, pod.uid, kept, self._rig.recorder.now(), detail)

    def expect_true_record(self, pod: Pod) -> None:
        """The target's record of a running pod names what the pod has, and leaves no device pending."""
        rig = self._rig
        self._catch_up(f"expect the record of {pod.name} to be final")
        if pod.state.promise is None:
            raise CannotExpressError("this dialect keeps no record of a pod's devices")
        since = rig.recorder.now()
        final = rig.waiter.until(lambda: not (pod.state.promise and pod.state.promise.pending), rig.deadlines.decide)
        # A target gets a moment in which to spoil its record; the audit holds each version of it against the grants.
        rig.waiter.sleep(rig.deadlines.notice)
        promise = rig.dialect.promise(pod.manifest, rig.observer.silicon[pod.state.seen.node])
        has = describe(tuple(pod.state.held(at_most=True)))
        detail = f"pod {pod.name} runs on {has}, but its record {'leaves a device pending' if promise else 'is gone'}"
        self._conclude(h.Expect.RECORD, pod.uid, final and promise is not None and not promise.pending, since, detail)

    def expect_annotations(self, pod: Pod, expected: Mapping[str, str]) -> None:
        self._catch_up(f"expect {pod.name} to have kept its annotations")
        lost = [key for key, value in expected.items() if annotations(pod.manifest).get(key) != value]
        detail = f"pod {pod.name} on {', '.join(pod.devices)} lost another controller's annotation {', '.join(lost)}"
        self._conclude(h.Expect.ANNOTATION, pod.uid, not lost, self._rig.recorder.now(), detail)

    def expect_true_slice_count(self) -> None:
        """Each node comes to advertise as many MIG slices as it has, where the protocol has such a count."""
        rig, state = self._rig, self._rig.state

        def wrong() -> list[str]:
            counts = []
            for node, seen in state.nodes.items():
                # Some targets' emulators have only the counter: then the slices are those that pods hold.
                held = sum(slices_asked(pod).total() for pod in state.pods_on(node) if pod.holds)
                true = sum(owner == node for owner, _ in state.slices) if state.made_slices else held
                if seen.slices is not None and (said := sum(count for _, count in seen.slices)) != true:
                    counts.append(f"{node} advertises {said} slices and has {true}")
            return counts

        with rig.recorder.step("expect the advertised slices to be the true ones"):
            since = rig.recorder.now()
            settled = rig.waiter.until(lambda: not wrong(), rig.deadlines.decide)
            self._conclude(h.Expect.SLICE_COUNT, "", settled, since, "; ".join(wrong()))

    def _conclude(self, what: h.Expect, uid: str, met: bool, since: float, detail: str = "") -> None:
        rig = self._rig
        if not met and what in (h.Expect.RUNS, h.Expect.WAITS, h.Expect.REFUSED, h.Expect.ANSWERED):
            detail = rig.installation.log_ends()
        rig.recorder.record(h.Expected(what, uid, met, since, "" if met and uid else detail))
        if not met:
            raise SettledError(f"expected, and did not see: {what}")

    def _catch_up(self, step: str) -> None:
        with self._rig.recorder.step(step):
            self._rig.bench.pods.catch_up(self._rig.deadlines.kubernetes)

    def _accepted(self, pod: Pod) -> None:
        if pod.denial:
            detail = f"pod {pod.name} was turned away at admission: {pod.denial}"
            self._conclude(h.Expect.ACCEPTED, "", False, self._rig.recorder.now(), detail)

    def _placed(self, pods: Sequence[Pod], *, nudge: bool) -> bool:
        rig = self._rig
        return rig.waiter.until(lambda: not all(pod.waiting for pod in pods), rig.deadlines.decide, nudge=nudge)

    def _decided(self, pod: Pod) -> bool:
        def decided() -> bool:
            return not pod.waiting or pod.state.seen.refusal == "Unschedulable" or pod.state.seen.gated

        return self._rig.waiter.until(decided, self._rig.deadlines.decide, nudge=True)

    def _runs(self, pod: Pod, *, nudge: bool) -> None:
        rig, since = self._rig, self._rig.recorder.now()
        self._accepted(pod)
        if self._placed([pod], nudge=nudge) and pod.state.bound_at is not None:
            rig.waiter.until(_started_or_ended(pod), rig.deadlines.kubernetes)
        self._conclude(h.Expect.RUNS, pod.uid, pod.state.running, since)

    def _await_status(self, *pods: Pod) -> None:
        """The kubelet reports a start up to a second late, and a target may act on the report."""
        for pod in pods:
            self._rig.waiter.for_kubernetes(_reported(pod), f"the kubelet to report that pod {pod.name} runs")

    def _wait(self, pods: Sequence[Pod], what: h.Expect) -> None:
        rig, since = self._rig, self._rig.recorder.now()
        refused = all(self._decided(pod) for pod in pods)
        if refused and not all(map(self._refusal_is_proof, pods)):
            rig.waiter.until(lambda: not all(pod.waiting for pod in pods), rig.deadlines.dwell, nudge=True)
        for pod in sorted(pods, key=lambda pod: pod.waiting):
            state = pod.state
            if state.bound_at is not None:
                # The harm that follows, a shared device or the kubelet's rejection, says more than the bind does.
                rig.waiter.until(_started_or_ended(pod), rig.deadlines.decide)
            met = pod.waiting and (state.seen.refusal == "Unschedulable" or state.seen.gated)
            self._conclude(what, pod.uid, met, since)

    def _refusal_is_proof(self, pod: Pod) -> bool:
        """Whether it came after the last bind, from a target that has placed a pod since it was last disturbed."""
        rig = self._rig
        with rig.recorder.changed:
            last_bind = max((other.bound_at or 0.0 for other in rig.state.pods.values()), default=0.0)
        return not pod.state.seen.gated and rig.disturbed_at < last_bind < (pod.state.refused_at or 0.0)

    def _current(self, deployment: Deployment) -> Pod:
        """The pod that the Deployment has now, once the kubelet has ended the ones that it replaces."""
        rig, since = self._rig, self._rig.recorder.now()
        for pod in deployment.pods():
            if pod.state.seen.terminating and pod.state.holds:
                pod.await_end()

        def live() -> list[Pod]:
            return [pod for pod in deployment.pods() if pod.state.ended_at is None and not pod.state.seen.terminating]

        # A ReplicaSet that was turned away may back off for minutes, which is no doing of the target's.
        for _ in range(round(rig.deadlines.decide)):
            if rig.waiter.until(live, 1):
                break
            deployment.nudge()
        else:
            obstacle = deployment.obstacle()
            if not obstacle:
                rig.waiter.for_kubernetes(live, f"a pod of {deployment.name}")
            self._conclude(h.Expect.ACCEPTED, "", not obstacle, since, f"{deployment.name} has no pod: {obstacle}")
        return live()[-1]


def _reported(pod: Pod) -> Callable[[], object]:
    return lambda: pod.state.seen.phase != "Pending" or pod.state.ended_at


def _started_or_ended(pod: Pod) -> Callable[[], object]:
    return lambda: pod.state.running or pod.state.ended_at
