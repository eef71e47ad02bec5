"""--shard, merge, and the folder of --out."""

import shutil
from pathlib import Path

import pytest
from written_runs import CASE, ONE, edit, report_in, starves

CHOICE = ("--case", "completed-pod-release", "--repeat", 2)


def shard(suite, index, *arguments, count=3, stories=None):
    return suite.run(f"s{index}", *CHOICE, "--shard", f"{index}/{count}", *arguments, stories=stories)


def test_merged_shards_are_the_whole_run(suite):
    suite.run("whole", *CHOICE, stories={CASE: starves})
    for index in (1, 2, 3):
        shard(suite, index, stories={CASE: starves})

    assert suite("merge", "s3", "s1", "s2/report.json", "--out", "merged").status == 1

    whole, merged = report_in("whole"), report_in("merged")
    for field in whole.keys() - {"began", "seconds"}:
        assert merged[field] == whole[field], field
    assert sorted(p.relative_to("merged") for p in Path("merged").rglob("*")) == sorted(
        p.relative_to("whole") for p in Path("whole").rglob("*")
    )


@pytest.mark.parametrize(
    ("second", "parts", "words"),
    [
        ([], ["s1"], "a part is missing: shard 2/2"),
        ([], ["s1", "s2", "s1"], "overlap: both are shard 1/2"),
        (["--set", "release=7"], ["s1", "s2"], "differ in target.version"),
        (["--set", "mutant=ignores-memory"], ["s1", "s2"], "differ in target.settings"),
        (["--kubernetes", "1.31"], ["s1", "s2"], "differ in kubernetes"),
        (["--seed", "2"], ["s1", "s2"], "differ in seed"),
        (["--family", "vgpu"], ["s1", "s2"], "parts of different runs"),
        (["--shard", "2/3"], ["s1", "s2"], "parts of different runs"),
    ],
)
def test_merge_refuses(suite, second, parts, words):
    shard(suite, 1, count=2)
    shard(suite, 2, *second, count=2)
    said = suite("merge", *parts, "--out", "merged")
    assert said.status == 2
    assert words in said.stderr
    assert not Path("merged").exists()


def test_merge_refuses_a_short_shard_a_whole_run_and_another_catalogue(suite):
    shard(suite, 1, count=2, stories={CASE: None})
    shard(suite, 2, count=2)
    suite.run("whole", *CHOICE)
    assert "shard 1/2 was cut short" in suite("merge", "s1", "s2").stderr
    assert "a whole run and not a shard" in suite("merge", "s2", "whole").stderr
    shard(suite, 1, count=2)
    assert "one of the shards" in suite("merge", "s1", "s2", "--out", "s1").stderr
    for part in ("s1", "s2"):
        edit(part, lambda report: report.update(catalogue_version="older"))
    assert "catalogue_version: it ran catalogue older, which was never released" in suite("merge", "s1", "s2").stderr


@pytest.mark.parametrize("part", ["0/2", "3/2", "2", "a/b", "1/900"])
def test_a_bad_shard(suite, part):
    assert suite.run("out", *ONE, "--shard", part).status == 2


@pytest.mark.parametrize("out", ["filed", "elsewhere"])
def test_the_pages_come_again_from_the_report_and_the_histories(suite, out):
    suite.run("first", "--case", CASE, stories={CASE: starves})
    for log in Path("first").glob("trials/*/*.log"):
        log.unlink()
    edit("first", lambda report: report.update(catalogue_version="older"))
    shutil.copytree("first", "filed", ignore=shutil.ignore_patterns("*.html", "*.xml", "*.md", ".*"))

    assert suite("merge", "filed", "--out", out).status == 1

    assert report_in(out) == report_in("first")
    for page in ("junit.xml", "summary.md"):
        assert Path(out, page).read_text() == Path("first", page).read_text()
    assert Path(out, "report.html").read_text().count('class="timeline"') == 4


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def under_another_name(name):
    shutil.copy("x/report.json", f"x/{name}")
    return f"x/{name}"


def by_a_link_into_the_output():
    shutil.copytree("x", "y")
    Path("y/report.json").unlink()
    Path("y/report.json").symlink_to("../x/report.json")
    return "y"


def inside(folder):
    shutil.copytree("x", "copy")
    shutil.move("copy", Path("x", folder, "old"))
    return f"x/{folder}/old"


def with_its_trials_linked_from_the_output():
    shutil.copytree("x", "y")
    shutil.rmtree("x/trials")
    Path("x/trials").symlink_to("../y/trials")
    return "y"


@pytest.mark.parametrize("out", ["x", "./x/../x/", "link"])
@pytest.mark.parametrize(
    "make_input",
    [
        lambda: under_another_name("old.json"),
        lambda: under_another_name("summary.md"),
        by_a_link_into_the_output,
        lambda: inside("trials"),
        with_its_trials_linked_from_the_output,
    ],
)
def test_merge_never_replaces_an_input(suite, make_input, out):
    suite.run("x", *ONE)
    Path("link").symlink_to("x")
    given = make_input()
    before = contents()
    said = suite("merge", given, "--out", out)
    assert (said.status, "choose another folder" in said.stderr) == (2, True)
    assert contents() == before


def test_merge_in_place_writes_only_the_pages(suite):
    suite.run("x", *ONE)
    edit("x", lambda report: report.update(a_field_of_mine=1))
    before = Path("x/report.json").read_text()
    Path("x/summary.md").unlink()
    assert suite("merge", "x/report.json", "--out", "./x").status == 0
    assert (Path("x/report.json").read_text(), Path("x/summary.md").exists()) == (before, True)


def test_shards_may_lie_inside_the_output(suite):
    for index in (1, 2):
        shard(suite, index, count=2)
    assert suite("merge", "s1", "s2", "--out", ".").status == 0
    assert len(report_in(".")["results"]) == len(report_in("s1")["results"]) + len(report_in("s2")["results"])


def test_out_deletes_only_what_it_wrote(suite):
    suite.run("out", "--case", CASE)
    Path("out/notes.txt").write_text("mine")
    suite.run("out", *ONE)
    assert Path("out/notes.txt").read_text() == "mine"
    assert len(list(Path("out/trials").iterdir())) == 1


@pytest.mark.parametrize("name", ["report.json", "summary.md", "report.html", "trials/x/notes.txt"])
def test_out_refuses_to_replace_a_strangers_file(suite, name):
    theirs = Path("out", name)
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    said = suite.run("out", *ONE)
    assert (said.status, "was not written by this suite" in said.stderr) == (2, True)
    assert theirs.read_text() == "mine"


@pytest.mark.parametrize("command", [["merge"], ["verify"], ["compare"], ["bundle"], ["run", "--failed"]])
@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "not JSON, or cut short"),
        (lambda text: "", "not JSON, or cut short"),
        (lambda text: '{"results": []}', "not a report of this suite"),
        (lambda text: "[1]", "not a report of this suite"),
        (lambda text: text.replace('"schema_version": 3', '"schema_version": 4'), "versions 1 to 3, not 4"),
        (lambda text: text.replace('"pass"', '"fine"'), "results[0].verdict: 'fine' is not valid"),
        (lambda text: text.replace('"trials/', '"trials/../../'), "results[0].attempts[0].folder"),
    ],
)
def test_a_truncated_or_foreign_report(suite, command, damage, words):
    suite.run("bad", *ONE)
    file = Path("bad/report.json")
    file.write_text(damage(file.read_text()))
    said = suite(*command, "bad")
    assert said.status == 2
    assert said.stderr.startswith("conformance: bad/report.json: ")
    assert words in said.stderr
