"""The parts of one trial, shared by the handles that a case holds."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from conformance.dialects.base import Context, Dialect
from conformance.faults.traffic import STAND_IN, Traffic
from conformance.harness import requeue
from conformance.harness.bench import Bench
from conformance.harness.manifests import Manifests
from conformance.harness.observer import Observer
from conformance.harness.recorder import Recorder
from conformance.harness.waiter import SettledError, Waiter
from conformance.kube.api import Api, Obj
from conformance.model import history as h
from conformance.model.deadlines import Deadlines
from conformance.model.errors import HarnessError
from conformance.model.hardware import Family
from conformance.targets.installation import Installation
from conformance.targets.spec.placeholders import fill
from conformance.targets.spec.target import Target

if TYPE_CHECKING:
    from conformance.lab.nodes import Node


class Rig:
    installation: Installation

    def __init__(
        self, bench: Bench, recorder: Recorder, target: Target, family: Family, deadlines: Deadlines, logs: Path
    ) -> None:
        self.bench, self.recorder, self.family, self.deadlines, self.logs = bench, recorder, family, deadlines, logs
        self.api, self.state = bench.cluster.api, recorder.state
        self.name = f"trial-{next(bench.trial_numbers)}"
        self.home = bench.home / self.name
        self.namespaces = [self.name]
        self.nodes: dict[str, Node] = {}
        self.disturbed_at = 0.0
        """When the target last started, or last had cause to doubt what it knew."""
        self.traffic = bench.proxy.traffic = Traffic(recorder.record)
        self.waiter = Waiter(recorder, self._nudge, self.check, deadlines.kubernetes)
        self.observer = Observer(recorder, self.name, lambda: self.dialect, deadlines.kubernetes)
        self._stand_in = Api(bench.proxy.access_for(STAND_IN))
        self.adopt(target)

    def adopt(self, target: Target) -> None:
        """Makes this the target that is installed next."""
        self.target = target
        context = Context(api=self._stand_in, settings=target.settings, pods_on=self._pods_on, guessed=self._guessed)
        self.dialect: Dialect = target.dialect(self.family)(context)
        named = "" if target.file.routes_pods else fill(target.file.scheduler_name, target.value)
        self.manifests = Manifests(self.name, self.bench.cluster.workload_image, named or "default-scheduler")

    def check(self) -> None:
        self.bench.check()
        if self.recorder.troubles:
            raise HarnessError(self.recorder.troubles[0])
        if hasattr(self, "installation") and (crash := self.installation.crashed()):
            # A leader that cannot renew its lease exits by design, and no case takes the lease away.
            if "leaderelection lost" in crash.log.lower().replace("leader election", "leaderelection"):
                raise HarnessError(f"{crash.component} lost its lease; the machine may be overloaded")
            self.recorder.record(crash)
            raise SettledError(f"{crash.component} crashed")

    def stir(self) -> None:
        """A target that reads its nodes on a tick usually does so on a node's arrival too, which saves the wait."""
        if self.target.file.period:
            self.recorder.record(h.Nudged())
            requeue.pass_a_node(self.api)
        self.disturbed_at = self.recorder.now()

    def report_nodes(self) -> None:
        """After a start that is set-up, and not a fault. A target that needs this fails the restart cases alone."""
        for name in self.nodes:
            requeue.touch_node(self.api, name, stamp=str(self.recorder.now()))

    def _nudge(self) -> None:
        self.recorder.record(h.Nudged())
        requeue.pass_a_storage_class(self.api)
        with self.recorder.changed:
            waiting = [self.observer.last_sight[pod.uid] for pod in self.state.pods.values() if pod.waiting]
        for pod in waiting:
            requeue.wake_if_parked_by_a_node(self.api, pod, stamp=str(self.recorder.now()))

    def _pods_on(self, node: str) -> list[Obj]:
        with self.recorder.changed:
            return [self.observer.last_sight[pod.uid] for pod in self.state.pods_on(node) if not pod.seen.gone]

    def _guessed(self, pods: Sequence[Obj]) -> None:
        self.recorder.record(h.Guessed(tuple(pod["metadata"]["uid"] for pod in pods)))
