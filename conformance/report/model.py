"""The format of `report.json`. The docstrings become the descriptions of its JSON Schema."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from conformance.files.families import StoredFamily
from conformance.model.deadlines import Deadlines
from conformance.model.hardware import Trait
from conformance.model.verdict import Breach, Verdict, Violation

SCHEMA_VERSION = 3
WORST_FIRST = (Verdict.FAIL, Verdict.ERROR, Verdict.UNSUPPORTED, Verdict.PASS)
Status = Literal["conformant", "not conformant", "incomplete"]
Provenance = Literal["real", "emulated", "inferred"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Trial(Record):
    """What to run: one attempt at one variant on one family."""

    case: str
    """With its variant."""
    family: StoredFamily
    attempt: Annotated[int, Field(ge=1)] = 1
    point: str = ""
    mutant: str = ""
    workload: str = ""

    def __str__(self) -> str:
        parts = [self.case, self.family, self.workload, self.mutant, self.point, str(self.attempt) * (self.attempt > 1)]
        return ".".join(filter(None, parts)).replace("/", ".").replace(":", ".")


class Attempt(Record):
    """One trial: one run of one variant on one family."""

    verdict: Verdict
    seconds: float
    folder: Annotated[str, Field(pattern=r"^(trials/[^./\n][^/\n]*)?$")] = ""
    """Holds `history.jsonl` and the logs. Relative to the report, and empty if no cluster was needed."""
    kinds: list[Breach] = []
    """The kinds of its violations."""
    time_to_start: float | None = None
    """Median seconds from the creation of a pod that fits to the start of its first container."""
    time_to_reuse: float | None = None
    """Median seconds from the end of a holder to the start of the pod that waited for its share."""


class Waiver(Record):
    """An entry of the known-failures file that names this result."""

    kind: Breach
    link: str = ""
    flaky: bool = False


class Symptom(Record):
    """What an upstream report saw."""

    report: str
    """Its URL."""
    description: str = ""
    """Empty if the suite has none on file."""
    appeared: bool | None
    """Null if the trial was not judged, or failed with no symptom on file to compare."""
    failed_earlier: bool = False
    """The case failed before it reached the situation of the report."""


class Result(Record):
    """One variant on one family."""

    case: str
    variant: str
    family: StoredFamily
    verdict: Verdict
    """The worst of its attempts. The fields below describe that attempt."""
    seconds: float
    message: str = ""
    reason: str = ""
    """Why it is unsupported: `not-claimed`, `cannot-express` or `cannot-stage`."""
    violations: list[Violation] = []
    caveats: list[str] = []
    """What a reader of a `fail` must know: a setting on which it rests, or a call that the suite made."""
    notes: list[str] = []
    script: list[str] = []
    """The steps of a case that makes them up, as a case body."""
    requirement: str
    revision: int = 1
    """Of the case. It rises when the meaning changes."""
    topic: str = ""
    founding: bool = False
    level: Literal["core", "extended"]
    feature: str | None = None
    """The features that the case needs, with commas between them."""
    provisional: bool = False
    """Judged and shown, but not required."""
    symptoms: list[Symptom] = []
    """One for each upstream report that the case cites."""
    cause: Literal["confirmed", "inferred"] | None = None
    """Whether the cause that the case stages is confirmed upstream or is our inference."""
    hardware: str
    """Of its first node: a key of the report's `hardware`."""
    point: str = ""
    """The fault that `conformance explore` added."""
    mutant: str = ""
    """In a run of `conformance mutants`, the one that was judged."""
    workload: str = ""
    """With `--workload`, the one whose shape the pods had."""
    command: str = ""
    """Repeats this result alone. Shell variables stand for local paths, and it asks for what is withheld."""
    waivers: list[Waiver] = []
    """They change the exit status, and never the verdict or the family's status."""
    attempts: list[Attempt] = []

    @property
    def name(self) -> str:
        return self.case if self.variant == "default" else f"{self.case}/{self.variant}"

    @property
    def title(self) -> str:
        return " ".join(filter(None, [self.name, f"[{self.family}]", self.particulars]))

    @property
    def trial(self) -> Trial:
        """Its first attempt."""
        return Trial(case=self.name, family=self.family, point=self.point, mutant=self.mutant, workload=self.workload)

    @property
    def particulars(self) -> str:
        """What sets it apart from the case as the catalogue has it."""
        return " ".join(filter(None, [self.workload, self.mutant, self.point]))

    @property
    def kinds(self) -> list[Breach]:
        """The kinds of violation in any attempt."""
        own = [violation.kind for violation in self.violations]
        return list(dict.fromkeys([*own, *(kind for attempt in self.attempts for kind in attempt.kinds)]))

    @property
    def evidence(self) -> str:
        """The folder of the attempt that the result describes."""
        return next((attempt.folder for attempt in self.attempts if attempt.verdict is self.verdict), "")


