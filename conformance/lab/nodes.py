"""A node as a case holds it, with the faults that can befall it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from conformance.dialects.node_side import NodeSide
from conformance.kube.api import Obj, condition, quantity
from conformance.lab.rig import Rig
from conformance.model import history as h
from conformance.model.errors import CannotStageError
from conformance.model.hardware import Hardware
from conformance.node.driver import DriverSocket
from conformance.node.silicon import Silicon


class Node:
    """Each method returns once Kubernetes shows the change, and the target has had time to hear of it."""

    def __init__(self, rig: Rig, name: str, hardware: Hardware) -> None:
        self.name = name
        self._rig = rig
        self._side: NodeSide | None = None
        self._driver: DriverSocket | None = None
        self._join(hardware)

    @property
    def hardware(self) -> Hardware:
        return self._silicon.hardware

    @contextmanager
    def powered_off(self) -> Iterator[None]:
        """Cuts the power, waits until Kubernetes finds the node dead, and boots it after the block."""
        rig = self._rig
        rig.bench.cluster.keep_a_node_up(rig.observer, rig.logs)
        with rig.recorder.fault(h.Fault.POWER_CUT, self.name):
            with rig.recorder.step(f"cut the power of {self.name}"):
                self.machine.power_off()
                rig.installation.node_down(self.machine)
                self.detach()
                self._silicon.lose_power()
                rig.waiter.for_kubernetes(lambda: not rig.state.nodes[self.name].ready, f"{self.name} to be NotReady")
            yield
            with rig.recorder.step(f"boot {self.name}"):
                self._boot()

    def restart_kubelet(self) -> None:
        rig = self._rig
        with rig.recorder.step(f"restart the kubelet of {self.name}"):
            with rig.recorder.fault(h.Fault.KUBELET_RESTART, self.name):
                self.machine.restart_kubelet()
                self._plugins().kubelet_restarted()
                self._await_plugins()
                # The new kubelet's first status may not differ from the old one's last, so there is no sign of it.
                rig.waiter.sleep(rig.deadlines.notice)
                self._await_service()
            rig.disturbed_at = rig.recorder.now()

    @contextmanager
    def plugin_down(self) -> Iterator[None]:
        """The device plugin dies, and starts again after the block."""
        rig = self._rig
        with rig.recorder.fault(h.Fault.PLUGIN_DOWN, self.name):
            with self._changing(f"stop the plugin of {self.name}"):
                none_left = dict.fromkeys(self._plugins().healthy_counts(), 0)
                self.detach()
                rig.waiter.for_kubernetes(lambda: self._advertises(none_left), f"{self.name} to miss its plugin")
            yield
            with self._changing(f"start the plugin of {self.name}"):
                self.attach()

    @contextmanager
    def cordoned(self) -> Iterator[None]:
        self._cordon(closed=True)
        yield
        self._cordon(closed=False)

    @contextmanager
    def failing_one_allocation(self) -> Iterator[None]:
        """The driver fails the next time that the plugin hands a device over, which must be within the block."""
        self._rig.recorder.record(h.FaultBegan(h.Fault.FAILED_ALLOCATE, self.name))
        self._silicon.fail_next_open = True
        yield
        self._rig.recorder.record(h.FaultEnded(h.Fault.FAILED_ALLOCATE, self.name, not self._silicon.fail_next_open))

    @contextmanager
    def device_failed(self, device: str) -> Iterator[None]:
        """The device with this id is unhealthy within the block."""
        healthy = self.hardware
        devices = tuple(replace(each, healthy=each.id != device) for each in healthy.devices)
        self._change(f"fail {device} on {self.name}", replace(healthy, devices=devices))
        yield
        self._change(f"mend {device} on {self.name}", healthy)

    def set_split(self, count: int) -> None:
        self._change(f"set the split count of {self.name} to {count}", replace(self.hardware, split=count))

    def set_memory(self, mebibytes: int) -> None:
        self._change(f"give each card of {self.name} {mebibytes} MiB", replace(self.hardware, memory=mebibytes))

    def set_device_count(self, count: int) -> None:
        """Adds devices, or removes the last ones."""
        self._change(f"leave {self.name} with {count} devices", self.hardware.with_devices(count, self.name))

    def recreate(self, *, devices: int) -> None:
        """Deletes the node and its pods, as when a machine is given up. A new one then joins under the same name."""
        rig = self._rig
        text = f"replace {self.name} with a new machine of {devices} devices"
        with self._changing(text), rig.recorder.fault(h.Fault.POWER_CUT, self.name):
            rig.installation.node_down(self.machine)
            self.close()
            self.machine.remove()
            rig.bench.nodes.catch_up(rig.deadlines.kubernetes)
            rig.recorder.record(h.Inventory(self.name, None))
            # The pod garbage collector would do this after a minute.
            for namespace in rig.namespaces:
                on_node = f"spec.nodeName={self.name}"
                rig.api.delete(f"/api/v1/namespaces/{namespace}/pods", fieldSelector=on_node, gracePeriodSeconds="0")
            self._join(self.hardware.with_devices(devices, self.name))

    # The rest is the lab's own, and no part of the public API.

    def attach(self) -> None:
        """Starts the node side, and waits until the node offers its devices."""
        side = NodeSide(self._silicon, self.machine.kubelet_dir, self._rig.recorder.broke)
        self._rig.dialect.attach(side)
        if side.serves_claims and self._rig.bench.cluster.containers:
            raise CannotStageError("a real container runtime cannot resolve our CDI devices; use --cluster local")
        self._side = side
        side.start()
        self._await_plugins()
        # A pod that came before the plugin would be rejected, through no fault of the target's.
        self.machine.open_for_pods()
        self._await_service()

    def detach(self) -> None:
        side, self._side = self._side, None
        if side:
            side.stop()

    def close(self) -> None:
        self.detach()
        driver, self._driver = self._driver, None
        if driver:
            driver.close()

    def as_seen(self) -> Obj | None:
        return next((node for node in self._rig.bench.nodes.all() if node["metadata"]["name"] == self.name), None)

    def _join(self, hardware: Hardware) -> None:
        rig = self._rig
        labels = {"node.kubernetes.io/instance-type": hardware.model} if hardware.family == "neuron" else {}
        self.machine = rig.bench.cluster.machine(self.name, labels, rig.observer, rig.logs)
        rig.nodes[self.name] = self
        self._silicon = rig.observer.silicon[self.name] = Silicon(self.name, hardware, rig.recorder.record)
        self._driver = DriverSocket(self.machine.driver_socket, self._silicon)
        self._boot()

    def _boot(self) -> None:
        rig = self._rig
        self.machine.power_on()
        rig.waiter.for_kubernetes(self.as_seen, f"{self.name} to register")
        self.attach()
        rig.installation.node_up(self.machine)
        rig.disturbed_at = rig.recorder.now()

    def _plugins(self) -> NodeSide:
        if self._side is None:
            raise CannotStageError(f"the plugin of {self.name} is not running at this point of the case")
        return self._side

    def _await_plugins(self) -> None:
        side = self._plugins()
        self._rig.waiter.for_kubernetes(lambda: side.settled, f"the plugins of {self.name} to register")

    def _await_service(self) -> None:
        side = self._plugins()

        def in_service() -> bool:
            node = self.as_seen()
            if node is None or condition(node, "Ready").get("status") != "True":
                return False
            taints = {taint["key"] for taint in node["spec"].get("taints", ())} - {"node.kubernetes.io/unschedulable"}
            return not taints and self._advertises(side.healthy_counts())

        self._rig.waiter.for_kubernetes(in_service, f"{self.name} to be Ready and to advertise its devices")

    def _advertises(self, counts: dict[str, int]) -> bool:
        allocatable = (self.as_seen() or {}).get("status", {}).get("allocatable", {})
        return all(quantity(allocatable.get(resource, "0")) == count for resource, count in counts.items())

    def _change(self, text: str, hardware: Hardware) -> None:
        with self._changing(text):
            self._silicon.change(hardware)
            self._await_plugins()
            self._await_service()

    @contextmanager
    def _changing(self, text: str) -> Iterator[None]:
        rig = self._rig
        with rig.recorder.step(text), rig.recorder.fault(h.Fault.NODE_CHANGE, self.name):
            yield
            rig.waiter.sleep(rig.deadlines.notice)

    def _cordon(self, *, closed: bool) -> None:
        rig = self._rig
        with self._changing(f"{'cordon' if closed else 'uncordon'} {self.name}"):
            rig.api.patch(f"/api/v1/nodes/{self.name}", {"spec": {"unschedulable": closed}})
            rig.waiter.for_kubernetes(lambda: rig.state.nodes[self.name].schedulable != closed, "the cordon to show")
