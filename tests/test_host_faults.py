"""A flooding target, a stray module, a runner that obeys text and a full disk change no verdict and run nothing."""

import errno
import io
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from written_runs import CASE, ONE, edit, report_in, starves

from conformance.audit.judge import judge
from conformance.catalogue import finding
from conformance.harness.installed import InstalledTarget
from conformance.harness.recorder import Recorder
from conformance.harness.trial import Harness, event_for
from conformance.harness.worker_cluster import WorkerCluster
from conformance.model import history as h
from conformance.model.errors import HarnessError
from conformance.model.verdict import Verdict
from conformance.process import containment, disk_space, logs
from conformance.process.child import Child
from conformance.process.waiting import poll
from conformance.report.inert import inert, inert_output
from conformance.running import backends, planning
from conformance.running.hooks.controller import ControllerHooks
from conformance.running.options import Options
from conformance.running.pool import Pool
from conformance.running.reporting import Reporter
from conformance.running.worker import Worker
from conformance.targets.spec.loading import choices, load_target

FLOOD = 6 * logs.KEPT_BYTES


def test_a_flooded_log_keeps_its_ends_and_gives_back_the_rest(tmp_path):
    log = tmp_path / "target.log"
    for run in (1, 2):
        script = f"echo ready {run}; yes {'flood' * 200} | head -c {FLOOD}; echo; echo panic: {run}; exec sleep 600"
        child = Child("target", ["sh", "-c", script], home=tmp_path, log=log)
        try:
            poll(lambda c=child, n=run: f"panic: {n}" in c.tail(), seconds=60, what="the flood")
            poll(lambda n=run: log.stat().st_blocks * 512 < n * 2.1 * logs.KEPT_BYTES, seconds=60, what="the cap")
        finally:
            child.kill()
        said = child.output()
        assert (said[:8], said[-9:], "\0" in said) == (f"ready {run}\n", f"panic: {run}\n", False)
        assert re.search(r"\[(\d+) bytes left out\]", said)[1] == str(FLOOD + 18 - 2 * logs.KEPT_BYTES)

    whole = logs.read_log(log)
    assert (whole[:8], whole[-9:], "\0" in whole) == ("ready 1\n", "panic: 2\n", False)


def test_an_ordinary_log_is_left_whole(tmp_path):
    child = Child("target", ["seq", "100000"], home=tmp_path, log=tmp_path / "log")
    poll(lambda: child.died is not None, seconds=60, what="its end")
    child.kill()
    assert child.output().split() == [str(number) for number in range(1, 100001)]


@pytest.fixture
def strays(tmp_path, monkeypatch):
    """A working folder with modules that leave a file behind if they are run."""
    for name in ("random", "json", "argparse", "struct", "fnmatch"):
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.chdir(tmp_path)
    yield
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.setattr(backends.Local, "prepare", lambda *_: {})
    monkeypatch.setattr(backends.Local, "wrapper", lambda _: ())
    return planning.plan_run(Options(case=(CASE,), family=("vgpu",), out=tmp_path / "out"), ["conformance"])


def test_neither_the_command_nor_a_targets_lister_imports_from_the_working_folder(strays, conformance):
    assert conformance("--version").status == 0
    assert choices(load_target("reference", {}), "mutant")


def test_a_worker_of_a_run_does_not(strays, plan):
    config = SimpleNamespace(option=SimpleNamespace())
    ControllerHooks(Reporter(plan), progress=False).distribute(config)
    python = shlex.split(config.option.tx[0].removeprefix("popen//python="))
    assert subprocess.run([*python, "-c", "import random"], check=False).returncode == 0


def test_a_worker_of_a_hunt_does_not(strays, plan):
    pool = Pool(plan, print)
    try:
        pool.start("a job")
        # With no namespaces it gets as far as refusing to start a cluster, which is past all its imports.
        with pytest.raises(HarnessError, match="not in namespaces of its own"):
            list(pool.outcomes(120))
    finally:
        pool.close()


def obeyed(text):
    return [line for line in re.split(r"[\r\n]", text) if line.lstrip().startswith("::") or "##[" in line]


ORDERS = "::error::one\n::add-mask::two\n \t::warning::three ##[error]four"


def test_no_command_prints_an_order_to_the_runner(suite):
    said = [suite.run("out", *ONE, stories={CASE: lambda family: starves(family, ORDERS)})]
    edit("out", lambda report: report["target"].update(name=ORDERS, version=ORDERS))
    said += [suite("compare", "out", f"--format={form}") for form in ("terminal", "markdown", "html")]
    said += [suite("merge", "out", "--out=merged"), suite("verify", "out"), suite("run", "--failed=out")]
    said += [suite("doctor", f"--jobs={ORDERS}"), suite(ORDERS)]

    for each in said:
        assert "four" in each.stdout + each.stderr
        assert obeyed(each.stdout) == obeyed(each.stderr) == []
    assert report_in("merged")["target"]["name"] == ORDERS


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from([":", "::", "#", "##", "[", " ", "\n", "\r", "a"]), max_size=4).map("".join)))
def test_however_the_text_is_cut_into_writes(pieces):
    with redirect_stdout(io.StringIO()) as stream, inert_output():
        for piece in pieces:
            sys.stdout.write(piece)
    text, printed = "".join(pieces), stream.getvalue()

    assert (obeyed(printed), printed) == ([], inert(text))
    assert obeyed(text) or printed == text
    assert json.loads(inert(json.dumps(text))) == text


