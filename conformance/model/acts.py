"""What a trial did, as data. Each sentence about an act is rendered here, and may be reworded freely."""

import re
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Any, Self

from conformance.model.history import Event, Expect, Fault, History
from conformance.model.share import Container


class Verb(StrEnum):
    """Histories and catalogues store the value, which therefore never changes. The sentence names an act's fields."""

    sentence: str

    def __new__(cls, value: str, sentence: str = "") -> Self:
        verb = str.__new__(cls, value)
        verb._value_, verb.sentence = value, sentence
        return verb

    INSTALL = "install", "install {name}"
    ADD_NODES = "add-nodes", "add {names} ({kind})"
    ADD_GARBLED_NODE = "add-garbled-node", "add a node with {kind} annotations"
    PROBE = "probe", "refill probe"

    SUBMIT = "submit", "submit pod {name} for {asks}"
    DEPLOY = "deploy", "deploy {name} for {asks}"
    SUPPLY_CONFIG = "supply-config", "make the Secret of pod {name}"
    FINISH = "finish", "let pod {name} finish"
    FAIL = "fail", "make pod {name} fail"
    CRASH = "crash", "crash pod {name}"
    CRASH_LOOP = "crash-loop", "crash pod {name} until it backs off"
    DELETE = "delete", "delete pod {name}"
    FORCE_DELETE = "force-delete", "delete pod {name} by force"
    EVICT = "evict", "evict pod {name}"
    DELETE_NAMESPACE = "delete-namespace", "delete the namespace of pod {name}"
    END = "end", "end pod {name}: {kind}"
    DELETE_ALL = "delete-all", "delete every pod"
    DELETE_OTHERS = "delete-others", "delete every other pod"
    AWAIT_REPLACEMENT = "await-replacement", "wait for the replacement of {name}"
    SET_QUOTA = "set-quota", "set a quota of {amount} MiB{in_namespace}"
    LIFT_QUOTA = "lift-quota", "lift the quota{in_namespace}"
    SET_IDLE_QUOTA = "set-idle-quota", "set a quota on {names} that binds nobody"
    DELETE_IDLE_QUOTA = "delete-idle-quota", "delete a quota on {names} that binds nobody"
    SET_QUEUES = "set-queues", "set the queues {names}"
    DELETE_QUEUE = "delete-queue", "delete the queue {name}"
    RELABEL = "relabel", "change a label on every pod and node"
    CREATE_CROWD = "create-crowd", "create {amount} pods for a scheduler that does not exist"

    EXPECT_RUNNING = "expect-running", "expect {names} to run"
    EXPECT_WAITING = "expect-waiting", "expect {names} to wait"
    EXPECT_REFUSED = "expect-refused", "expect {names} to be refused"
    EXPECT_PLACED = "expect-placed", "expect {names} to be placed"
    EXPECT_ANSWERED = "expect-answered", "expect an answer for {names}"
    EXPECT_SETTLED = "expect-settled", "expect as many pods to run as fit"
    EXPECT_PROGRESS = "expect-progress", "expect the target to do what it owes"
    EXPECT_GANG_RUNNING = "expect-gang-running", "expect gang {name} to be whole"
    EXPECT_GANG_WAITING = "expect-gang-waiting", "expect gang {name} to hold nothing"
    EXPECT_EVICTION = "expect-eviction", "expect an eviction for {name}"
    EXPECT_LASTING = "expect-lasting", "expect things to stay as they are"
    EXPECT_UNDISTURBED = "expect-undisturbed", "expect the running pods to be undisturbed"
    EXPECT_RECORD = "expect-record", "expect the record of {name} to be final"
    EXPECT_ANNOTATIONS = "expect-annotations", "expect {name} to have kept its annotations"
    EXPECT_SLICE_COUNT = "expect-slice-count", "expect the advertised slices to be the true ones"

    POWER_OFF = "power-off", "cut the power of {node}"
    BOOT = "boot", "boot {node}"
    RESTART_KUBELET = "restart-kubelet", "restart the kubelet of {node}"
    STOP_PLUGIN = "stop-plugin", "stop the plugin of {node}"
    START_PLUGIN = "start-plugin", "start the plugin of {node}"
    HOLD_ALLOCATE = "hold-allocate", "hold the Allocate calls of {node}"
    ANSWER_ALLOCATE = "answer-allocate", "answer the Allocate calls of {node}"
    CORDON = "cordon", "cordon {node}"
    UNCORDON = "uncordon", "uncordon {node}"
    TAINT = "taint", "taint {node}"
    UNTAINT = "untaint", "untaint {node}"
    FAIL_DEVICE = "fail-device", "fail {device} on {node}"
    MEND_DEVICE = "mend-device", "mend {device} on {node}"
    SET_SPLIT = "set-split", "set the split count of {node} to {amount}"
    SET_MEMORY = "set-memory", "give each card of {node} {amount} MiB"
    SET_DEVICE_COUNT = "set-device-count", "leave {node} with {amount} devices"
    RECREATE_NODE = "recreate-node", "replace {node} with a new machine of {amount} devices"

    KILL_TARGET = "kill-target", "kill the target"
    START_TARGET = "start-target", "start the target again"
    START_TARGET_SLOWLY = "start-target-slowly", "start the target again, with slow lists of {kind}"
    UNINSTALL = "uninstall", "uninstall the target"
    REINSTALL = "reinstall", "install the target again"
    START_STANDBY = "start-standby", "start a standby replica"
    KILL_LEADER = "kill-leader", "kill the leader"
    CUT_OFF = "cut-off", "cut the target off from the API"
    LAG_WATCHES = "lag-watches", "let the target's watches of {kind} lag"
    SCRAPE = "scrape", "scrape the target's metrics without pause"
    REPEAT_CALLS = "repeat-calls", "repeat the filter and bind calls for {name}"
    HOLD_BIND = "hold-bind", "hold the bind of {name}"
    REFUSE_BIND_ONCE = "refuse-bind-once", "refuse the bind of {name} once"
    REFUSE_BIND_ALWAYS = "refuse-bind-always", "refuse the bind of {name} always"
    LOSE_BIND_REPLY = "lose-bind-reply", "lose the reply to the bind of {name}"
    HOLD_EVICTION = "hold-eviction", "hold an eviction"
    REFUSE_EVICTION = "refuse-eviction", "refuse an eviction once"
    REFUSE_RELEASE = "refuse-release", "refuse the record of the release of {name} once"
    REFUSE_NODE_WRITE = "refuse-node-write", "refuse a write of {node} to its Node once"
    HIT_WRITE = "hit-write", "{kind} the target's write number {amount} from now"
    REFUSE_READ = "refuse-read", "refuse a read of the target's, of sort number {amount}"
    OTHER = "other", "{name}"
    """A step of a stored history that its reader does not know."""

    # The rest have no sentence, and a narrative leaves them out.
    PLAY = "play"
    SKIP_PROBE = "skip-probe"
    END_PROBE = "end-probe"
    """Only catalogue 1 has these two: the probe was left out, or had no pod that must wait."""
    CREATE_OBJECT = "create-object"
    APPLY_OBJECT = "apply-object"
    DELETE_OBJECT = "delete-object"
    FORCE_DELETE_OBJECT = "force-delete-object"
    EVICT_OBJECT = "evict-object"
    SCALE_TO_ZERO = "scale-to-zero"
    EXIT_CONTAINERS = "exit-containers"


