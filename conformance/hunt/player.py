"""The one interpreter of scenarios: it plays each step that makes sense where it stands."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import get_args

from conformance.harness.manifests import named
from conformance.hunt.answers import Answers
from conformance.hunt.disturbances import Disturbances
from conformance.hunt.pods import Pods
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
from conformance.model.acts import Act, Verb
from conformance.model.deadlines import Seconds
from conformance.proxy.writes import WriteFaultKind

_WRITE_FAULTS = {
    "write-refused": WriteFaultKind.REFUSE,
    "write-reply-lost": WriteFaultKind.LOSE_REPLY,
    "write-kills": WriteFaultKind.KILL,
    "write-held": WriteFaultKind.HOLD,
}
_AUDIT_SHARE = 0.01
"""The most of a scenario's time that goes into auditing it before its end."""


def play(lab: Lab, *steps: Step) -> None:
    """Plays the steps, undoes the faults that still last, and expects every pod to have its answer."""
    Player(lab).play_all(iter(steps))


class Player:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._workloads, self._expect, self._waiter = lab.controls
        self._recorder, self._state = self._waiter.recorder, self._waiter.recorder.state
        self._faults = Disturbances(lab, self._workloads, self._waiter)
        self._pods = Pods(lab, self._faults)
        self.scene = Scene(self._state, lambda: lab.unit, lab.can_submit, self._pods.await_ends)
        self.played: list[Step] = []
        self._answers = Answers(lab, self._pods, self._faults, self.scene)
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
            self._recorder.record(Act(Verb.PLAY, source=source(step)))
            if allowed:
                self._play(step)
            # What follows a violation would only have to be shrunk away.
            if self._recorder.now() > self._audit_due:
                began = time.thread_time()
                self._waiter.stop_if_failed(Seconds.SCENARIO_AUDIT_PERIOD)
                self._audit_due = self._recorder.now() + max(
                    Seconds.SCENARIO_AUDIT_PERIOD, (time.thread_time() - began) / _AUDIT_SHARE
                )
        while self._faults.lasting:
            self._play(Heal())
        self._answers.settle()

    def _play(self, step: Step) -> None:
        match step:
            # A webhook that is down would refuse a gang's or a queue's objects.
            case Submit(batch=True):
                if self._faults.calm and self._pods.free_name(step):
                    self._submit_batch_pod(step)
            case SetQueues(queues) if self._faults.calm:
                self._lab.set_queues(*queues)
                self._answers.settle()
            case Submit() if not self._faults.unheard and step.namespace not in self._pods.dead_namespaces:
                self._submit(step)
            case End():
                self._end(step)
            case Drain() if not self._faults.nodes_off:
                with self._recorder.act(Act(Verb.DELETE_ALL)):
                    self._pods.await_deletion(*self._workloads.delete_all())
                self._answers.settle()
            case AddNodes(count) if self._faults.may_change:
                self._faults.before_change()
                self._lab.add_nodes(count)
                self._answers.settle()
            case Quota(memory, namespace) if self._faults.may_change and namespace not in self._pods.dead_namespaces:
                self._answers.settle()
                if memory != self._state.quota(namespace):
                    self._faults.before_change()
                    self._workloads.set_quota(memory, namespace, kept=step.kept)
                self._answers.settle()
            case Meddle() if self._faults.calm and step.namespace not in self._pods.dead_namespaces:
                # A label on a node would collide with a write of the target's that is under way.
                self._answers.settle()
                self._meddle(step)
            case Fault():
                self._answers.settle()
                self._faults.begin(step)
                self._answers.settle()
            case Heal():
                self._answers.settle()
                self._faults.heal()
                self._answers.settle()
            # An extender's caller gives up on a call that hangs for that long.
            case Idle(rounds) if not self._faults.holding:
                self._answers.settle()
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
        self._waiter.sleep(Seconds.MEDDLING)

    def _submit(self, step: Submit) -> None:
        if step.fault or not step.burst:
            self._answers.settle()
        if not self._pods.free_name(step):
            return
        if step.fault is None:
            self._answers.owed.append((step, self._pods.create(step)))
            if not step.burst:
                self._faults.space_out()
                self._answers.settle()
            return
        # A fault must meet its pod, so the pod has to be one that the target will place now.
        with self._recorder.changed:
            containers, state, only_on = named(step.parts), self._state, self._pods.selected_node(step)
            fits = state.room_for(containers, must=True, namespace=step.namespace, only_on=only_on)
            maybe = state.room_for(containers, must=False, namespace=step.namespace, only_on=only_on)
            rivals = any(pod.waiting and state.room_for_pod(pod, must=False) for pod in state.pods.values())
        aimed = not step.fault.startswith("allocate-") or len(maybe) == 1
        possible = not step.privileged and (step.fault != "allocate-fails" or self._lab.can_fail_allocation)
        if self._faults.calm and fits and not rivals and aimed and possible:
            self._submit_with_fault(step, next(node for node in self._lab.nodes if node.name == fits[0]))

    def _submit_batch_pod(self, step: Submit) -> None:
        # Whoever was to be replaced has to be gone, or a gang would have a member too many.
        self._pods.await_ends()
        with self._hitting_write(step):
            pod = self._pods.create_under_fault(step)
            if pod.denial:
                if not step.queue or self._state.queue(step.queue):
                    self._expect.accepted(pod.uid)
            elif not step.burst:
                self._expect.progress()
                # A target that evicts for nothing does so once it has looked at the pod.
                self._waiter.until(lambda: not pod.waiting, self._waiter.deadlines.dwell, requeue=True)
        if not step.burst:
            self._answers.settle()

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
            pod = self._pods.create_under_fault(step)
            if doomed or pod.denial or not arrival():
                self._lab.expect_placed(pod)
            if doomed:
                pod.await_end()
            else:
                self._answers.owed.append((step, pod))
                self._conclude(step, fault, node.name if step.fault == "allocate-held" else "")

    def _conclude(self, step: Submit | End, fault: ExitStack, stalled: str = "") -> None:
        """What is held stays so until `Heal`. Any other fault ends with its step."""
        if lasts_until_healed(step.fault):
            if step.fault == "write-held":
                self._waiter.until(
                    lambda: any(w.open and w.blocking for w in self._state.windows), Seconds.WRITE_TO_HOLD
                )
            self._faults.hold(fault.pop_all(), stalled)
        else:
            self._answers.settle()

    def _hitting_write(self, step: Submit | End) -> AbstractContextManager[None]:
        if step.fault not in get_args(WriteFault) or not self._faults.calm:
            return nullcontext()
        if step.fault == "read-refused":
            return self._lab.target.refusing_new_read()
        return self._lab.target.hitting_write(_WRITE_FAULTS[str(step.fault)], step.write)

    def _end(self, step: End) -> None:
        if not self._pods.endable(step):
            return
        if step.fault:
            self._answers.settle()
        with ExitStack() as fault:
            fault.enter_context(self._hitting_write(step))
            self._pods.end(step)
            if step.fault and self._faults.calm:
                self._conclude(step, fault)
