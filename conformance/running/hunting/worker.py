"""A hunt's worker process. It plays one job at a time, and drops one as soon as it is told to."""

import gc
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from queue import SimpleQueue

from conformance.hunt.jobs import Job, Outcome, ScenarioRun
from conformance.lab.lab import Lab
from conformance.model.errors import HarnessError
from conformance.model.verdict import Judgement, Verdict
from conformance.running.plan import Plan, Trial
from conformance.running.results import result_of
from conformance.running.worker import Worker


class HuntWorker:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._worker = Worker(Plan.model_validate_json(connection.recv()))
        self._jobs: SimpleQueue[tuple[Job, threading.Event] | None] = SimpleQueue()

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            for job, unwanted in iter(self._jobs.get, None):
                self._connection.send(self._perform(job, unwanted))
        finally:
            self._worker.close()

    def _listen(self) -> None:
        """A message is a job, or None for "drop the last one"."""
        unwanted = threading.Event()
        try:
            while True:
                job = self._connection.recv()
                unwanted.set()
                if job:
                    unwanted = threading.Event()
                    self._jobs.put((job, unwanted))
        except (EOFError, OSError):
            unwanted.set()
            self._jobs.put(None)

    def _perform(self, job: Job, unwanted: threading.Event) -> Outcome:
        worker, run, evidence = self._worker, ScenarioRun(job), dict[str, str]()
        trial = Trial(case=job.case.name, family=job.recipe.family)

        def body(lab: Lab) -> None:
            def give_up() -> None:
                unwanted.wait()
                lab.controls.waiter.recorder.report_harness_error(HarnessError("the hunt no longer needs this trial"))

            threading.Thread(target=give_up, daemon=True).start()
            run(lab)

        try:
            result = worker.run(trial, job.case, body, evidence.__setitem__)
        except Exception:
            bug = Judgement(Verdict.ERROR, f"a bug in the harness:\n{traceback.format_exc()}")
            result = result_of(worker.plan, trial, job.case, bug)
        return run.outcome(result, evidence, worker.kubernetes)


if __name__ == "__main__":
    gc.freeze()
    HuntWorker(Connection(int(sys.argv[1]))).serve()
