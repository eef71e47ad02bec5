"""The pytest hooks of a worker process."""

import gc
import signal
import threading
import time
from collections.abc import Generator
from contextlib import ExitStack

import pytest
from execnet import Channel

from conformance.model.errors import HarnessError
from conformance.model.verdict import Verdict
from conformance.process.signals import interruptible
from conformance.report.inert import inert
from conformance.report.model import Trial
from conformance.report.render.terminal import explanation
from conformance.running.hooks import allure_results
from conformance.running.ordering import in_running_order
from conformance.running.plan import Plan
from conformance.running.redaction import Redactor
from conformance.running.worker import Worker


class WorkerHooks:
    def __init__(self, plan: Plan, interrupts: Channel) -> None:
        self._interrupts, self._signals = interrupts, ExitStack()
        self._plan, self._worker, self._redactor = plan, Worker(plan), Redactor(plan)
        # What is imported by now lives to the end, and need not be searched for garbage again and again.
        gc.freeze()
        self.allure_results = self._worker.scratch / "allure"

    def pytest_sessionstart(self) -> None:
        self._signals.enter_context(interruptible())
        main = threading.get_ident()
        # A real signal, since nothing less wakes a thread that is waiting.
        self._interrupts.setcallback(lambda _: signal.pthread_kill(main, signal.SIGINT))

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        names = [mark.args[0].name for mark in metafunc.definition.iter_markers("conformance_case")]
        if names:
            metafunc.parametrize("lab", [trial for trial in self._plan.trials if trial.case in names], ids=str)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        trials = self._plan.trials
        if not self._plan.stop_at:
            trials = in_running_order(trials)
        order = {trial: position for position, trial in enumerate(trials)}
        items[:] = sorted((item for item in items if _trial(item)), key=lambda item: order[_trial(item)])  # type: ignore[index]

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        """The probe and the audit run here and not in a fixture, whose failure would be a second outcome."""
        trial = _trial(pyfuncitem)
        assert trial is not None
        case = next(m.args[0] for m in pyfuncitem.iter_markers("conformance_case") if m.args[0].name == trial.case)
        allure_results.describe(case, trial)
        if self._plan.stop_at and time.time() > self._plan.stop_at:
            pytest.skip("the time budget is spent")
        result = self._worker.run(trial, case, pyfuncitem.obj)
        pyfuncitem.user_properties += [("result", result.model_dump_json()), ("kubernetes", self._worker.kubernetes)]
        stored = self._redactor.record(result)
        allure_results.attach_command(stored)
        # Under plain pytest, it is pytest that prints these. The summary then has the command, with its local paths.
        said = inert(explanation(stored, lambda _: "").plain)
        if result.verdict is Verdict.UNSUPPORTED:
            pytest.skip(inert(stored.message))
        if result.verdict is Verdict.FAIL:
            pytest.fail(said, pytrace=False)
        if result.verdict is Verdict.ERROR:
            raise HarnessError(said)
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        outcome = yield
        try:
            self._save_allure_results(item)
        except HarnessError as error:
            item.session.shouldfail = item.config.workeroutput["trouble"] = str(error)  # type: ignore[attr-defined]
        return outcome

    def _save_allure_results(self, item: pytest.Item) -> None:
        for file in self.allure_results.iterdir():
            # An attachment was redacted when it was saved.
            text = file.read_text(encoding="utf-8")
            file.unlink()
            if file.name.endswith("-result.json") and (trial := _trial(item)):
                text = self._redactor.json_lines(allure_results.renamed(text, trial))
            if not file.name.endswith("-container.json"):
                self._worker.output.write(f"allure-results/{file.name}", text)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._signals.close()
        self._worker.close()
        # The process ends next, and the first one waits for that.
        gc.freeze()


def _trial(item: pytest.Item) -> Trial | None:
    trial = item.callspec.params.get("lab") if hasattr(item, "callspec") else None
    return trial if isinstance(trial, Trial) else None
