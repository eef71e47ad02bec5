"""The workers that pytest cannot have: a hunt makes up its jobs as it goes, and a live run needs the terminal."""

import gc
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Generic, TypeVar

from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError
from conformance.process.child import log_tail
from conformance.process.python import PYTHON
from conformance.process.signals import interruptible
from conformance.report.inert import inert_output
from conformance.running.backends import BACKENDS
from conformance.running.plan import Plan
from conformance.running.worker import Worker

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
Perform = Callable[[Worker, Job, threading.Event], Outcome]
"""Does one job in a worker's process, to which it is pickled. The event is set once the job is no longer wanted."""


class _Process(Generic[Job, Outcome]):
    def __init__(self, plan: Plan, perform: Perform[Job, Outcome]) -> None:
        self.job: Job | None = None
        self.connection, theirs = Pipe()
        self._log = None if plan.live else tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        with theirs:
            self._process = subprocess.Popen(
                [*BACKENDS[plan.cluster].wrapper(), *PYTHON, "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=None if plan.live else subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                # Unless the worker has the terminal, Ctrl-C is for the first process alone, which has the findings.
                process_group=None if plan.live else 0,
            )
        self.connection.send((plan.model_dump_json(), perform))

    def receive(self) -> Outcome:
        try:
            outcome: Outcome = self.connection.recv()
        except (EOFError, OSError):
            if not self._log:
                raise HarnessError("the worker ended before its last trial") from None
            self._log.seek(0)
            raise HarnessError(f"a worker died:\n{log_tail(self._log.read().decode(errors='replace'))}") from None
        return outcome

    def close(self) -> None:
        """A local worker takes its cluster with it, and the back end clears up after any other."""
        self.connection.close()
        if self._log:
            self._log.close()
        else:
            # It has heard the user's Ctrl-C too, and saves the history of its trial.
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(Seconds.LIVE_WORKER_EXIT)
        self._process.kill()
        self._process.wait()


class Pool(Generic[Job, Outcome]):
    """Starts a worker whenever a job finds none free. That of a live plan has the user's terminal."""

    def __init__(self, plan: Plan, perform: Perform[Job, Outcome]) -> None:
        self._plan, self._perform = plan, perform
        self._processes: list[_Process[Job, Outcome]] = []

    @property
    def busy(self) -> int:
        return sum(process.job is not None for process in self._processes)

    def start(self, job: Job) -> None:
        process = next((each for each in self._processes if each.job is None), None)
        if process is None:
            process = _Process(self._plan, self._perform)
            self._processes.append(process)
        process.job = job
        # The death of a worker shows in its outcome.
        with suppress(OSError):
            process.connection.send(job)

    def drop(self, job: Job) -> None:
        """Its outcome still comes, and sooner."""
        for process in self._processes:
            if process.job is job:
                with suppress(OSError):
                    process.connection.send(None)

    def outcomes(self, seconds: float | None = None) -> Iterator[tuple[Job, Outcome]]:
        ready = wait([process.connection for process in self._processes if process.job], seconds)
        for process in self._processes:
            if (job := process.job) and process.connection in ready:
                process.job = None
                yield job, process.receive()

    def close(self) -> None:
        while self._processes:
            self._processes.pop().close()


def _serve(connection: Connection) -> None:
    """The life of a worker's process."""
    plan, perform = connection.recv()
    gc.freeze()
    jobs: SimpleQueue[tuple[object, threading.Event] | None] = SimpleQueue()
    with inert_output(), interruptible():
        with suppress(KeyboardInterrupt, BrokenPipeError), closing(Worker(Plan.model_validate_json(plan))) as worker:
            threading.Thread(target=_listen, args=(connection, jobs), daemon=True).start()
            for job, unwanted in iter(jobs.get, None):
                connection.send(perform(worker, job, unwanted))
        sys.stdout.flush()
    # The thread that waits for the user's command would hold an ordinary exit up.
    os._exit(0)


def _listen(connection: Connection, jobs: SimpleQueue[tuple[object, threading.Event] | None]) -> None:
    """A message is a job, or None for "drop the last one"."""
    unwanted = threading.Event()
    with suppress(EOFError, OSError):
        while True:
            job = connection.recv()
            unwanted.set()
            if job:
                unwanted = threading.Event()
                jobs.put((job, unwanted))
    unwanted.set()
    jobs.put(None)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
