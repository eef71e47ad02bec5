"""What the class of a fault declares, and what it may use."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from conformance.audit.pods import PodState
from conformance.files.bundled import MOST_DEVICES
from conformance.model import history as h
from conformance.model.abilities import Ability
from conformance.model.acts import Act, Verb
from conformance.model.errors import CannotStageError
from conformance.model.hardware import Hardware
from conformance.proxy.delays import Reads

if TYPE_CHECKING:
    from conformance.harness.machines import AcceleratorNode
    from conformance.harness.operations import Operations

Group = Literal["target", "node", "plugin", "change", "pod", "write"]
"""`steps.Fault` takes the first four. `steps.Submit` takes the last two, and `steps.End` the last."""
Block = AbstractContextManager[Any]
FAULTS: dict[str, type["Injector"]] = {}
"""Every class that has a name, by that name."""


@dataclass(frozen=True)
class Moment:
    """Where a scenario stands when it comes to a fault, and what its step asks for."""

    in_force: Sequence["Injector"] = ()
    played: Sequence["Injector"] = ()
    lasts: bool = False
    device: int = 0
    reads: Reads = "pods"
    pod: str = ""
    write: int = 1


class ArmedFault:
    """A fault that waits for its write."""

    def __init__(self, wait: Callable[[], bool]) -> None:
        self._wait = wait

    def await_write(self) -> bool:
        """Waits until the write has come. If it never does, the trial cannot pass."""
        return self._wait()


class Injector:
    """One fault. Its docstring is that of the lab's `method`, and `at_once` names that method with an empty block."""

    name: ClassVar[str]
    method: ClassVar[str]
    at_once: ClassVar[str]
    group: ClassVar[Group | None]
    inject: Callable[..., Any]
    """Stages it. A context manager, if the fault has an end."""
    begins: ClassVar[Verb | None] = None
    ends: ClassVar[Verb | None] = None
    """Their sentences are what a report tells, what a reproducer asks to be done by hand, and the shell's commands."""
    needs: ClassVar[tuple[Ability, ...]] = ()
    disruption: ClassVar[h.Disruption | None] = None
    """What the history shows while it is in force. That is all the audit knows of it, and says what it excuses."""

    # The rest is for scenarios.
    features: ClassVar[tuple[str, ...]] = ()
    """A target must claim these, or the step is skipped."""
    features_to_last: ClassVar[tuple[str, ...]] = ()
    weight: ClassVar[int] = 1
    """How often a hunt draws it among all faults. With 0 it is left to a dimension that names it."""
    simpler: ClassVar[Any] = ""
    """The fault to try in its place when a finding is shrunk."""
    may_last: ClassVar[bool] = True
    of_device: ClassVar[bool] = False
    holds_call: ClassVar[bool] = False
    """For the fault of a pod: it lasts until `Heal`."""
    dooms_pod: ClassVar[bool] = False

    def __init_subclass__(cls, name: str = "", method: str = "", at_once: str = "", group: Group | None = None) -> None:
        cls.name, cls.method, cls.at_once, cls.group = name, method, at_once, group
        if name and FAULTS.setdefault(name, cls) is not cls:
            raise TypeError(f"two faults are named {name}")

    def __init__(self, ops: "Operations", node: str = "") -> None:
        ops.target.require(self.needs)
        self.ops, self.node_name = ops, node
        self.target, self.waiter, self.recorder = ops.target, ops.waiter, ops.waiter.recorder

    def is_fair(self, moment: Moment) -> bool:
        """Whether a scenario may play it now. Otherwise its step is skipped."""
        return True

    def play(self, moment: Moment) -> Block | None:
        """Calls `inject` with what a scenario's step asks for."""
        block: Block | None = self.inject()
        return block

    def act(self, verb: Verb | None, **fields: Any) -> Act:
        assert verb
        return Act(verb, **{"node": self.node_name, **fields})

    def beginning(self, **fields: Any) -> Block:
        """Records the act that begins the fault, which the block carries out."""
        return self.recorder.act(self.act(self.begins, **fields))

    def ending(self, **fields: Any) -> Block:
        return self.recorder.act(self.act(self.ends, **fields))

    def disrupting(self, subject: str, *, pod: str = "") -> Block:
        assert self.disruption
        return self.recorder.fault(self.disruption, subject, pod=pod)

    def fired(self, effect: str) -> None:
        """For an effect that neither the proxy nor Kubernetes shows."""
        assert self.disruption
        self.recorder.record(h.Fired(self.disruption, effect, self.node_name))


class NodeInjector(Injector):
    """Its method is one of `Node`. It returns once Kubernetes shows the change, and the target has had time to hear."""

    @property
    def node(self) -> "AcceleratorNode":
        return self.ops.machines.nodes[self.node_name]

    @property
    def hardware(self) -> Hardware:
        return self.node.silicon.hardware

    @property
    def seen(self) -> h.NodeSeen:
        return self.recorder.state.nodes[self.node_name]

    @property
    def holders(self) -> list[PodState]:
        return self.recorder.read(lambda: [pod for pod in self.recorder.state.pods_on(self.node_name) if pod.holds])

    def is_fair(self, moment: Moment) -> bool:
        """A node has one fault at a time."""
        return not any(other.node_name == self.node_name for other in moment.in_force)

    def with_devices(self, count: int) -> Hardware:
        if count > MOST_DEVICES:
            raise CannotStageError(f"a node has at most {MOST_DEVICES} devices")
        return self.hardware.with_devices(count, self.node_name)

    @contextmanager
    def changing(self, act: Block) -> Iterator[None]:
        with act, self.recorder.fault(h.Disruption.NODE_CHANGE, self.node_name):
            yield
            self.waiter.sleep(self.waiter.deadlines.notice)
        self.ops.expect.in_service()
