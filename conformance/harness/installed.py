"""The target as one trial has it: its version of the moment, that version's dialect, and its processes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import cast

from conformance.backends.protocol import Machine
from conformance.devices.shapes import shape_of
from conformance.dialects.api import Context, Dialect, NodeSide
from conformance.harness import requeue
from conformance.harness.manifests import Manifests, PodOptions, as_written, named
from conformance.harness.observer import Observer
from conformance.harness.recorder import Recorder
from conformance.harness.scraper import Scraper
from conformance.harness.waiter import SettledError
from conformance.harness.worker_cluster import WorkerCluster
from conformance.kube.api import Api
from conformance.model import history as h
from conformance.model.abilities import Ability, require
from conformance.model.deadlines import Deadlines
from conformance.model.errors import CannotExpressError, HarnessError
from conformance.model.hardware import Family, Hardware
from conformance.model.share import Container, Share
from conformance.node.silicon import Silicon
from conformance.node.software import NodeSoftware
from conformance.process import disk_space, inotify
from conformance.proxy.traffic import STAND_IN
from conformance.targets import wiring
from conformance.targets.abilities import abilities_of
from conformance.targets.choice import installation_for
from conformance.targets.host.real_plugin import RealPlugin
from conformance.targets.installation import Installation, Killable, Site
from conformance.targets.spec.loading import prerequisite_files
from conformance.targets.spec.placeholders import fill
from conformance.targets.spec.schema import DevicePluginSection
from conformance.targets.spec.target import Target


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What one trial is run with."""

    name: str
    """Also that of its namespace."""
    target: Target
    family: Family
    nodes: Sequence[Hardware]
    """Those that it starts with."""
    deadlines: Deadlines
    logs: Path
    backend: frozenset[Ability]
    """What the back end can do."""
    live: bool = False


def scheduler_name(target: Target) -> str:
    return fill(target.file.scheduler_name, target.value)


