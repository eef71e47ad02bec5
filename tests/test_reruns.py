"""`--failed` and `--resume` have the set-up of the run that they repeat."""

import shutil
import sys
from pathlib import Path

import pytest
import yaml
from written_runs import CASE, ONE, edit, passes, report_in, starves

from conformance.files import bundled
from conformance.running import setup_notes

SETUP = (
    "--target=target.yaml",
    "--set=binary=./build-1",
    "--set=mutant=ignores-memory",
    "--seed=4",
    "--kubernetes=1.31",
)
CHOICE = ("--case=founding", "--family=vgpu", "--repeat=3")


@pytest.fixture(autouse=True)
def target(suite):
    target = yaml.safe_load((bundled.FIXTURES / "targets" / "reference.yaml").read_text())
    target["settings"] |= {"binary": {"type": "program"}, "token": {"default": ""}}
    target["settings"] |= {"helper": {"type": "program", "default": ""}}
    Path("target.yaml").write_text(yaml.safe_dump(target))
    for number in (1, 2):
        Path(f"build-{number}").write_text(f"#!/bin/sh\n# {number}\n")
        Path(f"build-{number}").chmod(0o755)


def on_another_machine():
    shutil.rmtree(setup_notes._folder())


def as_the_last_release_wrote_it(folder):
    edit(folder, lambda report: [report.pop(field) for field in ("given", "setup_id", "pending")])
    edit(folder, lambda report: report.update(schema_version=2))


def test_failed_takes_the_recorded_setup_from_any_folder(suite, monkeypatch, tmp_path):
    suite.run("out", *ONE, *SETUP, "--hardware=2xl4", stories={CASE: starves})
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")

    assert suite("run", "--failed=../out", "--out=again").status == 1

    first, again = report_in(tmp_path / "out"), report_in("again")
    for field in ("target", "seed", "kubernetes", "hardware"):
        assert again[field] == first[field]


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize(
    ("forgotten", "words"),
    [
        ("--set=mutant=ignores-memory", "--set mutant: it was 'ignores-memory', and is empty"),
        ("--set=token=hush-hush", "--set token: it was '<withheld"),
        (f"--set=helper={sys.executable}", "--set helper: it was '$HELPER', and is empty"),
        ("--hardware=2xl4", "--hardware: it is missing"),
    ],
)
def test_without_its_note_a_forgotten_option_is_named_and_refused(suite, forgotten, words, released):
    rest = [each for each in SETUP if each != forgotten]
    suite.run("out", *ONE, *rest, forgotten, stories={CASE: starves})
    as_the_last_release_wrote_it("out") if released else on_another_machine()

    said = suite("run", "--failed=out", *rest[:3])

    assert (said.status, words in said.stderr) == (2, True), said
    assert suite("run", "--failed=out", *rest[:3], forgotten).status == 1
    assert report_in("reports/latest")["seed"] == 4


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("--set=mutant=", "--set mutant: it was 'ignores-memory', and is empty"),
        ("--set=token=hush-hush", "--set token: it was empty"),
        ("--set=upgrade.token=hush-hush", "--set upgrade.token: it has changed"),
        ("--seed=1", "--seed: it was 4, and is 1"),
        ("--kubernetes=1.34", "--kubernetes: it was v1.31.3, and is 1.34"),
        ("--hardware=l4", "--hardware: that run had none"),
        ("--target=stock", "it is about reference, and --target is stock"),
    ],
)
def test_another_setup_is_named_and_refused(suite, change, words):
    suite.run("out", *ONE, *SETUP, stories={CASE: starves})
    said = suite("run", "--failed=out", change)
    assert (said.status, words in said.stderr, "hush" in said.stderr) == (2, True, False), said


def test_an_edited_target_file_is_another_setup(suite):
    suite.run("out", *ONE, *SETUP, stories={CASE: starves})
    Path("target.yaml").write_text(Path("target.yaml").read_text() + "period: 30\n")
    assert "--target: it has changed" in suite("run", "--failed=out").stderr


def test_failed_takes_a_new_build_and_more_time(suite):
    suite.run("out", *ONE, *SETUP, stories={CASE: starves})
    said = suite.run("again", "--failed=out", "--set=binary=./build-2", "--set=release=7", "--timeout-scale=2")
    assert (said.status, "that run had --timeout-scale 1" in said.stderr) == (0, True)
    first, again = report_in("out")["target"], report_in("again")["target"]
    assert (again["settings"]["mutant"], again["version"]) == ("ignores-memory", "7")
    assert again["artifacts"] != first["artifacts"]


