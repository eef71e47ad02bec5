"""The pytest hooks of the first process, which starts the workers and writes the reports."""

from collections.abc import Sequence
from typing import Any

import pytest

from conformance.catalogue import finding
from conformance.model.verdict import Judgement, Verdict
from conformance.report.model import Result
from conformance.report.render import terminal
from conformance.running.backends import BACKENDS
from conformance.running.reporting import Reporter
from conformance.running.results import result_of


class ControllerHooks:
    def __init__(self, reporter: Reporter, *, progress: bool) -> None:
        self._reporter, self._plan = reporter, reporter.plan
        self._console = terminal.console() if progress else None
        self._trials = {str(trial): trial for trial in self._plan.trials}

    def distribute(self, config: pytest.Config) -> None:
        """Even one job gets a worker, since only a new process can have namespaces of its own."""
        jobs = min(self._plan.jobs, len(self._plan.trials))
        config.option.tx = [f"popen//python={BACKENDS[self._plan.cluster].interpreter()}"] * jobs
        config.option.dist, config.option.maxschedchunk, config.option.numprocesses = "load", 1, None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["plan"] = self._plan.model_dump_json()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        """pytest's own means of selection, such as `-k`, may have left trials out."""
        self._reporter.leave_out({self._trials[name] for name in self._trials.keys() - set(map(_trial_name, ids))})

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        trial, carried = self._trials[_trial_name(report.nodeid)], dict(report.user_properties)
        if trial in self._reporter.results:
            return
        if "result" in carried:
            result = Result.model_validate_json(str(carried["result"]))
            self._reporter.kubernetes = str(carried["kubernetes"]) or self._reporter.kubernetes
        elif report.failed:
            case = next(case for case in finding.catalogue(self._plan.case_files) if case.name == trial.case)
            result = result_of(self._plan, trial, case, Judgement(Verdict.ERROR, report.longreprtext[-2000:]))
        else:
            return
        self._reporter.add(trial, result)
        if self._console:
            self._console.print(terminal.progress(result, len(self._reporter.results), len(self._reporter.planned)))


def _trial_name(node_id: str) -> str:
    return node_id.rpartition("[")[2].removesuffix("]")
