"""The GitHub workflows, and the script of action.yml, as far as they can be tried off GitHub."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

CHECKOUT = Path(__file__).parent.parent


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
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6, "download-artifact": 7}
    text = "".join(file.read_text() for file in [CHECKOUT / "action.yml", *CHECKOUT.glob(".github/*/*.yml")])
    used = re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", text)
    assert used
    assert [(name, major) for name, major in used if int(major) < first_on_node_24[name]] == []
