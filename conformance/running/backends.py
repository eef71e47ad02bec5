"""How a run gets its clusters."""

import os
import re
import shlex
import subprocess
import sys
from argparse import Namespace
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Protocol

from conformance.backends import binaries
from conformance.backends.protocol import Cluster
from conformance.model.errors import HarnessError, UsageError
from conformance.process import containment
from conformance.running.kind_backend import Kind
from conformance.running.plan import Plan
from conformance.targets.choice import check_fit
from conformance.targets.spec.target import Target


class Backend(Protocol):
    def prepare(self, options: Namespace, target: Target) -> dict[str, Path]:
        """In the first process: checks the machine, and fetches the programs that the workers will need.

        It adds the digests of the images that it fetches to the target's `artifacts`.
        """

    def supervise(self, plan: Plan) -> AbstractContextManager[None]:
        """In the first process, around the workers: clears up after those that were killed."""

    def default_jobs(self) -> int: ...

    def interpreter(self) -> str:
        """The command line that starts a worker's Python."""

    def settle_in(self, plan: Plan) -> Path:
        """In a worker, once: returns a private folder that does not outlast the run."""

    def start(self, plan: Plan, home: Path) -> Cluster: ...


class Local:
    def prepare(self, options: Namespace, target: Target) -> dict[str, Path]:
        if options.keep or options.node_image or options.workload_image:
            raise UsageError("--keep, --node-image and --workload-image are for --cluster kind")
        check_fit(target, "local")
        if obstacle := containment.obstacle():
            raise HarnessError(obstacle)
        programs = binaries.kubernetes(options.kubernetes)
        said = options.kubernetes
        if Path(said).is_dir():
            said = subprocess.run(
                [programs["kubelet"], "--version"], capture_output=True, text=True, check=False
            ).stdout
        minimum = target.file.kubernetes.minimum
        if (minor := re.search(r"1\.(\d+)", said)) and int(minor[1]) < int(minimum.removeprefix("1.")):
            raise UsageError(f"--kubernetes {options.kubernetes}: {target.file.name} needs {minimum} or later")
        return programs

    def supervise(self, plan: Plan) -> AbstractContextManager[None]:
        return nullcontext()

    def default_jobs(self) -> int:
        # A trial mostly waits for the kubelet's one-second ticks, and a worker takes under a gigabyte.
        gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**30
        return max(1, min(3 * len(os.sched_getaffinity(0)), gigabytes - 1, 16))

    def interpreter(self) -> str:
        return shlex.join([*containment.WRAPPER, sys.executable])

    def settle_in(self, plan: Plan) -> Path:
        return containment.settle_in()

    def start(self, plan: Plan, home: Path) -> Cluster:
        # Imported here: the first process has no use for gRPC.
        from conformance.backends.local.cluster import LocalCluster

        return LocalCluster(home, plan.programs, plan.target.file.kubernetes.feature_gates, plan.deadlines.start)


BACKENDS: dict[str, Backend] = {"local": Local(), "kind": Kind()}
