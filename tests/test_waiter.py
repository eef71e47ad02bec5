"""A deadline counts the target's time, and not the time that a busy machine kept it from a CPU."""

import os
import subprocess
import sys

import pytest

from conformance import Lab, Vgpu
from conformance.audit.judge import Audit
from conformance.files import bundled
from conformance.harness import waiter as module
from conformance.harness.operations import Operations
from conformance.harness.recorder import Recorder
from conformance.model import history as h
from conformance.model.deadlines import Deadlines
from conformance.process import run_queue


@pytest.fixture
def looks_in_a_wait(monkeypatch):
    """How often a wait of ten seconds looks, on a clock on which each look takes a quarter of one."""

    def count(queued):
        looks = []
        monkeypatch.setattr(module, "time", type("Clock", (), {"monotonic": staticmethod(lambda: len(looks) / 4)}))
        monkeypatch.setattr(run_queue, "longest_since", lambda _: queued)
        recorder = Recorder()
        monkeypatch.setattr(recorder, "await_event", lambda *_, **__: None)
        assert not module.Waiter(recorder, lambda: None, lambda: looks.append(1), Deadlines()).until(lambda: False, 10)
        return len(looks)

    return count


def test_queueing_is_given_back_once_and_at_most_doubles_a_deadline(looks_in_a_wait):
    assert [looks_in_a_wait(queued) for queued in (0.25, 5, 1000)] == [41, 60, 80]


def test_two_processes_on_one_cpu_are_seen_to_queue():
    cpu = min(os.sched_getaffinity(0))
    spin = f"import os, time\nos.sched_setaffinity(0, [{cpu}])\nwhile time.process_time() < 0.3: pass\nprint()\ninput()"
    spinners = [
        subprocess.Popen([sys.executable, "-uc", spin], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)
    ]
    for spinner in spinners:
        spinner.stdout.readline()

    queued = run_queue.queued_seconds()

    for spinner in spinners:
        spinner.communicate(b"\n")
    assert all(queued[str(spinner.pid)] > 0 for spinner in spinners)


def test_a_fill_waits_out_a_taint_that_kubernetes_puts_on_a_ready_node():
    recorder = Recorder()
    recorder.record(h.Inventory("a", bundled.hardware("t4", "a")))
    recorder.record(h.NodeSeen("a", ready=True, schedulable=False))
    waits = module.Waiter(recorder, print, lambda: recorder.record(h.NodeSeen("a")), Deadlines())
    ops = Operations(None, None, None, None, waits)

    assert Lab(ops, seed=1).has_room(Vgpu(1000))


def test_a_long_wait_has_each_event_judged_once(monkeypatch):
    fed, feed, recorder = [], Audit.feed, Recorder()
    monkeypatch.setattr(Audit, "feed", lambda audit, event: (fed.append(event), feed(audit, event)))
    for event in (h.Nudged(), h.Nudged(), h.Crashed("extender", 2, "")):
        assert recorder.violations() == ()
        recorder.record(event)

    assert [violation.rule for violation in recorder.violations()] == ["no-crash"]
    assert fed == recorder.so_far()
