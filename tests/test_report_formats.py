"""What is derived from a report: the schema, the pages, compare and bundle."""

import json
import zipfile
from functools import partial
from html.parser import HTMLParser
from itertools import takewhile
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from stories import Trial
from written_runs import CASE, HOSTILE, ONE, edit, overcommits, passes, report_in, starves

from conformance.devices.fit import placements
from conformance.model import history as h
from conformance.model.resources import DEVICE_MEMORY, vector
from conformance.model.share import Vgpu
from conformance.report import timings
from conformance.report.render.timeline import timeline
from conformance.report.schemas import schemas

PUBLISHED = Path(__file__).parent.parent / "docs" / "schemas"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def rendered(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


def test_the_published_schemas_are_current():
    for name, text in schemas().items():
        published = json.loads((PUBLISHED / name).read_text())
        assert published == json.loads(text), "run: python -m conformance.report.schemas docs/schemas"


def test_the_schema_takes_a_report_and_no_other(suite):
    suite.run("out", "--case", "founding", "--shard", "1/2", stories={CASE: starves})
    schema, report = json.loads((PUBLISHED / "report.schema.json").read_text()), report_in("out")
    jsonschema.validate(report, schema)
    report["results"][0]["verdict"] = "fine"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, schema)


def test_hostile_text_stays_text_everywhere(suite):
    said = suite.run("out", *ONE, stories={CASE: partial(starves, words=HOSTILE)})
    Path("out/trials/completed-pod-release.succeeded.vgpu/extender.log").write_text(HOSTILE)

    def spoil(report):
        report["target"].update(version=HOSTILE, warnings=[HOSTILE], settings={"flags": HOSTILE})
        report["results"][0]["symptoms"][0]["report"] = "javascript:alert(1)"

    edit("out", spoil)
    terminals = [said, suite("merge", "out", "--out", "out"), suite("verify", "out"), suite("compare", "out")]
    suite("bundle", "out")
    pages = [
        Path("out/report.html").read_text(),
        rendered(Path("out/summary.md").read_text()),
        rendered(zipfile.ZipFile("bundle.zip").read("issue.md").decode()),
        suite("compare", "out", "--format", "html").stdout,
        rendered(suite("compare", "out", "--format", "markdown").stdout),
    ]

    for page in map(Page, pages):
        assert not page.tags & {"script", "img"}
        assert not [link for link in page.links if "x.invalid" in link or link.startswith("javascript")]
    junit = ElementTree.parse("out/junit.xml").find(".//failure").text
    for text in [*(Page(page).text for page in pages), *(each.stdout for each in terminals), junit]:
        assert r"<script>alert(1)</script> red \x00 ]]> ``` | [x](http://x.invalid)" in text
        assert not {"\x1b", "\x00"} & set(text)


def test_a_caveat_stands_beside_a_failure_everywhere(suite):
    def with_caveat(tell):
        def story(family):
            told = tell(family)
            told.add(*[h.Caveat("the suite repeated the call")] * 2)
            return told

        return story

    said = suite.run(
        "out", *ONE, "--case=turnover", stories={CASE: with_caveat(starves), "turnover": with_caveat(passes)}
    )
    suite("bundle", "out")

    assert [result["caveats"] for result in report_in("out")["results"]] == [["the suite repeated the call"], []]
    pages = [Path("out", name).read_text() for name in ("report.html", "junit.xml", "summary.md")]
    for text in [said.stdout, *pages, zipfile.ZipFile("bundle.zip").read("issue.md").decode()]:
        assert "aveat: the suite repeated the call" in text
    assert "fail (with a caveat)" in suite("compare", "out").stdout


@pytest.mark.parametrize(
    ("position", "appeared", "words"),
    [
        (4, True, "the symptom appeared"),
        (None, False, "the case failed before it reached the report's situation"),
        (1000, False, "the case failed before it reached the report's situation"),
    ],
)
def test_a_symptom_counts_only_once_its_situation_is_staged(suite, position, appeared, words):
    def story(family):
        told = starves(family)
        told.events = [event for event in told.events if not isinstance(event, h.Staged)]
        if position:
            told.events.insert(position, h.Staged(at=told.events[:position][-1].at + 0.5))
        return told

    said = suite.run("out", "--case=aws-neuron/aws-neuron-sdk#1300", "--family=vgpu", stories={CASE: story})

    assert report_in("out")["results"][0]["symptoms"][0]["appeared"] is appeared
    assert f"{CASE} [vgpu]: {words}" in said.stdout


USERS_CASE = '''
from conformance import case


@case("mine", on="t4", source="{report}")
def test_mine(lab):
    """It never says when the report's situation is reached."""
'''


def never_places(family):
    story = Trial("t4")
    story.submit("first", Vgpu())
    story.refuse("first")
    story.expect(h.Expect.RUNS, "first", met=False)
    return story


@pytest.mark.parametrize(
    ("report", "tell", "appeared", "failed_earlier"),
    [
        ("aws-neuron/aws-neuron-sdk#1300", starves, True, False),
        ("aws-neuron/aws-neuron-sdk#1300", overcommits, False, False),
        ("aws-neuron/aws-neuron-sdk#1300", never_places, False, True),
        ("aws-neuron/aws-neuron-sdk#1300", passes, False, False),
        ("someone/else#1", starves, None, False),
    ],
)
def test_a_users_case_that_marks_nothing_is_staged_by_its_first_placement(
    suite, report, tell, appeared, failed_earlier
):
    def story(family):
        told = tell(family)
        told.events = [event for event in told.events if not isinstance(event, h.Staged)]
        return told

    Path("test_mine.py").write_text(USERS_CASE.format(report=report))
    suite.run("out", "--cases=test_mine.py", "--case=mine", stories={"mine": story})

    ((symptom,),) = (result["symptoms"] for result in report_in("out")["results"])
    assert (symptom["appeared"], symptom["failed_earlier"]) == (appeared, failed_earlier)