class InstalledTarget:
    def __init__(self, setup: Setup, worker_cluster: WorkerCluster, recorder: Recorder) -> None:
        self.observer = Observer(recorder, setup.name, lambda: self.dialect, setup.deadlines.kubernetes)
        self._setup, self._worker_cluster, self._recorder = setup, worker_cluster, recorder
        self._stand_in = Api(worker_cluster.proxy.access_for(STAND_IN))
        self._installation: Installation | None = None
        self._numbers = count()
        self._software: dict[str, NodeSoftware] = {}
        self.proxy = worker_cluster.proxy
        self.scraper: Scraper | None = None
        self.adopt(setup.target)

    @property
    def installation(self) -> Installation:
        assert self._installation is not None, "`prepare` comes first"
        return self._installation

    def adopt(self, target: Target) -> None:
        """Makes this the version that is installed next."""
        self.spec, observer = target, self.observer
        context = Context(
            api=self._stand_in, settings=target.settings, pods_on=observer.pods_on, guessed=observer.guessed
        )
        self.dialect: Dialect = target.dialect(self._setup.family)(context)
        self.batch = target.batch_dialect(self.dialect)
        scheduler = "" if target.file.routes_pods else scheduler_name(target)
        self.manifests = Manifests(
            self._setup.name,
            self._worker_cluster.cluster.workload_image,
            scheduler or "default-scheduler",
            target.measures,
            namespace_labels=wiring.labels_meeting(target.namespace_selector),
            pod_labels=wiring.labels_meeting(target.object_selector),
            batch=self.batch,
        )

    @property
    def abilities(self) -> set[Ability]:
        return abilities_of(self.spec, self._setup.family, self._setup.backend)

    def require(self, needed: Collection[Ability]) -> None:
        """For what a case has not declared, so that planning could not check it."""
        require(needed, self.abilities)

    def prepare(self, hardware: Hardware) -> None:
        """A fresh installation that has not started. A node side may already need its CRDs."""
        worker_cluster, setup = self._worker_cluster, self._setup
        sample, _ = self.manifests.pod("sample", named([self.unit(hardware)]), PodOptions(), self.dialect, hardware)
        home = worker_cluster.home / setup.name / f"target-{next(self._numbers)}"
        self._site = Site(
            worker_cluster.cluster, worker_cluster.proxy, setup.deadlines, home, setup.logs, sample, setup.live
        )
        self._installation = installation_for(self.spec, self._site)
        wiring.apply_prerequisites(worker_cluster.cluster.api, prerequisite_files(self.spec), setup.deadlines.start)
        for each in self.spec.rbac:
            worker_cluster.cluster.api.apply(each)

    def offered(self, node: str, hardware: Hardware) -> Hardware:
        """What the target may give out of a node's hardware."""
        return self.spec.measures.as_offered(self.dialect.offered(hardware, node))

    @property
    def real_plugin(self) -> DevicePluginSection | None:
        return self.spec.real_plugin(self._setup.family)

    def node_software(self, machine: Machine, silicon: Silicon) -> NodeSoftware:
        """The vendor's own plugin or the dialect's stand-in, not yet started."""
        software: NodeSoftware
        if self.real_plugin:
            files = self.dialect.prepare_plugin(silicon)
            software = RealPlugin(self.spec, self._site, machine, silicon, files, self._recorder.report_harness_error)
        else:
            software = side = NodeSide(silicon, machine.kubelet_dir, self._recorder.report_harness_error)
            self.dialect.attach(side)
        self._software[machine.name] = software
        return software

    def restart(self, component: str) -> None:
        """Kills the component that has this name at the proxy, and starts it again."""
        plugin = self._software.get(self._worker_cluster.proxy.traffic.plugins.get(component, ""))
        if isinstance(plugin, RealPlugin):
            plugin.restart()
        else:
            cast(Killable, self.installation).restart(component)

    def log_ends(self) -> str:
        return "\n".join(filter(None, [self.installation.log_ends(), *(s.log_end() for s in self._software.values())]))

    def can_ask(self, share: Share, hardware: Hardware) -> bool:
        if not share.is_for(hardware):
            return False
        try:
            self.dialect.limits(as_written(Container(share), self.spec.measures).share or share, hardware)
        except CannotExpressError:
            return False
        return True

    def unit(self, hardware: Hardware) -> Share:
        ordinary = shape_of(hardware).units(self.dialect.default_share())
        return next((share for share in ordinary if self.can_ask(share, hardware)), ordinary[0])

    def check(self) -> None:
        """Raises if the cluster, one of our threads or the target has died."""
        self._worker_cluster.check()
        if self._recorder.troubles:
            raise HarnessError(self._recorder.troubles[0])
        crashes = [software.supervise() for software in list(self._software.values())]
        if crash := next(filter(None, [self._installation and self._installation.crashed(), *crashes]), None):
            # A leader that cannot renew its lease exits by design, and no case takes the lease away.
            if "leaderelection lost" in crash.log.lower().replace("leader election", "leaderelection"):
                raise HarnessError(f"{crash.component} lost its lease; the machine may be overloaded")
            if disk_space.NO_SPACE in crash.log.lower():
                raise HarnessError(f"{crash.component} ran out of disk space or inotify watches:\n{crash.log}")
            if cure := inotify.exhaustion(crash.log):
                raise HarnessError(f"{crash.component} exited. {cure}")
            self._recorder.record(crash)
            raise SettledError(f"{crash.component} crashed")

    def trigger_node_resync(self) -> None:
        """A target that reads its nodes on a tick usually does so on a node's arrival too, which saves the wait."""
        if self.spec.file.period:
            self._recorder.record(h.Nudged())
            requeue.pass_a_node(self._worker_cluster.cluster.api)

    def close(self) -> None:
        scraper, self.scraper = self.scraper, None
        if scraper:
            scraper.stop()
        if self._installation:
            self._installation.close()
