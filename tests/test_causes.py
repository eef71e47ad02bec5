"""Harms, the causes file, and the pages that count bugs by it."""

import json
import re
import shutil
from functools import partial
from importlib import import_module
from pathlib import Path

import jsonschema
import pytest
import yaml
from stored_runs import unpack
from test_report_formats import Page, rendered
from written_runs import CASE, HOSTILE, ONE, edit, overcommits, starves, write_causes

from conformance.model import history as h
from conformance.model.verdict import Breach, Harm
from conformance.report.causes import read_causes
from conformance.report.folder import filed_runs, read_run
from conformance.report.grouping import grouped
from conformance.report.harms import OF_KIND, harm_of
from conformance.report.schemas import schemas

ROOT = Path(__file__).parent.parent
FAILED, REBOOT = "completed-pod-release/failed", "node-reboot/target-up"
THREE = ("--case", "completed-pod-release", "--case", REBOOT, "--family", "vgpu")


def text_of(folder):
    return Page(Path(folder, "report.html").read_text()).text


def rows_of(said, title):
    table = said.stdout.partition(f"## {title}\n")[2].partition("\n## ")[0]
    return [line.replace("\\", "").strip("| ").split(" | ") for line in table.splitlines() if line.startswith("|")][2:]


def test_every_kind_of_violation_has_a_harm_that_the_docs_name():
    page = (ROOT / "docs/reports.md").read_text()
    assert [kind for kind in Breach if not re.search(rf"\| {OF_KIND[kind]} \|.*`{kind}`", page)] == []


def test_a_lost_annotation_is_no_killed_pod():
    story = overcommits("vgpu")
    story.add(h.AnnotationsSeen("holder", (("a", "1"),), ()))
    story.expect(h.Expect.ANNOTATION, "holder")
    story.stop("waiter")
    story.see("waiter", terminating=True)
    disturbed = [violation for violation in story.judged().violations if violation.kind is Breach.DISTURBED]
    assert list(map(harm_of, disturbed)) == [Harm.WRONG_RECORD, Harm.KILLED]


def test_without_a_causes_file_nothing_is_called_a_bug(suite):
    said = suite.run("out", *THREE, stories={CASE: starves, FAILED: starves, REBOOT: overcommits})

    assert "harm: a pod stranded" in said.stdout
    groups = grouped(read_run(Path("out")).report.results, None)
    assert [(group.title, len(group.results)) for group in groups] == [
        ("Two pods on the same memory or cores (within-capacity)", 1),
        ("A pod stranded (expectation-met)", 2),
    ]
    assert "What is wrong: 3 untraced failures" in text_of("out")
    (row,) = rows_of(suite("compare", "out", "--format=markdown"), "Harms by scheduler")
    assert row == ["reference 1", "3 untraced failures", "3 on vgpu", "1 untraced failure", "2 untraced failures"]


def test_a_cause_counts_once_and_hides_no_other_failure(suite):
    suite.run("out", *THREE, stories={CASE: starves, FAILED: starves, REBOOT: overcommits})
    write_causes("out", leak=[CASE, FAILED])
    suite("merge", "out", "--out", "out")

    for words in (
        "1 bug and 1 untraced failure",
        "model-labelled",
        "Harm: capacity lost; a pod stranded",
        "Fixed in 3.",
    ):
        assert words in text_of("out")
    said = suite("compare", "out", "--format=markdown")
    assert rows_of(said, "Harms by scheduler")[0][3:] == ["1 untraced failure", "1 bug", "1 bug"]
    assert "model-labelled" in said.stdout


