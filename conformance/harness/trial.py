"""One trial from start to end: set-up, the case's body, the probe, and cleanup."""

import contextlib
import shutil
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest

from conformance.files import bundled
from conformance.harness import cleanup
from conformance.harness.expectations import Expectations
from conformance.harness.installed import InstalledTarget, Setup
from conformance.harness.machines import Machines
from conformance.harness.operations import Operations
from conformance.harness.probe import Probe
from conformance.harness.recorder import Recorder
from conformance.harness.requeue import Requeuer
from conformance.harness.waiter import SettledError, Waiter
from conformance.harness.worker_cluster import WorkerCluster
from conformance.harness.workloads import Workloads
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.errors import HarnessError, UnsupportedError
from conformance.process import disk_space
from conformance.proxy.traffic import Traffic


class Harness:
    """Builds the parts of one trial and runs it. No part is given this object."""

    def __init__(self, setup: Setup, worker_cluster: WorkerCluster, recorder: Recorder) -> None:
        api = worker_cluster.cluster.api
        traffic = worker_cluster.proxy.traffic = Traffic(recorder.record)
        self._setup, self._worker_cluster, self._recorder, self._began = (
            setup,
            worker_cluster,
            recorder,
            datetime.now(UTC),
        )
        self.target = InstalledTarget(setup, worker_cluster, recorder)
        traffic.evicting = self.target.observer.evicting
        requeuer = Requeuer(api, recorder, self.target.observer, lambda: self.target.dialect)
        self.waiter = Waiter(recorder, requeuer.requeue, self.target.check, setup.deadlines)
        self.machines = Machines(setup.nodes[0], worker_cluster, self.target, self.waiter, setup.logs)
        self.workloads = Workloads(api, self.target, self.machines, self.waiter)
        self.expectations = Expectations(self.waiter, self.target, worker_cluster.pods, self.workloads)
        self.operations = Operations(self.target, self.machines, self.workloads, self.expectations, self.waiter)

    def run_trial(self, body: Callable[[], object]) -> None:
        """Whatever happens ends up in the history."""
        worker_cluster, seconds = self._worker_cluster, self._setup.deadlines.kubernetes
        worker_cluster.pods.listen(self.target.observer.pod_changed)
        worker_cluster.nodes.listen(self.target.observer.node_changed)
        with self._recorded():
            self._set_up()
            with self.operations.to_the_end:
                body()
                Probe(self.operations).run()
            self._recorder.record(h.Finished())
        # A verdict against the target may rest on the cluster being sound to the end.
        with self._recorded():
            worker_cluster.pods.catch_up(seconds)
            worker_cluster.nodes.catch_up(seconds)
            self.target.check()

    def clean_up(self) -> None:
        """If this raises, the cluster is not fit for another trial."""
        worker_cluster, setup = self._worker_cluster, self._setup
        worker_cluster.pods.listen(None)
        worker_cluster.nodes.listen(None)
        worker_cluster.proxy.traffic.faults.clear()
        worker_cluster.proxy.traffic.cut_off = False
        try:
            self.target.close()
        finally:
            for node in self.machines.nodes.values():
                node.close()
        cleanup.save_events(worker_cluster.cluster.api, self.workloads.namespaces, setup.logs)
        cleanup.remove(worker_cluster.cluster.api, self.workloads.tenancy.paths)
        cleanup.reset_cluster(worker_cluster, self.workloads.namespaces, self._began, setup.deadlines.kubernetes)
        shutil.rmtree(worker_cluster.home / setup.name, ignore_errors=True)

    def _set_up(self) -> None:
        target = self.target
        self.workloads.namespace("")
        target.prepare(self.machines.configured(self.machines.usual, "node-a"))
        self.machines.add(self._setup.nodes)
        if target.dialect.total_refusals:
            self.machines.add_reserved()
        self.workloads.tenancy.prepare()
        with self._recorder.act(Act(Verb.INSTALL, target.spec.file.name)):
            target.installation.install()
            self.workloads.tenancy.reconcile()
        self.machines.report()
        target.trigger_node_resync()
        self.expectations.in_service()
        self.waiter.for_untainted_nodes()
        self._recorder.record(h.CaseBegan())

    @contextmanager
    def _recorded(self) -> Iterator[None]:
        try:
            yield
        except SettledError:
            pass
        except HarnessError as error:
            self._recorder.record(h.Trouble(str(self._cause_of(error))))
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            self._recorder.record(event_for(error))

    def _cause_of(self, error: HarnessError) -> HarnessError:
        """A full disk or a dead part of the cluster explains more than the request that failed because of it."""
        try:
            disk_space.require(self._worker_cluster.home)
            self._worker_cluster.cluster.check()
        except HarnessError as cause:
            return cause
        return error


def event_for(error: BaseException) -> h.Event:
    """What an exception that left a case means."""
    if isinstance(error, UnsupportedError):
        return h.Declined(error.code, str(error))
    if isinstance(error, pytest.skip.Exception):
        return h.Declined("cannot-stage", f"the case skipped itself: {error}")
    if disk_space.ran_out(error):
        return h.Trouble(disk_space.explained(error, [Path(tempfile.gettempdir())]))
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != contextlib.__file__]
    # The case's own, unless it was raised below a call into the lab: there it is ours, or the dialect's.
    body = next((index for index, frame in enumerate(frames) if not _ours(frame)), len(frames))
    theirs = [frame for frame in frames[body:] if Path(frame.filename).parent.name != "_pytest"]
    if isinstance(error, AssertionError | pytest.fail.Exception) and theirs and not any(map(_ours, frames[body:])):
        where = f"{Path(theirs[-1].filename).name}, line {theirs[-1].lineno}: {theirs[-1].line}"
        return h.Asserted(f"{error}\n{where}" if str(error) else where)
    return h.Trouble(f"a bug in the case, the dialect or the harness:\n{''.join(traceback.format_exception(error))}")


def _ours(frame: traceback.FrameSummary) -> bool:
    file = Path(frame.filename)
    return file.is_relative_to(bundled.PACKAGE) and not file.is_relative_to(bundled.CASES)
