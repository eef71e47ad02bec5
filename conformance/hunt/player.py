"""The one interpreter of scenarios. It decides what to expect from the history so far, so a step carries no verdict."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import get_args

from conformance.audit.state import PodState
from conformance.faults.writes import WriteFaultKind
from conformance.harness.manifests import named
from conformance.hunt.disturbances import Disturbances
from conformance.hunt.printing import source
from conformance.hunt.scene import Scene
from conformance.hunt.steps import (
    AddNodes,
    Drain,
    End,
    Fault,
    Heal,
    Idle,
    Meddle,
    Quota,
    SetQueues,
    Step,
    Submit,
    WriteFault,
    lasts_until_healed,
)
from conformance.lab.lab import Lab
from conformance.lab.nodes import Node
from conformance.lab.pods import Pod
from conformance.model import history as h

_WRITE_FAULTS = {
    "write-refused": WriteFaultKind.REFUSE,
    "write-reply-lost": WriteFaultKind.LOSE_REPLY,
    "write-kills": WriteFaultKind.KILL,
    "write-held": WriteFaultKind.HOLD,
}
_AS_THEY_ARE = ("namespace", "lingers", "restarts", "burstable", "privileged", "priority", "queue", "gang", "protected")
"""The fields of a step that are options of a pod."""
_AUDIT_SECONDS = 1.0
_AUDIT_SHARE = 0.01
"""The most of a scenario's time that goes into auditing it before its end."""
_MEDDLING_SECONDS = 0.3
"""For a watch to show it. A target that is right needs no time at all."""
_WRITE_SECONDS = 2.0
"""How long a step waits for a write to hold. The target may have no such write."""


def play(lab: Lab, *steps: Step) -> None:
    """Plays the steps, undoes the faults that still last, and expects every pod to have its answer."""
    Player(lab).play_all(iter(steps))


