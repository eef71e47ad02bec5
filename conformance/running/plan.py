"""All that a run has decided before its first cluster starts. Each worker gets a copy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from conformance.backends.backend import ClusterChoice, ImageBuild
from conformance.files import families
from conformance.model.deadlines import Deadlines, Seconds
from conformance.model.hardware import Hardware
from conformance.model.workload import Workload
from conformance.report.model import Report, Shard, Trial, Waiver
from conformance.running.backends import BackendName
from conformance.running.withholding import Disclosure
from conformance.targets import needs
from conformance.targets.spec.target import Target


class Plan(BaseModel, frozen=True):
    family_files: list[Annotated[Path, AfterValidator(lambda path: families.add(path).path)]] = []
    """From `--family`. Reading the plan makes them known to a worker, before it reads the target."""
    target: Target
    trials: list[Trial]
    case_files: list[Path]
    cluster: BackendName
    choice: ClusterChoice
    programs: dict[str, Path]
    absent_gates: list[str] = []
    """Those of the target's that this version of Kubernetes does not have."""
    run_id: str
    """Random, for the names of what a run makes outside its own processes."""
    jobs: int
    out: Path
    link: Path | None = None
    """What is to lead to `out`, such as `reports/latest`."""
    earlier: Report | None = Field(default=None, exclude=True)
    """The part of the run that `--resume` continues."""
    seed: int
    timeout_scale: float
    no_deadlines: bool = False
    live: bool = False
    """Whether the user may make pods by hand."""
    setup_arguments: list[str]
    """The arguments that say what is tested and on what, for a command that repeats one trial."""
    command: str
    """Like those arguments, it asks for what is withheld."""
    disclosure: Disclosure
    given: dict[str, str]
    setup_id: str
    local_paths: dict[str, Path] = {}
    """What the options name on this machine, by the shell variable that stands for it in reports."""
    inputs: list[tuple[str, Path]] = []
    """What the run reads and so must not replace, each with its option."""
    warnings: list[str] = []
    """About the options. The target has its own."""
    shard: Shard | None = None
    waivers: dict[str, list[Waiver]] = {}
    """By the title of a result."""
    known_failures_out: Path | None = None
    upstream: list[str] = []
    """The URLs of the upstream reports that `--case` named."""
    stop_at: float | None = None
    """Seconds since the epoch, after which no trial begins."""

    @property
    def hardware(self) -> Sequence[Hardware]:
        return self.target.own_hardware

    @property
    def workloads(self) -> Sequence[Workload]:
        return self.target.own_workloads

    @property
    def kubernetes(self) -> str:
        return self.choice.kubernetes

    @property
    def feature_gates(self) -> Sequence[str]:
        return [gate for gate in self.target.file.kubernetes.feature_gates if gate not in self.absent_gates]

    @property
    def image_build(self) -> ImageBuild | None:
        return needs.image_build(self.target)

    @property
    def deadlines(self) -> Deadlines:
        file = self.target.file
        usual = (
            Deadlines(start=Seconds.ENDLESS, kubernetes=Seconds.ENDLESS, decide=Seconds.ENDLESS)
            if self.no_deadlines
            else Deadlines()
        )
        return usual.stretched(
            scale=self.timeout_scale, period=file.period, release_delay=file.release_delay, expiry=self.target.expiry
        )

    def warned(self, *warnings: str) -> "Plan":
        """About what the user asked for and this run does not honour."""
        target = self.target.model_copy(update={"warnings": (*self.target.warnings, *warnings)})
        return self.model_copy(update={"target": target})

    def workload_of(self, trial: Trial) -> Workload | None:
        return next((workload for workload in self.workloads if workload.name == trial.workload), None)

    def target_of(self, trial: Trial) -> Target:
        return self.target.with_settings({"mutant": trial.mutant}) if trial.mutant else self.target
