"""The record of one trial. The verdict is a function of this and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from conformance.model.batch import QueueLimits, Terms
from conformance.model.deadlines import Deadlines
from conformance.model.disruptions import Disruption as Disruption
from conformance.model.grant import Grant, Promise
from conformance.model.hardware import Hardware
from conformance.model.resources import Resources
from conformance.model.share import Container, Measures, Share


@dataclass(frozen=True)
class Event:
    at: float = field(default=0.0, kw_only=True)
    """Seconds since the trial began."""


History = Sequence[Event]


@dataclass(frozen=True, kw_only=True)
class TrialBegan(Event):
    """What is tried, and on what. It comes first. A history without it is of catalogue 1."""

    catalogue: int
    """The audit applies the rules that this catalogue has."""
    case: str
    """With its variant."""
    revision: int
    family: str
    target: str
    version: str
    """As the target file gives it: the word `kubernetes` stands for the cluster's."""
    kubernetes: str
    features: tuple[str, ...] = ()
    """Those that the target claims on this family."""
    components: tuple[tuple[str, str], ...] = ()
    """Each part, and whether it is `real`, `emulated` or `inferred`."""
    claimed_by: str = "vendor"
    control: bool = False
    artifacts: tuple[tuple[str, str], ...] = ()
    """The hash of each program and the digest of each image, by setting."""
    seed: int = 1
    scheduler: str = ""
    """The target's scheduler name. The refusal of any other is not the target's."""
    total_refusals: tuple[str, ...] = ()
    """Words by which a refusal is known to come from a total over all nodes, such as a queue's."""
    deadlines: Deadlines = field(default_factory=Deadlines)
    measures: Measures = field(default_factory=Measures)
    own_setup: bool = False
    """Whether the hardware, the values or the measures are the user's, for which no case was written."""
    by_hand: bool = False
    """Whether the user took the steps, in `conformance up`."""
    gang_timeout: float = 0
    """The seconds for which the target may keep room for a gang that is not whole."""
    admits_by_quota: bool = False
    """Whether it admits and evicts by quota alone, and leaves the nodes to another scheduler."""
    defragments: bool = False
    """Whether it evicts a pod so as to gather the free parts of devices."""


@dataclass(frozen=True)
class Inventory(Event):
    """What the target may give out of a node's hardware from now on. None: the node is gone."""

    node: str
    hardware: Hardware | None


@dataclass(frozen=True)
class NodeSeen(Event):
    node: str
    ready: bool = True
    schedulable: bool = True
    slices: tuple[tuple[str, int], ...] | None = None
    """The advertised count of each MIG profile, where the dialect has such counts."""
    revision: int = 0
    """The store's revision, which orders nodes and pods although their watches race."""
    cordoned: bool = False
    taints: tuple[str, ...] = ()
    """The keys of those that keep pods away, without Kubernetes' own."""
    gone: bool = False
    allocatable: Resources = ()
    """Its CPU and memory. `Inventory` has its devices."""


@dataclass(frozen=True)
class PodCreated(Event):
    uid: str
    name: str
    containers: tuple[Container, ...]
    namespace: str = ""
    """As the case calls it. Empty for the trial's own."""
    terms: Terms | None = None
    """None for a pod with no gang, priority or queue."""
    only_on: str = ""
    """The node that its node selector names, if it has one."""
    runs_once: bool = False
    """Whether its restart policy is `Never`."""
    shares_unknown: bool = False
    """It was made by hand, and may ask for more than `containers` says."""


@dataclass(frozen=True)
class Denied(Event):
    """Admission turned a pod away, so it has an id of ours in the place of a UID."""

    id: str
    name: str
    containers: tuple[Container, ...]
    message: str
    namespace: str = ""


@dataclass(frozen=True)
class WebhookFailed(Event):
    """The API server could not call a webhook for this pod, and admitted the pod without it."""

    uid: str


@dataclass(frozen=True)
class PodSeen(Event):
    uid: str
    node: str = ""
    phase: str = "Pending"
    gated: bool = False
    terminating: bool = False
    gone: bool = False
    admitted: bool = False
    reason: str = ""
    """The kubelet's reason and message."""
    message: str = ""
    refusal: str = ""
    """Why it is not placed: the reason and the message of its PodScheduled condition."""
    words: str = ""
    scheduler: str = ""
    revision: int = 0
    hurried: bool = False
    """Whether it was deleted with less than its own grace period."""

    @property
    def scheduling_message(self) -> str:
        """Stored as `words`."""
        return self.words


@dataclass(frozen=True)
class Ending(Event):
    """The case is about to end the pod, or to crash its containers."""

    uid: str


@dataclass(frozen=True)
class Forced(Event):
    """The pod is about to be removed by force. The target may hear of that before our watch does."""

    uid: str


@dataclass(frozen=True)
class Eviction(Event):
    """A component of the target asks the API server to delete or to evict the pod."""

    uid: str
    component: str


@dataclass(frozen=True)
class Promised(Event):
    uid: str
    promise: Promise


@dataclass(frozen=True)
class RecordLost(Event):
    """The pod no longer carries the record that it had."""

    uid: str


