"""However a run ends, it blames no target for our trouble and leaves the host as it was."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from conformance.backends.binaries import cache_dir
from conformance.process.child import Child
from conformance.process.waiting import poll

pytestmark = pytest.mark.cluster

API_SERVER_DIES = '''
import os, signal
from pathlib import Path
from conformance import case

@case("outage", variant="during", on="t4")
def test_during(lab):
    """The API server dies while the target owes a pod its place."""
    holders, waiter = lab.fill_and_queue()
    holders[0].delete()
    assert os.getpid() == 1, "only a worker's own namespace holds nothing but its own processes"
    (pid,) = [comm.parent.name for comm in Path("/proc").glob("[0-9]*/comm") if comm.read_text() == "kube-apiserver\\n"]
    os.kill(int(pid), signal.SIGKILL)
    lab.expect_running(waiter)
    holders[1].finish()

@case("outage", variant="after", on="t4")
def test_after(lab):
    """The next trial gets a new cluster."""
    lab.run()
'''
KUBELET_STALLS = '''
import os, signal, time
from pathlib import Path
from conformance import case

@case("stall", on="t4")
def test_stall(lab):
    """After a reboot, the kubelets get no CPU for longer than it took to notice the power cut."""
    with lab.node.powered_off():
        pass
    assert os.getpid() == 1, "only a worker's own namespace holds nothing but its own processes"
    pids = [comm.parent.name for comm in Path("/proc").glob("[0-9]*/comm") if comm.read_text() == "kubelet\\n"]
    for number, seconds in ((signal.SIGSTOP, 9), (signal.SIGCONT, 0)):
        for pid in pids:
            os.kill(int(pid), number)
        time.sleep(seconds)
    lab.run()
'''
PAUSES = '''
import os, time
from pathlib import Path
from conformance import case

@case("pause", on=["t4", "a30"])
def test_pause(lab):
    """It deletes a pod, and then holds still with another one running until the test has looked around."""
    lab.run().delete()
    lab.run()
    Path(__file__).with_name(f"paused-{lab.hardware.family}").touch()
    while not Path(__file__).with_name("go-on").exists():
        time.sleep(0.05)
'''


def test_a_dead_api_server_is_an_error_and_no_fail(conformance, tmp_path):
    (tmp_path / "outage.py").write_text(API_SERVER_DIES)

    outcome = conformance("run", "--cases=outage.py", "--case=outage", "--jobs=1")

    assert outcome.status == 3, outcome
    during, after = outcome.report["results"]
    assert (during["verdict"], during["violations"], after["verdict"]) == ("error", [], "pass"), outcome
    assert "kube-apiserver exited with status -9" in during["message"]


def test_a_stalled_kubelet_is_no_error_and_a_power_cut_is_still_noticed(conformance, tmp_path):
    (tmp_path / "stall.py").write_text(KUBELET_STALLS)

    outcome = conformance("run", "--cases=stall.py", "--case=stall")

    assert list(outcome.verdicts.values()) == ["pass"], outcome


def test_a_trial_passes_where_the_cgroups_are_v2(tmp_path):
    mounted = 'mount -t cgroup2 none /sys/fs/cgroup && exec "$@"'
    run = [sys.executable, "-m", "conformance", "run", "--case=completed-pod-release/succeeded", "--family=vgpu"]
    command = ["unshare", "--map-root-user", "--mount", "--cgroup", "sh", "-c", mounted, "sh", *run]

    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stdout + done.stderr
    (log,) = tmp_path.glob("reports/latest/trials/*/kubelet-node-a.log")
    assert '"CgroupVersion":2' in log.read_text()


def processes():
    """Each live process as (pid, start time), with its parent's pid and its name."""
    table = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            head, _, tail = stat.read_text().rpartition(") ")
            fields = tail.split()
            if fields[0] != "Z":
                table[int(stat.parent.name), fields[19]] = (int(fields[1]), head.partition("(")[2])
    return table


