"""`conformance pack`, and every command on a packed run."""

import lzma
import re
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from written_runs import CASE, ONE, starves

from conformance.files import limits
from conformance.files.packed import pack
from conformance.report.folder import read_run

ARCHIVE, TRIAL = Path("out/trials.tar.xz"), "trials/completed-pod-release.succeeded.vgpu"
FILED = Path("filed/ref/1.0")
CAUSES = f"""schema_version: 1
target: {{target}}
labelled_by: person
causes:
  - id: leak
    title: It keeps the card
    trace: Nothing frees it.
    failures:
      - case: {CASE}
        family: vgpu
        kinds: [starved]
"""


def trial_files(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in Path(folder).glob("trials/*/*")}


@pytest.fixture
def loose(suite):
    suite.run("out", "--case", "founding", "--family", "vgpu", stories={CASE: starves})
    shutil.copytree("out", "loose")
    assert suite("pack", "out").status == 0
    return trial_files("loose")


def test_a_packed_run_is_read_as_the_loose_one(suite, loose):
    assert not Path("out/trials").exists()
    assert suite("verify", "out") == suite("verify", "loose")
    page = Path("out/report.html").read_text()
    assert page == re.sub(r'href="trials/[^"]*"', 'href="trials.tar.xz"', Path("loose/report.html").read_text())
    assert 'href="trials.tar.xz"' in page

    suite("merge", "out", "--out", "again")
    assert trial_files("again") == loose
    suite("bundle", "out")
    with zipfile.ZipFile("bundle.zip") as bundle:
        assert bundle.read(f"{TRIAL}/history.jsonl") == loose[f"{TRIAL}/history.jsonl"]


def test_packing_again_changes_nothing_and_leaves_other_files(suite, loose):
    before = ARCHIVE.read_bytes()
    with tarfile.open(ARCHIVE) as archive:
        Path("out", TRIAL).mkdir(parents=True)
        Path("out", TRIAL, "extender.log").write_bytes(archive.extractfile(f"{TRIAL}/extender.log").read())
    Path("out", TRIAL, "notes.txt").write_text("mine")

    assert suite("pack", "out").status == 0

    assert ARCHIVE.read_bytes() == before
    assert trial_files("out") == {f"{TRIAL}/notes.txt": b"mine"}


def test_a_new_run_replaces_the_archive(suite, loose):
    assert suite.run("out", *ONE).status == 0
    assert not ARCHIVE.exists()


def test_verify_judges_what_is_in_the_archive(suite, loose):
    history = loose[f"{TRIAL}/history.jsonl"]
    ARCHIVE.write_bytes(pack({**loose, "trials/hidden/history.jsonl": history}.items()))
    assert "trials/hidden: the report leaves this trial out" in suite("verify", "out").stdout

    ARCHIVE.write_bytes(pack({**loose, f"{TRIAL}/history.jsonl": history[:-9]}.items()))
    assert f"{ARCHIVE}: {TRIAL}/history.jsonl: line " in suite("verify", "out").stdout


def test_a_name_in_an_archive_leads_nowhere_else(suite, loose):
    ARCHIVE.write_bytes(pack({**loose, f"{TRIAL}/../../../escaped.log": b"", "trials/../x.log": b""}.items()))
    suite("merge", "out", "--out", "again")
    assert trial_files("again") == loose
    assert not [*Path().rglob("escaped.log"), *Path().rglob("x.log")]


def claiming(size, kind):
    member = tarfile.TarInfo(f"{TRIAL}/history.jsonl")
    member.size, member.type = size, kind
    return lzma.compress(member.tobuf())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda packed: packed[:-20], "not an archive of trials, or cut short"),
        (lambda _: b"version https://git-lfs.github.com/spec/v1\n", "not an archive of trials"),
        (lambda packed: lzma.compress(lzma.decompress(packed).replace(b"trials 1", b"trials 2")), "this release reads"),
        (lambda _: claiming(2**32, tarfile.REGTYPE), "a file in it is larger than the limit of 64 MiB"),
        (lambda _: claiming(2**32, tarfile.XHDTYPE), "a file in it is larger than the limit of 64 MiB"),
    ],
)
def test_a_bad_archive_is_named_and_kept(suite, loose, spoil, cause):
    ARCHIVE.write_bytes(bad := spoil(ARCHIVE.read_bytes()))
    for command in ("verify", "pack", "bundle"):
        said = suite(command, "out")
        assert (said.status, f"{ARCHIVE}: {cause}" in said.stderr) == (2, True), said
    assert ARCHIVE.read_bytes() == bad


def test_what_could_not_be_read_again_is_not_packed(suite, loose, monkeypatch):
    monkeypatch.setattr(limits, "PACKED_FILES", 3)
    for folder in ("loose", "out"):
        said = suite("pack", folder)
        assert (said.status, "it holds more than an archive's limit" in said.stderr) == (2, True)
    assert trial_files("loose") == loose


@pytest.fixture
def filed(suite):
    suite.run("whole", "--set=release=1.0", "--case", "founding", "--family", "vgpu", stories={CASE: starves})
    Path("whole/causes.yaml").write_text(CAUSES.format(target=read_run(Path("whole")).report.target.label))
    before = trial_files("whole")
    assert suite("pack", "whole", "--out", FILED).status == 0
    assert trial_files("whole") == before
    return FILED


def test_the_copy_to_file_is_read_as_the_run(suite, filed):
    assert {file.name for file in filed.glob("[!.]*")} == {"report.json.xz", "summary.md", "causes.yaml", ARCHIVE.name}
    assert suite("verify", filed) == suite("verify", "whole")
    assert "(ref/1.0/summary.md)" in suite("compare", "filed", "--format=markdown").stdout

    suite("merge", filed, "--out", "again")
    assert Path("again/report.json").read_bytes() == Path("whole/report.json").read_bytes()
    assert trial_files("again") == {name: data for name, data in trial_files("whole").items() if "history" in name}
    suite("merge", filed, "--out", filed)
    assert "It keeps the card" in (filed / "report.html").read_text()


def test_a_copy_replaces_neither_its_run_nor_other_causes(suite, filed):
    for folder in ("whole", filed):
        said = suite("pack", folder, "--out", folder)
        assert (said.status, "it would replace" in said.stderr) == (2, True)

    (filed / "causes.yaml").write_text("mine")
    said = suite("pack", "whole", "--out", filed)
    assert (said.status, "causes.yaml differs from" in said.stderr) == (2, True)
    assert suite.run(filed, *ONE).status == 0
    assert (filed / "causes.yaml").read_text() == "mine"
    assert not (filed / "report.json.xz").exists()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda packed: packed[:-20], "not an xz file, or cut short"),
        (lambda _: lzma.compress(b"\xff"), "not JSON"),
        (lambda _: lzma.compress(bytes(limits.STORED_BYTES + 1), preset=0), "a file in it is larger than the limit"),
    ],
)
def test_a_bad_packed_report_is_named(suite, filed, spoil, cause):
    report = filed / "report.json.xz"
    report.write_bytes(spoil(report.read_bytes()))
    said = suite("verify", filed)
    assert (said.status, f"{report}: {cause}" in said.stderr) == (2, True), said
