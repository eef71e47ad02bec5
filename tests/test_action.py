"""The GitHub workflows, and the script of action.yml, as far as they can be tried off GitHub."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from written_runs import CASE, report_in

from conformance.targets.spec.loading import load_target

CHECKOUT = Path(__file__).parent.parent
EXAMPLE = yaml.safe_load((CHECKOUT / ".github/examples/hami-nightly.yml").read_text())
NIGHTLY = yaml.safe_load((CHECKOUT / ".github/workflows/nightly.yml").read_text())


def test_the_workflows_are_actionlint_clean():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not on PATH")
    files = sorted(CHECKOUT.glob(".github/*/*.yml"))
    done = subprocess.run(["actionlint", *files], cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert files
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("restricted", "inputs", "more"),
    [
        ("0", {}, []),
        (
            "1",
            {"SET": "image=a/b:1\n\nflags=-v $(id)\n", "ARGS": "--values 'my *.yaml'\n--seed `id`"},
            ["--set", "image=a/b:1", "--set", "flags=-v $(id)", "--values", "my *.yaml", "--seed", "`id`"],
        ),
    ],
)
def test_the_action_passes_its_inputs_as_typed_and_restores_the_limit(tmp_path, restricted, inputs, more):
    programs = tmp_path / "conformance" / "bin"
    programs.mkdir(parents=True)
    stand_ins = {
        "conformance": 'printf "%s\\n" "$@" > arguments; echo run >> calls; exit 1',
        "sysctl": f"echo {restricted}",
        "sudo": 'echo "${3##*_}" >> calls',
    }
    for name, script in stand_ins.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    action = yaml.safe_load((CHECKOUT / "action.yml").read_text())
    given = {name.upper(): each.get("default", "hami") for name, each in action["inputs"].items()} | inputs
    env = {f"INPUT_{name}": value for name, value in given.items()}
    env |= {"PATH": f"{programs}:/usr/bin:/bin", "RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": "output"}
    [script] = [step["run"] for step in action["runs"]["steps"] if step.get("id") == "run"]

    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=env, check=False)

    usual = ["run", "--target", "hami", "--kubernetes", "1.34", "--cluster", "local", "--out", "conformance-report"]
    assert (tmp_path / "arguments").read_text().splitlines() == [*usual, *more]
    assert (done.returncode, (tmp_path / "output").read_text()) == (1, "status=1\n")
    assert (tmp_path / "calls").read_text().split() == (
        ["userns=0", "run", "userns=1"] if restricted == "1" else ["run"]
    )


def test_no_action_needs_node_20():
    first_on_node_24 = {"checkout": 5, "cache": 5, "upload-artifact": 6, "download-artifact": 7}
    first_on_node_24 |= {"setup-python": 6, "setup-go": 6}
    text = "".join(file.read_text() for file in [CHECKOUT / "action.yml", *CHECKOUT.glob(".github/*/*.yml")])
    used = re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", text)
    assert used
    assert [(name, major) for name, major in used if int(major) < first_on_node_24[name]] == []


def run_step(job, command):
    [script] = [step["run"] for step in job["steps"] if f"conformance {command}" in step.get("run", "")]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "summary"}
    return subprocess.run(["bash", "-e", "-c", script], env=env, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("folders", [[""], ["1", "2"]], ids=["one artifact", "several"])
def test_the_steps_that_gather_reports_take_one_artifact_or_several(suite, folders):
    for index, folder in enumerate(folders, 1):
        suite.run(Path("shards", folder), "--case", CASE, f"--shard={index}/{len(folders)}")
    shutil.copytree("shards", "runs")

    merged, compared = run_step(EXAMPLE["jobs"]["merge"], "merge"), run_step(NIGHTLY["jobs"]["compare"], "compare")

    assert (merged.returncode, compared.returncode) == (0, 0), merged.stderr + compared.stderr
    assert len(report_in("report")["results"]) == 4
    assert CASE in Path("summary").read_text()


def test_a_folder_of_reports_is_uploaded_with_its_hidden_files():
    steps = [step for workflow in (EXAMPLE, NIGHTLY) for job in workflow["jobs"].values() for step in job["steps"]]
    steps += yaml.safe_load((CHECKOUT / "action.yml").read_text())["runs"]["steps"]
    uploads = [step["with"] for step in steps if "upload-artifact" in step.get("uses", "")]
    assert {each.get("include-hidden-files") for each in uploads if each["name"] != "programs"} == {True}


def test_the_example_tests_tonights_commit_with_its_own_plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bin").mkdir()
    for name in ("scheduler", "nvidia-device-plugin"):
        shutil.copy(shutil.which("true"), Path("bin", name))
    commit = "9e75c87f46c3b58a142d43fe3fc4b508c1b11824"
    for job in ("shard", "hunt"):
        [given] = [step["with"]["set"] for step in EXAMPLE["jobs"][job]["steps"] if "set" in step.get("with", {})]
        lines = given.replace("${{ env.SETTINGS }}", EXAMPLE["env"]["SETTINGS"]).replace("${{ github.sha }}", commit)
        target = load_target("hami", dict(line.split("=") for line in lines.splitlines()))
        assert (target.version, target.real_plugin_families) == (commit, ["vgpu", "mig"])
