"""One scheduler protocol: how a pod asks, how a node advertises, how a device is delivered, where it is recorded."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from conformance.dialects.api.node_side import NodeSide
from conformance.files import limits
from conformance.files.syntax import yaml_data
from conformance.kube.api import Api, Obj
from conformance.model.errors import CannotExpressError
from conformance.model.grant import Grant, Promise
from conformance.model.hardware import Family, Hardware, ShapeName
from conformance.model.share import Container, Selection, Share
from conformance.node.containers import Delivery
from conformance.node.silicon import Silicon
from conformance.proxy.writes import Write

Settings = Mapping[str, str | list[str]]
"""The target's settings, by name."""


@dataclass(frozen=True, kw_only=True)
class Context:
    """What a dialect is given for one trial."""

    api: Api
    """The API, under the identity of the node side."""
    settings: Settings
    pods_on: Callable[[str], list[Obj]]
    """The pods that are bound to a node, in the order of their binds."""
    guessed: Callable[[Sequence[Obj]], None]
    """Records that the node side had to choose between these pods, so that a wrong choice is `error`, not `fail`."""


@dataclass(frozen=True, kw_only=True)
class Resolution:
    """What a dialect makes of a target's settings, once for a run."""

    settings: Settings = field(default_factory=dict)
    """Settings to add or replace."""
    version: str = ""
    lacks: tuple[str, ...] = ()
    """The families and features that the target file claims and this version does not have."""
    warnings: tuple[str, ...] = ()
    """What of the user's settings or values is not honoured. The report's conclusion counts them."""
    notes: tuple[str, ...] = ()
    """Whatever else the user should be warned of."""
    node_labels: Mapping[str, str] = field(default_factory=dict)
    """Those that an administrator would give a node, so that the target manages it."""
    namespace_selector: Obj = field(default_factory=dict)
    """That of its webhook. The trial's namespaces get labels that meet it."""
    object_selector: Obj = field(default_factory=dict)
    """That of its webhook. The trial's pods get labels that meet it."""
    rbac: tuple[Obj, ...] = ()
    """Roles and their bindings, which are installed with the target."""
    accounts: Mapping[str, str] = field(default_factory=dict)
    """The user whose rights a process has, for `components`, `kube-scheduler` and `device-plugin`. By default, all."""


