"""How a run gets kind clusters, and is rid of them."""

import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.backends import binaries
from conformance.backends.backend import ClusterChoice, ClusterPlan, Needs
from conformance.backends.kind import engine
from conformance.backends.protocol import Cluster
from conformance.model.abilities import Ability
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError, UsageError
from conformance.process import containment, host
from conformance.process.tools import ToolError, output_of

_WORKLOAD_IMAGE = "busybox:1.37"
# kind publishes an image for a few patch releases, and no tag for a minor one.
_PATCHES = {"1.29": 14, "1.30": 13, "1.31": 14, "1.32": 11, "1.33": 7, "1.34": 3, "1.35": 0}


class Kind:
    abilities = frozenset({Ability.CONTAINERS, Ability.POWER_SWITCH, Ability.KUBELET_RESTART})
    most_machines = len(engine.WORKERS)
    prerequisite = "kind"

    def prepare(self, choice: ClusterChoice, needs: Needs) -> dict[str, Path]:
        if sys.platform != "linux":
            raise HarnessError(f"--cluster kind shares sockets with its nodes, and {containment.obstacle()}")
        node_image = _node_image(choice.node_image, choice.kubernetes)
        version = re.search(r":v?(1\.(\d+)(\.\d+)?)", node_image)
        minimum = needs.minimum_kubernetes
        if version and int(version[2]) < int(minimum.removeprefix("1.")):
            raise UsageError(f"the node image {node_image}: {needs.name} needs Kubernetes {minimum} or later")
        own, later = needs.images(version[1] if version else "")
        if obstacle := engine.obstacle():
            raise HarnessError(obstacle)
        # The node image is by far the largest, so a mistake in another's name shows before it is fetched.
        for image in dict.fromkeys([*own, *later, choice.workload_image or _WORKLOAD_IMAGE, node_image]):
            engine.ensure_image(image)
        for image in own:
            needs.record_digest(image, engine.digest(image))
        programs = {name: binaries.tool(name) for name in ("kind", "kubectl")}
        if needs.kube_scheduler and not needs.pods:
            programs |= binaries.kubernetes(choice.kubernetes)
        return programs

    @contextmanager
    def supervise(self, plan: ClusterPlan) -> Iterator[None]:
        _scratch(plan).mkdir(0o700)
        try:
            if build := plan.image_build:
                engine.build_image(_built_image(plan), build.dockerfile, build.context, build.arguments)
            yield
        finally:
            # A second Ctrl-C would cut the clean-up short. The programs that it runs inherit this.
            on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
            on_terminate = signal.signal(signal.SIGTERM, signal.SIG_IGN)
            try:
                _clear_up(plan)
            finally:
                signal.signal(signal.SIGINT, on_interrupt)
                signal.signal(signal.SIGTERM, on_terminate)

    def default_jobs(self, *, mostly_waiting: bool = False) -> int:
        # A trial waits about half of the time. Each node takes some of the host's inotify instances, which run out.
        return max(1, min(host.cpus(), int(host.memory_gib()) // 4, 2))

    def longest_socket(self) -> tuple[Path, str]:
        return Path(tempfile.gettempdir()), "conformance-123456/1234567/c10/worker2/device-plugins/12345678.sock"

    def wrapper(self) -> Sequence[str]:
        return ()

    def settle_in(self, plan: ClusterPlan) -> Path:
        # Noted now, as the worker goes on to make its own folder the temporary one.
        self._shared = _scratch(plan)
        folder = self._shared / str(os.getpid())
        folder.mkdir()
        return folder

    def start(self, plan: ClusterPlan, home: Path) -> Cluster:
        # Imported here: only those who ask for kind load pytest-kind, which is under the GPL.
        from conformance.backends.kind.cluster import KindCluster

        return KindCluster(
            f"{_prefix(plan)}-{os.getpid()}-{home.name}",
            home,
            programs=plan.programs,
            node_image=_node_image(plan.choice.node_image, plan.choice.kubernetes),
            workload_image=plan.choice.workload_image or _WORKLOAD_IMAGE,
            built_image=_built_image(plan),
            feature_gates=plan.feature_gates,
            keep=plan.choice.keep,
            creation_lock=self._shared / "locks" / "creation",
            seconds=plan.deadlines.start,
        )


def _node_image(given: str, kubernetes: str) -> str:
    version = kubernetes.removeprefix("v")
    if not given and version not in _PATCHES and not re.fullmatch(r"1\.\d+\.\d+", version):
        known = ", ".join(_PATCHES)
        raise UsageError(f"--kubernetes {kubernetes}: on kind, give one of {known}, a full version, or --node-image")
    return given or f"kindest/node:v{version}" + (f".{_PATCHES[version]}" if version in _PATCHES else "")


def _clear_up(plan: ClusterPlan) -> None:
    names, folder = engine.clusters(_prefix(plan)), _scratch(plan)
    for name in names:
        if not (plan.choice.keep and _hand_over(plan, name)):
            engine.remove_cluster(name)
    # The run may have ended before there was one.
    with suppress(HarnessError):
        if image := _built_image(plan):
            engine.docker("image", "rm", image)
    for worker in filter(Path.is_dir, folder.iterdir()):
        shutil.rmtree(worker, ignore_errors=True)
    if not any(folder.iterdir()):
        folder.rmdir()


def _hand_over(plan: ClusterPlan, name: str) -> bool:
    """Prints how to reach a cluster, unless its creation never got that far."""
    kubeconfig = _scratch(plan) / f"{name}.kubeconfig"
    try:
        kubeconfig.write_text(
            output_of([plan.programs["kind"], "get", "kubeconfig", "--name", name], seconds=Seconds.PROGRAM_QUERY)
        )
    except ToolError:
        return False
    path = shlex.quote(str(kubeconfig))
    print(
        f"Kept the cluster {name}. To reach it, and to remove it:\n"
        f"  kubectl --kubeconfig {path} get pods --all-namespaces\n"
        f"  kind delete cluster --name {name} --kubeconfig {path} && docker network rm {name} && rm {path}",
        flush=True,
    )
    return True


def _prefix(plan: ClusterPlan) -> str:
    return f"conformance-{plan.run_id}"


def _scratch(plan: ClusterPlan) -> Path:
    return Path(tempfile.gettempdir()) / _prefix(plan)


def _built_image(plan: ClusterPlan) -> str:
    return f"conformance.invalid/{build.name}:{plan.run_id}" if (build := plan.image_build) else ""
