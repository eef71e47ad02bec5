"""Runs a plan under pytest."""

import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path

import pytest

from conformance.files import latest
from conformance.files.output import Output
from conformance.model.errors import HarnessError
from conformance.process.signals import interruptible
from conformance.report.certify import known_failures
from conformance.report.certify.status import exit_status
from conformance.report.inert import inert
from conformance.report.render import terminal
from conformance.report.secrets import masked
from conformance.report.text import printable
from conformance.running.backends import BACKENDS
from conformance.running.hooks.controller import ControllerHooks
from conformance.running.plan import Plan
from conformance.running.redaction import Redactor
from conformance.running.reporting import Reporter
from conformance.running.reruns import finishing


@contextmanager
def reporting(plan: Plan) -> Iterator[Reporter]:
    """Claims the plan's folder."""
    with ExitStack() as stack:
        # CI cancels a job with SIGTERM, whose default would leave no report, and a back end's clusters running.
        stack.enter_context(interruptible())
        output = Output(plan.out)
        stack.enter_context(output.claimed(clear=not plan.earlier, inputs=plan.inputs))
        for trial in plan.trials if plan.earlier else ():
            output.discard(f"trials/{trial}")
        if plan.link:
            latest.point(plan.link, plan.out)
        redactor = Redactor(plan)
        for warning in (*plan.target.notes, *plan.target.warnings, *plan.warnings):
            print(f"warning: {inert(printable(masked(redactor.without_withheld(warning))))}", file=sys.stderr)
        reporter = Reporter(plan)
        reporter.write()
        stack.callback(reporter.write)
        stack.enter_context(BACKENDS[plan.cluster].supervise(plan))
        yield reporter


def execute(reporter: Reporter) -> None:
    """Runs the trials of the reporter's plan. Raises KeyboardInterrupt once the workers are gone."""
    plugins = ("xdist.plugin", "allure_pytest.plugin", "conformance.plugin", "no:cacheprovider", "no:tmpdir")
    arguments = [
        *(f"-p{name}" for name in plugins),
        f"--config-file={Path(__file__).with_name('pytest.ini')}",
        "--rootdir=/",
        "--noconftest",
        "--disable-plugin-autoload",
        *map(str, reporter.plan.case_files),
    ]
    hooks = ControllerHooks(reporter, progress=True)
    with redirect_stdout(io.StringIO()) as said:
        status = pytest.main(arguments, plugins=[hooks])
    hooks.check()
    if status == pytest.ExitCode.INTERRUPTED and "KeyboardInterrupt" in said.getvalue():
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise HarnessError(f"pytest could not run the cases:\n{said.getvalue()[-3000:]}")


def conclude(reporter: Reporter) -> int:
    """Shows the verdicts of a run, and returns its exit status."""
    plan, report = reporter.plan, reporter.report()
    terminal.show(report, plan.upstream)
    if plan.known_failures_out:
        print(f"Known failures: {known_failures.write(plan.known_failures_out, report)} in {plan.known_failures_out}")
    if report.pending:
        print(inert(printable(f"Finish it with: {finishing(plan.out)}")))
    print(f"Reports: {plan.out}")
    return exit_status(report)
