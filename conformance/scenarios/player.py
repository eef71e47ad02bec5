"""The one interpreter of scenarios: it plays each step that makes sense where it stands."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext

from conformance.audit.room import Request, Room
from conformance.faults import FAULTS
from conformance.faults.injector import ArmedFault, Injector, Moment, NodeInjector
from conformance.faults.points import FaultAtPoint, Point
from conformance.faults.target import Scraping
from conformance.harness.manifests import named
from conformance.lab.lab import Lab, operations_of
from conformance.model.acts import Act, Verb
from conformance.model.deadlines import Seconds
from conformance.model.resources import DEVICE_MEMORY, vector
from conformance.scenarios.answers import Answers
from conformance.scenarios.disturbances import Disturbances
from conformance.scenarios.pods import Pods
from conformance.scenarios.printing import source
from conformance.scenarios.scene import Scene
from conformance.scenarios.steps import (
    AddNodes,
    Drain,
    End,
    Fault,
    FaultAt,
    Heal,
    Idle,
    Meddle,
    Quota,
    SetQueues,
    Step,
    Submit,
)

_AUDIT_SHARE = 0.01
"""The most of a scenario's time that goes into auditing it before its end."""


def play(lab: Lab, *steps: Step) -> None:
    """Plays the steps, undoes the faults that still last, and expects every pod to have its answer."""
    Player(lab).play_all(iter(steps))


class Player:
    def __init__(self, lab: Lab) -> None:
        self._lab, self._ops = lab, operations_of(lab)
        self._workloads, self._expect, self._waiter = self._ops.workloads, self._ops.expect, self._ops.waiter
        self._recorder, self._state = self._ops.recorder, self._ops.state
        self._faults = Disturbances(self._ops)
        self._pods = Pods(lab, self._faults)
        self.scene = Scene(self._state, lambda: lab.unit, self._ops.can_submit, self._pods.await_ends)
        self.played: list[Step] = []
        self._answers = Answers(lab, self._pods, self._faults, self.scene)
        self._audit_due = 0.0

    def play_all(self, steps: Iterator[Step]) -> None:
        """Each step is drawn once the one before it is done, so it can depend on the scene."""
        judged = ((step, self.scene.allows(step)) for step in steps)
        while drawn := self._recorder.read(lambda: next(judged, None)):
            step, allowed = drawn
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
                self._ops.delete_all()
                self._answers.settle()
            case AddNodes(count) if self._faults.may_change:
                self._faults.before_change()
                self._lab.add_nodes(count)
                self._answers.settle()
            case Quota(memory, namespace) if self._faults.may_change and namespace not in self._pods.dead_namespaces:
                self._answers.settle()
                if vector(DEVICE_MEMORY, memory) != self._state.quota(namespace):
                    self._faults.before_change()
                    self._workloads.set_quota(memory, namespace, kept=step.kept)
                self._answers.settle()
            case Meddle() if self._faults.calm and step.namespace not in self._pods.dead_namespaces:
                # A label on a node would collide with a write of the target's that is under way.
                self._answers.settle()
                self._meddle(step)
            case Fault():
                self._answers.settle()
                self._faults.begin(step, self._lab.nodes[step.node % len(self._lab.nodes)].name)
                self._answers.settle()
            case FaultAt(point):
                self._ops.to_the_end.enter_context(FaultAtPoint(self._ops).inject(Point.parse(point)))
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
            Scraping(self._ops).inject()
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
        fits, maybe, rivals = self._recorder.read(lambda: self._room_for(step))
        kind = FAULTS[step.fault]
        of_node = issubclass(kind, NodeInjector)
        if self._faults.calm and fits and not rivals and not step.privileged and (len(maybe) == 1 or not of_node):
            self._submit_with_fault(step, kind(self._ops, fits[0] if of_node else ""))

    def _room_for(self, step: Submit) -> tuple[list[str], list[str], bool]:
        """The nodes on which it must fit, those on which it may, and whether a pod that waits may fit too."""
        state, request = self._state, Request(named(step.parts), step.namespace, self._pods.selected_node(step))
        may = Room(state, must=False)
        rivals = any(pod.waiting and may.nodes(Request.of(pod)) for pod in state.pods.values())
        return Room(state, must=True).nodes(request), may.nodes(request), rivals

    def _submit_batch_pod(self, step: Submit) -> None:
        # Whoever was to be replaced has to be gone, or a gang would have a member too many.
        self._pods.await_ends()
        with ExitStack() as undo:
            self._hit_write(step, undo)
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

    def _submit_with_fault(self, step: Submit, fault: Injector) -> None:
        if self._state.quota(step.namespace):
            # A denial would leave the fault with nothing to hit.
            self._lab.await_notice()
        with ExitStack() as undo:
            armed = _begun(fault, step, undo)
            pod = self._pods.create_under_fault(step)
            if fault.dooms_pod or pod.denial or (armed and not armed.await_write()):
                self._lab.expect_placed(pod)
            if fault.dooms_pod:
                pod.await_end()
            else:
                self._answers.owed.append((step, pod))
                self._conclude(fault, undo)

    def _conclude(self, fault: Injector, undo: ExitStack) -> None:
        """What is held stays so until `Heal`. Any other fault ends with its step."""
        if not fault.holds_call:
            self._answers.settle()
            return
        if fault.group == "write":
            self._waiter.until(lambda: any(w.open and w.blocking for w in self._state.windows), Seconds.WRITE_TO_HOLD)
        self._faults.hold(fault, undo.pop_all())

    def _hit_write(self, step: Submit | End, undo: ExitStack) -> Injector | None:
        if not (step.fault and FAULTS[step.fault].group == "write" and self._faults.calm):
            return None
        _begun(fault := FAULTS[step.fault](self._ops), step, undo)
        return fault

    def _end(self, step: End) -> None:
        if not self._pods.endable(step):
            return
        if step.fault:
            self._answers.settle()
        with ExitStack() as undo:
            fault = self._hit_write(step, undo)
            self._pods.end(step)
            if fault:
                self._conclude(fault, undo)


def _begun(fault: Injector, step: Submit | End, undo: ExitStack) -> ArmedFault | None:
    return undo.enter_context(fault.play(Moment(pod=step.name, write=step.write)) or nullcontext())