def family_of(root):
    table, pids = processes(), {root}
    while more := {pid for (pid, _), (parent, _) in table.items() if parent in pids} - pids:
        pids |= more
    return {process: name for process, (_, name) in table.items() if process[0] in pids}


def sockets_of(pid):
    links = []
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            links.append(str(descriptor.readlink()))
    return {link.removeprefix("socket:[").removesuffix("]") for link in links if link.startswith("socket:")}


def ports_seen_by(pid):
    """The inodes of the TCP and UDP sockets in that process's network."""
    tables = [path for name in ("tcp", "tcp6", "udp", "udp6") if (path := Path(f"/proc/{pid}/net/{name}")).exists()]
    return {line.split()[9] for table in tables for line in table.read_text().splitlines()[1:]}


@pytest.mark.parametrize(("ending", "status"), [("normal", 0), ("ctrl-c", 130), ("sigkill", -signal.SIGKILL)])
def test_nothing_is_left_and_no_port_is_open(tmp_path, ending, status):
    work, home, temporary = folders = [tmp_path / name for name in ("work", "home", "temporary")]
    for folder in folders:
        folder.mkdir()
    (tmp_path / "pauses.py").write_text(PAUSES)
    (work / "canary").write_text("alive")
    shared_memory = set(Path("/dev/shm").iterdir())
    env = {**os.environ, "HOME": str(home), "TMPDIR": str(temporary), "CONFORMANCE_CACHE": str(cache_dir())}
    command = [sys.executable, "-m", "conformance", "run", "--cases=../pauses.py", "--case=pause", "--jobs=2"]

    def paused():
        assert run.poll() is None, log.read_text()
        return len(list(tmp_path.glob("paused-*"))) == 2

    with (log := tmp_path / "log").open("w") as output:
        # A shell that started the tests in the background would have them ignore SIGINT.
        command = ["env", "--default-signal=INT", *command]
        run = subprocess.Popen(command, cwd=work, env=env, stdout=output, stderr=output, start_new_session=True)
    try:
        poll(paused, seconds=300, what="both workers to pause")
        ours = family_of(run.pid)
        servers = [pid for (pid, _), name in ours.items() if name == "kube-apiserver"]
        assert len(servers) == list(ours.values()).count("kubelet") == 2
        assert all(sockets_of(pid) & ports_seen_by(pid) for pid in servers), "the test cannot see ports"
        assert [name for (pid, _), name in ours.items() if sockets_of(pid) & ports_seen_by("self")] == []

        if ending == "normal":
            (tmp_path / "go-on").touch()
        elif ending == "ctrl-c":
            os.killpg(run.pid, signal.SIGINT)
        else:
            run.kill()
        assert run.wait(120) == status, log.read_text()
    finally:
        run.kill()
        run.wait()

    def left():
        return [ours[process] for process in ours.keys() & processes().keys()]

    poll(lambda: not left(), seconds=30, what=lambda: f"the end of {left()}")
    assert "Traceback" not in log.read_text()
    assert [*home.iterdir(), *temporary.iterdir(), *set(Path("/dev/shm").iterdir()) - shared_memory] == []
    assert sorted(path.name for path in work.iterdir()) == ["canary", "reports"]
    assert (work / "canary").read_text() == "alive"
    assert json.loads((work / "reports/latest/report.json").read_text())["complete"] == (ending == "normal")


def test_a_paused_child_does_nothing_until_the_block_ends_and_has_not_died(tmp_path):
    script = "until [ -e go ]; do sleep 0.01; done; touch done; sleep 60"
    child = Child("slow", ["sh", "-c", script], home=tmp_path, log=tmp_path / "log")
    with child.paused():
        (tmp_path / "go").touch()
        time.sleep(0.3)
        assert not (tmp_path / "done").exists()

    poll((tmp_path / "done").exists, seconds=20, what="the child to go on")
    assert child.died is None
    child.kill()
