"""What a hunt's worker does with one job."""

import threading

from conformance.lab.lab import Lab, operations_of
from conformance.model.errors import HarnessError
from conformance.report.model import Trial
from conformance.running.worker import Worker
from conformance.search.jobs import Job, Outcome, ScenarioRun


def perform(worker: Worker, job: Job, unwanted: threading.Event) -> Outcome:
    run, evidence = ScenarioRun(job), dict[str, str]()
    trial = Trial(case=job.case.name, family=job.recipe.family)

    def body(lab: Lab) -> None:
        def give_up() -> None:
            unwanted.wait()
            operations_of(lab).recorder.report_harness_error(HarnessError("the hunt no longer needs this trial"))

        threading.Thread(target=give_up, daemon=True).start()
        run(lab)

    result = worker.run(trial, job.case, body, keep=evidence.__setitem__)
    return run.outcome(result, evidence, worker.kubernetes)