def on_a_small(folder, code):
    """What the code prints where that folder is a real file system of 8 MiB."""
    if obstacle := containment.obstacle():
        pytest.skip(obstacle)
    script = f'mount -t tmpfs -o size=8m small {shlex.quote(str(folder))} && exec "$@"'
    command = ["unshare", "-Urm", "sh", "-c", script, "sh", sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_small_dev_shm_is_named_before_a_program_starts():
    start = "from conformance.backends.local.cluster import *; LocalCluster(Path('/dev/shm/c1'), {}, [], 1)"
    said = on_a_small("/dev/shm", start).stderr
    assert "HarnessError: /dev/shm is too small or full: 8 of its 8 MiB are free, and 192 are needed" in said


def test_the_size_of_the_hosts_dev_shm_does_not_matter():
    inside = "from conformance.process import containment as c, disk_space; print(disk_space.shortage(c.settle_in()))"
    code = f"import subprocess; subprocess.run({[*containment.WRAPPER, sys.executable, '-c', inside]})"
    assert on_a_small("/dev/shm", code).stdout == "None\n"


def test_reports_cannot_go_where_no_worker_sees_them(suite):
    said = suite.run("/dev/shm/conformance-reports", *ONE)
    assert (said.status, "a worker has its own /dev/shm" in said.stderr) == (2, True)


def fill_the_disk(monkeypatch):
    monkeypatch.setattr(disk_space.shutil, "disk_usage", lambda _: SimpleNamespace(total=2**30, free=0))


def verdict_on_a_crash(home, log):
    """With the real checks of a trial, around a cluster that is sound and a target that has died."""
    sound, recorder = SimpleNamespace(check=lambda: None), Recorder()
    worker_cluster, target, harness = (object.__new__(kind) for kind in (WorkerCluster, InstalledTarget, Harness))
    vars(worker_cluster).update(home=home, cluster=sound, pods=sound, nodes=sound)
    died = SimpleNamespace(crashed=lambda: h.Crashed("extender", 1, log))
    vars(target).update(_worker_cluster=worker_cluster, _recorder=recorder, _installation=died, _software={})
    vars(harness).update(_worker_cluster=worker_cluster, _recorder=recorder)
    with harness._recorded():
        target.check()
    return judge([*starves("vgpu").events[:2], *recorder.close()])


def test_a_target_that_dies_on_a_full_disk_has_not_failed(tmp_path, monkeypatch):
    assert verdict_on_a_crash(tmp_path, "panic: nil map").verdict is Verdict.FAIL
    assert verdict_on_a_crash(tmp_path, "write state: no space left on device").verdict is Verdict.ERROR

    fill_the_disk(monkeypatch)
    judgement = verdict_on_a_crash(tmp_path, "panic: nil map")
    assert (judgement.verdict, f"which holds {tmp_path}, is full" in judgement.message) == (Verdict.ERROR, True)


@pytest.mark.parametrize("step", ["_sound_worker_cluster", "_run_trial"])
def test_a_write_of_ours_that_finds_no_room_is_an_error_with_no_traceback(plan, tmp_path, monkeypatch, step):
    def write(*_):
        fill_the_disk(monkeypatch)
        Path("/dev/full").write_text("x")

    monkeypatch.setattr(backends.Local, "settle_in", lambda *_: tmp_path)
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setattr(Worker, "_sound_worker_cluster", lambda _: None)
    monkeypatch.setattr(Worker, step, write)
    [case] = finding.named(finding.catalogue(), CASE)

    result = Worker(plan).run(plan.trials[0], case, print)

    assert (result.verdict, f"which holds {tmp_path}, is full" in result.message) == (Verdict.ERROR, True)
    assert event_for(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))).message == result.message


def test_a_lack_of_inotify_instances_is_named_and_is_nobodys_failure(tmp_path):
    said = "Failed to start cAdvisor: inotify_init: too many open files"
    child = Child("the kubelet", ["sh", "-c", f"echo {said}; exit 1"], home=tmp_path, log=tmp_path / "log")
    with pytest.raises(HarnessError, match=r"sysctl fs\.inotify\.max_user_instances"):
        poll(child.check, seconds=60, what="its end")
    child.kill()

    assert verdict_on_a_crash(tmp_path, said).verdict is Verdict.ERROR
    assert verdict_on_a_crash(tmp_path, "accept: too many open files").verdict is Verdict.FAIL
