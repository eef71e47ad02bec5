"""What the verdict does not need is never stored or printed, whatever it is called."""

import base64
import json
import shlex
import sys
import zipfile
from functools import partial
from pathlib import Path
from urllib.parse import quote

import pytest
import yaml
from written_runs import CASE, ONE, report_in, starves

from conformance.files import bundled
from conformance.running import selection, setup_notes
from conformance.targets.spec.loading import load_target

SETTINGS = {
    "flags": "--api-key=PLANTED01 --licence PLANTED02 -pPLANTED03 --url=https://me:PLANTED04@hub/x --period=5s --on",
    "env": "A=PLANTED05 lower_name=PLANTED06 PLANTED07= LEVEL=3",
    "colour": "PLANTED08",
    "pin": "90817263",
    "config": 'mode: fast\nsigner: "PLANTED09"\n',
    "upgrade.colour": "PLANTED10",
}
VALUES = {
    "cache": {"url": "redis://:PLANTED11@redis:6379/0"},
    "vendor": {"licenseKey": "PLANTED12", "list": [{"anything": "PLANTED13"}], "count": 7364519280},
    "notes": "remember\npassword: PLANTED14\n",
    "data": base64.b64encode(b"PLANTED15").decode(),
    "odd": 'PLANTED16 "with" a/b&c',
}
NUMBERS = ("90817263", "7364519280")


@pytest.fixture
def theirs(suite, monkeypatch):
    def load_unrendered(name, settings, *, chart, values, **_):
        target = load_target(name, settings)
        return target.model_copy(
            update={"chart": chart, "values": tuple(values), "chart_values": {"policy": "binpack"}}
        )

    monkeypatch.setattr(selection, "load_target", load_unrendered)
    target = yaml.safe_load((bundled.FIXTURES / "targets" / "reference.yaml").read_text())
    target["settings"] |= {"flags": {"default": [], "public": ["--policy=*"]}, "env": {"default": []}}
    target["settings"] |= {"colour": {"default": ""}, "pin": {"default": ""}, "config": {"default": ""}}
    target["settings"] |= {"inherited": {"default": "PLANTED17"}}
    Path("target.yaml").write_text(yaml.safe_dump(target))
    Path("values.yaml").write_text(yaml.safe_dump(VALUES))
    return ["--target=target.yaml", *ONE]


def everything_written():
    folders = (Path("out"), setup_notes._folder())
    texts = [file.read_text() for folder in folders for file in folder.rglob("*") if file.is_file()]
    with zipfile.ZipFile("bundle.zip") as bundle:
        return "".join([*texts, *(bundle.read(name).decode() for name in bundle.namelist())])


def test_no_planted_secret_is_stored_or_printed_though_the_target_repeats_each(suite, theirs):
    texts = [*SETTINGS.values(), json.dumps(VALUES), quote(VALUES["odd"], safe=""), *NUMBERS]
    alone = [f"PLANTED{number:02}" for number in range(1, 21) if number != 3]
    suite.log = "\n".join([*texts, *alone, encoded := base64.b64encode(b"PLANTED08").decode()])
    settings = [word for key, value in SETTINGS.items() for word in ("--set", f"{key}={value}")]
    chart = "--chart=https://me:PLANTED18@charts.invalid/x.tgz?sig=PLANTED19"
    arguments = [*theirs, "--set=colour=PLANTED20", *settings, chart, "--values=values.yaml"]

    said = suite.run("out", *arguments, stories={CASE: partial(starves, words=suite.log)})
    suite("bundle", "out")

    assert said.status == 1, said
    for secret in ("PLANTED", *NUMBERS, encoded, VALUES["data"]):
        assert secret not in said.stdout + said.stderr + everything_written()
    flags = report_in("out")["target"]["settings"]["flags"]
    assert (flags[0].partition(" ")[0], flags[-2:]) == ("--api-key=<withheld", ["--period=5s", "--on"])
    assert "the report" not in suite("verify", "out").stdout


def test_the_printed_command_asks_again(suite, theirs, monkeypatch):
    said = suite.run("out", *theirs, "--set=colour=hush-hush", stories={CASE: starves})
    words = shlex.split(said.stdout.partition("repeat it with:")[2].splitlines()[0])
    command = words[words.index("run") :]

    refused = suite(*command)
    assert (refused.status, "export CONFORMANCE_SET_COLOUR, or pass --set colour=" in refused.stderr) == (2, True)

    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda _: "hush-hush")
    assert suite(*command).status == 1
    assert report_in("reports/latest")["target"] == report_in("out")["target"]

    monkeypatch.setenv("CONFORMANCE_SET_COLOUR", "another")
    assert suite(*command).status == 1
    assert (
        report_in("reports/latest")["target"]["settings"]["colour"] != report_in("out")["target"]["settings"]["colour"]
    )


def test_what_cannot_be_a_secret_and_what_the_file_calls_public_is_kept(suite, theirs):
    flags = "--policy=binpack --v=4 --debug --wait=1.5s --elect=false"
    Path("values.yaml").write_text("replicas: 2\npolicy: binpack\nname: reference-scheduler\n")
    suite.log = "binpack with v2.3.4"
    settings = [f"--set=flags={flags}", "--set=release=v2.3.4", "--set=mutant=ignores-memory"]

    said = suite.run("out", *theirs, *settings, "--values=values.yaml", stories={CASE: starves})

    assert "--ask" not in said.stdout
    assert report_in("out")["target"]["settings"]["flags"] == flags.split()
    assert "replicas: 2" in report_in("out")["target"]["values"][0]
    assert suite.log in next(Path("out").glob("trials/*/*.log")).read_text()


def test_a_withheld_word_changes_nothing_that_the_audit_reads(suite, theirs):
    words = "rpc error in error; failed calling webhook"
    suite.run("out", *theirs, "--set=env=LEVEL=error KIND=webhook", stories={CASE: partial(starves, words=words)})
    assert (
        "rpc error in $SECRET; failed calling webhook" in next(Path("out").glob("trials/*/history.jsonl")).read_text()
    )


def test_shards_that_differ_only_in_a_secret_are_not_merged(suite, theirs):
    for index in (1, 2):
        Path("values.yaml").write_text(f"token: hush-hush-{index}")
        suite.run(f"s{index}", *theirs, "--case=founding", "--values=values.yaml", f"--shard={index}/2")
    assert "differ in target.values" in suite("merge", "s1", "s2").stderr
