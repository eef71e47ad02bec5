"""The one worker of a live run. It has the user's terminal, which pytest's workers never do."""

import os
import pdb
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from pydantic import BaseModel

from conformance.catalogue import finding
from conformance.harness.trial import Harness
from conformance.harness.waiter import SettledError
from conformance.harness.worker_cluster import WorkerCluster
from conformance.lab.lab import Lab
from conformance.model.case import Case
from conformance.model.errors import HarnessError, UnsupportedError
from conformance.model.hardware import Family
from conformance.process.signals import interruptible
from conformance.report.inert import inert_output
from conformance.report.text import printable
from conformance.running.live import shell
from conformance.running.live.commands import Commands
from conformance.running.live.following import Following, unjudged
from conformance.running.plan import Plan, Trial
from conformance.running.worker import Worker

UP = "up"
_HINT = "kubectl works here, and `lab help` lists the rest. `exit` goes on."


class Session(BaseModel, frozen=True):
    plan: Plan
    kubectl: Path | None = None
    pause: bool = False
    post_mortem: bool = False
    up: Case | None = None
    """For `conformance up`, which runs this in place of the plan's trials."""
    command: list[str] = []


def lab_case(family: Family, hardware: str) -> Case:
    requirement = "What the user does by hand breaks no rule of the audit."
    return Case(UP, "default", requirement, UP, {family: hardware}, (), (), None, founding=False, adapts_to="cluster")


class LiveWorker:
    def __init__(self, session: Session) -> None:
        self._session, self._plan = session, session.plan
        self._worker = Worker(session.plan, attendant=self)
        self._status = 0

    def serve(self, connection: Connection) -> None:
        try:
            for trial, case, body in self._trials():
                result = self._worker.run(trial, case, body)
                connection.send((trial, result, self._worker.kubernetes, self._status))
        finally:
            self._worker.close()

    def before(self, lab: Lab, harness: Harness, worker_cluster: WorkerCluster) -> None:
        harness.waiter.stops_at_once = self._session.pause
        self._shell = partial(self._attend, lab, harness, worker_cluster)

    def after(self, *, failed: bool) -> None:
        if failed and self._session.pause:
            self._shell(paused=True)

    def _trials(self) -> Sequence[tuple[Trial, Case, Callable[[Lab], object]]]:
        if up := self._session.up:
            return [(self._plan.trials[0], up, self._up)]
        found = {case.name: (case, body) for file in self._plan.case_files for case, body in finding.bodies_in(file)}
        return [(trial, found[trial.case][0], partial(self._play, found[trial.case][1])) for trial in self._plan.trials]

    def _play(self, body: Callable[[Lab], object], lab: Lab) -> None:
        try:
            body(lab)
        except UnsupportedError:
            raise
        except Exception as error:
            if self._session.post_mortem:
                print(f"{type(error).__name__}: {printable(str(error))}")
                pdb.post_mortem(error.__traceback__)
            raise

    def _up(self, _: Lab) -> None:
        self._shell(paused=False)
        raise SettledError("the user's pods could take any room that the refill probe asks for")

    def _attend(self, lab: Lab, harness: Harness, worker_cluster: WorkerCluster, *, paused: bool) -> None:
        following = Following(harness, worker_cluster)
        commands, session = Commands(lab, harness, following), self._session
        assert session.kubectl is not None
        harness.waiter.stops_at_once, harness.waiter.audits = False, False
        following.begin()
        before = commands.violations()
        if paused:
            print("\n".join(["Paused at:", *map(printable, before), _HINT]), flush=True)
        elif not session.command:
            print(f"The lab is up. {_HINT.replace('goes on', 'ends it')}", file=sys.stderr, flush=True)
        self._status = shell.attend(commands, harness, worker_cluster.cluster.api, session.kubectl, session.command)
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


def _main(connection: Connection) -> None:
    with inert_output(), interruptible():
        with suppress(KeyboardInterrupt):
            LiveWorker(Session.model_validate_json(connection.recv())).serve(connection)
        sys.stdout.flush()
    # The thread that waits for the user's command would hold an ordinary exit up.
    os._exit(0)


if __name__ == "__main__":
    _main(Connection(int(sys.argv[1])))
