"""Runs on real kind clusters. The engine is the one that `docker` reaches, and the environment names the images."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from conformance.backends import binaries
from conformance.backends.kind import engine
from conformance.process.waiting import poll

pytestmark = [pytest.mark.cluster, pytest.mark.kind]
NODE_IMAGE = os.environ.get("CONFORMANCE_TEST_NODE_IMAGE", "")
WORKLOAD_IMAGE = os.environ.get("CONFORMANCE_TEST_WORKLOAD_IMAGE", "")
BASE_IMAGE = os.environ.get("CONFORMANCE_TEST_BASE_IMAGE", "")
KIND = ["run", "--cluster=kind", f"--node-image={NODE_IMAGE}", f"--workload-image={WORKLOAD_IMAGE}"]
REFERENCE = [*KIND, *([f"--set=base_image={BASE_IMAGE}"] if BASE_IMAGE else [])]
CHARTED = [*KIND, f"--target={Path(__file__).with_name('kind_chart') / 'target.yaml'}", "--jobs=1"]
THREE_NODES = '''
from conformance import case

@case("three-nodes", on="t4")
def test_three_nodes(lab):
    """Three nodes take three pods."""
    lab.add_node()
    lab.add_node()
'''


def in_engine():
    """Pulled images stay by design, so of the images only those that a run builds are listed."""
    listings = [
        ["ps", "-aq"],
        ["network", "ls", "-q"],
        ["volume", "ls", "-q"],
        ["images", "-q", "conformance.invalid/*"],
    ]
    return [set(engine.docker(*listing).split()) for listing in listings]


@pytest.fixture(autouse=True)
def host(monkeypatch, tmp_path):
    """Every test must leave the engine, the temporary folder and the user's kubeconfig as they were."""
    if not NODE_IMAGE:
        pytest.skip("set CONFORMANCE_TEST_NODE_IMAGE, such as to kindest/node:v1.34.3, to run the tests on kind")
    if obstacle := engine.obstacle():
        pytest.skip(obstacle)
    kubeconfig = tmp_path / "users" / "config"
    kubeconfig.parent.mkdir()
    kubeconfig.write_text("# the user's own\n")
    before = in_engine()
    # pytest's own folders are too deep for a socket.
    with tempfile.TemporaryDirectory() as scratch:
        monkeypatch.setenv("TMPDIR", scratch)
        monkeypatch.setenv("KUBECONFIG", str(kubeconfig))
        yield
        assert [path for path in Path(scratch).rglob("*") if not path.is_dir()] == []
    assert in_engine() == before
    assert [(path, path.read_text()) for path in kubeconfig.parent.iterdir()] == [(kubeconfig, "# the user's own\n")]
    assert not (tmp_path / ".pytest-kind").exists()


def test_reference_through_reinstall_and_reboot(conformance, tmp_path):
    (tmp_path / "test_three.py").write_text(THREE_NODES)
    cases = ["--case=reinstall-cleanup/pod-kept", "--case=node-reboot/target-down", "--case=three-nodes"]

    outcome = conformance(*REFERENCE, *cases, "--cases=test_three.py", "--family=vgpu", "--family=mig")

    assert outcome.verdicts == {
        ("reinstall-cleanup", "pod-kept", "vgpu"): "pass",
        ("reinstall-cleanup", "pod-kept", "mig"): "pass",
        ("node-reboot", "target-down", "vgpu"): "pass",
        ("node-reboot", "target-down", "mig"): "pass",
        ("three-nodes", "default", "vgpu"): "unsupported",
    }, outcome
    unstaged = next(result for result in outcome.report["results"] if result["case"] == "three-nodes")
    assert unstaged["reason"] == "cannot-stage"
    assert "has 2 workers" in unstaged["message"]
    trial = outcome.out / "trials" / "reinstall-cleanup.pod-kept.mig"
    assert (trial / "extender.log").read_text().count("listening on") == 2
    events = [json.loads(line) for line in (trial / "history.jsonl").read_text().splitlines()]
    writers = {event["component"] for event in events if event.get("event") == "Written"}
    assert {"kube-scheduler", "extender", "agent-node-a"} <= writers


def test_mutant_fails_and_its_cluster_is_kept(conformance):
    mutant = ["--set=mutant=ignores-split-count", "--case=split-count-exhaustion/new-node"]

    outcome = conformance(*REFERENCE, *mutant, "--keep", "--jobs=1")

    reach, remove = re.search(r"Kept the cluster .*\n  (.*)\n  (.*)\n", outcome.stdout).groups()
    tools = [str(binaries.tool(name).parent) for name in ("kind", "kubectl")]
    env = {**os.environ, "PATH": os.pathsep.join([*tools, os.environ["PATH"]]), "KUBECACHEDIR": str(outcome.out)}
    try:
        assert "kube-apiserver" in subprocess.check_output(reach, shell=True, env=env, text=True)
    finally:
        subprocess.run(remove, shell=True, env=env, check=True)
    assert outcome.status == 1, outcome
    assert "rejected" in [violation["kind"] for violation in outcome.report["results"][0]["violations"]]


def start(tmp_path, *arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "conformance", *arguments],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # A shell starts a background job with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_a_real_device_plugin_serves_a_real_runtime(conformance):
    outcome = conformance(*KIND, "--target=reference-plugin", "--case=container-environment", "--family=vgpu")

    assert outcome.status == 0, outcome
    assert list(outcome.verdicts.values()) == ["pass"]


def test_chart_passes_and_ctrl_c_leaves_nothing(tmp_path):
    (tmp_path / "values.yaml").write_text("schedulerName: charted\n")
    with start(tmp_path, *CHARTED, "--values=values.yaml", "--case=reinstall-cleanup/pod-kept", "--repeat=9") as run:
        first = next((line for line in run.stdout if line.startswith("1/9")), "")
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate()[0]

    assert first.split()[:2] == ["1/9", "pass"], said
    assert run.returncode == 130, said


def test_termination_during_creation_leaves_nothing(tmp_path):
    before = in_engine()[0]
    with start(tmp_path, *CHARTED, "--case=founding") as run:
        poll(lambda: in_engine()[0] - before, seconds=120, what="the first node", every=0.5)
        run.terminate()
        said = run.communicate()[0]

    assert run.returncode == 130, said


def test_image_that_cannot_be_pulled(conformance):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        image = f"127.0.0.1:{refusing.getsockname()[1]}/absent:1"

        outcome = conformance(*REFERENCE, f"--workload-image={image}")

    assert outcome.status == 3
    assert f"the image {image} is not in the engine, and cannot be pulled" in outcome.stderr
    assert "docker login" in outcome.stderr