@dataclass(frozen=True)
class AnnotationsSeen(Event):
    uid: str
    submitted: tuple[tuple[str, str], ...]
    found: tuple[tuple[str, str], ...]
    """Those of the same keys."""


@dataclass(frozen=True)
class ContainerStarted(Event):
    id: str
    uid: str
    container: str
    node: str
    grant: Grant


@dataclass(frozen=True)
class ContainerEnded(Event):
    id: str
    exit_code: int = 0


@dataclass(frozen=True)
class SliceMade(Event):
    node: str
    id: str


@dataclass(frozen=True)
class SliceDestroyed(Event):
    node: str
    id: str


@dataclass(frozen=True)
class QuotaSet(Event):
    """What a namespace's pods may hold together from now on."""

    limit: Resources
    namespace: str = ""


@dataclass(frozen=True)
class QueueSet(Event):
    """The queue of this name from now on. None: it is gone."""

    name: str
    queue: QueueLimits | None


@dataclass(frozen=True)
class FaultBegan(Event):
    fault: Disruption
    subject: str
    """A node's name for a node's fault, otherwise a description."""
    pod: str = ""
    """The name of the pod whose bind it is aimed at."""


@dataclass(frozen=True)
class Fired(Event):
    """What a fault did, in the words of whatever did it: the proxy, the driver or the lab."""

    fault: Disruption
    effect: str
    subject: str = ""
    """That of the fault, where several of its kind can be in force."""
    blocking: bool = False
    """A call of the target's now hangs until the fault ends."""


@dataclass(frozen=True)
class Stopped(Event):
    """We have ended a process."""

    component: str


@dataclass(frozen=True)
class FaultEnded(Event):
    fault: Disruption
    subject: str
    fired: bool = True


class Expect(StrEnum):
    RUNS = "runs"
    WAITS = "waits"
    REFUSED = "refused"
    """It can never run, so a denial is as good as a wait."""
    ANSWERED = "answered"
    UNDISTURBED = "undisturbed"
    RECORD = "record"
    ANNOTATION = "annotation"
    SLICE_COUNT = "slice-count"
    ACCEPTED = "accepted"
    PLACED = "placed"
    REMOVED = "removed"
    IN_SERVICE = "in-service"
    PROGRESS = "progress"
    """The target owes no batch pod a place, an eviction or a rollback."""
    EVICTS = "evicts"
    """Another pod has been evicted since this one came."""
    GANG_RUNS = "gang-runs"
    GANG_WAITS = "gang-waits"
    LASTS = "lasts"
    """Nothing is asked for but time, in which the other rules go on judging."""


@dataclass(frozen=True)
class Expected(Event):
    """The outcome of one wait."""

    what: Expect
    uid: str
    met: bool
    """The lab's word. The audit works this out for itself."""
    since: float = 0.0
    detail: str = ""


@dataclass(frozen=True)
class Written(Event):
    """One write of one component to the API."""

    component: str
    method: str
    resource: str
    name: str
    status: int
    fault: str = ""


@dataclass(frozen=True)
class Crashed(Event):
    component: str
    status: int
    log: str


@dataclass(frozen=True)
class Guessed(Event):
    """Our stand-in for a device plugin had to choose between these pods."""

    uids: tuple[str, ...]


@dataclass(frozen=True)
class Nudged(Event):
    """The neutral event that makes kube-scheduler try its parked pods again."""


@dataclass(frozen=True)
class Note(Event):
    """Worth a line in the report, and no part of the verdict."""

    text: str


@dataclass(frozen=True)
class CaseBegan(Event):
    """The first node and the target are up."""


@dataclass(frozen=True)
class Staged(Event):
    """The situation of the upstream report that the case cites is in place. Only what follows can be its symptom."""


@dataclass(frozen=True)
class Caveat(Event):
    """Something of our doing that a reader of a `fail` must know. It is shown beside the verdict."""

    text: str


@dataclass(frozen=True)
class Attended(Event):
    """From here on the user acts by hand, and the history tells what they did from what the target did."""


@dataclass(frozen=True)
class Unjudged(Event):
    """Something made by hand that the audit cannot judge. The user is told of it."""

    text: str
    uid: str = ""
    rules: tuple[str, ...] = ()
    """Those that do not hold for the pod from now on."""


@dataclass(frozen=True)
class Interrupted(Event):
    """The user stopped the run here."""


@dataclass(frozen=True)
class ProbeBegan(Event):
    """The case's own body is over."""


@dataclass(frozen=True)
class Filled(Event):
    """The probe has no more to ask for."""

    shares: tuple[Share, ...]
    """What the dialect could have asked for next."""


@dataclass(frozen=True)
class Drained(Event):
    """Every pod that held a device when the probe had filled the nodes has ended."""


@dataclass(frozen=True)
class Asserted(Event):
    """An `assert` of the case's own has failed."""

    message: str


@dataclass(frozen=True)
class Trouble(Event):
    """The harness or the cluster broke."""

    message: str


@dataclass(frozen=True)
class Declined(Event):
    """The trial cannot be judged here."""

    code: str
    reason: str


@dataclass(frozen=True)
class Finished(Event):
    """The trial ran to its end. No history passes without this."""
