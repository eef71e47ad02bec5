"""`conformance verify`"""

import shutil
from pathlib import Path

import pytest
from written_runs import CASE, breaks, edit, starves

from conformance.model import history as h

MIG = ("--family", "mig")
TRIAL = Path("out/trials/completed-pod-release.succeeded.mig")


def refusal(suite):
    said = suite("verify", "out")
    assert said.status == 1
    assert said.stdout.startswith("Refused")
    return said.stdout


def test_a_whole_run_is_accepted_without_its_logs(suite):
    suite.run("out", *MIG, "--timeout-scale", 3)
    for log in Path("out").glob("trials/*/*.log"):
        log.unlink()
    said = suite("verify", "out")
    assert said.status == 0
    assert "mig: scheduler conformant; device plugin and devices not tested; features passed: " in said.stdout
    assert "vgpu: not run" in said.stdout


def test_an_honest_failure_is_accepted_and_certifies_nothing(suite):
    suite.run("out", *MIG, stories={CASE: starves})
    said = suite("verify", "out")
    assert (said.status, said.stdout[:8]) == (1, "Accepted")
    assert "not conformant" in said.stdout


def declines(family):
    story = breaks(family)
    story.events[-1] = h.Declined("cannot-stage", "no power switch")
    return story


@pytest.mark.parametrize(
    ("arguments", "story", "words"),
    [
        (["--case", "founding"], starves, "binding cases are missing"),
        (["--level", "core"], starves, "binding cases are missing"),
        (["--shard", "1/1"], starves, "merge the shards first"),
        (["--timeout-scale", "3.5"], starves, "--timeout-scale is 3.5"),
        (["--timeout-scale", "0.1"], starves, "--timeout-scale is 0.1"),
        (["--known-failures", "known.yaml"], starves, "its failure is waived"),
        (["--target", "stock"], starves, "a control"),
        ([], None, "it is incomplete"),
        ([], breaks, "it ended in error"),
        ([], declines, "it binds the target, and was not judged (cannot-stage)"),
    ],
)
def test_a_run_that_is_not_enough(suite, arguments, story, words):
    entry = "{case: completed-pod-release, variant: succeeded, family: mig, kind: starved}"
    Path("known.yaml").write_text(f"schema_version: 1\nfailures: [{entry}]")
    suite.run("out", *MIG, *arguments, stories={CASE: story})
    assert words in refusal(suite)


def test_only_a_fixed_version_is_accepted(suite):
    suite.run("out", *MIG)
    moving = ["main", "latest", "unknown", "release-2.10", "v2.10.0-dirty", "2.11.0-dev", "v2.x", ""]
    for version in [*moving, "v2.10.0", "2.10.0-rc.1", "0a1b2c3d4e"]:
        edit("out", lambda report, version=version: report["target"].update(version=version))
        assert ("names no fixed release" in suite("verify", "out").stdout) == (version in moving), version


def polish(report):
    report["results"][0].update(verdict="pass", violations=[], message="")
    report["results"][0]["attempts"][0].update(verdict="pass", kinds=[])
    report["families"]["mig"].update(standing="conformant")


def borrow(report):
    polish(report)
    report["results"][0]["attempts"] = report["results"][1]["attempts"]


def no_history(report):
    polish(report)
    report["results"][0]["attempts"][0]["folder"] = ""


def drop(report):
    del report["results"][0]
    report["planned"] -= 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda report: report["results"][0].update(verdict="pass"), "says pass, but its attempts say fail"),
        (polish, "the report says pass, but the audit of trials/completed-pod-release.succeeded.mig says fail"),
        (borrow, "its history is trials/completed-pod-release.failed.mig"),
        (no_history, "its pass has no history"),
        (drop, "the report leaves this trial out"),
        (lambda report: report["families"]["mig"].update(standing="conformant"), "does not follow from its results"),
        (lambda report: report["families"].clear(), "does not follow from its results"),
        (lambda report: report["deadlines"].update(decide=600), "the deadline `decide` is 600 s"),
        (lambda report: report["target"]["features"].update(mig=[]), "it ran, so the target claimed"),
        (lambda report: report.update(catalogue_version="older"), "it ran catalogue older"),
    ],
)
def test_an_edited_report(suite, change, words):
    suite.run("out", *MIG, stories={CASE: starves})
    edit("out", change)
    assert words in refusal(suite)


def test_a_damaged_history(suite):
    suite.run("out", *MIG)
    history = TRIAL / "history.jsonl"
    lines = history.read_text().splitlines(keepends=True)
    history.write_text("".join(lines[:-1]))
    assert "says error" in refusal(suite)
    history.write_text("".join(lines)[:-9])
    assert "cut short" in refusal(suite)
    history.write_text("".join(line for line in lines if "PodCreated" not in line))
    assert "contradicts itself" in refusal(suite)
    shutil.copy("out/trials/completed-pod-release.failed.mig/history.jsonl", history)
    assert "this is the history of completed-pod-release.failed.mig" in refusal(suite)
    history.unlink()
    assert "the history is missing" in refusal(suite)
