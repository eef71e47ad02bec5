"""Finds what a machine or a target lacks, and says how to mend it."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from io import StringIO
from itertools import takewhile
from pathlib import Path

from conformance.audit.judge import judge
from conformance.faults.target import Uninstall
from conformance.files.latest import LATEST
from conformance.model import history as h
from conformance.model.abilities import Ability
from conformance.model.acts import Verb, steps_in
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError, UsageError
from conformance.model.grant import describe
from conformance.model.verdict import Breach, Judgement, Verdict
from conformance.node.nvml import library
from conformance.process import containment, disk_space
from conformance.process import inotify as instances
from conformance.process.tools import ToolError, output_of
from conformance.report.model import Result
from conformance.running import planning, selection, session
from conformance.running.backends import BACKENDS
from conformance.running.options import Options
from conformance.targets.needs import TargetNeeds
from conformance.targets.spec.loading import load_target
from conformance.targets.spec.target import Target

_TARGET, _USAGE, _MACHINE = 1, 2, 3
_CASE = Path(__file__).with_name("case.py")
_SOCKET_BYTES = 107
_INOTIFY_A_JOB = 16
_MEMINFO = Path("/proc/meminfo")
_UNSTARTED = (
    "Check the component's `command` and `ready` in the target file. It gets no variable of yours but PATH, "
    "so name the others under `env`. On a slow machine, raise --timeout-scale."
)
_UNPLACED = (
    "Check `scheduler_name`, `kube_scheduler.extender` and `webhook` in the target file, that `dialect` is the "
    "target's own protocol, and that `period` covers the time that it takes to notice a node."
)
_CURES = {
    Breach.STARVED: _UNPLACED,
    Breach.NO_ANSWER: _UNPLACED,
    Breach.CRASHED: "The log above has the cause.",
}
_MISREAD = "Check that `dialect`, and any setting that picks its version, is the protocol that this target speaks."


@dataclass(frozen=True)
class Check:
    subject: str
    text: str
    cure: str = ""
    status: int = 0
    """The exit status that it calls for. A finding with a cure and no status is a warning."""


def examine(options: Options, command: Sequence[str]) -> Iterator[Check]:
    """Goes on past a problem for as long as the next check can still say something."""
    sound = True
    for finding in _machine(options):
        sound &= not finding.status
        yield finding
    try:
        target = selection.target_of(options)
    except (UsageError, HarnessError) as error:
        yield _finding("target", error)
        return
    yield Check("target", f"{target.file.name} {target.version}, for {', '.join(target.families)}")
    if warnings := (*target.notes, *target.warnings):
        yield Check("target", "\n".join(warnings), "A run goes on, and its report lists these.")
    if sound:
        try:
            yield from _trials(options, target, command)
        except (UsageError, HarnessError) as error:
            yield _finding("trial", error)


def _finding(subject: str, error: Exception) -> Check:
    return Check(subject, str(error), status=_USAGE if isinstance(error, UsageError) else _MACHINE)


def _machine(options: Options) -> Iterator[Check]:
    backend = BACKENDS[options.cluster]
    if Ability.NAMESPACES in backend.abilities or sys.platform != "linux":
        if obstacle := containment.obstacle():
            yield Check("namespaces", obstacle, status=_MACHINE)
            return
        yield Check("namespaces", "a worker can have its own users, network, mounts and processes")
    yield sockets(*backend.longest_socket())
    jobs = options.jobs or backend.default_jobs()
    yield reports(options.out or LATEST, hidden=Ability.NAMESPACES in backend.abilities)
    if Ability.NAMESPACES not in backend.abilities and (full := disk_space.shortage(backend.longest_socket()[0])):
        yield Check("scratch", full, "TMPDIR moves it.", _MACHINE)
    if limit := instances.limit():
        yield inotify(limit, jobs, instances.in_use())
    if _MEMINFO.exists() and (free := re.search(r"MemAvailable:\s+(\d+)", _MEMINFO.read_text())):
        yield memory(int(free[1]) / 2**20, jobs)
    if obstacle := library.obstacle():
        yield Check("compiler", obstacle, "Only a run with a vendor's own device plugin needs it.")
    try:
        # The control asks nothing of a cluster, so what goes wrong here is the machine's.
        programs = backend.prepare(options.choice, TargetNeeds(load_target("stock", {})))
    except (UsageError, HarnessError) as error:
        yield _finding(backend.prerequisite, error)
    else:
        yield from _programs(programs)


def sockets(scratch: Path, below: str) -> Check:
    longest = len(bytes(scratch / below))
    text = f"the longest path takes {longest} of {_SOCKET_BYTES} bytes, below {scratch}"
    if longest <= _SOCKET_BYTES:
        return Check("sockets", text)
    return Check("sockets", text, "Use a shorter folder: export TMPDIR=/tmp", _MACHINE)


def reports(out: Path, *, hidden: bool) -> Check:
    """The trials below go to a folder of their own, which says nothing of the one that a run will use."""
    cure = "Give the run another folder with --out."
    try:
        containment.refuse_hidden([("--out", out)] if hidden else [])
        there = next(place for place in (out, *out.absolute().parents) if os.path.lexists(place))
        with tempfile.TemporaryFile(dir=there):
            disk_space.require(there)
    except OSError as error:
        return Check("reports", f"cannot write {out.absolute()}: {error.strerror}", cure, _MACHINE)
    except (UsageError, HarnessError) as error:
        return _finding("reports", error)
    return Check("reports", f"{out.absolute()} can be written")


def inotify(limit: int, jobs: int, used: int = 0) -> Check:
    needed, free = _INOTIFY_A_JOB * jobs, max(0, limit - used)
    nodes = f"enough for {free // instances.A_KUBELET} nodes in all"
    text = f"{free} of {limit} instances are free, {nodes}; {jobs} jobs of the usual size need up to {needed}"
    return Check("inotify", text, instances.cure(needed + used) * (needed > free))


def memory(gibibytes: float, jobs: int) -> Check:
    cure = f"Free some, or pass --jobs {max(1, int(gibibytes))}"
    return Check("memory", f"{gibibytes:.1f} GiB free, and {jobs} jobs need up to {jobs}", cure * (jobs > gibibytes))


def _programs(programs: dict[str, Path]) -> Iterator[Check]:
    broken, folders = False, dict.fromkeys(str(program.parent) for program in programs.values())
    for name, program in programs.items():
        try:
            output_of([program, "--help"], seconds=Seconds.PROGRAM_QUERY, env={"KUBECONFIG": os.devnull})
        except ToolError as error:
            broken = True
            cure = (
                f"Replace {program}. If it is in the cache, delete {program.parent.parent} and it is fetched again; "
                "if that disk is mounted noexec, set CONFORMANCE_CACHE to a folder on another."
            )
            yield Check("programs", f"{name} does not run: {error}", cure, _MACHINE)
    if not broken:
        yield Check("programs", f"{', '.join(programs)} run, from {', '.join(folders)}")


def _trials(options: Options, target: Target, command: Sequence[str]) -> list[Check]:
    with tempfile.TemporaryDirectory(prefix="conformance-doctor-") as scratch:
        options = replace(options, case=("doctor",), cases=(_CASE,), out=options.out or Path(scratch))
        plan = planning.plan_trials(options, target, selection.selected(options, target), command)
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()), session.reporting(plan) as reporter:
            session.execute(reporter)
        return [_diagnosis(result, reporter.history(result)) for result in reporter.report().results]


def _diagnosis(result: Result, history: h.History) -> Check:
    if not history:
        return Check(result.family, result.message, "The cluster did not start; the target was not tried.", _MACHINE)
    # What the refill probe finds is a verdict on the scheduler, and nothing that is wrong with the set-up.
    body = list(takewhile(lambda event: not isinstance(event, h.ProbeBegan), history))
    judgement = judge(body)
    if len(body) < len(history) and not judgement.violations:
        grant = next(event.grant for event in body if isinstance(event, h.ContainerStarted) and event.grant)
        return Check(result.family, f"the target starts, and a pod got {describe(grant)}")
    status = _TARGET if judgement.verdict is Verdict.FAIL else _MACHINE
    return Check(result.family, judgement.message, _cure(judgement, history), status)


def _cure(judgement: Judgement, history: h.History) -> str:
    if judgement.violations:
        return _CURES.get(judgement.violations[0].kind, _MISREAD)
    steps = steps_in(history)
    return (
        _UNSTARTED
        if steps and steps[-1].verb in (Verb.INSTALL, Uninstall.ends)
        else "--out DIR keeps the history and every log."
    )
