"""Everything that a dialect of your own may import. `docs/dialects.md` writes one from start to finish."""

from conformance.dialects.base import Context, Dialect, Resolution
from conformance.dialects.follower import Follower, Turn
from conformance.dialects.node_side import NodeSide
from conformance.faults.writes import Write
from conformance.kube.api import Api, Obj, annotations, pod_path
from conformance.model.errors import CannotExpressError, UsageError
from conformance.model.grant import Grant, Part, Promise
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Mig, NeuronCores, NeuronDevices, Share, Vgpu
from conformance.node.containers import Delivery
from conformance.node.device_plugin import AllocateError, DevicePlugin
from conformance.node.dra_plugin import DraPlugin, PreparedDevice
from conformance.node.silicon import DriverError, Silicon

__all__ = [
    "AllocateError",
    "Api",
    "CannotExpressError",
    "Container",
    "Context",
    "Delivery",
    "DevicePlugin",
    "Dialect",
    "DraPlugin",
    "DriverError",
    "Follower",
    "Grant",
    "Hardware",
    "Mig",
    "NeuronCores",
    "NeuronDevices",
    "NodeSide",
    "Obj",
    "Part",
    "PreparedDevice",
    "Promise",
    "Resolution",
    "Share",
    "Silicon",
    "Turn",
    "UsageError",
    "Vgpu",
    "Write",
    "annotations",
    "pod_path",
]
