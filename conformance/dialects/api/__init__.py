"""Everything that a dialect of your own may import. `docs/dialects.md` writes one from start to finish."""

from conformance.devices.shapes import amount
from conformance.dialects.api import aws, nvidia
from conformance.dialects.api.base import (
    Context,
    Dialect,
    Resolution,
    Settings,
    containers_of,
    limits_of,
    parse_yaml,
    promise_by_slot,
)
from conformance.dialects.api.batch import BatchDialect, QueueAmounts
from conformance.dialects.api.follower import Follower, Turn
from conformance.dialects.api.node_side import NodeSide
from conformance.dialects.api.versions import Version, parse_version, protocol_in, protocol_of, said_by
from conformance.kube.api import Api, Obj, annotate, annotations, pod_path, quantity
from conformance.model.batch import Gang, Queue, Terms
from conformance.model.errors import CannotExpressError, UsageError
from conformance.model.grant import Grant, Part, Promise
from conformance.model.hardware import USUAL_SPLIT, Hardware
from conformance.model.nodes import NODE_NAMES
from conformance.model.share import Container, Devices, Mig, NeuronCores, NeuronDevices, Selection, Share, Vgpu
from conformance.node.containers import Delivery
from conformance.node.device_plugin import AllocateError, DevicePlugin
from conformance.node.dra_plugin import DraPlugin, PreparedDevice
from conformance.node.silicon import DriverError, Silicon
from conformance.proxy.writes import Write

__all__ = [
    "NODE_NAMES",
    "USUAL_SPLIT",
    "AllocateError",
    "Api",
    "BatchDialect",
    "CannotExpressError",
    "Container",
    "Context",
    "Delivery",
    "DevicePlugin",
    "Devices",
    "Dialect",
    "DraPlugin",
    "DriverError",
    "Follower",
    "Gang",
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
    "Queue",
    "QueueAmounts",
    "Resolution",
    "Selection",
    "Settings",
    "Share",
    "Silicon",
    "Terms",
    "Turn",
    "UsageError",
    "Version",
    "Vgpu",
    "Write",
    "amount",
    "annotate",
    "annotations",
    "aws",
    "containers_of",
    "limits_of",
    "nvidia",
    "parse_version",
    "parse_yaml",
    "pod_path",
    "promise_by_slot",
    "protocol_in",
    "protocol_of",
    "quantity",
    "said_by",
]
