"""The steps of a scenario. One that makes no sense where it stands is skipped, so any part of a scenario is one."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from conformance.faults import FAULTS
from conformance.faults.injector import Injector
from conformance.faults.kinds import Change as Change
from conformance.faults.kinds import NodeFault as NodeFault
from conformance.faults.kinds import PluginFault as PluginFault
from conformance.faults.kinds import PodFault as PodFault
from conformance.faults.kinds import TargetFault as TargetFault
from conformance.faults.kinds import WriteFault as WriteFault
from conformance.faults.points import Point
from conformance.model.batch import Gang, Queue
from conformance.model.share import Container, Share
from conformance.proxy.delays import Reads

Ending = Literal["delete", "finish", "fail", "force", "evict", "crash", "namespace"]


@dataclass(frozen=True)
class AddNodes:
    """Further nodes of the first one's kind."""

    count: int = 1


@dataclass(frozen=True)
class Submit:
    """A pod that runs if it must fit, and is refused if it cannot. In between, any answer will do."""

    name: str
    parts: tuple[Share | Container, ...]
    _: KW_ONLY
    namespace: str = ""
    waits: bool = False
    """If it is refused it stays, and has to run once there is room. Any other is deleted."""
    burst: bool = False
    """The next step comes before the answer."""
    lingers: bool = False
    restarts: bool = False
    burstable: bool = False
    privileged: bool = False
    """It may be turned away, although it fits."""
    owner: str = ""
    """Only for a pod that is answered at once. A target may serve one owner's pods in order, so that one stops all."""
    copies: str = ""
    """The pod of its namespace whose records it carries, as one does that is made from `kubectl get -o yaml`."""
    node: int | None = None
    """Which node its node selector names."""
    fault: PodFault | None = None
    """What befalls it. One that holds a write or a call lasts until `Heal`."""
    write: int = 1
    """Which of the target's next writes a `write-` fault hits. `read-refused` hits a read of a new sort."""
    priority: int | None = None
    """With this or any field below it is a batch pod, which waits for as long as the rules let it."""
    queue: str = ""
    gang: Gang | None = None
    protected: bool = False

    @property
    def batch(self) -> bool:
        return self.priority is not None or bool(self.queue or self.gang or self.protected)


@dataclass(frozen=True)
class End:
    """Ends a pod, at whatever stage it is. Only a step that needs its share waits for the end."""

    name: str
    how: Ending = "delete"
    _: KW_ONLY
    namespace: str = ""
    fault: WriteFault | None = None
    write: int = 1


@dataclass(frozen=True)
class Drain:
    """Deletes every pod."""


@dataclass(frozen=True)
class Quota:
    """The MiB of vGPU memory that a namespace may hold. None lifts the limit."""

    memory: int | None
    namespace: str = ""
    _: KW_ONLY
    kept: bool = False
    """A limit is lifted by an edit of the quota, and not by its deletion."""


@dataclass(frozen=True)
class SetQueues:
    """Creates or changes these queues."""

    queues: tuple[Queue, ...]


@dataclass(frozen=True)
class Fault:
    """A fault is undone at once, unless it `lasts`. A change stays."""

    kind: TargetFault | NodeFault | PluginFault | Change
    _: KW_ONLY
    node: int = 0
    device: int = 0
    reads: Reads = "pods"
    """What comes late in a `slow-start`, or while the target's watches are `lagging`."""
    lasts: bool = False


@dataclass(frozen=True)
class FaultAt:
    """A fault at a later write of the target's, named as by `conformance explore`. It may come as late as the probe."""

    point: str

    def __post_init__(self) -> None:
        Point.parse(str(self.point))


@dataclass(frozen=True)
class Heal:
    """Undoes one fault that lasts: a held call, else a lag, else the oldest."""


@dataclass(frozen=True)
class Idle:
    """Lets twice the target's longest timer pass, so many times."""

    rounds: int = 1


@dataclass(frozen=True)
class Meddle:
    """What other programs do in any cluster. It must change nothing.

    A quota comes at one such step, and goes at the next. Scrapes of the target's metrics go on to the trial's end,
    and so long stays a crowd of pods that wait for another scheduler.
    """

    how: Literal["labels", "scrapes", "crowd", "unrelated-quota", "looser-quota"]
    namespace: str = ""


Step = AddNodes | Submit | End | Drain | Quota | SetQueues | Fault | FaultAt | Heal | Idle | Meddle


def containers_of(submit: Submit) -> tuple[Container, ...]:
    return tuple(part if isinstance(part, Container) else Container(part) for part in submit.parts)


def shares_of(submit: Submit) -> list[Share]:
    return [container.share for container in containers_of(submit) if container.share]


def fault_of(step: Step) -> type[Injector] | None:
    name = step.kind if isinstance(step, Fault) else step.fault if isinstance(step, Submit | End) else None
    return FAULTS[name] if name else None


def lasts_until_healed(fault: PodFault | None) -> bool:
    return fault is not None and FAULTS[fault].holds_call
