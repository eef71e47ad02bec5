"""One worker: it keeps a cluster, and turns each trial into a result and its evidence."""

import shutil
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Protocol

import allure

from conformance.audit.judge import judge
from conformance.catalogue.manifest import CATALOGUE
from conformance.files.histories import ACTIONS, dump_history
from conformance.files.output import Output
from conformance.harness.installed import Setup, scheduler_name
from conformance.harness.recorder import Recorder
from conformance.harness.trial import Harness
from conformance.harness.worker_cluster import WorkerCluster
from conformance.lab.lab import Lab
from conformance.model import history as h
from conformance.model.acts import is_request
from conformance.model.case import Case
from conformance.model.errors import HarnessError, UnsupportedError
from conformance.model.hardware import Hardware
from conformance.model.share import Measures
from conformance.model.verdict import Judgement, Verdict
from conformance.process import disk_space
from conformance.process.logs import bytes_left_out, read_log
from conformance.proxy.proxy import Proxy
from conformance.report.model import Result, Trial
from conformance.running import staging
from conformance.running.backends import BACKENDS
from conformance.running.plan import Plan
from conformance.running.redaction import Redactor
from conformance.running.reporting import components_of
from conformance.running.results import result_of
from conformance.scenarios.player import play
from conformance.scenarios.steps import FaultAt

Keep = Callable[[str, str], None]
"""Takes the name and the text of one file of a trial's evidence."""
_FALSE_STARTS = 2
"""After this many in a row, the trials that are left are errors at once."""
_LOG_BYTES = 256_000


class Attendant(Protocol):
    """Somebody at the terminal."""

    def before(self, lab: Lab, harness: Harness, worker_cluster: WorkerCluster) -> None: ...

    def after(self, *, failed: bool) -> None:
        """The trial's cluster is still as the case left it. Nothing that happens now is judged."""