def test_another_attempts_kind_is_not_explained_away(suite):
    suite.run("out", *ONE, "--repeat=2", stories={CASE: [starves, overcommits]})
    write_causes("out", leak=[CASE])
    run = read_run(Path("out"))
    assert [(group.harms[0], bool(group.cause)) for group in grouped(run.report.results, read_causes(run))] == [
        (Harm.SHARED, False),
        (Harm.CAPACITY_LOST, True),
    ]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("schema_version: 1", "schema_version: 2", "schema_version: this release reads version 1, not 2"),
        ("labelled_by: model\n", "", "labelled_by: is required"),
        ("target: reference 1", "target: reference 2", "target: it is 'reference 2', and the report beside it"),
        ("title:", "titel:", "causes[0].titel: unknown key; the nearest is 'title'"),
        ("https://", "javascript:", "causes[0].upstream[0]: should be an address"),
        ("capacity lost", "capacity", "causes[0].harms[0]: 'capacity' is not valid; the nearest is 'capacity lost'"),
        ("id: other", "id: leak", "causes[1].id: 'leak' is there twice"),
        (CASE, "completed-pod/succeeded", "causes[0].failures[0].case: the report has no 'completed-pod/succeeded'"),
        (CASE, REBOOT, f"causes[0].failures[0].case: {REBOOT} [vgpu] did not fail"),
        ("- starved", "- crashed", f"causes[0].failures[0].kinds: {CASE} [vgpu] failed with starved, and not with"),
        ("causes:\n", "causes:\n- {id: a, title: b, trace: c}\n", "causes[0].failures: is required"),
        ("causes:\n", "causes: [\n", "line "),
    ],
)
def test_a_bad_causes_file(suite, old, new, words):
    suite.run("out", *THREE, stories={CASE: starves, FAILED: starves})
    file = write_causes("out", leak=[CASE], other=[FAILED])
    file.write_text(file.read_text().replace(old, new, 1))

    for command in (["compare"], ["bundle"], ["merge", "--out", "out"]):
        said = suite(*command, "out")
        assert (said.status, said.stdout) == (2, "")
        assert f"out/causes.yaml: {words}" in said.stderr


def test_a_new_run_leaves_the_last_ones_causes_alone(suite):
    suite.run("out", *ONE, stories={CASE: starves})
    before = write_causes("out", leak=[CASE]).read_text()
    assert suite.run("out", *ONE).status == 0
    assert Path("out/causes.yaml").read_text() == before


def test_causes_change_no_answer_of_verify(suite):
    unpack("hami")
    answer = suite("verify", "hami")
    shutil.copy(ROOT / "reports/hami/v2.4.0/causes.yaml", "hami")
    suite("merge", "hami", "--out", "hami")
    assert "What is wrong: 3 bugs" in text_of("hami")
    assert suite("verify", "hami") == answer


def test_hostile_causes_stay_text(suite, monkeypatch):
    suite.run("reports/ref/1", "--set=release=1.0", *ONE, stories={CASE: starves})
    suite.run("reports/ref/2", "--set=release=2.0", *ONE)
    file = write_causes("reports/ref/1", leak=[CASE])
    data = yaml.safe_load(file.read_text())
    data["causes"][0] |= dict.fromkeys(["title", "trace", "steps", "fixed_in"], f"`<img src=x>``a` `|` {HOSTILE}")
    file.write_text(json.dumps(data))
    suite("merge", "reports/ref/1", "--out", "reports/ref/1")
    monkeypatch.syspath_prepend(ROOT / "scripts")

    pages = [
        Path("reports/ref/1/report.html").read_text(),
        suite("compare", "reports", "--format=html").stdout,
        rendered(suite("compare", "reports", "--format=markdown").stdout),
        rendered(import_module("bugs_page").page(Path("reports"))),
    ]

    for page in map(Page, pages):
        assert "<script>alert(1)</script>" in page.text
        assert not page.tags & {"script", "img"}
        assert not [link for link in page.links if "x.invalid" in link]


