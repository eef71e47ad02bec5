"""The pods of a scenario, by name: creating each as its step says, and ending it in the way that a step says."""

from conformance.audit.pods import PodState
from conformance.hunt.disturbances import Disturbances
from conformance.hunt.steps import (
    End,
    Submit,
)
from conformance.lab.lab import Lab
from conformance.lab.pods import Pod
from conformance.model.acts import Act, Verb

_AS_THEY_ARE = ("namespace", "lingers", "restarts", "burstable", "privileged", "priority", "queue", "gang", "protected")
"""The fields of a step that are options of a pod."""


class Pods:
    def __init__(self, lab: Lab, faults: Disturbances) -> None:
        self.by_name: dict[tuple[str, str], Pod] = {}
        """The latest of each namespace and name."""
        self.dead_namespaces: set[str] = set()
        self._lab, self._faults = lab, faults
        self._workloads, _, self._waiter = lab.controls
        self._recorder, self._state = self._waiter.recorder, self._waiter.recorder.state
        self._exiting: set[str] = set()

    def endable(self, step: End) -> Pod | None:
        pod = self.by_name.get((step.namespace, step.name))
        if pod is None or pod.denial or pod.state.seen.gone or pod.state.seen.node in self._faults.nodes_off:
            return None
        return pod

    def end(self, step: End) -> None:
        if pod := self.endable(step):
            with self._recorder.act(Act(Verb.END, step.name, kind=step.how)):
                self._end_as(step, pod)

    def selected_node(self, step: Submit) -> str:
        nodes = self._lab.nodes
        return "" if step.node is None else nodes[step.node % len(nodes)].name

    def create(self, step: Submit) -> Pod:
        answered_at_once = self._faults.calm and not (step.waits or step.burst or step.fault)
        original = self.by_name.get((step.namespace, step.copies))
        pod = self._lab.submit(
            *step.parts,
            name=step.name,
            inadmissible=step.fault == "kubelet-rejects",
            owner=step.owner if answered_at_once else "",
            node=self.selected_node(step),
            annotations=self._lab.records_of(original) if original and original.running else {},
            **{option: getattr(step, option) for option in _AS_THEY_ARE},
        )
        self.by_name[step.namespace, step.name] = pod
        return pod

    def create_under_fault(self, step: Submit) -> Pod:
        """The fault may hit a write that comes before the pod, and take the webhook down. It hits only once."""
        pod = self.create(step)
        with self._recorder.changed:
            if not (pod.denial and self._state.spoiled(self._state.denials[pod.uid])):
                return pod
        self._lab.await_notice()
        return self.create(step)

    def free_name(self, step: Submit) -> bool:
        """An earlier pod of the name is removed if it is over. One that is not keeps the name."""
        earlier = self.by_name.get((step.namespace, step.name))
        if earlier is None or earlier.denial or earlier.state.seen.gone:
            return True
        over = earlier.state.ended_at is not None or self.leaving(earlier.state)
        if not over or not (self._faults.calm or earlier.state.bound_at is None):
            return False
        self._workloads.delete(earlier.uid)
        self._lab.await_removal(earlier)
        return True

    def _end_as(self, step: End, pod: Pod) -> None:
        state, workloads = pod.state, self._workloads
        restarts = pod.manifest["spec"]["restartPolicy"] == "Always" and not state.seen.terminating
        if step.how in ("finish", "fail") and pod.running and not restarts:
            workloads.exit(pod.uid, int(step.how == "fail"))
            self._exiting.add(pod.uid)
        elif step.how == "crash":
            if pod.running and restarts and state.starts == len(state.containers) == 1:
                pod.crash_loop()
        elif step.how == "namespace" and step.namespace:
            workloads.delete_namespace(step.namespace)
            self.dead_namespaces.add(step.namespace)
        elif step.how == "evict" and not state.seen.terminating:
            workloads.evict(pod.uid)
        else:
            # An Allocate call names no pod, so our plugin could not tell that it was for one that has vanished.
            workloads.delete(pod.uid, force=step.how == "force" and bool(state.starts))
            # The kubelet would give it two seconds, but not once it has begun to wait for longer.
            if state.forced and workloads.lingers(pod.uid):
                workloads.exit(pod.uid, 0)
        if pod.uid not in self._exiting and step.how != "crash":
            self.await_deletion(state)

    def await_deletion(self, *pods: PodState) -> None:
        self._waiter.for_kubernetes(lambda: all(pod.seen.terminating or pod.seen.gone for pod in pods), "the deletion")

    def leaving(self, pod: PodState) -> bool:
        """Whether it is going to end with no further step."""
        if pod.ended_at is not None or pod.seen.node in self._faults.nodes_off or pod.bound_at is None:
            return False
        return pod.uid in self._exiting or (pod.seen.terminating and not self._workloads.lingers(pod.uid))

    def await_ends(self) -> None:
        pods = self._state.pods
        with self._recorder.changed:
            leaving = list(filter(self.leaving, pods.values()))
        if leaving:
            self._waiter.for_kubernetes(lambda: all(pod.ended_at is not None for pod in leaving), "the pods to end")