class TargetSummary(Record):
    """The scheduler under test."""

    name: str
    organization: str
    project: str
    version: str
    url: str = ""
    control: bool = False
    """A control tests the cases, and is never certified."""
    claimed_by: Literal["vendor", "suite"]
    """`suite`: the features are our reading and not the vendor's word."""
    features: dict[StoredFamily, list[str]]
    """What is claimed for each family that the target has."""
    traits: dict[StoredFamily, list[Trait]] = {}
    """Those of each family that the suite does not ship. They decide which cases are required of it."""
    period: float = 0
    """Seconds of its own that were added to the deadlines, as was `release_delay`."""
    release_delay: float = 0
    expiry: float = 0
    """Its longest timer, in seconds. Twice that was added to the deadline `lasting`."""
    settings: dict[str, str | list[str]] = {}
    """Text that the verdict does not need is `<withheld DIGEST>`."""
    artifacts: dict[str, str] = {}
    """The hash of each program and the digest of each image, by setting."""
    chart: str = ""
    values: list[str] = []
    """Each `--values` file as YAML: a digest, its keys, and the values that cannot be secrets."""
    warnings: list[str] = []
    not_honoured: int = 0
    """How many of the warnings are about a setting of the user's that the run did not honour."""

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}"


class FamilySummary(Record):
    standing: Status
    conclusion: str
    features_passed: list[str] = []
    components: dict[str, Provenance] = {}
    time_to_start: float | None = None
    """Seconds: the median over the family's attempts, as is `time_to_reuse`."""
    time_to_reuse: float | None = None


class Host(Record):
    """A machine that ran trials."""

    system: str
    architecture: str
    cpus: int
    memory_gib: int
    python: str
    jobs: int


class Shard(Record):
    """Part `index` of `count`."""

    index: Annotated[int, Field(ge=1)]
    count: Annotated[int, Field(ge=1, le=1000)]
    selection: str
    """A hash of the trials of all the parts, which is the same in each."""
    idle: bool = False
    """It drew only cases of features that the target does not claim, and another part drew others."""

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"


class Report(Record):
    """What one run of the suite tested, how, and what it found."""

    format: Literal["conformance-report"] = "conformance-report"
    schema_version: int = SCHEMA_VERSION
    complete: bool
    """Whether every trial that was planned has a result."""
    planned: int = 0
    """How many trials were planned."""
    pending: list[Trial] = []
    """Those that have no result yet, which `run --resume` runs."""
    shard: Shard | None = None
    """Null for a whole run, and after a merge."""
    suite_version: str
    catalogue_version: str
    """The number of the catalogue that it ran. Catalogue 1 is written as its hash, `974e1e29614e`."""
    command: str
    """Shell variables stand for local paths, and it asks for what is withheld."""
    given: dict[str, str] = {}
    """A digest of each setting and file of the set-up that the user gave, by its option, for a rerun to compare."""
    setup_id: str = ""
    """Names the note of its local paths, in the cache of the machine that ran it. A run of release 0.1.0 has none."""
    began: AwareDatetime
    seconds: float
    """After a merge, the sum over the shards."""
    target: TargetSummary
    cluster: Literal["local", "kind"]
    kubernetes: str
    hosts: list[Host] = []
    hardware: dict[str, str] = {}
    """The emulated hardware that the results name."""
    seed: int
    timeout_scale: float
    deadlines: Deadlines
    families: dict[StoredFamily, FamilySummary] = {}
    results: list[Result] = []

    def as_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def count(self, verdict: Verdict) -> int:
        return sum(result.verdict is verdict for result in self.results)