class Player:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._workloads, self._expect, self._waiter = lab.controls
        self._recorder, self._state = self._waiter.recorder, self._waiter.recorder.state
        self.scene = Scene(self._state, lambda: lab.unit, lab.can_submit, self._await_ends)
        self.played: list[Step] = []
        self._faults = Disturbances(lab, self._workloads, self._waiter)
        self._pods: dict[tuple[str, str], Pod] = {}
        self._unanswered: list[tuple[Submit, Pod]] = []
        self._dead_namespaces: set[str] = set()
        self._exiting: set[str] = set()
        self._seen_running: set[str] = set()
        self._audit_due = 0.0

    def play_all(self, steps: Iterator[Step]) -> None:
        """Each step is drawn once the one before it is done, so it can depend on the scene."""
        while True:
            with self._recorder.changed:
                step = next(steps, None)
                allowed = step is not None and self.scene.allows(step)
            if step is None:
                break
            self.played.append(step)
            self._recorder.record(h.Scripted(source(step)))
            if allowed:
                self._play(step)
            # What follows a violation would only have to be shrunk away.
            if self._recorder.now() > self._audit_due:
                began = time.thread_time()
                self._waiter.stop_if_failed(_AUDIT_SECONDS)
                self._audit_due = self._recorder.now() + max(
                    _AUDIT_SECONDS, (time.thread_time() - began) / _AUDIT_SHARE
                )
        while self._faults.lasting:
            self._play(Heal())
        self._settle()

    def _play(self, step: Step) -> None:
        match step:
            # A webhook that is down would refuse a gang's or a queue's objects.
            case Submit(batch=True):
                if self._faults.calm and self._free_name(step):
                    self._submit_batch_pod(step)
            case SetQueues(queues) if self._faults.calm:
                self._lab.set_queues(*queues)
                self._settle()
            case Submit() if not self._faults.unheard and step.namespace not in self._dead_namespaces:
                self._submit(step)
            case End():
                self._end(step)
            case Drain() if not self._faults.nodes_off:
                with self._recorder.step("delete every pod"):
                    self._await_deletion(*self._workloads.delete_all())
                self._settle()
            case AddNodes(count) if self._faults.may_change:
                self._faults.before_change()
                self._lab.add_nodes(count)
                self._settle()
            case Quota(memory, namespace) if self._faults.may_change and namespace not in self._dead_namespaces:
                self._settle()
                if memory != self._state.quota(namespace):
                    self._faults.before_change()
                    self._workloads.set_quota(memory, namespace, kept=step.kept)
                self._settle()
            case Meddle() if self._faults.calm and step.namespace not in self._dead_namespaces:
                # A label on a node would collide with a write of the target's that is under way.
                self._settle()
                self._meddle(step)
            case Fault():
                self._settle()
                self._faults.begin(step)
                self._settle()
            case Heal():
                self._settle()
                self._faults.heal()
                self._settle()
            # An extender's caller gives up on a call that hangs for that long.
            case Idle(rounds) if not self._faults.holding:
                self._settle()
                for _ in range(rounds):
                    self._lab.expect_lasting()

    def _meddle(self, step: Meddle) -> None:
        if step.how == "labels":
            self._workloads.relabel()
        elif step.how == "scrapes":
            self._lab.target.start_scraping()
        elif step.how == "crowd":
            self._workloads.gather_crowd()
        else:
            self._workloads.toggle_idle_quota(step.namespace, on_devices=step.how == "looser-quota")
        self._waiter.sleep(_MEDDLING_SECONDS)

    def _submit(self, step: Submit) -> None:
        if step.fault or not step.burst:
            self._settle()
        if not self._free_name(step):
            return
        if step.fault is None:
            self._unanswered.append((step, self._create(step)))
            if not step.burst:
                self._settle()
            return
        # A fault must meet its pod, so the pod has to be one that the target will place now.
        with self._recorder.changed:
            containers, state, only_on = named(step.parts), self._state, self._selected_node(step)
            fits = state.room_for(containers, must=True, namespace=step.namespace, only_on=only_on)
            maybe = state.room_for(containers, must=False, namespace=step.namespace, only_on=only_on)
            rivals = any(pod.waiting and state.room_for_pod(pod, must=False) for pod in state.pods.values())
        aimed = not step.fault.startswith("allocate-") or len(maybe) == 1
        possible = not step.privileged and (step.fault != "allocate-fails" or self._lab.can_fail_allocation)
        if self._faults.calm and fits and not rivals and aimed and possible:
            self._submit_with_fault(step, next(node for node in self._lab.nodes if node.name == fits[0]))

    def _selected_node(self, step: Submit) -> str:
        nodes = self._lab.nodes
        return "" if step.node is None else nodes[step.node % len(nodes)].name

    def _submit_batch_pod(self, step: Submit) -> None:
        # Whoever was to be replaced has to be gone, or a gang would have a member too many.
        self._await_ends()
        with self._hitting_write(step):
            pod = self._create_under_fault(step)
            if pod.denial:
                if not step.queue or self._state.queue(step.queue):
                    self._expect.accepted(pod.uid)
            elif not step.burst:
                self._expect.progress()
                # A target that evicts for nothing does so once it has looked at the pod.
                self._waiter.until(lambda: not pod.waiting, self._waiter.deadlines.dwell, requeue=True)
        if not step.burst:
            self._settle()

    def _submit_with_fault(self, step: Submit, node: Node) -> None:
        target, doomed = self._lab.target, step.fault in ("allocate-fails", "kubelet-rejects")
        if self._state.quota(step.namespace) is not None:
            # A denial would leave the fault with nothing to hit.
            self._lab.await_notice()
        with ExitStack() as fault:
            arrival: Callable[[], bool] = node.await_held_allocation if step.fault == "allocate-held" else lambda: True
            if step.fault == "allocate-fails":
                fault.enter_context(node.failing_one_allocation())
            elif step.fault == "allocate-held":
                fault.enter_context(node.holding_allocations())
            elif step.fault in get_args(WriteFault):
                fault.enter_context(self._hitting_write(step))
            elif step.fault != "kubelet-rejects":
                at_bind = {"bind-refused": target.refusing_bind, "bind-reply-lost": target.losing_bind_reply}
                arrival = fault.enter_context(at_bind.get(str(step.fault), target.holding_bind)(step.name)).await_write
            pod = self._create_under_fault(step)
            if doomed or pod.denial or not arrival():
                self._lab.expect_placed(pod)
            if doomed:
                pod.await_end()
            else:
                self._unanswered.append((step, pod))
                self._conclude(step, fault, node.name if step.fault == "allocate-held" else "")

    def _conclude(self, step: Submit | End, fault: ExitStack, stalled: str = "") -> None:
        """What is held stays so until `Heal`. Any other fault ends with its step."""
        if lasts_until_healed(step.fault):
            if step.fault == "write-held":
                self._waiter.until(lambda: any(w.open and w.blocking for w in self._state.windows), _WRITE_SECONDS)
            self._faults.hold(fault.pop_all(), stalled)
        else:
            self._settle()

    def _hitting_write(self, step: Submit | End) -> AbstractContextManager[None]:
        if step.fault not in get_args(WriteFault) or not self._faults.calm:
            return nullcontext()
        if step.fault == "read-refused":
            return self._lab.target.refusing_new_read()
        return self._lab.target.hitting_write(_WRITE_FAULTS[str(step.fault)], step.write)

    def _create(self, step: Submit) -> Pod:
        answered_at_once = self._faults.calm and not (step.waits or step.burst or step.fault)
        original = self._pods.get((step.namespace, step.copies))
        pod = self._lab.submit(
            *step.parts,
            name=step.name,
            inadmissible=step.fault == "kubelet-rejects",
            owner=step.owner if answered_at_once else "",
            node=self._selected_node(step),
            annotations=self._lab.records_of(original) if original and original.running else {},
            **{option: getattr(step, option) for option in _AS_THEY_ARE},
        )
        self._pods[step.namespace, step.name] = pod
        return pod

    def _create_under_fault(self, step: Submit) -> Pod:
        """The fault may hit a write that comes before the pod, and take the webhook down. It hits only once."""
        pod = self._create(step)
        with self._recorder.changed:
            if not (pod.denial and self._state.spoiled(self._state.denials[pod.uid])):
                return pod
        self._lab.await_notice()
        return self._create(step)

    def _free_name(self, step: Submit) -> bool:
        """An earlier pod of the name is removed if it is over. One that is not keeps the name."""
        earlier = self._pods.get((step.namespace, step.name))
        if earlier is None or earlier.denial or earlier.state.seen.gone:
            return True
        over = earlier.state.ended_at is not None or self._leaving(earlier.state)
        if not over or not (self._faults.calm or earlier.state.bound_at is None):
            return False
        self._workloads.delete(earlier.uid)
        self._lab.await_removal(earlier)
        return True

    def _end(self, step: End) -> None:
        pod = self._pods.get((step.namespace, step.name))
        if pod is None or pod.denial or pod.state.seen.gone or pod.state.seen.node in self._faults.nodes_off:
            return
        if step.fault:
            self._settle()
        with ExitStack() as fault:
            fault.enter_context(self._hitting_write(step))
            with self._recorder.step(f"end pod {step.name}: {step.how}"):
                self._end_as(step, pod)
            if step.fault and self._faults.calm:
                self._conclude(step, fault)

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
            self._dead_namespaces.add(step.namespace)
        elif step.how == "evict" and not state.seen.terminating:
            workloads.evict(pod.uid)
        else:
            # An Allocate call names no pod, so our plugin could not tell that it was for one that has vanished.
            workloads.delete(pod.uid, force=step.how == "force" and bool(state.starts))
            # The kubelet would give it two seconds, but not once it has begun to wait for longer.
            if state.forced and workloads.lingers(pod.uid):
                workloads.exit(pod.uid, 0)
        if pod.uid not in self._exiting and step.how != "crash":
            self._await_deletion(state)

    def _await_deletion(self, *pods: PodState) -> None:
        self._waiter.for_kubernetes(lambda: all(pod.seen.terminating or pod.seen.gone for pod in pods), "the deletion")

    def _leaving(self, pod: PodState) -> bool:
        """Whether it is going to end with no further step."""
        if pod.ended_at is not None or pod.seen.node in self._faults.nodes_off or pod.bound_at is None:
            return False
        return pod.uid in self._exiting or (pod.seen.terminating and not self._workloads.lingers(pod.uid))

    def _await_ends(self) -> None:
        pods = self._state.pods
        with self._recorder.changed:
            leaving = list(filter(self._leaving, pods.values()))
        if leaving:
            self._waiter.for_kubernetes(lambda: all(pod.ended_at is not None for pod in leaving), "the pods to end")

    def _settle(self) -> None:
        """Waits for the pods that are ending, and then expects the target's answers, if it is free to give any."""
        self._await_ends()
        if not self._faults.calm:
            return
        if self._state.has_batch_pods:
            self._settle_batch_pods()
            return
        self._run_all_that_fit()
        while self._unanswered:
            # Those that may be placed come first, as they change what is left for the others.
            with self._recorder.changed:
                self._unanswered.sort(key=lambda entry: entry[1].waiting and not self._may_fit(entry[1]))
            self._answer(*self._unanswered.pop(0))

    def _settle_batch_pods(self) -> None:
        self._expect.progress()
        for pod in self._pods.values():
            if pod.running and pod.state.settled_in and not pod.state.ending and pod.uid not in self._seen_running:
                self._seen_running.add(pod.uid)
                self._expect.runs(pod.uid)

    def _run_all_that_fit(self) -> None:
        off = self._faults.nodes_off
        pods = [pod for pod in self._pods.values() if not pod.denial and pod.state.seen.node not in off]
        self._expect.settled([pod.uid for pod in pods if pod.state.ended_at is None])

    def _may_fit(self, pod: Pod) -> bool:
        with self._recorder.changed:
            return bool(self._state.room_for_pod(pod.state, must=False))

    def _answer(self, step: Submit, pod: Pod) -> None:
        if pod.denial:
            pod = self._answer_denial(step, pod)
        if pod.denial or pod.state.ending or pod.state.forced:
            return
        if pod.waiting:
            (self._lab.expect_answered if self._may_fit(pod) else self._lab.expect_refused)(pod)
        if pod.waiting and not step.waits:
            self._end(End(step.name, namespace=step.namespace))
            self._waiter.for_kubernetes(lambda: not self._leaving(pod.state), f"pod {pod.name} to end")
        elif pod.state.holds:
            self._run_all_that_fit()
            if pod.running:
                self._expect.runs(pod.uid)
            if any(container.role != "main" for container in pod.state.containers):
                # A target may free an init container's share when the kubelet reports its end.
                self._expect.await_status([pod.uid])

    def _answer_denial(self, step: Submit, pod: Pod) -> Pod:
        """Admission judges once, perhaps before it has heard of a release, so a pod that fits is tried again."""
        with self._recorder.changed:
            fits = not step.privileged and self.scene.has_room(*step.parts, namespace=step.namespace)
            hindered = self._state.hindered_at(self._state.denials[pod.uid].at)
        if fits and self._pods[step.namespace, step.name] is pod and step.namespace not in self._dead_namespaces:
            self._lab.await_notice()
            pod = self._create(step)
            self._expect.accepted(pod.uid)
            self._run_all_that_fit()
        elif not hindered:
            self._lab.expect_refused(pod)
        return pod
