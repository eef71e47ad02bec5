"""The faults of a scenario: which are in force, and what can fairly be expected meanwhile."""

from contextlib import ExitStack
from dataclasses import dataclass

from conformance.faults import FAULTS
from conformance.faults.injector import Injector, Moment
from conformance.harness.operations import Operations
from conformance.model import history as h
from conformance.model.deadlines import Seconds
from conformance.scenarios.steps import Fault


@dataclass(frozen=True)
class _InForce:
    fault: Injector
    undo: ExitStack

    @property
    def delays(self) -> bool:
        """Under such a fault a decision may be on its way. It is healed first."""
        return self.fault.holds_call or self.fault.disruption is h.Disruption.LAG


class Disturbances:
    def __init__(self, ops: Operations) -> None:
        self.lasting: list[_InForce] = []
        self.unheard = False
        """A node or a quota has changed while the target could not hear. No pod may come until it has had time to."""
        self._ops, self._waiter = ops, ops.waiter
        self._played: list[Injector] = []

    @property
    def holding(self) -> bool:
        return any(each.fault.holds_call for each in self.lasting)

    @property
    def calm(self) -> bool:
        """Whether the target is free to work."""
        return not self.holding and not any(each.fault.group == "target" for each in self.lasting)

    @property
    def nodes_off(self) -> set[str]:
        """Those whose kubelet can end no pod."""
        driverless = {name for name, node in self._ops.machines.nodes.items() if node.lacks_claims_driver}
        return self._under(h.Disruption.POWER_CUT, h.Disruption.SLOW_ALLOCATE) | driverless

    @property
    def may_change(self) -> bool:
        """Whether a node or a quota may. It must not under a decision that is on its way."""
        return not any(each.delays for each in self.lasting)

    def space_out(self) -> None:
        """Lets a target whose watches lag decide on one pod before the next comes."""
        if self._under(h.Disruption.LAG):
            self._waiter.sleep(Seconds.POD_SPACING)

    def hold(self, fault: Injector, undo: ExitStack) -> None:
        self.lasting.append(_InForce(fault, undo))

    def begin(self, step: Fault, node: str) -> None:
        of_target = FAULTS[step.kind].group == "target"
        fault = FAULTS[step.kind](self._ops, "" if of_target else node)
        moment = Moment([each.fault for each in self.lasting], self._played, step.lasts, step.device, step.reads)
        if not ((of_target or self.may_change) and fault.is_fair(moment)):
            return
        if not of_target:
            self.before_change()
        self._played.append(fault)
        if block := fault.play(moment):
            undo = ExitStack()
            undo.enter_context(block)
            self.hold(fault, undo)
            if not step.lasts:
                self._undo(self.lasting[-1])

    def heal(self) -> None:
        if self.holding and not self._under(h.Disruption.SLOW_ALLOCATE) and len(self._ops.waiting()) > 1:
            self._waiter.sleep(Seconds.OVERTAKING, requeue=True)
        if self.lasting:
            self._undo(min(self.lasting, key=lambda each: (not each.fault.holds_call, not each.delays)))

    def before_change(self) -> None:
        """A target that cannot hear of the change would place a waiting pod by what it knew, and be right to."""
        if not self.calm:
            self.unheard = True
            for pod in self._ops.waiting():
                self._ops.workloads.delete(pod.uid)

    def _under(self, *disruptions: h.Disruption) -> set[str]:
        """The nodes, with the empty name for the target."""
        return {each.fault.node_name for each in self.lasting if each.fault.disruption in disruptions}

    def _undo(self, in_force: _InForce) -> None:
        fault, pods = in_force.fault, self._waiter.recorder.state.pods_on(in_force.fault.node_name)
        if fault.node_name and not fault.holds_call:
            self.before_change()
        lost = [pod for pod in pods if pod.holds and fault.disruption is h.Disruption.POWER_CUT]
        in_force.undo.close()
        self.lasting.remove(in_force)
        self._waiter.for_kubernetes(lambda: not any(pod.holds for pod in lost), "the kubelet to fail the lost pods")
        if self.unheard and self.calm:
            self._waiter.sleep(self._waiter.deadlines.notice)
            self.unheard = False
