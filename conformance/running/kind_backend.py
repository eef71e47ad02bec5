"""How a run gets kind clusters, and is rid of them."""

import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.backends import binaries
from conformance.backends.kind import engine
from conformance.backends.protocol import Cluster
from conformance.model.errors import HarnessError, UsageError
from conformance.process import containment
from conformance.process.tools import ToolError, output_of
from conformance.running.plan import Plan
from conformance.targets.artifacts.charts import open_chart
from conformance.targets.choice import check_fit
from conformance.targets.pods.packaging import Package
from conformance.targets.spec.target import Target

_WORKLOAD_IMAGE = "busybox:1.37"
# kind publishes an image for a few patch releases, and no tag for a minor one.
_PATCHES = {"1.29": 14, "1.30": 13, "1.31": 14, "1.32": 11, "1.33": 7, "1.34": 3, "1.35": 0}


class Kind:
    def prepare(self, options: Namespace, target: Target) -> dict[str, Path]:
        check_fit(target, "kind")
        if sys.platform != "linux":
            raise HarnessError(f"--cluster kind shares sockets with its nodes, and {containment.obstacle()}")
        node_image = _node_image(options.node_image, options.kubernetes)
        version = re.search(r":v?(1\.(\d+)(\.\d+)?)", node_image)
        minimum = target.file.kubernetes.minimum
        if version and int(version[2]) < int(minimum.removeprefix("1.")):
            raise UsageError(f"the node image {node_image}: {target.file.name} needs Kubernetes {minimum} or later")
        own, later = (_images_of(each, version[1] if version else "") for each in (target, target.upgrade))
        if obstacle := engine.obstacle():
            raise HarnessError(obstacle)
        # The node image is by far the largest, so a mistake in another's name shows before it is fetched.
        for image in dict.fromkeys([*own, *later, options.workload_image or _WORKLOAD_IMAGE, node_image]):
            engine.ensure_image(image)
        settings = {value: name for name, value in target.settings.items() if isinstance(value, str)}
        target.artifacts.update({settings.get(image, image): engine.digest(image) for image in own})
        programs = {name: binaries.tool(name) for name in ("kind", "kubectl")}
        if target.file.kube_scheduler and not target.file.pods:
            programs |= binaries.kubernetes(options.kubernetes)
        return programs

    @contextmanager
    def supervise(self, plan: Plan) -> Iterator[None]:
        _scratch(plan).mkdir(0o700)
        # CI cancels a job with this signal, whose default would leave the clusters running.
        on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            _build(plan)
            yield
        finally:
            # A second Ctrl-C would cut the clean-up short. The programs that it runs inherit this.
            on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            try:
                _clear_up(plan)
            finally:
                signal.signal(signal.SIGINT, on_interrupt)
                signal.signal(signal.SIGTERM, on_terminate)

    def default_jobs(self) -> int:
        # A trial waits about half of the time. Each node takes some of the host's inotify instances, which run out.
        gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**30
        return max(1, min(len(os.sched_getaffinity(0)), gigabytes // 4, 2))

    def interpreter(self) -> str:
        return shlex.join([sys.executable])

    def settle_in(self, plan: Plan) -> Path:
        # Noted now, as the worker goes on to make its own folder the temporary one.
        self._shared = _scratch(plan)
        folder = self._shared / str(os.getpid())
        folder.mkdir()
        return folder

    def start(self, plan: Plan, home: Path) -> Cluster:
        # Imported here: only those who ask for kind load pytest-kind, which is under the GPL.
        from conformance.backends.kind.cluster import KindCluster

        return KindCluster(
            f"{_prefix(plan)}-{os.getpid()}-{home.name}",
            home,
            programs=plan.programs,
            node_image=_node_image(plan.node_image, plan.kubernetes),
            workload_image=plan.workload_image or _WORKLOAD_IMAGE,
            built_image=_built_image(plan),
            feature_gates=plan.target.file.kubernetes.feature_gates,
            keep=plan.keep,
            creation_lock=self._shared / "locks" / "creation",
            seconds=plan.deadlines.start,
        )


def _node_image(given: str, kubernetes: str) -> str:
    version = kubernetes.removeprefix("v")
    if not given and version not in _PATCHES and not re.fullmatch(r"1\.\d+\.\d+", version):
        known = ", ".join(_PATCHES)
        raise UsageError(f"--kubernetes {kubernetes}: on kind, give one of {known}, a full version, or --node-image")
    return given or f"kindest/node:v{version}" + (f".{_PATCHES[version]}" if version in _PATCHES else "")


def _images_of(target: Target | None, kubernetes: str) -> list[str]:
    """Those that come from the host. Reading the manifests or the chart here shows their mistakes early."""
    if target is None or target.file.pods is None:
        return []
    package = Package(target)
    if build := package.section.build:
        package.path(build.dockerfile, "build.dockerfile")
        package.path(build.context, "build.context")
    if package.section.helm is None:
        objects = package.manifests()
    else:
        with open_chart(package.chart(), release=target.file.name, kubernetes=kubernetes) as chart:
            objects = chart.render(package.values())
    return [image for image in package.images(objects) if not image.startswith("${pods.")]


def _build(plan: Plan) -> None:
    if plan.target.file.pods and (build := plan.target.file.pods.build):
        package = Package(plan.target)
        paths = package.path(build.dockerfile, "build.dockerfile"), package.path(build.context, "build.context")
        engine.build_image(_built_image(plan), *paths, {key: package.filled(text) for key, text in build.args.items()})


def _clear_up(plan: Plan) -> None:
    names, folder = engine.clusters(_prefix(plan)), _scratch(plan)
    for name in names:
        if not (plan.keep and _hand_over(plan, name)):
            engine.remove_cluster(name)
    # The run may have ended before there was one.
    with suppress(HarnessError):
        engine.docker("image", "rm", _built_image(plan))
    for worker in filter(Path.is_dir, folder.iterdir()):
        shutil.rmtree(worker, ignore_errors=True)
    if not any(folder.iterdir()):
        folder.rmdir()


def _hand_over(plan: Plan, name: str) -> bool:
    """Prints how to reach a cluster, unless its creation never got that far."""
    kubeconfig = _scratch(plan) / f"{name}.kubeconfig"
    try:
        kubeconfig.write_text(output_of([plan.programs["kind"], "get", "kubeconfig", "--name", name], seconds=60))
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


def _prefix(plan: Plan) -> str:
    return f"conformance-{plan.run_id}"


def _scratch(plan: Plan) -> Path:
    return Path(tempfile.gettempdir()) / _prefix(plan)


def _built_image(plan: Plan) -> str:
    return f"conformance.invalid/{plan.target.file.name}:{plan.run_id}"
