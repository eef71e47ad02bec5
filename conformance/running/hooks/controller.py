"""The pytest hooks of the first process, which starts the workers and writes the reports."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pytest
from execnet import Channel

from conformance.catalogue import finding
from conformance.model.errors import HarnessError
from conformance.model.verdict import Judgement, Verdict
from conformance.process.python import PYTHON
from conformance.process.signals import SHIELD
from conformance.report.model import Result
from conformance.report.render import terminal
from conformance.report.text import printable
from conformance.running.backends import BACKENDS
from conformance.running.reporting import Reporter
from conformance.running.results import result_of


class ControllerHooks:
    def __init__(self, reporter: Reporter, *, progress: bool) -> None:
        self._reporter, self._plan = reporter, reporter.plan
        self._console = terminal.console() if progress else None
        self._trials = {str(trial): trial for trial in self._plan.trials}
        self._interrupts: list[Channel] = []
        self._trouble = ""

    def distribute(self, config: pytest.Config) -> None:
        """Even one job gets a worker, since only a new process can have namespaces of its own."""
        jobs = min(self._plan.jobs, len(self._plan.trials))
        python = shlex.join([*SHIELD, *BACKENDS[self._plan.cluster].wrapper(), *PYTHON])
        config.option.tx = [f"popen//python={python}"] * jobs
        config.option.dist, config.option.maxschedchunk, config.option.numprocesses = "load", 1, None

    def check(self) -> None:
        """Raises HarnessError if the run stopped because it could not write."""
        if self._trouble:
            raise HarnessError(self._trouble)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["plan"] = self._plan.model_dump_json()
        self._interrupts.append(node.gateway.newchannel())
        node.workerinput["interrupts"] = self._interrupts[-1]

    def pytest_keyboard_interrupt(self) -> None:
        """The signal may have come to this process alone, and a worker's process id may be another namespace's."""
        for channel in self._interrupts:
            # That worker has ended already.
            with suppress(OSError):
                channel.send(None)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._trouble = self._trouble or getattr(node, "workeroutput", {}).get("trouble", "")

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
        try:
            self._reporter.add(trial, result)
        except HarnessError as error:
            self._trouble = str(error)
            pytest.exit(self._trouble)
        if self._console:
            print(printable(report.capstdout + report.capstderr), end="", file=self._console.file)
            self._console.print(terminal.progress(result, len(self._reporter.results), len(self._reporter.planned)))


def _trial_name(node_id: str) -> str:
    return node_id.rpartition("[")[2].removesuffix("]")