def test_long_logs_do_not_swell_the_page(suite):
    suite.run("out", "--case", "founding", stories=dict.fromkeys([CASE, "node-reboot/target-up"], starves))
    for log in Path("out").glob("trials/*/*.log"):
        log.write_text("x" * 200_000 + "the last line")
    suite("merge", "out", "--out", "out")
    page = Path("out/report.html").read_text()
    assert page.count("the last line") == 8
    assert len(page) < 250_000


def test_a_timeline_stacks_what_overlaps_and_ends_it_at_a_power_cut():
    story = overcommits("vgpu")
    story.add(h.FaultBegan(h.Disruption.POWER_CUT, "a"))
    cut = story.now
    story.add(h.FaultEnded(h.Disruption.POWER_CUT, "a"))

    device, waiting, faults = timeline(story.events, story.judged().violations).lanes

    assert [(bar.label[:6], bar.row, bar.ended, bar.blamed) for bar in device.bars] == [
        ("holder", 0, cut, True),
        ("waiter", 1, cut, True),
    ]
    assert [bar.ended for bar in waiting.bars] == [device.bars[1].began]
    assert [(bar.began, bar.ended) for bar in faults.bars] == [(cut, cut + 1)]


def test_timings_leave_out_a_wait_for_room_and_a_fault():
    # A story's events are a second apart: created, seen, bound, promised, started; and ended, bound, promised, started.
    events = list(takewhile(lambda event: not isinstance(event, h.ProbeBegan), passes("vgpu").events))
    assert (list(timings.starts(events)), list(timings.reuses(events))) == ([4], [3])
    disturbed = [h.FaultBegan(h.Disruption.TARGET_DOWN, "killed"), *events]
    assert (list(timings.starts(disturbed)), list(timings.reuses(disturbed))) == ([], [])


def test_timings_count_a_pod_that_fills_its_quota_or_spells_a_suffix():
    story = Trial("t4")
    story.add(h.QuotaSet(vector(DEVICE_MEMORY, 2048)))
    share = Vgpu(2048, spelled="2Ki")
    story.run("exact", share, *next(placements(share, story.hardware, [], must=False)))
    assert list(timings.starts(story.events)) == [4]


def test_compare_makes_the_page_of_a_tree_of_reports_across_catalogues(suite):
    suite.run("reports/ref/2.10", "--set=release=2.10", "--case", "completed-pod-release", "--family=vgpu")
    suite.run("reports/ref/2.9", "--set=release=2.9", *ONE, stories={CASE: starves})
    suite.run("reports/latest", "--set=release=99", *ONE)
    edit("reports/ref/2.9", lambda report: report.update(catalogue_version="older"))

    said = suite("compare", "reports", "--format", "markdown")

    lines = said.stdout.splitlines()
    assert said.status == 0
    assert "| Case | Core or feature | reference 2.9 | reference 2.10 |" in lines
    assert rf"| {CASE} \* | core | **fail: starved** | pass |" in lines
    assert "| completed-pod-release/failed | core | - | pass |" in lines
    assert "| [reference 2.10](ref/2.10/report.html) | vgpu | incomplete | 2 pass | 4.00 s | 3.00 s |" in lines
    assert "different catalogues" in said.stdout
    assert "reference 99" not in said.stdout


def test_compare_tells_nights_of_one_version_apart(suite):
    suite.run("monday", *ONE)
    suite.run("tuesday", "--case", "completed-pod-release", stories={CASE: None})
    said = suite("compare", "monday", "tuesday")
    assert "reference 1 (monday)" in said.stdout
    assert "reference 1 (tuesday): incomplete: " in said.stdout
    assert "reference 1 (run 2)" in suite("compare", "monday", "monday").stdout
    Path("empty").mkdir()
    assert suite("compare", "empty").status == 2


def test_a_bundle_has_the_failures_and_nothing_else(suite):
    suite.run("out", "--case", "founding", "--family", "vgpu", stories={CASE: starves})
    trial = Path("out/trials/completed-pod-release.succeeded.vgpu")
    (trial / "kubeconfig").write_text("hush")
    (trial / "link.log").symlink_to("kubeconfig")
    (trial / "extender.log").write_text("Authorization: Bearer hush0123456789abcdef")

    assert suite("bundle", "out").status == 0

    with zipfile.ZipFile("bundle.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    evidence = {f"trials/{trial.name}/{name}" for name in ("history.jsonl", "extender.log")}
    assert files.keys() == {"issue.md", "report.json", "report.html", *evidence}
    assert not any("hush" in text for text in files.values())
    for words in ("v1.34.3", "let pod holder finish", "has waited", f"conformance run --case {CASE} --family vgpu"):
        assert words in files["issue.md"]


def test_bundle_refuses(suite):
    suite.run("out", *ONE)
    Path("mine.zip").write_text("mine")
    assert "nothing to bundle" in suite("bundle", "out").stderr
    assert "the nearest is" in suite("bundle", "out", "--case", "completed").stderr
    assert "is not a bundle" in suite("bundle", "out", "--case", CASE, "--out", "mine.zip").stderr
    assert Path("mine.zip").read_text() == "mine"
    assert [suite("bundle", "out", "--case", CASE).status for _ in range(2)] == [0, 0]
