"""However a run is interrupted, each worker hears of it and has time to save its trial."""

import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from conformance.process.signals import interruptible
from conformance.process.waiting import poll

HOLDS = '''
import time
from pathlib import Path
from conformance import case

@case("hold", on=["t4", "a30"])
def test_hold(lab):
    """It holds still with a pod running, and is slow to let go."""
    lab.run(name="witness")
    try:
        Path(__file__).with_name(f"holding-{lab.hardware.family}").touch()
        time.sleep(600)
    except KeyboardInterrupt:
        time.sleep(2)
        Path(__file__).with_name(f"heard-{lab.hardware.family}").touch()
        raise
'''


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_only_the_first_signal_interrupts(number, request):
    # The tests themselves may run under nohup.
    request.addfinalizer(partial(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL)))
    before = signal.getsignal(number)
    with interruptible():
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(number)
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGTERM)
    assert signal.getsignal(number) is before


def test_a_run_under_nohup_outlives_its_terminal():
    script = "with interruptible(): signal.raise_signal(signal.SIGHUP)"
    imports = "import signal; from conformance.process.signals import interruptible"
    assert (
        subprocess.run(["nohup", sys.executable, "-c", f"{imports}\n{script}"], stdout=subprocess.PIPE).returncode == 0
    )


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("send", "number"),
    [
        (os.killpg, signal.SIGINT),
        (os.kill, signal.SIGINT),
        (os.killpg, signal.SIGTERM),
        (os.kill, signal.SIGTERM),
        (os.killpg, signal.SIGHUP),
    ],
    ids=["ctrl-c", "sigint-to-the-first-process", "sigterm-to-all", "sigterm-to-the-first-process", "hang-up"],
)
def test_an_interrupted_trial_keeps_its_history(tmp_path, send, number):
    (tmp_path / "holds.py").write_text(HOLDS)
    command = ["env", "--default-signal=HUP", sys.executable, "-m", "conformance", "run", "--cases=holds.py"]
    command += ["--case=hold", "--jobs=2", "--out=out"]

    def holding():
        assert run.poll() is None, log.read_text()
        return len(list(tmp_path.glob("holding-*"))) == 2

    with (log := tmp_path / "log").open("w") as output:
        run = subprocess.Popen(command, cwd=tmp_path, stdout=output, stderr=output, start_new_session=True)
    try:
        poll(holding, seconds=300, what="both workers to hold still")
        send(run.pid, number)
        assert run.wait(120) == 130, log.read_text()
    finally:
        run.kill()
        run.wait()

    assert "Traceback" not in log.read_text()
    assert not json.loads((tmp_path / "out/report.json").read_text())["complete"]
    assert sorted(path.name for path in tmp_path.glob("heard-*")) == ["heard-mig", "heard-vgpu"]
    for family in ("mig", "vgpu"):
        lines = (tmp_path / f"out/trials/hold.{family}/history.jsonl").read_text().splitlines()
        events = [json.loads(line).get("event") for line in lines]
        assert "Interrupted" in events[events.index("ContainerStarted") :]