def test_a_rerun_asks_for_a_secret_and_knows_a_wrong_one(suite, monkeypatch):
    suite.run("out", *ONE, *SETUP, "--set=token=hush-hush", stories={CASE: starves})
    assert "token: its value was not stored" in suite("run", "--failed=out").stderr
    assert "--set token: it was '<withheld" in suite("run", "--failed=out", "--set=token=guess").stderr
    monkeypatch.setenv("CONFORMANCE_SET_TOKEN", "hush-hush")
    assert suite("run", "--failed=out").status == 1


def test_a_report_cannot_choose_what_a_rerun_starts(suite):
    suite.run("out", *ONE, stories={CASE: starves})
    Path("out/note.json").write_text('{"options": {"target": "target.yaml"}, "withheld": []}')
    edit("out", lambda report: report.update(setup_id=str(Path("out/note").absolute())))
    assert suite("run", "--failed=out").status == 1
    assert report_in("reports/latest")["target"]["artifacts"] == {}


@pytest.fixture
def killed(suite):
    """One case has no result, and of another only the second attempt has."""
    suite.run("out", *CHOICE, *SETUP, stories={CASE: [None, starves, None], "node-reboot/target-down": None})
    return report_in("out")


def test_a_resumed_run_is_the_whole_run(suite, killed):
    suite.run("whole", *CHOICE, *SETUP, stories={CASE: [passes, starves, passes]})
    kept = Path("out/trials/completed-pod-release.succeeded.vgpu.2/history.jsonl").read_bytes()

    said = suite.run(None, "--resume=out")

    assert (said.status, said.stdout.startswith("Running 5 trials")) == (1, True), said
    resumed, whole = report_in("out"), report_in("whole")
    for field in whole.keys() - {"began", "seconds"}:
        assert resumed[field] == whole[field], field
    assert resumed["began"] == killed["began"]
    assert Path("out/trials/completed-pod-release.succeeded.vgpu.2/history.jsonl").read_bytes() == kept
    assert suite("verify", "out") == suite("verify", "whole")
    assert "--set binary=/" in said.stdout
    assert "that run is complete" in suite("run", "--resume=out").stderr


def test_a_resumed_shard_is_merged_and_another_machine_needs_the_options(suite):
    for index in (1, 2):
        suite.run(f"s{index}", *CHOICE, *SETUP, f"--shard={index}/2", stories={CASE: None})
    on_another_machine()
    (short,) = (folder for folder in ("s1", "s2") if not report_in(folder)["complete"])
    assert f"run --resume {short}" in suite("merge", "s1", "s2").stderr
    assert "another set-up" in suite.run(None, "--resume", short).stderr
    assert suite.run(None, "--resume", short, *SETUP).status == 0
    assert suite("merge", "s1", "s2").status == 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("--set=binary=./build-2", "the digest of binary: it was sha256:"),
        ("--set=release=7", "the version: it was 1, and is 7"),
        ("--timeout-scale=2", "the deadlines: it was"),
        ("--case=founding", "leave out --case"),
        ("--out=other", "leave out --out"),
    ],
)
def test_resume_refuses_any_change_and_loses_nothing(suite, killed, change, words):
    said = suite("run", "--resume=out", change)
    assert (said.status, words in said.stderr) == (2, True), said
    assert report_in("out") == killed


def test_a_run_that_was_cut_short_says_how_to_finish_it(suite):
    said = suite.run("out", *CHOICE, stories={CASE: None})
    assert (said.status, f"run --resume {Path('out').absolute()}\n" in said.stdout) == (3, True)
    assert "cut short; finish it with:" in suite("run", "--failed=out").stderr
    as_the_last_release_wrote_it("out")
    assert "another release of this suite began that run" in suite("run", "--resume=out").stderr


def test_a_shard_that_judged_nothing_is_green_only_if_another_has_the_cases(suite):
    claimed, unclaimed = f"--case={CASE}", "--case=gang-waits"
    stock = ("--target=stock", "--family=vgpu")
    assert suite.run("out", *stock, claimed, unclaimed, "--shard=2/2").status == 0
    assert {result["verdict"] for result in report_in("out")["results"]} == {"unsupported"}
    assert suite.run("out", *stock, unclaimed).status == 3
    assert suite.run("out", *stock, unclaimed, "--shard=2/2").status == 3


def test_an_edited_file_of_cases_may_be_tried_on_the_failures_but_finishes_no_run(suite):
    Path("mine.py").touch()
    suite.run("out", *CHOICE, "--cases=mine.py", stories={CASE: [starves, None, None]})
    Path("mine.py").write_text("# Edited.")
    assert "--cases: it has changed" in suite("run", "--resume=out").stderr
    assert suite("run", "--failed=out").status == 1
