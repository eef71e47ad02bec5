"""`conformance up`, and a run with somebody at the terminal, on real Kubernetes."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

pytestmark = pytest.mark.cluster
CASE = ("--case", "completed-pod-release/succeeded", "--family", "vgpu")
LEAK = ("--set", "mutant=releases-on-delete-only")
BY_HAND = """
pod() {
    kubectl create -f - <<END
{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "$1", "namespace": "default"}, "spec": {
 "initContainers": [{"name": "fetch", "image": "any"}],
 "containers": [{"name": "train", "image": "any",
                 "resources": {"limits": {"nvidia.com/gpu": 1, "nvidia.com/gpumem": 9000}}}]}}
END
    kubectl wait "pod/$1" -n default --for=jsonpath={.status.phase}=Running --timeout=30s
}
kubectl get nodes
pod first
lab devices
lab boot node-a || echo "refused with $?"
lab kill the target
lab start the target again
pod second
kubectl cordon node-a
kubectl delete pod first -n default --force
"""
PAST_A_QUOTA = """
kubectl create quota small --hard=limits.nvidia.com/gpumem=10000,limits.nvidia.com/gpucores=10
sleep 1.5
for name in within over; do
    kubectl run $name --image=any --overrides='{"spec": {"containers": [{"name": "train", "image": "any",
     "resources": {"limits": {"nvidia.com/gpu": 1, "nvidia.com/gpumem": 6000}}}]}}'
    kubectl wait pod/$name --for=jsonpath={.status.phase}=Running --timeout=30s
done
"""
OWN_CASE = '''
from conformance import case

@case("mine", on="t4")
def test_mine(lab):
    """It is mine."""
    pod = lab.run()
    print("it is on", *pod.devices)
    {}
'''
AT_A_BREAKPOINT = '''
import contextlib, os, signal, threading
from pathlib import Path
from conformance import case

@case("mine", on="t4")
def test_mine(lab):
    """The scheduler stands still for longer than the usual deadline."""
    # A worker sees only the processes of its own cluster.
    for name in Path("/proc").glob("[0-9]*/comm"):
        with contextlib.suppress(OSError):
            if name.read_text().strip() == "kube-scheduler":
                os.kill(int(name.parent.name), signal.SIGSTOP)
                threading.Timer(18, os.kill, [int(name.parent.name), signal.SIGCONT]).start()
    waited = lab.run()
    assert not waited.running, "look here"
'''


def typed(folder, text, *arguments):
    command = [sys.executable, "-m", "conformance", *arguments]
    env = {**os.environ, "SHELL": "/bin/sh"}
    return subprocess.run(command, cwd=folder, env=env, input=text, capture_output=True, text=True, check=False)


def test_a_lab_by_hand_is_audited_and_leaves_the_users_kubeconfig_alone(conformance, tmp_path):
    (theirs := tmp_path / "kubeconfig").write_text("mine")
    mutant = ("--set", "mutant=starts-empty")

    done = conformance("up", *mutant, "--", "sh", "-ec", BY_HAND, env={**os.environ, "KUBECONFIG": str(theirs)})

    assert done.status == 1, done
    assert "node-a Ready" in " ".join(done.stdout.split())
    assert "GPU-node-a-0: pod first has" in done.stdout
    assert "refused with 2" in done.stdout
    assert "overcommit: GPU-node-a-0" in done.stderr
    assert ("disturbed" in done.stderr, "node-out-of-service" in done.stderr) == (False, False)
    assert theirs.read_text() == "mine"


def test_a_pod_past_a_quota_that_was_made_by_hand_is_a_violation(conformance):
    done = conformance("up", "--set", "mutant=ignores-quota", "--", "sh", "-ec", PAST_A_QUOTA)

    assert done.status == 1, done
    assert "pod over took its namespace to 12000 MiB, over the quota of 10000" in done.stderr
    assert "not judged: the limit on limits.nvidia.com/gpucores" in done.stderr


def test_a_paused_failure_and_then_its_bundle_in_the_lab(conformance, tmp_path):
    paused = typed(tmp_path, "lab devices; kubectl delete pod holder-0", "run", *CASE, *LEAK, "--pause")

    assert paused.returncode == 1, paused
    assert "Paused at:\nstarved" in paused.stdout
    assert "pod waiter waits for" in paused.stdout
    assert 'pod "holder-0" deleted' in paused.stdout
    [result] = json.loads((tmp_path / "reports/latest/report.json").read_text())["results"]
    assert [violation["kind"] for violation in result["violations"]] == ["starved"]
    assert "by hand:" not in paused.stderr

    conformance("bundle", "reports/latest")
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "theirs")
    again = conformance("up", *LEAK, "--", "sh", *tmp_path.glob("theirs/trials/*/reproduce.sh"))

    assert again.status == 1, again
    assert "UNEXPECTED: waiter was to run" in again.stdout


def test_a_case_can_print_and_stop_at_a_breakpoint(tmp_path):
    (tmp_path / "test_mine.py").write_text(OWN_CASE.format("breakpoint()\n    pod.finish()"))

    done = typed(tmp_path, "p pod.name * 2\nc\n", "run", "--cases", "test_mine.py", "--case", "mine")

    assert done.returncode == 0, done
    assert "it is on GPU-node-a-0" in done.stdout
    assert "'pod-0pod-0'" in done.stdout


def test_a_target_may_stand_still_without_deadlines_and_pdb_opens_where_a_case_stops(tmp_path):
    (tmp_path / "test_mine.py").write_text(AT_A_BREAKPOINT)

    done = typed(
        tmp_path, "p waited.running\nc\n", "run", "--cases=test_mine.py", "--case=mine", "--no-deadlines", "--pdb"
    )

    assert "AssertionError: look here\n" in done.stdout, done
    assert "(Pdb) True" in done.stdout
    [result] = json.loads((tmp_path / "reports/latest/report.json").read_text())["results"]
    assert [violation["kind"] for violation in result["violations"]] == ["assertion"]
