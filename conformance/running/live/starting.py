"""Starts the worker of a live run, and hears its results."""

import subprocess
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing import Pipe

from conformance.model.errors import HarnessError
from conformance.process.python import PYTHON
from conformance.report.model import Result
from conformance.running.backends import BACKENDS
from conformance.running.live.worker import Session
from conformance.running.reporting import Reporter

_SECONDS_TO_SAVE = 5


def results_of(session: Session, reporter: Reporter) -> Iterator[tuple[Result, int]]:
    """Each with the exit status of the user's last command. The reporter has it by then."""
    ours, theirs = Pipe()
    command = [*BACKENDS[session.plan.cluster].wrapper(), *PYTHON, "-m", f"{__package__}.worker", str(theirs.fileno())]
    with theirs:
        worker = subprocess.Popen(command, pass_fds=[theirs.fileno()])
    try:
        ours.send(session.model_dump_json())
        for _ in session.plan.trials:
            try:
                trial, result, reporter.kubernetes, status = ours.recv()
            except EOFError:
                raise HarnessError("the worker ended before its last trial") from None
            reporter.add(trial, result)
            yield result, status
    finally:
        with suppress(subprocess.TimeoutExpired):
            worker.wait(_SECONDS_TO_SAVE)
        worker.kill()
        worker.wait()
        ours.close()
