"""`conformance verify`"""

import shutil
from pathlib import Path

import pytest
from stored_runs import unpack
from written_runs import CASE, ONE, breaks, edit, starves

from conformance.files.histories import dump_history
from conformance.files.output import Output
from conformance.model import history as h

MIG = ("--family", "mig")


def refusal(suite):
    said = suite("verify", "out")
    assert said.status == 1
    assert said.stdout.startswith("Refused")
    return said.stdout


def test_each_family_gets_its_own_answer(suite):
    unpack("dra")
    whole = suite("verify", "dra")
    assert (whole.status, whole.stdout[:15]) == (1, "Partly accepted")
    assert "neuron: refused\n    huge-quantity [neuron]: it is required, and was not judged" in whole.stdout
    assert "mig: scheduler conformant; device plugin and devices not tested; features passed: " in whole.stdout
    answers = {family: suite("verify", "dra", "--family", family) for family in ("mig", "vgpu", "neuron")}
    assert {family: (said.status, said.stdout.partition(":")[0]) for family, said in answers.items()} == {
        "mig": (0, "Accepted"),
        "vgpu": (1, "Accepted"),
        "neuron": (1, "Refused"),
    }


def test_a_run_of_one_conformant_family_is_accepted_and_an_edit_to_another_refuses_it(suite):
    unpack("dra")
    shutil.copytree("dra", "out", ignore=shutil.ignore_patterns("*.neuron", "*.vgpu"))

    def only_mig(report):
        results = [result for result in report["results"] if result["family"] == "mig"]
        hardware = {result["hardware"]: report["hardware"][result["hardware"]] for result in results}
        report.update(results=results, planned=len(results), hardware=hardware)
        report["families"] = {"mig": report["families"]["mig"]}

    edit("out", only_mig)
    suite("merge", "out", "--out", "out")
    said = suite("verify", "out")
    assert (said.status, "vgpu: not run" in said.stdout) == (0, True)
    assert "ran only mig" in suite("verify", "out", "--family", "vgpu").stderr
    edit("dra", lambda report: report["families"]["vgpu"].update(standing="conformant"))
    assert suite("verify", "dra", "--family", "mig").stdout.startswith("Refused")


def declines(family):
    story = breaks(family)
    story.events[-1] = h.Declined("cannot-stage", "no power switch")
    return story


@pytest.mark.parametrize(
    ("arguments", "story", "words"),
    [
        (["--case", "founding"], starves, "required cases are missing"),
        (["--level", "core"], starves, "required cases are missing"),
        (["--shard", "1/1"], starves, "merge the shards first"),
        (["--timeout-scale", "3.5"], starves, "--timeout-scale is 3.5"),
        (["--timeout-scale", "0.1"], starves, "--timeout-scale is 0.1"),
        (["--known-failures", "known.yaml"], starves, "its failure is waived"),
        (["--target", "stock"], starves, "a control"),
        ([], None, "it is incomplete"),
        ([], breaks, "it ended in error"),
        ([], declines, "it is required, and was not judged (cannot-stage)"),
    ],
)
def test_a_run_that_is_not_enough(suite, arguments, story, words):
    entry = "{case: completed-pod-release, variant: succeeded, family: mig, kind: starved}"
    Path("known.yaml").write_text(f"schema_version: 1\nfailures: [{entry}]")
    suite.run("out", *MIG, *arguments, stories={CASE: story})
    assert words in refusal(suite)


def test_only_a_fixed_version_is_accepted(suite):
    suite.run("out", *ONE)
    moving = ["main", "latest", "unknown", "release-2.10", "v2.10.0-dirty", "2.11.0-dev", "v2.x", "", "v1 over x"]
    for version in [*moving, "v2.10.0", "2.10.0-rc.1", "0a1b2c3d4e", "v0.19.2 over v2.10.0"]:
        edit("out", lambda report, version=version: report["target"].update(version=version))
        assert ("names no fixed release" in suite("verify", "out").stdout) == (version in moving), version


@pytest.mark.parametrize(
    ("version", "words"), [("99", "catalogue 99, and this release knows"), ("0123456789ab", "was never released")]
)
def test_a_catalogue_that_this_release_does_not_know(suite, version, words):
    suite.run("out", *ONE)
    edit("out", lambda report: report.update(catalogue_version=version))
    assert words in refusal(suite)
    assert words in suite("compare", "out").stdout
    assert f"Catalogue: {version} (unknown to this release)" in suite("merge", "out", "--out", "again").stdout


def test_every_command_copes_with_an_interrupted_trial(suite):
    suite.run("out", *ONE, "--case", "turnover", stories={CASE: starves, "turnover": None})
    cut = Path("trials/turnover.vgpu/history.jsonl")
    Output(Path("out")).write(str(cut), dump_history([h.CaseBegan(), h.Interrupted()], trial="turnover.vgpu"))

    said = refusal(suite)

    assert "it is incomplete: 1 of 2 trials" in said
    assert "leaves this trial out" not in said
    assert [suite(command, "out").status for command in ("compare", "bundle")] == [0, 0]
    assert suite("merge", "out", "--out", "again").status == 1
    assert Path("again", cut).read_text() == Path("out", cut).read_text()
    assert suite.run("out", *ONE).status == 0
    assert not Path("out", cut).exists()
