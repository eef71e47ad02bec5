"""The faults of a node: of its machine, its kubelet, its device plugin and its Node object."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import cast

from conformance.backends.protocol import KubeletControl
from conformance.faults.injector import ArmedFault, Injector, Moment, NodeInjector
from conformance.model import history as h
from conformance.model.abilities import Ability
from conformance.model.acts import fault_verb
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotStageError
from conformance.model.nodes import MAINTENANCE_TAINT


class PluginDown(NodeInjector, name="plugin-down", method="plugin_down", group="node"):
    """The device plugin dies, and starts again after the block."""

    begins = fault_verb("stop-plugin", "stop the plugin of {node}")
    ends = fault_verb("start-plugin", "start the plugin of {node}")
    disruption, features = h.Disruption.PLUGIN_DOWN, ("node-plugin",)
    # Only a device plugin's death shows on the Node, where a scheduler can see it.
    features_to_last = ("allocate-call",)

    @contextmanager
    def inject(self) -> Iterator[None]:
        side = self.node.side
        if not (side.real or side.healthy_counts() or side.serves_claims):
            raise CannotStageError("this dialect has no plugin on its nodes")
        with self.disrupting(self.node_name):
            with self.changing(self.beginning()):
                self.node.lose_plugin()
                self.fired("the kubelet has lost the plugin")
            yield
            with self.changing(self.ending()):
                self.node.attach()
        self.ops.expect.in_service()


class Cordon(NodeInjector, name="cordon", method="cordoned", group="node"):
    """The node is unschedulable within the block."""

    begins = fault_verb("cordon", "cordon {node}", ("cordon", "{node}"))
    ends = fault_verb("uncordon", "uncordon {node}", ("uncordon", "{node}"))
    disruption = h.Disruption.CORDON

    @contextmanager
    def inject(self) -> Iterator[None]:
        with self.disrupting(self.node_name):
            with self.changing(self.beginning()):
                self._set(closed=True)
            yield
            with self.changing(self.ending()):
                self._set(closed=False)

    def _set(self, *, closed: bool) -> None:
        self.node.patch({"spec": {"unschedulable": closed}})
        self.waiter.for_kubernetes(
            lambda: self.seen.cordoned == closed and (closed or self.seen.schedulable or self.seen.taints),
            "the cordon to show",
        )


class Taint(Cordon, name="taint", method="tainted", group="node"):
    """The node has a `NoSchedule` taint within the block, which no pod tolerates."""

    begins = fault_verb(
        "taint", "taint {node}", ("taint", "node", "{node}", "{key}:{effect}".format(**MAINTENANCE_TAINT))
    )
    ends = fault_verb("untaint", "untaint {node}", (*begins.kubectl[:-1], f"{begins.kubectl[-1]}-"))
    disruption = h.Disruption.TAINT

    def _set(self, *, closed: bool) -> None:
        self.node.set_taint(MAINTENANCE_TAINT, present=closed)
        key = MAINTENANCE_TAINT["key"]
        self.waiter.for_kubernetes(lambda: (key in self.seen.taints) == closed, "the taint to show")


class PowerCut(NodeInjector, name="power-cut", method="powered_off", group="node"):
    """Cuts the power, waits until Kubernetes finds the node dead, and boots it after the block."""

    begins, ends = fault_verb("power-off", "cut the power of {node}"), fault_verb("boot", "boot {node}")
    disruption, needs = h.Disruption.POWER_CUT, (Ability.POWER_SWITCH,)

    @contextmanager
    def inject(self) -> Iterator[None]:
        with self.disrupting(self.node_name):
            with ExitStack() as outage:
                with self.beginning():
                    outage.enter_context(self.node.outage())
                    self.waiter.for_kubernetes(lambda: not self.seen.ready, f"{self.node_name} to be NotReady")
                yield
            with self.ending():
                self.node.machine.power_on()
                self.node.come_up()
        self.ops.expect.in_service()

    def is_fair(self, moment: Moment) -> bool:
        """Whether a pod that restarts comes back depends on a race between the kubelet and the plugin."""
        specs = (self.ops.workloads.manifest(pod.uid)["spec"] for pod in self.holders)
        return super().is_fair(moment) and not any(spec["restartPolicy"] == "Always" for spec in specs)


class KubeletRestart(NodeInjector, name="kubelet-restart", method="restart_kubelet", group="change"):
    """Kills the kubelet, and starts another. Its containers run on."""

    begins = fault_verb("restart-kubelet", "restart the kubelet of {node}")
    disruption, needs, features = h.Disruption.KUBELET_RESTART, (Ability.KUBELET_RESTART,), ("node-plugin",)

    def inject(self) -> None:
        with self.beginning(), self.disrupting(self.node_name):
            cast(KubeletControl, self.node.machine).restart_kubelet()
            self.fired("the kubelet was killed, and another started")
            self.node.side.kubelet_restarted()
            self.node.await_plugins()
            # The new kubelet's first status may not differ from the old one's last, so there is no sign of it.
            self.waiter.sleep(self.waiter.deadlines.notice)
            self.node.await_ready()
        self.ops.expect.in_service()

    def is_fair(self, moment: Moment) -> bool:
        """It may come beside a failed device."""
        return all(other.of_device for other in moment.in_force if other.node_name == self.node_name)


class Recreation(NodeInjector, name="node-recreated", method="recreate", group="change"):
    """Deletes the node and its pods, as when a machine is given up. A new one then joins under the same name."""

    begins = fault_verb("recreate-node", "replace {node} with a new machine of {amount} devices")
    disruption, needs = h.Disruption.POWER_CUT, (Ability.POWER_SWITCH,)

    def inject(self, *, devices: int) -> None:
        hardware = self.with_devices(devices)
        with self.changing(self.beginning(amount=devices)), self.disrupting(self.node_name):
            self.node.remove()
            self.ops.workloads.delete_pods_on(self.node_name)
            self.node.join(hardware)
            self.node.come_up()

    def play(self, moment: Moment) -> None:
        self.inject(devices=len(self.hardware.devices))


class HeldAllocate(NodeInjector, name="allocate-held", group="pod"):
    """The plugin begins on no Allocate call, so the kubelet admits and ends no pod."""

    begins = fault_verb("hold-allocate", "hold the Allocate calls of {node}")
    ends = fault_verb("answer-allocate", "answer the Allocate calls of {node}")
    disruption, features, holds_call = h.Disruption.SLOW_ALLOCATE, ("allocate-call",), True

    @contextmanager
    def inject(self) -> Iterator[ArmedFault]:
        with self.disrupting(self.node_name), self.node.side.holding_allocations():
            self.recorder.record(self.act(self.begins))
            yield ArmedFault(self._await_pod)
            # Time for kube-scheduler's first two retries of the pods that came meanwhile.
            self.waiter.sleep(Seconds.HELD_ALLOCATION, requeue=True)
            self.recorder.record(self.act(self.ends))

    def _await_pod(self) -> bool:
        """It may be one that the target made for the case's."""
        if came := self.waiter.until(self.node.has_unadmitted_pod, self.waiter.deadlines.decide, requeue=True):
            self.fired("a bound pod waits for the plugin")
        return came


class FailedAllocate(NodeInjector, name="allocate-fails", method="failing_one_allocation", group="pod"):
    """The plugin's next Allocate call fails, which must be within the block."""

    begins = fault_verb("fail-allocate", "make the device plugin of {node} fail its next Allocate call")
    ends = fault_verb("end-fail-allocate", "let the device plugin of {node} answer as usual")
    disruption, needs = h.Disruption.FAILED_ALLOCATE, (Ability.FAILING_ALLOCATE,)
    features, dooms_pod = ("allocate-call",), True

    @contextmanager
    def inject(self) -> Iterator[None]:
        with self.disrupting(self.node_name), self.node.side.failing_one_allocation():
            self.recorder.record(self.act(self.begins))
            yield
            self.recorder.record(self.act(self.ends))


class Rejection(Injector, name="kubelet-rejects", group="pod"):
    """The pod is `inadmissible`, so the kubelet rejects it for a reason that has nothing to do with devices."""

    weight, dooms_pod = 0, True

    def play(self, moment: Moment) -> None:
        pass