class Dialect(ABC):
    """One scheduler protocol. Each trial makes a new instance, whose methods are called from several threads.

    It is a base class and not a Protocol, so that a later release can add a method without breaking yours.
    """

    families: ClassVar[tuple[Family, ...]]
    """Required: the names of those that it speaks, as `conformance list families` has them."""
    shapes: ClassVar[tuple[ShapeName, ...]] = ()
    """It also speaks any other family that has one of these shapes."""
    node_side: ClassVar[Literal["emulated", "inferred", "none"]] = "emulated"
    """Whether `attach` follows the real plugin's source, follows documents alone, or stands in for no plugin."""
    ships_node_side: ClassVar[bool] = True
    """Whether the node side is part of the product, and so goes when that is uninstalled."""
    pod_records: ClassVar[tuple[str, ...]] = ()
    """The pod annotations in which the target keeps state, for the cases that garble them."""
    node_records: ClassVar[tuple[str, ...]] = ()
    """The node annotations in which the target keeps state."""
    expiry: ClassVar[float] = 0
    """The seconds of the protocol's longest timer, after which the target changes its mind by itself."""
    report_period: ClassVar[float] = 0
    """The seconds that the node software may take to publish a failure, or to try a write again. At most 60."""
    total_refusals: ClassVar[tuple[str, ...]] = ()
    """Words of a PodScheduled message which show that a total over nodes, such as a queue's, refused the pod."""
    unlike_cards: ClassVar[bool] = False
    """Whether it sizes each card by `hardware.memory_of`. If not, a node whose cards differ is `unsupported`."""
    matches_part_of_model: ClassVar[bool] = False
    """Whether a selection may name a model by a part of its name, in either case, such as `t4` for `Tesla T4`."""
    watches_quotas: ClassVar[bool] = False
    """Whether the target hears of a ResourceQuota by a watch, and so does not need its `period` for that."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.api = context.api

    @abstractmethod
    def limits(self, share: Share, hardware: Hardware) -> Mapping[str, object]:
        """The resource limits of a container with this share. Raises CannotExpressError if there is no way to ask."""

    @abstractmethod
    def attach(self, node: NodeSide) -> None:
        """Starts the node side. Called at each install, each boot and each restart of the plugin."""

    @abstractmethod
    def grant(self, delivery: Delivery, silicon: Silicon, share: Share | None) -> Grant:
        """The devices that a container can use, read from what reached it."""

    def promise(self, pod: Obj, silicon: Silicon) -> Promise | None:
        """The target's record of a bound pod, or None where it has none."""
        return None

    def mutate_pod(self, pod: Obj, containers: Sequence[Container], hardware: Hardware) -> Sequence[Obj]:
        """Adds to a pod whatever limits cannot say, and returns the objects that must exist before it."""
        return ()

    def annotated_share(self, annotations: Mapping[str, str]) -> tuple[str, Share] | None:
        """The share that a user's pod asks for by annotation, after the name of its container, or "" for the first.

        It undoes `mutate_pod` for `--workload`, with no cluster. Raises UsageError for a value that the target refuses.
        """
        return None

    def neutral_objects(self) -> Sequence[Obj]:
        """Made and deleted each second while a pod is to run, for a scheduler that a StorageClass does not wake."""
        return ()

    def runtime_hook(self, pod: Obj, delivery: Delivery) -> Delivery:
        """What reaches a container once the target's hook in the runtime has run, where it has one."""
        return delivery

    def helper_started(self, delivery: Delivery) -> None:  # noqa: B027 - most targets have no such pod
        """A container of a pod of the target's own has started. The local runtime runs no program: act for it here."""

    def select(self, selection: Selection) -> Mapping[str, str]:
        """The annotations that hold a pod to these cards. Raises CannotExpressError if there is no way to say it."""
        raise CannotExpressError("this dialect has no way to select cards")

    def advertised_slices(self, node: Obj) -> Mapping[str, int] | None:
        """The count of each MIG profile that a Node object advertises, or None where the protocol has no counts."""
        return None

    def records_release(self, write: Write, pod: Obj) -> bool:
        """Whether this write records that the pod's slice is gone."""
        return False

    def quota(self, memory: int) -> Mapping[str, object] | None:
        """The `hard` limits of a ResourceQuota on that many MiB of vGPU memory."""
        return None

    def prepare_plugin(self, silicon: Silicon) -> Mapping[str, str]:
        """Called in place of `attach` before each start of a real plugin, to do what its administrator would.

        Returns files for the plugin's root, by absolute path, such as its configuration for this node.
        """
        return {}

    def configure(self, hardware: Hardware) -> Hardware:
        """The hardware as the target's settings would set it up, such as with another split count."""
        return hardware

    def configure_node(self, hardware: Hardware, node: str) -> Hardware:
        """`configure`, for settings that differ from node to node."""
        return self.configure(hardware)

    def offered(self, hardware: Hardware, node: str) -> Hardware:
        """What the target's settings let it give out of a node's hardware, such as twice the memory or fewer cards.

        The audit and the cases go by this. The driver, unlike after `configure`, still shows the hardware as it is.
        """
        return hardware

    def default_share(self) -> Share | None:
        """What a container gets that names no size, if that is part of a device. Ordinary pods then ask for it."""
        return None

    @classmethod
    def resolve(cls, settings: Settings, chart: Sequence[Obj] | None) -> Resolution:
        """Reads the settings, and the objects that `--chart` renders. Raises UsageError for the user's mistakes.

        It is called once for each Helm value, so it must be quick and repeatable.
        """
        return Resolution(warnings=("this dialect reads nothing from a chart",) if chart is not None else ())


def containers_of(pod: Obj) -> list[Obj]:
    """A pod's containers, in the order in which a kubelet allocates for them."""
    return [*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"]]


def parse_yaml(text: str, source: str) -> Any:
    """Its first document, as Kubernetes reads it. Raises a UsageError that names `source`."""
    return next(iter(yaml_data.as_kubernetes(text, source, limits.WRITTEN)), None)


def limits_of(container: Obj) -> dict[str, str]:
    """The resource limits of a container."""
    return dict(container.get("resources", {}).get("limits", {}))


def promise_by_slot(slots: Sequence[Grant], containers: Sequence[Obj], *, pending: bool = False) -> Promise:
    """Reads a record whose nth slot is for the nth of these containers. An empty slot keeps its place."""
    names = [container["name"] for container in containers]
    names += [f"slot {number}" for number in range(len(names) + 1, len(slots) + 1)]
    filled = {name: grant for name, grant in zip(names, slots, strict=False) if grant}
    return Promise(tuple(filled.values()), pending=pending, containers=tuple(filled))
