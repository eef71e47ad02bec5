"""One pytest worker: it keeps a cluster, and turns each trial into a result and a folder of evidence."""

import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import allure

from conformance.audit.judge import judge
from conformance.faults.points import Point
from conformance.faults.proxy import Proxy
from conformance.files.histories import dump_history
from conformance.files.output import Output
from conformance.harness.bench import Bench
from conformance.harness.recorder import Recorder
from conformance.lab.lab import Lab
from conformance.lab.rig import Rig
from conformance.lab.trial import conduct, tidy
from conformance.model import history as h
from conformance.model.case import Case
from conformance.model.errors import HarnessError
from conformance.model.verdict import Judgement, Verdict
from conformance.report.model import Result
from conformance.running.backends import BACKENDS
from conformance.running.plan import Plan, Trial
from conformance.running.redaction import Redactor
from conformance.running.results import result_of

_FALSE_STARTS = 2
"""After this many in a row, the trials that are left are errors at once."""
_LOG_BYTES = 256_000


class Worker:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.output = plan, Output(plan.out)
        self.scratch = BACKENDS[plan.cluster].settle_in(plan)
        self.kubernetes = ""
        tempfile.tempdir = str(self.scratch)
        self._bench: Bench | None = None
        self._cluster_numbers = count(1)
        self._false_starts: list[str] = []

    def run(self, trial: Trial, case: Case, body: Callable[[Lab], object]) -> Result:
        target = self.plan.target_of(trial)
        if lacking := [feature for feature in case.features if feature not in target.features(trial.family)]:
            unclaimed = f"{target.file.name} does not claim the feature {lacking[0]}"
            return result_of(self.plan, trial, case, Judgement(Verdict.UNSUPPORTED, unclaimed, reason="not-claimed"))
        try:
            if len(self._false_starts) >= _FALSE_STARTS:
                raise HarnessError(f"not tried, as the last trials could not start: {self._false_starts[-1]}")
            bench = self._sound_bench()
        except HarnessError as error:
            self._false_starts += [str(error)] * (len(self._false_starts) < _FALSE_STARTS)
            return result_of(self.plan, trial, case, Judgement(Verdict.ERROR, str(error)))
        return self._conduct(bench, trial, case, body)

    def close(self) -> None:
        bench, self._bench = self._bench, None
        if bench:
            bench.close()
            shutil.rmtree(bench.home, ignore_errors=True)

    def _sound_bench(self) -> Bench:
        if self._bench is None:
            home = self.scratch / f"c{next(self._cluster_numbers)}"
            cluster = BACKENDS[self.plan.cluster].start(self.plan, home)
            self._bench = Bench(cluster, Proxy(cluster.api.access, cluster.authority, cluster.host), home)
            self.kubernetes = self._bench.version
        return self._bench

    def _conduct(self, bench: Bench, trial: Trial, case: Case, body: Callable[[Lab], object]) -> Result:
        plan, began, clock = self.plan, datetime.now(UTC), time.monotonic()
        recorder, logs = Recorder(), Path(tempfile.mkdtemp())
        rig = Rig(bench, recorder, plan.target_of(trial), trial.family, plan.deadlines, logs)
        lab = Lab(rig, case.families[trial.family], plan.seed)
        conduct(rig, lab, body, Point.parse(trial.point) if trial.point else None)
        history = recorder.close()
        try:
            tidy(rig, began)
            bench.check()
        except HarnessError:
            with suppress(HarnessError):
                self.close()
        # The history is saved before it is judged, so that a bug in the audit loses no evidence.
        redactor = Redactor(plan, [*rig.traffic.tokens, bench.cluster.api.access.token])
        self._save(trial, "history.jsonl", redactor.json_lines(dump_history(history, trial=str(trial))))
        for log in sorted(logs.iterdir()):
            self._save(trial, log.name, _shortened(redactor.text(log.read_text(errors="replace"))))
        shutil.rmtree(logs)
        judgement = judge(history)
        started = judgement.verdict is not Verdict.ERROR or any(isinstance(event, h.CaseBegan) for event in history)
        self._false_starts = [] if started else [*self._false_starts, judgement.message]
        result = result_of(plan, trial, case, judgement, history, time.monotonic() - clock)
        # Only this worker knows the trial's tokens. Paths stay until the report is written, for the terminal's sake.
        return redactor.without_secrets(result)

    def _save(self, trial: Trial, name: str, text: str) -> None:
        self.output.write(f"trials/{trial}/{name}", text)
        allure.attach(text, name, allure.attachment_type.TEXT)


def _shortened(text: str) -> str:
    if len(text) <= _LOG_BYTES:
        return text
    return f"{text[: _LOG_BYTES // 4]}\n[{len(text) - _LOG_BYTES} characters left out]\n{text[-_LOG_BYTES * 3 // 4 :]}"
