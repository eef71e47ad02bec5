"""A hunt's worker processes. pytest cannot have them, as it must know every test before the first one runs."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait

from conformance.hunt.jobs import Job, Outcome
from conformance.model.errors import HarnessError
from conformance.process.child import log_tail
from conformance.process.python import PYTHON
from conformance.running.backends import BACKENDS
from conformance.running.plan import Plan


class _Process:
    def __init__(self, plan: Plan) -> None:
        self.job: Job | None = None
        self.connection, theirs = Pipe()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        with theirs:
            # In a group of its own: Ctrl-C is for the first process, which has the findings.
            self._process = subprocess.Popen(
                [
                    *BACKENDS[plan.cluster].wrapper(),
                    *PYTHON,
                    "-m",
                    f"{__package__}.worker",
                    str(theirs.fileno()),
                ],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                process_group=0,
            )
        self.connection.send(plan.model_dump_json())

    def receive(self) -> Outcome:
        try:
            outcome: Outcome = self.connection.recv()
        except (EOFError, OSError):
            self._log.seek(0)
            raise HarnessError(f"a worker died:\n{log_tail(self._log.read().decode(errors='replace'))}") from None
        return outcome

    def close(self) -> None:
        """A local worker takes its cluster with it, and the back end clears up after any other."""
        self._process.kill()
        self._process.wait()
        self.connection.close()
        self._log.close()


class Pool:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._processes: list[_Process] = []

    @property
    def busy(self) -> int:
        return sum(process.job is not None for process in self._processes)

    def start(self, job: Job) -> None:
        process = next((each for each in self._processes if each.job is None), None)
        if process is None:
            process = _Process(self._plan)
            self._processes.append(process)
        process.job = job
        process.connection.send(job)

    def drop(self, job: Job) -> None:
        """Its outcome still comes, and sooner."""
        for process in self._processes:
            if process.job is job:
                with suppress(OSError):
                    process.connection.send(None)

    def outcomes(self, seconds: float) -> Iterator[tuple[Job, Outcome]]:
        ready = wait([process.connection for process in self._processes if process.job], seconds)
        for process in self._processes:
            if (job := process.job) and process.connection in ready:
                process.job = None
                yield job, process.receive()

    def close(self) -> None:
        while self._processes:
            self._processes.pop().close()
