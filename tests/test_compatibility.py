"""What earlier releases wrote still opens, and what their docs show still works."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from itertools import takewhile
from pathlib import Path

import jsonschema
import pytest
import yaml
from documented import flags_in, names_in
from stored_runs import RELEASED, unpack
from written_runs import report_in, starves

from conformance.files import bundled
from conformance.model.features import FEATURES
from conformance.model.share import Vgpu
from conformance.model.verdict import Breach
from conformance.report.certify.verification import verify
from conformance.report.folder import read_run, report_file
from conformance.report.schemas import schemas
from conformance.targets.spec.loading import load_target, read_target_file

ROOT = Path(__file__).parent.parent
SURFACE = yaml.safe_load((RELEASED / "surface.yaml").read_text())
ANSWERS = json.loads((RELEASED / "answers.json").read_text())
DOCS = RELEASED / "docs"
OWN_CASE = ("--cases", DOCS / "two_in_turn.py", "--case", "two-in-turn", "--family", "vgpu")


def filed_as_released():
    filed = (folder for folder in ANSWERS if report_file(ROOT / folder).exists())
    return [folder for folder in filed if read_run(ROOT / folder).report.began.isoformat() == ANSWERS[folder]["began"]]


@pytest.mark.parametrize("folder", filed_as_released())
def test_verify_answers_as_it_did_on_each_filed_report(suite, folder):
    said = suite("verify", ROOT / folder)
    assert (said.status, said.stdout.partition(":")[0]) == (ANSWERS[folder]["status"], ANSWERS[folder]["answer"]), said


def test_verify_answers_as_it_did_after_every_docstring_is_reworded(suite):
    unpack("dra", "hami")
    suite.run("new", "--case", "founding", "--family", "vgpu")
    for part in ("conformance", "cases", "fixtures"):
        shutil.copytree(ROOT / part, Path("copy", part), ignore=shutil.ignore_patterns("__pycache__"))

    def copied(*arguments):
        command, env = [sys.executable, "-m", "conformance", *arguments], {**os.environ, "PYTHONPATH": "copy"}
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout

    before = [copied("verify", run) for run in ("new", "dra", "hami")]
    for file in Path("copy/cases").glob("test_*.py"):
        file.write_text(re.sub(r'(?m)^    """', '    """Reworded. ', file.read_text()))

    assert "Reworded. A finished pod" in copied("list")[1]
    assert [copied("verify", run) for run in ("new", "dra", "hami")] == before


@pytest.mark.parametrize("run", ["hami", "hunt"])
def test_a_stored_run_opens_whole_in_every_command(suite, run):
    unpack(run)
    jsonschema.validate(report_in(run), json.loads(schemas()["report.schema.json"]))
    assert suite("merge", run, "--out", "again").status == 1
    assert suite("pack", run, "--out", "packed").status == 0

    for copy in ("again", "packed"):
        assert read_run(Path(copy)).report == read_run(Path(run)).report
        assert suite("verify", copy) == suite("verify", run)
    for file in Path(run).rglob("*.*"):
        if file.is_file() and file.parent != Path(run):
            assert Path("again", file.relative_to(run)).read_bytes() == file.read_bytes(), file
    assert suite("bundle", run).status == 0
    assert suite("compare", run, "packed").status == 0


def test_the_shards_of_catalogue_2_are_merged_verified_bundled_and_run_again(suite):
    unpack("part-1", "part-2")
    assert suite("merge", "part-1", "part-2", "--out", "whole").status == 1
    assert verify(read_run(Path("whole"))).objections == []
    assert suite("bundle", "whole").status == 0
    script = zipfile.Path("bundle.zip", "trials/completed-pod-release.succeeded.vgpu/reproduce.sh").read_text()
    assert "waiter" in script
    assert "--set mutant: it was 'releases-on-delete-only'" in suite("run", "--failed=whole").stderr
    assert suite("run", "--failed=whole", "--set=mutant=releases-on-delete-only").status == 0


def test_stored_shards_are_merged_by_their_own_catalogue(suite):
    unpack("shard-1", "shard-2")
    said = suite("merge", "shard-2", "shard-1", "--out", "merged")
    assert (said.status, "Catalogue: 1\n" in said.stdout) == (0, True)
    report = report_in("merged")
    assert (report["schema_version"], report["catalogue_version"]) == (3, "974e1e29614e")
    assert report["families"]["vgpu"]["conclusion"].startswith("incomplete: 78 of 81 binding not judged")
    reasons = suite("verify", "merged").stdout.splitlines()[1:]
    assert [reason.split(" are missing")[0] for reason in reasons] == [
        "  neuron: 67 required cases",
        "  vgpu: 78 required cases",
    ]


def test_compare_says_which_catalogue_each_run_had(suite):
    unpack("hami")
    suite.run("new", "--case", "founding", "--family", "vgpu")
    page = suite("compare", "hami", "new", "--format", "markdown").stdout
    assert re.search(r"\| hami v2.4.0 \|.*\| 0.1.0, 1 \|", page)
    assert re.search(r"\| reference 1 \|.*, 3 \|", page)
    assert "Each was judged by its own" in page


def test_a_stored_known_failures_file(suite):
    chosen = ("--case", "node-reboot/target-down", "--family", "vgpu")
    known = ("--known-failures", RELEASED / "known-failures.yaml")
    said = suite.run("out", *chosen, *known, stories={"node-reboot/target-down": starves})
    assert (said.status, "1 fail (1 known)" in said.stdout) == (0, True)


def test_stored_target_files():
    assert read_target_file(str(RELEASED / "hami.yaml"))[1].period == 15
    acme = load_target(str(RELEASED / "acme.yaml"), {"binary": sys.executable})
    assert (acme.version, acme.features("vgpu")) == ("1.10", ["multi-container"])


def test_the_docs_examples_load(suite):
    assert read_target_file(str(DOCS / "slow.yaml"))[1].period == 10
    assert load_target(str(DOCS / "acme.yaml"), {"binary": sys.executable}).version == "1.10"
    files = ("--hardware", DOCS / "hardware.yaml", "--known-failures", DOCS / "known-failures.yaml")
    assert suite.run("own", *OWN_CASE, *files).status == 0
    target = load_target(str(DOCS / "cards.yaml"), {"binary": sys.executable})
    limits = target.dialect("vgpu").limits(None, Vgpu(1000, compute=10), bundled.hardware("t4"))
    assert limits == {"example.com/card": 1, "example.com/memory": 1000, "example.com/compute": 10}
    said = suite.run("out", "--target", DOCS / "cards.yaml", "--set", f"binary={sys.executable}", *OWN_CASE)
    assert said.status == 0
    assert report_in("out")["results"][0]["requirement"] == "A finished pod's share goes to the pod that waits for it."


@pytest.mark.cluster
def test_the_docs_case_passes_with_the_docs_dialect(conformance, tmp_path):
    program = shlex.join([sys.executable, "-B", str(Path(__file__).with_name("small_extender") / "extender.py")])
    (tmp_path / "extender").write_text(f'#!/bin/sh\nexec {program} "$@"\n')
    (tmp_path / "extender").chmod(0o755)
    outcome = conformance("run", "--target", DOCS / "cards.yaml", "--set", "binary=./extender", *OWN_CASE)
    assert outcome.verdicts == {("two-in-turn", "default", "vgpu"): "pass"}, outcome
    # A real run of today, whose only lack is the rest of the catalogue.
    (reason,) = conformance("verify", outcome.out).stdout.splitlines()[1:]
    assert "required cases are missing" in reason


def test_every_documented_name_takes_the_arguments_that_it_took():
    """The reference pages are made from the code, and another test holds them to it."""
    today = names_in(ROOT / "docs")
    assert SURFACE["names"].keys() - today.keys() == set()
    for name, released in SURFACE["names"].items():
        positional = list(takewhile(lambda each: not each.startswith("*"), released))
        plain = [[each.rstrip("=") for each in parameters] for parameters in (positional, released, today[name])]
        assert plain[2][: len(positional)] == plain[0], name
        assert set(plain[1]) <= set(plain[2]), name
        assert [each for each in today[name] if each not in released and not re.search(r"^\*|=$", each)] == [], name


def test_every_flag():
    today = flags_in(ROOT / "docs")
    assert {command: set(flags) - set(today[command]) for command, flags in SURFACE["flags"].items()} == {
        command: set() for command in SURFACE["flags"]
    }


def test_every_case_id_target_hardware_feature_and_kind(suite):
    listed = json.loads(suite("list", "cases", "--json").stdout)
    cases = {f"{case['name']}/{each['name']}": each["families"] for case in listed for each in case["variants"]}
    for name, families in SURFACE["cases"].items():
        assert set(families) <= set(cases[name]), name
    assert set(SURFACE["targets"]) <= {each["name"] for each in json.loads(suite("list", "targets", "--json").stdout)}
    assert [bundled.hardware(name).name for name in SURFACE["hardware"]] == SURFACE["hardware"]
    assert set(SURFACE["features"]) <= FEATURES.keys()
    assert set(SURFACE["kinds"]) <= set(Breach)
