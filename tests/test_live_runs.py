"""Whole runs on real Kubernetes, as a maintainer makes them."""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

pytestmark = pytest.mark.cluster
CHECKOUT = Path(__file__).parent.parent
CASE = "completed-pod-release/succeeded"


def test_a_known_bug_from_its_report_to_a_green_night(conformance, tmp_path):
    url = "https://github.com/Project-HAMi/HAMi/issues/538"
    mutant = ["--set", "mutant=ignores-split-count"]

    first = conformance("run", *mutant, "--case", url, "--family=vgpu", "--write-known-failures", "known.yaml")

    assert first.status == 1, first
    assert "split-count-exhaustion/new-node [vgpu]: the symptom appeared; the cause" in first.stdout
    assert "inferred by this suite" in first.stdout
    jsonschema.validate(first.report, json.loads((CHECKOUT / "docs/schemas/report.schema.json").read_text()))
    written = "".join(path.read_text() for path in first.out.rglob("*") if path.is_file())
    for local in (
        tmp_path,
        CHECKOUT,
        ".".join(CHECKOUT.parts[1:]) + ".cases",
        sys.prefix,
        f"{Path.home()}/",
        "PRIVATE KEY",
    ):
        assert str(local) not in written
    allure = [json.loads(path.read_text()) for path in first.out.glob("allure-results/*-result.json")]
    assert [result["status"] for result in allure] == ["failed", "failed"]
    assert all("expect fourth to wait" in [step["name"] for step in result["steps"]] for result in allure)

    # Plain pytest in a checkout takes the same options, and its own as well.
    command = [Path(sys.executable).with_name("pytest"), "cases/", "-k", "new-node", "--target", "reference", *mutant]
    command += ["--failed", first.out, "--known-failures", tmp_path / "known.yaml", "--out", tmp_path / "night"]
    second = subprocess.run([*command, "--repeat", "2"], cwd=CHECKOUT, capture_output=True, text=True, check=False)

    assert second.returncode == 0, second.stdout + second.stderr
    assert "fail 2/2 (known)" in second.stdout
    night = json.loads((tmp_path / "night/report.json").read_text())
    assert night["complete"]
    assert [result["variant"] for result in night["results"]] == ["new-node"]


def test_a_run_killed_half_way_beside_another(conformance, tmp_path):
    command = [
        sys.executable,
        "-m",
        "conformance",
        "run",
        "--case",
        CASE,
        "--family=vgpu",
        "--repeat",
        "3",
        "--jobs",
        "1",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as doomed:
        try:
            assert doomed.stdout.readline().startswith("Running 3 trials")
            killed = (tmp_path / "reports/latest").resolve()
            assert " pass " in doomed.stdout.readline()
            doomed.send_signal(signal.SIGSTOP)
            other = conformance("run", "--case", CASE, "--family", "vgpu")
            assert "another run is writing there" in conformance("run", "--resume", killed).stderr
            workers = Path(f"/proc/{doomed.pid}/task/{doomed.pid}/children").read_text().split()
            ends = [os.pidfd_open(int(pid)) for pid in workers]
        finally:
            doomed.kill()

    assert other.status == 0, other
    assert other.report["complete"]
    assert ends
    for end in ends:
        assert select.select([end], [], [], 30)[0], "a worker outlived its run"
        os.close(end)
    left = json.loads((killed / "report.json").read_text())
    assert not left["complete"]
    assert {result["verdict"] for result in left["results"]} == {"pass"}
    assert "the run was cut short" in (killed / "junit.xml").read_text()
    for page in ("summary.md", "report.html"):
        assert "of 3 trials finished" in (killed / page).read_text()
    assert "it is incomplete" in conformance("verify", killed).stdout

    resumed = conformance("run", "--resume", killed)

    assert (resumed.status, "pass 3/3" in resumed.stdout) == (0, True), resumed
    # Its only lack is the rest of the catalogue.
    (reason,) = conformance("verify", killed).stdout.splitlines()[1:]
    assert "required cases are missing" in reason


def test_a_victim_that_is_hurried_or_overrun_fails_and_the_history_names_the_evictor(conformance):
    outcome = conformance("mutants", "--case", "victim-leaves-first", "--family", "vgpu")

    assert outcome.status == 0, outcome
    first = {result["mutant"]: result["violations"][0] for result in outcome.report["results"]}
    assert {name: each["rule"] for name, each in first.items()} == {
        "binds-over-victims": "victims-leave-first",
        "kills-victims": "victim-keeps-grace",
    }
    assert "was evicted by extender" in first["kills-victims"]["message"]