class Worker:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.output = plan, Output(plan.out)
        self.scratch = BACKENDS[plan.cluster].settle_in(plan)
        self.kubernetes = ""
        tempfile.tempdir = str(self.scratch)
        self._worker_cluster: WorkerCluster | None = None
        self._cluster_numbers = count(1)
        self._false_starts: list[str] = []

    def run(
        self,
        trial: Trial,
        case: Case,
        body: Callable[[Lab], object],
        *,
        keep: Keep | None = None,
        attendant: Attendant | None = None,
    ) -> Result:
        """Any trouble of ours is an `error`. The evidence goes to the run's folder, unless `keep` takes it."""

        def save(name: str, text: str) -> None:
            self.output.write(f"trials/{trial}/{name}", text)
            allure.attach(text, name, allure.attachment_type.TEXT)

        try:
            with self._full_disk_named():
                return self._stage(trial, case, body, keep or save, attendant)
        except HarnessError as error:
            message = str(error)
        except Exception:
            # pytest's own traceback has relative paths, which no redaction would know.
            message = f"a bug in the harness:\n{traceback.format_exc()}"
        # What this trial left in the cluster would be taken for the next one's, and may be what fills the disk.
        with suppress(HarnessError, OSError):
            self.close()
        return result_of(self.plan, trial, case, Judgement(Verdict.ERROR, message))

    def _stage(
        self, trial: Trial, case: Case, body: Callable[[Lab], object], keep: Keep, attendant: Attendant | None
    ) -> Result:
        try:
            nodes = staging.nodes_if_supported(self.plan, trial, case)
        except UnsupportedError as error:
            return result_of(self.plan, trial, case, Judgement(Verdict.UNSUPPORTED, str(error), reason=error.code))
        try:
            if len(self._false_starts) >= _FALSE_STARTS:
                raise HarnessError(f"not tried, as the last trials could not start: {self._false_starts[-1]}")
            with self._full_disk_named():
                worker_cluster = self._sound_worker_cluster()
        except HarnessError as error:
            self._false_starts += [str(error)] * (len(self._false_starts) < _FALSE_STARTS)
            raise
        return self._run_trial(worker_cluster, trial, case, nodes, body, keep, attendant)

    def close(self) -> None:
        worker_cluster, self._worker_cluster = self._worker_cluster, None
        if worker_cluster:
            worker_cluster.close()
            shutil.rmtree(worker_cluster.home, ignore_errors=True)

    @contextmanager
    def _full_disk_named(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if disk_space.ran_out(error):
                raise HarnessError(disk_space.explained(error, [self.scratch])) from error
            raise

    def _sound_worker_cluster(self) -> WorkerCluster:
        if self._worker_cluster is None:
            home = self.scratch / f"c{next(self._cluster_numbers)}"
            disk_space.require(self.scratch)
            cluster = BACKENDS[self.plan.cluster].start(self.plan, home)
            self._worker_cluster = WorkerCluster(
                cluster, Proxy(cluster.api.access, cluster.authority, cluster.host), home
            )
            self.kubernetes = self._worker_cluster.version
        return self._worker_cluster

    def _run_trial(
        self,
        worker_cluster: WorkerCluster,
        trial: Trial,
        case: Case,
        nodes: Sequence[Hardware],
        body: Callable[[Lab], object],
        keep: Keep,
        attendant: Attendant | None,
    ) -> Result:
        plan, clock, recorder = self.plan, time.monotonic(), Recorder()
        setup = Setup(
            name=worker_cluster.next_trial_name(),
            target=plan.target_of(trial),
            family=trial.family,
            nodes=nodes,
            deadlines=plan.deadlines,
            live=plan.live,
            backend=BACKENDS[plan.cluster].abilities,
            logs=Path(tempfile.mkdtemp()),
        )
        recorder.record(trial_began(plan, trial, case, self.kubernetes))
        for caveat in setup.target.caveats(case.name, trial.family):
            recorder.record(h.Caveat(caveat))
        harness = Harness(setup, worker_cluster, recorder)
        workload = plan.workload_of(trial)
        lab = Lab(harness.operations, seed=plan.seed, shape=workload.containers if workload else ())
        judged = None

        def whole_body() -> None:
            if trial.point:
                play(lab, FaultAt(trial.point))
            body(lab)

        try:
            if attendant:
                attendant.before(lab, harness, worker_cluster)
            harness.run_trial(whole_body)
            if attendant:
                judged = recorder.so_far()
                attendant.after(failed=judge(judged).verdict is Verdict.FAIL)
        except KeyboardInterrupt:
            recorder.record(h.Interrupted())
            raise
        finally:
            # The history is saved before it is judged, so that a bug in the audit loses no evidence.
            events = recorder.close()[: len(judged) if judged else None]
            history = [event for event in events if not is_request(event)]
            redactor = Redactor(plan, [*worker_cluster.proxy.traffic.tokens, worker_cluster.cluster.api.access.token])
            keep("history.jsonl", redactor.json_lines(dump_history(history, trial=str(trial))))
            keep(ACTIONS, redactor.json_lines(dump_history(list(filter(is_request, events)), trial=str(trial))))
        try:
            harness.clean_up()
            worker_cluster.check()
        except HarnessError:
            with suppress(HarnessError):
                self.close()
        for log in sorted(setup.logs.iterdir()):
            keep(log.name, _shortened(redactor.text(read_log(log)), bytes_left_out(log)))
        shutil.rmtree(setup.logs)
        judgement = judge(history)
        started = judgement.verdict is not Verdict.ERROR or any(isinstance(event, h.CaseBegan) for event in history)
        self._false_starts = [] if started else [*self._false_starts, judgement.message]
        result = result_of(plan, trial, case, judgement, history, time.monotonic() - clock)
        # Only this worker knows the trial's tokens. Paths stay until the report is written, for the terminal's sake.
        return redactor.without_secrets(result)


def trial_began(plan: Plan, trial: Trial, case: Case, kubernetes: str) -> h.TrialBegan:
    target = plan.target_of(trial)
    return h.TrialBegan(
        catalogue=CATALOGUE,
        case=case.name,
        revision=case.revision,
        family=trial.family,
        target=target.file.name,
        version=target.version,
        kubernetes=kubernetes,
        features=tuple(target.features(trial.family)),
        components=tuple(components_of(target, trial.family).items()),
        claimed_by=target.file.claimed_by,
        control=target.file.control,
        artifacts=tuple(target.artifacts.items()),
        seed=plan.seed,
        scheduler=scheduler_name(target),
        total_refusals=target.dialect(trial.family).total_refusals,
        deadlines=plan.deadlines,
        measures=target.measures,
        gang_timeout=target.gang_timeout,
        admits_by_quota=target.batch_dialect.admits_by_quota,
        defragments=bool(target.file.batch and target.file.batch.defragments),
        by_hand=plan.live and case.topic == "up",
        own_setup=bool(plan.hardware or plan.workloads or target.chart or target.values)
        or target.measures != Measures(),
    )


def _shortened(text: str, unread: int) -> str:
    if len(text) <= _LOG_BYTES:
        return text
    missing = len(text) - _LOG_BYTES + unread
    return f"{text[: _LOG_BYTES // 4]}\n[{missing} characters left out]\n{text[-_LOG_BYTES * 3 // 4 :]}"
