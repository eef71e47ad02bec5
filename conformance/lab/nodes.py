"""A node as a case holds it."""

from conformance.harness.operations import Operations
from conformance.lab.fault_methods import NodeFaults
from conformance.model.hardware import Hardware


class Node(NodeFaults):
    """Each method returns once Kubernetes shows the change, and the target has had time to hear of it."""

    def __init__(self, ops: Operations, name: str) -> None:
        super().__init__(ops, name)
        self.name = name
        self._node = ops.machines.nodes[name]

    @property
    def hardware(self) -> Hardware:
        """As the driver shows it now."""
        return self._node.silicon.hardware
