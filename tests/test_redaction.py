"""No local path or secret is written, and the recorded commands can still be pasted."""

import json
import os
import shlex
import subprocess
import sys
import zipfile
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

import pytest
import yaml
from written_runs import CASE, ONE, report_in, starves

from conformance.files import bundled
from conformance.running import options, planning, selection
from conformance.running.redaction import Redactor

KEY = "-----BEGIN EC PRIVATE KEY-----\nhushAAAA+/\nhush==\n-----END EC PRIVATE KEY-----"


@pytest.fixture
def theirs(tmp_path_factory):
    """A target outside the working directory, in a folder whose name a shell would mangle."""
    folder = tmp_path_factory.mktemp("elsewhere") / "alice's $files"
    (folder / "cases").mkdir(parents=True)
    target = yaml.safe_load((bundled.FIXTURES / "targets" / "reference.yaml").read_text())
    target["settings"] |= {
        "binary": {"type": "program"},
        "path": {"type": "path"},
        "api_token": {},
        "note": {"public": True},
    }
    (folder / "target.yaml").write_text(yaml.safe_dump(target))
    (folder / "scheduler").symlink_to(sys.executable)
    return folder


def arguments_for(folder):
    settings = [f"binary={folder}/scheduler", f"path={folder}/cases", "api_token=hush", "note=a $word; 'b'"]
    return ["--target", f"{folder}/target.yaml", *(word for each in settings for word in ("--set", each))]


def everything_in(folder):
    return "".join(file.read_text() for file in Path(folder).iterdir() if file.is_file())


def plan_of(*arguments):
    parser = ArgumentParser()
    options.declare_options(parser.add_argument, "run")
    return planning.plan_run(
        options.Options.parsed(parser.parse_args([*ONE, *arguments])), ["conformance", "run", *arguments]
    )


@pytest.mark.parametrize("spelling", [str, os.path.relpath])
def test_paths_and_secrets_become_variables_that_a_shell_fills_in(suite, theirs, spelling):
    story = partial(starves, words=f"{theirs}/scheduler read {Path.home()}/.config with hush")
    typed = spelling(theirs)
    suite.run("out", *arguments_for(typed), f"--cases={typed}/cases", *ONE, stories={CASE: story})

    for local in ("alice", "hush", "elsewhere", f"{Path.home()}/"):
        assert local not in everything_in("out")
    values = {"TARGET_DIR": theirs, "BINARY": theirs / "scheduler", "TARGET_PATH": theirs / "cases"}
    values |= {"CASES": theirs / "cases", "OUT": "my out"}
    report = report_in("out")
    for command, expected in [
        (report["command"], ["--out", "my out", *arguments_for(theirs), f"--cases={theirs}/cases", *ONE]),
        (report["results"][0]["command"], [*arguments_for(theirs), "--cases", f"{theirs}/cases", *ONE]),
    ]:
        script = f'conformance() {{ printf "%s\\n" "$@"; }}; {command}'
        said = subprocess.run(["/bin/sh", "-c", script], env=values, capture_output=True, text=True, check=True)
        assert "\n".join(["run", *expected, ""]).replace("--set\napi_token=hush", "--ask\napi_token") == said.stdout
        unset = subprocess.run(["/bin/sh", "-c", script], env={}, capture_output=True, text=True, check=False)
        assert (unset.stdout, bool(unset.returncode)) == ("", True)


def test_helm_values_are_kept_without_their_secrets(suite, theirs, monkeypatch):
    def load_unrendered(name, settings, *, chart, values, **_):
        return load(name, settings).model_copy(update={"chart": chart, "values": tuple(values)})

    load = selection.load_target
    monkeypatch.setattr(selection, "load_target", load_unrendered)
    values = {
        "registry": {"password": "hush-hush-1"},
        "env": [{"name": "API_TOKEN", "value": "hush-hush-2"}, {"name": "LEVEL", "value": "5"}],
        "tolerations": [{"key": "nvidia.com/gpu"}],
        "tls": {"key": KEY},
    }
    (theirs / "a.yaml").write_text(yaml.safe_dump(values))
    (theirs / "b.yaml").write_text("replicas: 2\n")
    files = ["--chart", theirs / "cases", "--values", theirs / "a.yaml", "--values", theirs / "b.yaml"]

    suite.run("out", *ONE, *files, stories={CASE: partial(starves, words="login with hush-hush-1")})
    suite("bundle", "out")

    assert not any(word in everything_in("out") for word in ("hush", "alice"))
    with zipfile.ZipFile("bundle.zip") as archive:
        kept, issue = yaml.safe_load(archive.read("values.yaml")), archive.read("issue.md").decode()
    assert kept["tolerations"] == [{"key": "$SECRET"}]
    assert [each["value"] for each in kept["env"]] == ["$SECRET", "5"]
    assert ': "${VALUES:?set this for your machine}"\nVALUES_2=values-2.yaml\nconformance run --chart ' in issue


@pytest.mark.parametrize(
    "secret",
    [
        KEY,
        json.dumps(KEY),
        KEY[:40],
        "Authorization: Bearer hush0123456789abcdef",
        "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhushIn0.c2lnbmF0dXJlhush",
        "LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQpNSUlFcEFJQkFBS0NBUUVBhush",
        "https://me:hush@charts.invalid/hami",
        "--registry-password=hush",
        "hush-of-this-trial-and-more",
    ],
)
def test_secrets_in_a_log(suite, secret):
    said = Redactor(plan_of(), ["hush-of-this-trial"]).text(f"before {secret}")
    assert said.startswith("before ")
    assert "$SECRET" in said
    assert "hush" not in said


def test_a_secret_that_is_also_a_word_garbles_no_format(suite, theirs):
    for word in ("Pending", "node-a", "core", "vgpu", "real", "vendor"):
        assert suite.run("out", *arguments_for(theirs), f"--set=api_token={word}", *ONE).status == 0
        assert report_in("out")["target"]["settings"]["api_token"].startswith("<withheld ")
        assert "the report" not in suite("verify", "out").stdout
    line = '{"ready": true, "words": "true"}\n'
    assert Redactor(plan_of(), ["true"]).json_lines(line) == '{"ready": true, "words": "$SECRET"}\n'


def test_a_command_with_nothing_to_hide_is_unchanged(suite):
    command = shlex.join(["conformance", "run", "--set", "note=$HOME `x`", "--set", "", "--case", "a/b#1"])
    assert Redactor(plan_of()).command(command) == command
