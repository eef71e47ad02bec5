"""Decides from the history so far what to expect for a scenario's pods, so that a step carries no verdict."""

from conformance.audit.room import Request, Room
from conformance.lab.lab import Lab, operations_of
from conformance.lab.pods import Pod
from conformance.scenarios.disturbances import Disturbances
from conformance.scenarios.pods import Pods
from conformance.scenarios.scene import Scene
from conformance.scenarios.steps import (
    End,
    Submit,
)


class Answers:
    def __init__(self, lab: Lab, pods: Pods, faults: Disturbances, scene: Scene) -> None:
        self.owed: list[tuple[Submit, Pod]] = []
        """The pods that the target has yet to place or refuse."""
        self._lab, self._pods, self._faults, self._scene = lab, pods, faults, scene
        ops = operations_of(lab)
        self._expect, self._waiter, self._recorder, self._state = ops.expect, ops.waiter, ops.recorder, ops.state
        self._seen_running: set[str] = set()

    def settle(self) -> None:
        """Waits for the pods that are ending, and then expects the target's answers, if it is free to give any."""
        self._pods.await_ends()
        if not self._faults.calm:
            return
        if self._state.has_batch_pods:
            self._settle_batch_pods()
            return
        self._run_all_that_fit()
        while self.owed:
            # Those that may be placed come first, as they change what is left for the others.
            self._recorder.read(lambda: self.owed.sort(key=lambda owed: owed[1].waiting and not self._may_fit(owed[1])))
            self._answer(*self.owed.pop(0))

    def _settle_batch_pods(self) -> None:
        self._expect.progress()
        for pod in self._pods.by_name.values():
            if pod.running and pod.state.settled_in and not pod.state.ending and pod.uid not in self._seen_running:
                self._seen_running.add(pod.uid)
                self._expect.runs(pod.uid)

    def _run_all_that_fit(self) -> None:
        off = self._faults.nodes_off
        pods = [pod for pod in self._pods.by_name.values() if not pod.denial and pod.state.seen.node not in off]
        self._expect.settled([pod.uid for pod in pods if pod.state.ended_at is None])

    def _may_fit(self, pod: Pod) -> bool:
        return bool(self._recorder.read(lambda: Room(self._state, must=False).nodes(Request.of(pod.state))))

    def _answer(self, step: Submit, pod: Pod) -> None:
        if pod.denial:
            pod = self._answer_denial(step, pod)
        if pod.denial or pod.state.ending or pod.state.forced:
            return
        if pod.waiting:
            (self._lab.expect_answered if self._may_fit(pod) else self._lab.expect_refused)(pod)
        if pod.waiting and not step.waits:
            self._pods.end(End(step.name, namespace=step.namespace))
            self._waiter.for_kubernetes(lambda: not self._pods.leaving(pod.state), f"pod {pod.name} to end")
        elif pod.state.holds:
            self._run_all_that_fit()
            if pod.running:
                self._expect.runs(pod.uid)
            if any(container.role != "main" for container in pod.state.containers):
                # A target may free an init container's share when the kubelet reports its end.
                self._expect.await_status([pod.uid])

    def _answer_denial(self, step: Submit, pod: Pod) -> Pod:
        """Admission judges once, perhaps before it has heard of a release, so a pod that fits is tried again."""
        read = self._recorder.read
        fits = not step.privileged and read(lambda: self._scene.has_room(*step.parts, namespace=step.namespace))
        hindered = read(lambda: self._state.hindered_at(self._state.denials[pod.uid].at))
        if (
            fits
            and self._pods.by_name[step.namespace, step.name] is pod
            and step.namespace not in self._pods.dead_namespaces
        ):
            self._lab.await_notice()
            pod = self._pods.create(step)
            self._expect.accepted(pod.uid)
            self._run_all_that_fit()
        elif not hindered:
            self._lab.expect_refused(pod)
        return pod
