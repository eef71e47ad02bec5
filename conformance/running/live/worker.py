"""A live run: one trial after the other, in one worker. It has the user's terminal."""

import pdb
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from conformance.catalogue import finding
from conformance.harness.trial import Harness
from conformance.harness.waiter import SettledError
from conformance.harness.worker_cluster import WorkerCluster
from conformance.lab.lab import Lab
from conformance.model.case import Case
from conformance.model.errors import HarnessError, UnsupportedError
from conformance.model.hardware import Family
from conformance.report.model import Result, Trial
from conformance.report.text import printable
from conformance.running.live import shell
from conformance.running.live.commands import Commands
from conformance.running.live.following import Following, unjudged
from conformance.running.pool import Pool
from conformance.running.reporting import Reporter
from conformance.running.worker import Worker

UP = "up"
_HINT = "kubectl works here, and `lab help` lists the rest. `exit` goes on."


def lab_case(family: Family, hardware: str) -> Case:
    requirement = "What the user does by hand breaks no rule of the audit."
    return Case(UP, "default", requirement, UP, {family: hardware}, (), (), None, founding=False, adapts_to="cluster")


@dataclass
class Session:
    """It is made in the first process, and attends the trials in the worker's."""

    kubectl: Path | None = None
    pause: bool = False
    post_mortem: bool = False
    up: Case | None = None
    """For `conformance up`, which runs this in place of the plan's trials."""
    command: Sequence[str] = ()
    _status: int = 0

    def results(self, reporter: Reporter) -> Iterator[tuple[Result, int]]:
        """Each with the exit status of the user's last command. The reporter has it by then."""
        with closing(Pool(reporter.plan, self._perform)) as pool:
            for trial in reporter.plan.trials:
                pool.start(trial)
                [(_, (result, reporter.kubernetes, status))] = pool.outcomes()
                reporter.add(trial, result)
                yield result, status

    def _perform(self, worker: Worker, trial: Trial, _: threading.Event) -> tuple[Result, str, int]:
        if self.up:
            result = worker.run(trial, self.up, self._up, attendant=self)
        else:
            found = (each for file in worker.plan.case_files for each in finding.bodies_in(file))
            case, body = next(each for each in found if each[0].name == trial.case)
            result = worker.run(trial, case, partial(self._play, body), attendant=self)
        return result, worker.kubernetes, self._status

    def before(self, lab: Lab, harness: Harness, worker_cluster: WorkerCluster) -> None:
        harness.waiter.stops_at_once = self.pause
        self._shell = partial(self._attend, lab, harness, worker_cluster)

    def after(self, *, failed: bool) -> None:
        if failed and self.pause:
            self._shell(paused=True)

    def _play(self, body: Callable[[Lab], object], lab: Lab) -> None:
        try:
            body(lab)
        except UnsupportedError:
            raise
        except Exception as error:
            if self.post_mortem:
                print(f"{type(error).__name__}: {printable(str(error))}")
                pdb.post_mortem(error.__traceback__)
            raise

    def _up(self, _: Lab) -> None:
        self._shell(paused=False)
        raise SettledError("the user's pods could take any room that the refill probe asks for")

    def _attend(self, lab: Lab, harness: Harness, worker_cluster: WorkerCluster, *, paused: bool) -> None:
        following = Following(harness, worker_cluster)
        commands = Commands(lab, harness, following)
        assert self.kubectl is not None
        harness.waiter.stops_at_once, harness.waiter.audits = False, False
        following.begin()
        before = commands.violations()
        if paused:
            print("\n".join(["Paused at:", *map(printable, before), _HINT]), flush=True)
        elif not self.command:
            print(f"The lab is up. {_HINT.replace('goes on', 'ends it')}", file=sys.stderr, flush=True)
        self._status = shell.attend(commands, harness, worker_cluster.cluster.api, self.kubectl, self.command)
        try:
            following.catch_up(patiently=True)
        except (SettledError, HarnessError):
            # The trial's verdict stands, whatever has broken since.
            if not paused:
                raise
        finally:
            found = [f"by hand: {each}" for each in commands.violations() if paused and each not in before]
            for line in [*found, *unjudged(harness.waiter.recorder.so_far())]:
                print(printable(line), file=sys.stderr, flush=True)
