"""The pods of a scenario, by name: creating each as its step says, and ending it in the way that a step says."""

from conformance.audit.pods import PodState
from conformance.lab.lab import Lab, operations_of
from conformance.lab.pods import Pod
from conformance.model.acts import Verb
from conformance.scenarios.disturbances import Disturbances
from conformance.scenarios.steps import (
    End,
    Submit,
)

_AS_THEY_ARE = ("namespace", "lingers", "restarts", "burstable", "privileged", "priority", "queue", "gang", "protected")
"""The fields of a step that are options of a pod."""


class Pods:
    def __init__(self, lab: Lab, faults: Disturbances) -> None:
        self.by_name: dict[tuple[str, str], Pod] = {}
        """The latest of each namespace and name."""
        self.dead_namespaces: set[str] = set()
        self._lab, self._faults, self._ops = lab, faults, operations_of(lab)
        self._workloads, self._recorder, self._state = self._ops.workloads, self._ops.recorder, self._ops.state
        self._exiting: set[str] = set()

    def endable(self, step: End) -> Pod | None:
        pod = self.by_name.get((step.namespace, step.name))
        if pod is None or pod.denial or pod.state.seen.gone or pod.state.seen.node in self._faults.nodes_off:
            return None
        return pod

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
            annotations=self._ops.records_of(original.uid) if original and original.running else {},
            **{option: getattr(step, option) for option in _AS_THEY_ARE},
        )
        self.by_name[step.namespace, step.name] = pod
        return pod

    def create_under_fault(self, step: Submit) -> Pod:
        """The fault may hit a write that comes before the pod, and take the webhook down. It hits only once."""
        pod = self.create(step)
        if not (pod.denial and self._recorder.read(lambda: self._state.spoiled(self._state.denials[pod.uid]))):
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

    def end(self, step: End) -> None:
        """A pod that cannot be ended as the step says is deleted."""
        if not (pod := self.endable(step)):
            return
        state, ops = pod.state, self._ops
        restarts = pod.manifest["spec"]["restartPolicy"] == "Always" and not state.seen.terminating
        if step.how in ("finish", "fail") and pod.running and not restarts:
            ops.end(pod.uid, Verb.FAIL if step.how == "fail" else Verb.FINISH, wait=False)
            self._exiting.add(pod.uid)
        elif step.how == "crash":
            if pod.running and restarts and state.starts == len(state.containers) == 1:
                pod.crash_loop()
        elif step.how == "namespace" and step.namespace:
            ops.delete_namespace(pod.uid, wait=False)
            self.dead_namespaces.add(step.namespace)
        elif step.how == "evict" and not state.seen.terminating:
            ops.end(pod.uid, Verb.EVICT, wait=False)
        else:
            # An Allocate call names no pod, so our plugin could not tell that it was for one that has vanished.
            ops.end(pod.uid, Verb.FORCE_DELETE if step.how == "force" and state.starts else Verb.DELETE, wait=False)
            # The kubelet would give it two seconds, but not once it has begun to wait for longer.
            if state.forced and self._workloads.lingers(pod.uid):
                self._workloads.exit(pod.uid, 0)

    def leaving(self, pod: PodState) -> bool:
        """Whether it is going to end with no further step."""
        if pod.ended_at is not None or pod.seen.node in self._faults.nodes_off or pod.bound_at is None:
            return False
        return pod.uid in self._exiting or (pod.seen.terminating and not self._workloads.lingers(pod.uid))

    def await_ends(self) -> None:
        if leaving := self._recorder.pods(self.leaving):
            self._ops.waiter.for_kubernetes(lambda: all(pod.ended_at is not None for pod in leaving), "the pods to end")