def test_compare_says_what_each_release_fixed_and_broke(suite):
    run = partial(release, suite)
    run("2.10", {REBOOT: overcommits})
    run("2.9", {CASE: starves, FAILED: starves})
    run("2.10-rc1", {FAILED: starves})
    run("2.11", {REBOOT: starves})
    write_causes("2.9", leak=[CASE, FAILED])
    write_causes("2.10-rc1", leak=[FAILED])

    said = suite("compare", "2.10", "2.9", "2.11", "2.10-rc1", "--format=markdown")

    assert [(row[0], row[1], row[4]) for row in rows_of(said, "What a newer release fixed or broke")] == [
        ("reference 2.9 to 2.10-rc1", "partly fixed", f"{CASE} [vgpu]"),
        ("reference 2.10-rc1 to 2.10", "**broke**", f"{REBOOT} [vgpu]"),
        ("reference 2.10-rc1 to 2.10", "fixed", f"{FAILED} [vgpu]"),
        ("reference 2.10 to 2.11", "fails differently", f"{REBOOT} [vgpu]"),
    ]
    assert "fixed or broke" not in suite("compare", "2.9", "2.10", "--family=mig").stdout


def release(suite, version, stories):
    suite.run(version, f"--set=release={version}", *THREE, stories=stories)


@pytest.mark.parametrize(
    ("change", "rows"),
    [
        (lambda report: None, [["reference 1.0 to 2.0", "fixed"]]),
        (lambda report: report["families"]["vgpu"]["components"].update({"device plugin": "real"}), []),
        (lambda report: report["results"][0].update(revision=9), [["reference 1.0 to 2.0", "none"]]),
        (lambda report: report["results"][0].update(verdict="error"), [["reference 1.0 to 2.0", "none"]]),
        (lambda report: report["target"].update(values=["a: b"]), []),
        (lambda report: report["target"].update(version="abc123"), []),
        (lambda report: report.update(kubernetes="v9"), [["reference 1.0 to 2.0 (with another Kubernetes)", "fixed"]]),
    ],
    ids=["alike", "real plugin", "revised", "not judged", "other values", "a commit", "other Kubernetes"],
)
def test_only_like_is_compared_with_like(suite, change, rows):
    release(suite, "1.0", {CASE: starves})
    release(suite, "2.0", {})
    edit("2.0", change)
    said = suite("compare", "1.0", "2.0", "--format=markdown")
    assert [row[:2] for row in rows_of(said, "What a newer release fixed or broke")] == rows


@pytest.mark.parametrize("folder", filed_runs(ROOT / "reports"), ids=lambda folder: "/".join(folder.parts[-2:]))
def test_every_filed_failure_is_traced(folder):
    run = read_run(folder)
    causes = read_causes(run)
    assert [group.title for group in grouped(run.report.results, causes) if not group.cause] == []
    if causes:
        data = yaml.safe_load((run.path / "causes.yaml").read_text())
        jsonschema.validate(data, json.loads(schemas()["causes.schema.json"]))


def test_a_bug_counts_once_and_for_the_project_that_has_it(suite, monkeypatch):
    for release in ("1.0", "2.0"):
        suite.run(f"reports/ref/{release}", f"--set=release={release}", *ONE, stories={CASE: starves})
    write_causes("reports/ref/1.0", old=[CASE], lasting=[CASE])
    file = write_causes("reports/ref/2.0", lasting=[CASE], theirs=[CASE])
    file.write_text(file.read_text().replace("- id: theirs", "- project: Zed\n  id: theirs"))
    monkeypatch.syspath_prepend(ROOT / "scripts")

    page = import_module("bugs_page").page(Path("reports"))

    assert "| 2 | 1 | 0 |\n| Zed | 1 | 0 | 0 |\n| **all** | 3 | 1 | 0 |" in page
    assert "## Zed\n\n### The theirs bug" in page


def test_the_page_of_bugs_and_the_results_in_the_readme_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    script, readme = import_module("bugs_page"), (ROOT / "README.md").read_text()
    assert (ROOT / "docs/bugs.md").read_text() == script.page(), "run: python scripts/bugs_page.py"
    assert readme == script.readme(readme), "run: python scripts/bugs_page.py"


def test_the_comparison_of_the_filed_reports_is_current(suite):
    made = suite("compare", ROOT / "reports", "--format=markdown").stdout
    cure = "run: conformance compare reports --format markdown > reports/README.md"
    assert (ROOT / "reports/README.md").read_text() == made, cure
