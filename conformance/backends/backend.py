"""What a run needs from a back end, and what it tells one. `protocol.py` has the clusters that a back end starts."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from conformance.backends.protocol import Cluster
from conformance.model.abilities import Ability
from conformance.model.deadlines import Deadlines


@dataclass(frozen=True)
class ClusterChoice:
    """The options that say which Kubernetes to run."""

    kubernetes: str
    node_image: str
    workload_image: str
    keep: bool


@dataclass(frozen=True)
class ImageBuild:
    name: str
    dockerfile: Path
    context: Path
    arguments: Mapping[str, str]


class Needs(Protocol):
    """What a target asks of a cluster."""

    name: str
    minimum_kubernetes: str
    kube_scheduler: bool
    """Whether it has one of its own, when it runs as host processes."""
    pods: bool
    """Whether it runs as pods where it can."""

    def images(self, kubernetes: str) -> tuple[Sequence[str], Sequence[str]]:
        """Its own and its upgrade's, which come from the host. A chart may pick them by the version of Kubernetes."""

    def record_digest(self, image: str, digest: str) -> None: ...


class ClusterPlan(Protocol):
    """The part of a run's plan that concerns its clusters."""

    @property
    def choice(self) -> ClusterChoice: ...

    @property
    def run_id(self) -> str: ...

    @property
    def programs(self) -> Mapping[str, Path]: ...

    @property
    def feature_gates(self) -> Sequence[str]: ...

    @property
    def deadlines(self) -> Deadlines: ...

    @property
    def timeout_scale(self) -> float: ...

    @property
    def image_build(self) -> ImageBuild | None: ...


class Backend(Protocol):
    abilities: frozenset[Ability]
    """Ask these, and never its name. Its clusters and machines have the Protocol that goes with each."""
    most_machines: int
    prerequisite: str
    """A word for what `prepare` checks and fetches."""

    def prepare(self, choice: ClusterChoice, needs: Needs) -> dict[str, Path]:
        """In the first process: checks the machine, and fetches the programs and images that the workers will need."""

    def supervise(self, plan: ClusterPlan) -> AbstractContextManager[None]:
        """In the first process, around the workers: clears up after those that were killed."""

    def default_jobs(self, *, mostly_waiting: bool = False) -> int:
        """`mostly_waiting`: the target has a long period, for which its trials wait again and again."""

    def longest_socket(self) -> tuple[Path, str]:
        """The folder for a run's sockets, and the longest path that one may have below it."""

    def wrapper(self) -> Sequence[str]:
        """The command line that goes before a worker's Python."""

    def settle_in(self, plan: ClusterPlan) -> Path:
        """In a worker, once: returns a private folder that does not outlast the run."""

    def start(self, plan: ClusterPlan, home: Path) -> Cluster: ...
