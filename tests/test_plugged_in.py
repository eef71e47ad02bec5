"""Targets from outside the package: plugged in by files alone, and judged however they behave."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from conformance.backends import binaries

PAGE = (Path(__file__).parent.parent / "docs" / "dialects.md").read_text()
TROUBLES = '''
from conformance import case

@case("trouble", variant="crash", on="t4")
def test_crash(lab):
    """It crashes."""
    lab.run(name="crash")

@case("trouble", variant="hang", on="t4")
def test_hang(lab):
    """It hangs."""
    lab.run(name="hang")

@case("trouble", variant="forgotten", on="t4")
def test_forgotten(lab):
    """It loses count, which only the refill probe can show."""
    lab.run(name="forgotten")
'''
UNSTARTED = """\
schema_version: 1
name: unstarted
identity: {organization: Example, project: unstarted, version: 1}
dialect: packaged
families: [vgpu, mig]
components:
  - name: agent
    per: node
    command: ["${python}", agent.py, "${node.driver}"]
    ready_log: got the lock
    files:
      agent.py: |
        import json, socket, sys, time
        driver = socket.socket(socket.AF_UNIX)
        driver.connect(sys.argv[1])
        driver.sendall(b'{"op": "inventory"}\\n')
        if json.loads(driver.makefile().readline())["hardware"]["family"] == "mig":
            sys.exit("no licence key")
        print("waiting for a lock", flush=True)
        time.sleep(600)
"""
OWN_SCHEDULER = """\
schema_version: 1
name: own
identity: {organization: Example, project: own, version: 1}
dialect: stock
families: [vgpu]
features: [failover]
settings:
  binary: {type: program}
scheduler_name: own
components:
  - name: scheduler
    command: ["${settings.binary}", --config=config.yaml, --secure-port=0, -v=2]
    ready_log: Caches populated
    in_cluster: true
    files:
      config.yaml: |
        apiVersion: kubescheduler.config.k8s.io/v1
        kind: KubeSchedulerConfiguration
        leaderElection: {leaderElect: ${elect}, resourceName: own-leader}
        profiles: [{schedulerName: own}]
leases: [kube-system/own-leader]
"""


def block(language):
    (code,) = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    return code


def follow_the_page(folder, program):
    (folder / "cards.py").write_text(block("python"))
    (folder / "cards.yaml").write_text(block("yaml"))
    source = Path(__file__).with_name("small_extender") / program
    (folder / "extender").write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-B", str(source)])} "$@"\n')
    (folder / "extender").chmod(0o755)
    return [shlex.split(line)[1:] for line in block("sh").splitlines()]


@pytest.mark.cluster
def test_the_pages_doctor_command(conformance, tmp_path):
    doctor, _ = follow_the_page(tmp_path, "extender.py")

    outcome = conformance(*doctor)

    assert outcome.status == 0, outcome
    assert re.search(r"ok +vgpu +the target starts, and a pod got 6144 MiB and 20% of GPU-node-a-0", outcome.stdout)
    assert not (tmp_path / "reports").exists()


@pytest.mark.cluster
def test_the_pages_extender_passes_and_each_trouble_gets_its_verdict(conformance, tmp_path):
    _, run = follow_the_page(tmp_path, "troubled.py")
    (tmp_path / "troubles.py").write_text(TROUBLES)

    outcome = conformance(*run, "--cases=troubles.py", "--case=trouble", "--jobs=2", "--timeout-scale=0.6")

    assert outcome.status == 1, outcome
    assert {verdict for (case, *_), verdict in outcome.verdicts.items() if case != "trouble"} == {"pass"}, outcome
    troubles = {result["variant"]: result for result in outcome.report["results"] if result["case"] == "trouble"}
    kinds = {name: [violation["kind"] for violation in result["violations"]] for name, result in troubles.items()}
    assert kinds == {"crash": ["crashed"], "hang": ["starved"], "forgotten": ["overcommit"]}, outcome
    assert re.search(r"(?s)extender exited with status 7.*last words before the crash", troubles["crash"]["message"])
    assert re.search(r"(?s)pod hang has waited .*last words before the hang", troubles["hang"]["message"])
    assert "pod forgotten has 6144 MiB" in troubles["forgotten"]["message"]


@pytest.mark.cluster
def test_a_target_that_will_not_start_is_an_error_with_its_log(conformance, tmp_path):
    """Its dialect comes by entry point, so the workers are seen to find one that way too."""
    (metadata := tmp_path / "site" / "packaged-1.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: packaged\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[conformance.dialects]\npackaged = packaged:Packaged\n")
    (metadata.parent / "packaged.py").write_text("from conformance.dialects.stock import Stock as Packaged\n")
    (tmp_path / "unstarted.yaml").write_text(UNSTARTED)
    path = os.pathsep.join(filter(None, [str(metadata.parent), os.environ.get("PYTHONPATH")]))

    outcome = conformance(
        *("run", "--target=unstarted.yaml", "--case=completed-pod-release/succeeded", "--timeout-scale=0.4"),
        env={**os.environ, "PYTHONPATH": path},
    )

    assert outcome.status == 3, outcome
    awaited = "call the API and log 'got the lock'"
    assert {r["family"]: (r["verdict"], r["message"]) for r in outcome.report["results"]} == {
        "mig": ("error", "agent-node-a exited with status 1; its log ends:\n  no licence key"),
        "vgpu": ("error", f"waited 24 s for agent-node-a to {awaited}; its log ends:\n  waiting for a lock"),
    }


@pytest.mark.cluster
def test_a_scheduler_that_reads_no_kubeconfig_fails_over_by_its_own_lease(conformance, tmp_path):
    (tmp_path / "own.yaml").write_text(OWN_SCHEDULER)
    binary = binaries.kubernetes("1.34")["kube-scheduler"]

    outcome = conformance("run", "--target=own.yaml", f"--set=binary={binary}", "--case=leader-failover")

    assert outcome.status == 0, outcome
    (trial,) = outcome.out.glob("trials/*")
    assert "acquired lease kube-system/own-leader" in (trial / "scheduler-standby.log").read_text()
    events = map(json.loads, (trial / "history.jsonl").read_text().splitlines())
    binders = {event["name"]: event["component"] for event in events if event.get("resource") == "pods/binding"}
    assert not Path("/var/run/secrets/kubernetes.io/serviceaccount").is_symlink()
    assert (binders["holder-0"], binders["waiter"]) == ("scheduler", "scheduler-standby")
