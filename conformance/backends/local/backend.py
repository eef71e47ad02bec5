"""How a run gets local clusters."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from conformance.backends import binaries
from conformance.backends.backend import ClusterChoice, ClusterPlan, Needs
from conformance.backends.protocol import Cluster
from conformance.model.abilities import Ability
from conformance.model.errors import HarnessError, UsageError
from conformance.process import containment, host


class Local:
    abilities = frozenset({Ability.NAMESPACES, Ability.POWER_SWITCH, Ability.KUBELET_RESTART, Ability.CDI})
    most_machines = sys.maxsize
    prerequisite = "programs"

    def prepare(self, choice: ClusterChoice, needs: Needs) -> dict[str, Path]:
        if choice.keep or choice.node_image or choice.workload_image:
            raise UsageError("--keep, --node-image and --workload-image are for --cluster kind")
        if obstacle := containment.obstacle():
            raise HarnessError(obstacle)
        programs = binaries.kubernetes(choice.kubernetes)
        containment.refuse_hidden((f"--kubernetes {choice.kubernetes}:", program) for program in programs.values())
        if Path(choice.kubernetes).is_dir():
            minor = binaries.minor_of(programs["kubelet"])
        else:
            minor = int(choice.kubernetes.split(".")[1])
        minimum = needs.minimum_kubernetes
        if minor and minor < int(minimum.removeprefix("1.")):
            raise UsageError(f"--kubernetes {choice.kubernetes}: {needs.name} needs {minimum} or later")
        return programs

    def supervise(self, plan: ClusterPlan) -> AbstractContextManager[None]:
        return nullcontext()

    def default_jobs(self, *, mostly_waiting: bool = False) -> int:
        # A trial mostly waits for the kubelet's one-second ticks, and a worker takes under a gigabyte.
        return max(1, min((5 if mostly_waiting else 3) * host.cpus(), int(host.memory_gib()) - 1, 16))

    def longest_socket(self) -> tuple[Path, str]:
        return containment.SCRATCH, "c10/garbled/lib/kubelet/device-plugins/12345678.sock"

    def wrapper(self) -> Sequence[str]:
        return containment.WRAPPER

    def settle_in(self, plan: ClusterPlan) -> Path:
        return containment.settle_in()

    def start(self, plan: ClusterPlan, home: Path) -> Cluster:
        # Imported here: the first process has no use for gRPC.
        from conformance.backends.local.cluster import LocalCluster

        return LocalCluster(home, plan.programs, plan.feature_gates, plan.deadlines.start, scale=plan.timeout_scale)
