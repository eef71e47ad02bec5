"""Known failures, --failed, --repeat and --case URL."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from written_runs import CASE, ONE, breaks, overcommits, passes, report_in, starves

from conformance.model.verdict import Breach
from conformance.report.symptoms import on_file

ENTRY = {"case": "completed-pod-release", "variant": "succeeded", "family": "vgpu", "kind": "starved"}
URL = "https://github.com/aws-neuron/aws-neuron-sdk/issues/1300"


def known(*entries, version=1):
    Path("known.yaml").write_text(yaml.safe_dump({"schema_version": version, "failures": list(entries)}))
    return "--known-failures", "known.yaml"


def entries():
    return yaml.safe_load(Path("known.yaml").read_text())["failures"]


@pytest.mark.parametrize(
    ("attempts", "flaky", "status", "junit", "words"),
    [
        ([starves], False, 0, ["skipped"], "KNOWN FAIL"),
        ([passes], False, 1, ["failure"], "UNEXPECTED PASS"),
        ([passes], True, 0, [], "1 pass in"),
        ([overcommits], True, 1, ["failure"], "a new failure: it is known to fail with starved"),
        ([starves, overcommits], False, 1, ["failure"], "failed with starved, overcommit"),
        ([passes, starves], False, 0, ["skipped"], "fail 1/2 (known)"),
        ([breaks], False, 3, ["error"], "etcd died"),
        ([starves, breaks], False, 3, ["error"], "error in 1 of 2 attempts"),
    ],
)
def test_what_a_known_failure_excuses(suite, attempts, flaky, status, junit, words):
    file = known(ENTRY | {"flaky": flaky})
    said = suite.run("out", *ONE, *file, "--repeat", len(attempts), stories={CASE: attempts})
    assert said.status == status
    assert words in said.stdout
    assert [each.tag for each in ElementTree.parse("out/junit.xml").findall(".//testcase/*")] == junit


def test_a_waiver_changes_no_verdict_and_no_other_family(suite):
    said = suite.run("out", "--case", CASE, *known(ENTRY), stories={CASE: starves})
    assert said.status == 1
    assert "4 fail (1 known)" in said.stdout
    assert report_in("out")["families"]["vgpu"]["standing"] == "not conformant"


@pytest.mark.parametrize(
    ("entries", "version", "words"),
    [
        ([ENTRY | {"case": "completed-pod"}], 1, "failures[0].case: there is no case 'completed-pod'; the nearest"),
        ([ENTRY | {"variant": "default"}], 1, "failures[0].variant"),
        ([ENTRY | {"variant": "cores-to-device"}], 1, "failures[0].family"),
        ([ENTRY | {"kind": "starve"}], 1, "failures[0].kind"),
        ([ENTRY | {"flakey": True}], 1, "failures[0].flakey: unknown key"),
        ([ENTRY, ENTRY], 1, "failures[1]: starved in"),
        ([], 3, "schema_version: this release reads versions 1 to 2"),
    ],
)
def test_a_bad_known_failures_file(suite, entries, version, words):
    said = suite.run("out", *known(*entries, version=version))
    assert said.status == 2
    assert f"known.yaml: {words}" in said.stderr
    assert not Path("out").exists()


def test_a_written_file_makes_the_same_run_green(suite):
    stories = {CASE: [passes, starves]}
    assert suite.run("out", *ONE, "--repeat=2", "--write-known-failures=known.yaml", stories=stories).status == 1
    assert entries() == [ENTRY | {"target": "reference", "link": URL, "flaky": True}]
    assert suite.run("out", *ONE, "--repeat=2", "--known-failures=known.yaml", stories=stories).status == 0


def test_writing_keeps_links_and_what_was_not_judged(suite):
    fixed, errored, not_run = (
        ENTRY | {"variant": "failed", "target": "reference"},
        ENTRY | {"case": "node-reboot", "variant": "target-up"},
        ENTRY | {"family": "mig"},
    )
    known(ENTRY | {"link": "https://bugs.invalid/1"}, fixed, errored, not_run)
    suite.run("out", "--case=founding", "--family=vgpu", stories={CASE: starves, "node-reboot/target-up": breaks})
    suite("merge", "out", "--out", "out", "--write-known-failures", "known.yaml")
    assert entries() == [ENTRY | {"link": "https://bugs.invalid/1"}, errored, not_run]


@pytest.mark.parametrize("path", ["values.yaml", "no/such/folder.yaml", "."])
def test_writing_refuses_before_the_run(suite, path):
    Path("values.yaml").write_text("replicas: 2\n")
    assert suite.run("out", *ONE, "--write-known-failures", path).status == 2
    assert Path("values.yaml").read_text() == "replicas: 2\n"
    assert not Path("out").exists()


def test_failed_runs_only_failures_and_errors(suite):
    suite.run("out", "--case=founding", "--family=vgpu", stories={CASE: starves, "node-reboot/target-up": breaks})
    wrong = suite.run("other", "--failed", "out", "--target", "stock")
    assert (wrong.status, "it is about reference" in wrong.stderr) == (2, True)

    assert suite.run("again", "--failed", "out/report.json").status == 0
    assert [(r["variant"], r["family"]) for r in report_in("again")["results"]] == [
        ("succeeded", "vgpu"),
        ("target-up", "vgpu"),
    ]

    nothing = suite.run("out", "--failed", "again")
    assert (nothing.status, "no case failed there" in nothing.stderr) == (2, True)
    assert len(report_in("out")["results"]) > 2


def test_one_failure_in_three_is_a_fail(suite):
    said = suite.run("out", *ONE, "--repeat", 3, stories={CASE: [passes, starves, passes]})
    [result] = report_in("out")["results"]
    assert (said.status, result["verdict"]) == (1, "fail")
    assert [attempt["verdict"] for attempt in result["attempts"]] == ["pass", "fail", "pass"]
    for text in (said.stdout, Path("out/summary.md").read_text(), Path("out/report.html").read_text()):
        assert "fail in 1 of 3 attempts" in text


@pytest.mark.parametrize(
    ("story", "appeared", "words"),
    [
        (starves, True, "the symptom appeared;"),
        (passes, False, "the symptom did not appear;"),
        (overcommits, False, "the symptom did not appear, but the case failed with overcommit;"),
        (breaks, None, "not judged (error);"),
    ],
)
def test_the_symptom_of_an_upstream_report(suite, story, appeared, words):
    said = suite.run("out", "--case", f"{URL}#issuecomment-1", "--family", "vgpu", stories={CASE: story})
    assert f"{URL}: a pod stays Pending" in said.stdout
    assert f"{CASE} [vgpu]: {words} the cause that the case stages is inferred" in said.stdout
    assert report_in("out")["results"][0]["symptoms"][0]["appeared"] is appeared


def test_a_confirmed_cause_is_called_so(suite):
    assert "is confirmed upstream" in suite.run("out", "--case", "Project-HAMi/HAMi#2812").stdout


def test_each_symptom_on_file_names_real_kinds():
    assert on_file()
    for entry in on_file().values():
        assert entry["description"]
        assert set() < set(entry["kinds"]) <= set(Breach)
