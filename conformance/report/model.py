"""The format of `report.json`. The docstrings become the descriptions of its JSON Schema."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from conformance.model.deadlines import Deadlines
from conformance.model.hardware import Family
from conformance.model.verdict import Verdict, Violation

SCHEMA_VERSION = 1
Standing = Literal["conformant", "not conformant", "incomplete"]
Provenance = Literal["real", "emulated", "inferred"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Attempt(Record):
    """One trial: one run of one variant on one family."""

    verdict: Verdict
    seconds: float
    folder: str = ""
    """Holds `history.jsonl` and the logs. Relative to the report, and empty if no cluster was needed."""


class Result(Record):
    case: str
    variant: str
    family: Family
    verdict: Verdict
    """The worst of its attempts. The fields below describe that attempt."""
    seconds: float
    message: str = ""
    reason: str = ""
    """Why it is unsupported: `not-claimed`, `cannot-express` or `cannot-stage`."""
    violations: list[Violation] = []
    notes: list[str] = []
    script: list[str] = []
    """The steps of a case that makes them up, as a case body."""
    requirement: str
    level: Literal["core", "extended"]
    feature: str | None = None
    sources: list[str] = []
    cause: Literal["confirmed", "inferred"] | None = None
    """Whether the cause that the case stages is confirmed upstream or is our inference."""
    hardware: str
    point: str = ""
    """The fault that `conformance explore` added."""
    mutant: str = ""
    """In a run of `conformance mutants`, the one that was judged."""
    command: str = ""
    """Repeats this result alone."""
    attempts: list[Attempt] = []

    @property
    def name(self) -> str:
        return self.case if self.variant == "default" else f"{self.case}/{self.variant}"

    @property
    def title(self) -> str:
        return " ".join(filter(None, [self.name, f"[{self.family}]", self.mutant, self.point]))


class TargetSummary(Record):
    name: str
    organization: str
    project: str
    version: str
    url: str = ""
    control: bool = False
    claimed_by: Literal["vendor", "suite"]
    """`suite`: the features are our reading and not the vendor's word."""
    features: dict[Family, list[str]]
    """What is claimed for each family that the target has."""
    settings: dict[str, str | list[str]] = {}
    artifacts: dict[str, str] = {}
    """The hash of each program and the digest of each image, by setting."""
    warnings: list[str] = []


class FamilySummary(Record):
    standing: Standing
    conclusion: str
    features_passed: list[str] = []
    components: dict[str, Provenance] = {}


class Report(Record):
    format: Literal["conformance-report"] = "conformance-report"
    schema_version: int = SCHEMA_VERSION
    complete: bool
    """Whether every trial that was planned has a result."""
    suite_version: str
    catalogue_version: str
    """A hash of the cases and the hardware tables."""
    command: str
    began: datetime
    seconds: float
    target: TargetSummary
    cluster: Literal["local", "kind"]
    kubernetes: str
    seed: int
    timeout_scale: float
    deadlines: Deadlines
    families: dict[Family, FamilySummary] = {}
    results: list[Result] = []

    def count(self, verdict: Verdict) -> int:
        return sum(result.verdict is verdict for result in self.results)
