"""What a trial did, as data. Each sentence about an act is rendered here, and may be reworded freely."""

import re
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, StrEnum
from typing import Any, Self

from conformance.model.history import Disruption, Event, Expect, History
from conformance.model.share import Container


class Verb(StrEnum):
    """Histories and catalogues store the value, which therefore never changes. The sentence names an act's fields."""

    sentence: str
    kubectl: tuple[str, ...]
    """The arguments that do it, over the same fields. Only a fault has them; other acts record their requests."""

    def __new__(cls, value: str, sentence: str = "") -> Self:
        verb = str.__new__(cls, value)
        verb._value_, verb.sentence, verb.kubectl = value, sentence, ()
        return verb

    @classmethod
    def _missing_(cls, value: object) -> Enum | None:
        """Each fault brings its own verbs, and the audit reads a history without the classes of the faults."""
        if not (isinstance(value, str) and re.fullmatch(r"[a-z-]{1,40}", value)):
            return None
        verb = str.__new__(cls, value)
        verb._name_, verb._value_, verb.sentence, verb.kubectl = value, value, value, ()
        return cls._value2member_map_.setdefault(value, verb)

    def __reduce_ex__(self, protocol: object) -> tuple[type[Self], tuple[str]]:
        """Python 3.11.2 copies and pickles a member by its name, under which the class does not have a fault's verb."""
        return type(self), (self.value,)

    INSTALL = "install", "install {name}"
    ADD_NODES = "add-nodes", "add {names} ({kind})"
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
    """Formats 1 and 2 have it for a scenario's step, whatever came of the step."""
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
    begins: Disruption | None = None
    ends: Disruption | None = None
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


def fault_verb(value: str, sentence: str, kubectl: tuple[str, ...] = ()) -> Verb:
    verb = Verb(value)
    if verb.sentence not in (value, sentence):
        raise TypeError(f"the verb {value} is taken")
    verb.sentence, verb.kubectl = sentence, kubectl
    return verb


def is_request(event: Event) -> bool:
    """Whether it is one call about one object, which a reproducer repeats with kubectl."""
    return isinstance(event, Act) and event.verb in _REQUESTS


def steps_in(history: History) -> list[Act]:
    """The acts that a narrative tells."""
    return [event for event in history if isinstance(event, Act) and event.verb.sentence]


def describe_asks(containers: tuple[Container, ...]) -> str:
    return " and ".join(str(container.share) for container in containers if container.share) or "no device"