EXPECTATIONS = frozenset(verb for verb in Verb if verb.name.startswith("EXPECT_"))
_REQUESTS = {Verb.SCALE_TO_ZERO, Verb.EXIT_CONTAINERS, *(verb for verb in Verb if verb.name.endswith("_OBJECT"))}


@dataclass(frozen=True)
class Act(Event):
    """Something that the trial did. No field quotes the target, and no verdict rests on it."""

    verb: Verb
    name: str = ""
    """Of the pod, the gang, the queue, the target or the object."""
    _: KW_ONLY
    names: tuple[str, ...] = ()
    """Where there can be several: of pods, nodes, queues, resources or containers."""
    node: str = ""
    device: str = ""
    namespace: str = ""
    kind: str = ""
    """Of the object, the hardware, the ending or the fault."""
    amount: int = 0
    """A count, a size in MiB, or an exit status."""
    containers: tuple[Container, ...] = ()
    manifest: dict[str, Any] | None = field(default=None, hash=False)
    """As it was submitted, before any webhook."""
    source: str = ""
    """The step of a scenario that is played, as Python."""

    def __str__(self) -> str:
        asks = describe_asks(self.containers) if self.containers else "what the history does not show"
        in_namespace = f" in namespace {self.namespace}" if self.namespace else ""
        rendered = {"names": ", ".join(self.names), "asks": asks, "in_namespace": in_namespace}
        return self.verb.sentence.format_map(vars(self) | rendered)


@dataclass(frozen=True, kw_only=True)
class Mark:
    """An entry of an outline: an act, the outcome of a wait, or the beginning or the end of a fault."""

    act: Verb | None = None
    outcome: Expect | None = None
    begins: Fault | None = None
    ends: Fault | None = None
    name: str = ""
    node: str = ""
    namespace: str = ""
    kind: str = ""

    @classmethod
    def of(cls, act: Act) -> Self:
        """Amounts, devices and the numbers in names depend on the target, and are left out."""
        name = re.sub(r"\d+", "N", act.name or ", ".join(act.names))
        return cls(act=act.verb, name=name, node=act.node, namespace=act.namespace, kind=act.kind)

    def __str__(self) -> str:
        return ", ".join(f"{key}: {value}" for key, value in vars(self).items() if value)


def is_request(event: Event) -> bool:
    """Whether it is one call about one object, which a reproducer repeats with kubectl."""
    return isinstance(event, Act) and event.verb in _REQUESTS


def steps_in(history: History) -> list[Act]:
    """The acts that a narrative tells."""
    return [event for event in history if isinstance(event, Act) and event.verb.sentence]


def describe_asks(containers: tuple[Container, ...]) -> str:
    return " and ".join(str(container.share) for container in containers if container.share) or "no device"
