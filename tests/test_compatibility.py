"""What version 0.1.0 wrote still opens, and what it made public still works."""

import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import jsonschema
import pytest
import yaml
from stored_runs import RELEASED, unpack
from written_runs import report_in, starves

from conformance.files import bundled
from conformance.lab.target_faults import TargetFaults
from conformance.model.features import FEATURES
from conformance.model.share import Vgpu
from conformance.model.verdict import Breach
from conformance.report.schemas import schemas
from conformance.targets.spec.loading import load_target, read_target_file

ROOT = Path(__file__).parent.parent
SURFACE = yaml.safe_load((RELEASED / "surface.yaml").read_text())
ANSWERS = json.loads((RELEASED / "answers.json").read_text())
DRA, HAMI = ANSWERS["reports/kubernetes-dra/v1.34.3"], ANSWERS["reports/hami/v2.4.0"]
OWN_CASE = ("--cases", RELEASED / "two_in_turn.py", "--case", "two-in-turn", "--family", "vgpu")
REWORDED = {
    "binding cases are missing": "required cases are missing",
    "it binds the target, and": "it is required, and",
    "cases bind it": "cases are required",
}


def assert_same_answer(status, stdout, answer):
    first, *rest = (line.strip() for line in stdout.splitlines())
    then, *reasons = (reduce(lambda s, pair: s.replace(*pair), REWORDED.items(), s.strip()) for s in answer["said"])
    assert status == answer["status"]
    if answer is DRA:
        # Only its neuron family was ever at fault.
        assert first.startswith("Partly accepted: the run of dra v1.34.3")
        assert rest[:2] == ["neuron: refused", *reasons]
    else:
        assert (first.replace(" with catalogue 1", ""), rest) == (then, reasons)
    assert " with catalogue 1" in first


def filed_as_released():
    reports = {folder: ROOT / folder / "report.json" for folder in ANSWERS}
    return [name for name, file in reports.items() if file.exists() and ANSWERS[name]["began"] in file.read_text()]


@pytest.mark.parametrize("folder", filed_as_released())
def test_verify_answers_as_it_did_on_each_filed_report(suite, folder):
    said = suite("verify", ROOT / folder)
    assert_same_answer(said.status, said.stdout, ANSWERS[folder])


def test_verify_answers_as_it_did_after_every_docstring_is_reworded(suite):
    unpack("dra", "hami")
    suite.run("new", "--case", "founding", "--family", "vgpu")
    for part in ("conformance", "cases", "fixtures"):
        shutil.copytree(ROOT / part, Path("copy", part), ignore=shutil.ignore_patterns("__pycache__"))

    def copied(*arguments):
        command, env = [sys.executable, "-m", "conformance", *arguments], {**os.environ, "PYTHONPATH": "copy"}
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout

    before = copied("verify", "new")
    for file in Path("copy/cases").glob("test_*.py"):
        file.write_text(re.sub(r'(?m)^    """', '    """Reworded. ', file.read_text()))

    assert "Reworded. A finished pod" in copied("list")[1]
    assert_same_answer(*copied("verify", "dra"), DRA)
    assert_same_answer(*copied("verify", "hami"), HAMI)
    assert copied("verify", "new") == before


def test_a_stored_run_opens_whole(suite):
    unpack("hami")
    assert suite("merge", "hami", "--out", "again").status == 1
    for file in Path("hami").rglob("*.*"):
        if file.is_file() and file.name != "report.html":
            assert Path("again", file.relative_to("hami")).read_bytes() == file.read_bytes(), file
    jsonschema.validate(report_in("hami"), json.loads(schemas()["report.schema.json"]))
    assert suite("bundle", "hami").status == 0
    assert suite.run("retried", "--failed", "hami", "--target", "reference").stderr.count("it is about hami") == 1


def test_stored_shards_are_merged_by_their_own_catalogue(suite):
    unpack("shard-1", "shard-2")
    said = suite("merge", "shard-2", "shard-1", "--out", "merged")
    assert (said.status, "Catalogue: 1\n" in said.stdout) == (0, True)
    report = report_in("merged")
    assert (report["schema_version"], report["catalogue_version"]) == (1, "974e1e29614e")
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


def test_the_docs_case_and_dialect_load(suite):
    target = load_target(str(RELEASED / "cards.yaml"), {"binary": sys.executable})
    limits = target.dialect("vgpu").limits(None, Vgpu(1000, compute=10), bundled.hardware("t4"))
    assert limits == {"example.com/card": 1, "example.com/memory": 1000, "example.com/compute": 10}
    said = suite.run("out", "--target", RELEASED / "cards.yaml", "--set", f"binary={sys.executable}", *OWN_CASE)
    assert said.status == 0
    assert report_in("out")["results"][0]["requirement"] == "A finished pod's share goes to the pod that waits for it."


@pytest.mark.cluster
def test_the_docs_case_passes_with_the_docs_dialect(conformance, tmp_path):
    program = shlex.join([sys.executable, "-B", str(Path(__file__).with_name("small_extender") / "extender.py")])
    (tmp_path / "extender").write_text(f'#!/bin/sh\nexec {program} "$@"\n')
    (tmp_path / "extender").chmod(0o755)
    outcome = conformance("run", "--target", RELEASED / "cards.yaml", "--set", "binary=./extender", *OWN_CASE)
    assert outcome.verdicts == {("two-in-turn", "default", "vgpu"): "pass"}, outcome
    # A real run of today, whose only lack is the rest of the catalogue.
    (reason,) = conformance("verify", outcome.out).stdout.splitlines()[1:]
    assert "required cases are missing" in reason


def test_every_public_name_takes_the_arguments_that_it_took():
    for name, released in SURFACE["names"].items():
        module, _, path = name.rpartition(":")
        root, path = (import_module(module), path) if module else (TargetFaults, path.removeprefix("lab.target"))
        thing = reduce(getattr, filter(None, path.split(".")), root)
        if released:
            now = {key: each for key, each in inspect.signature(thing).parameters.items() if key != "self"}
            positional = [parameter for parameter in released if not parameter.startswith("*")]
            assert list(now)[: len(positional)] == positional, name
            taken = {parameter.lstrip("*") for parameter in released}
            assert taken <= now.keys(), name
            added = [now[key] for key in now.keys() - taken]
            assert all(p.default is not p.empty or p.kind in (p.VAR_KEYWORD, p.VAR_POSITIONAL) for p in added), name


@pytest.mark.parametrize("command", SURFACE["flags"])
def test_every_flag(suite, command):
    said = suite(command, "--help")
    assert said.status == 0
    assert set(SURFACE["flags"][command]) <= set(re.findall(r"(?<![\w-])--?[\w-]+", said.stdout))


def test_every_case_id_target_hardware_feature_and_kind(suite):
    listed = json.loads(suite("list", "cases", "--json").stdout)
    cases = {f"{case['name']}/{each['name']}": each["families"] for case in listed for each in case["variants"]}
    for name, families in SURFACE["cases"].items():
        assert set(families) <= set(cases[name]), name
    assert set(SURFACE["targets"]) <= {each["name"] for each in json.loads(suite("list", "targets", "--json").stdout)}
    assert [bundled.hardware(name).name for name in SURFACE["hardware"]] == SURFACE["hardware"]
    assert set(SURFACE["features"]) <= FEATURES.keys()
    assert set(SURFACE["kinds"]) <= set(Breach)
