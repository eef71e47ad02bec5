"""No command replaces its own input, and a file is replaced only by a whole one."""

import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from written_runs import CASE, ONE, report_in, starves

from conformance.files import bundled
from conformance.files.output import Output
from conformance.files.whole import write_whole
from conformance.model.errors import HarnessError
from conformance.running import planning

LATEST = "reports/latest"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@contextmanager
def room_for(size):
    """As a full disk does, this lets a write begin and then fails it."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def earlier(suite):
    suite.run(LATEST, "--case=founding", "--family=vgpu", stories={CASE: starves})
    Path("link").symlink_to(LATEST)
    Path("link.json").symlink_to(f"{LATEST}/report.json")
    shutil.copy(f"{LATEST}/report.json", f"{LATEST}/copy.json")
    return contents(LATEST)


@pytest.mark.parametrize("spelling", [LATEST, "link", "link.json", "link/copy.json", f"{LATEST}/../latest/report.json"])
def test_a_rerun_leaves_the_report_that_it_read(suite, earlier, spelling):
    said = suite("run", "--failed", spelling)
    assert said.stdout.endswith(f"{LATEST}-rerun\n")
    assert len(report_in(f"{LATEST}-rerun")["results"]) == 1

    for out in (LATEST, "link", "link/trials/.."):
        refused = suite("run", "--failed", spelling, "--out", out)
        assert (refused.status, "which --failed names" in refused.stderr) == (2, True)
    assert contents(LATEST) == earlier


def test_no_chain_of_reruns_clears_a_run_and_a_plain_run_clears_no_rerun(suite, earlier):
    for report in (LATEST, f"{LATEST}-rerun", f"{LATEST}-rerun-2"):
        assert suite("run", "--failed", report).status == 1
    assert contents(LATEST) == earlier

    assert suite("run", *ONE).stdout.endswith(f"{LATEST}\n")
    assert len(list(Path("reports").glob("latest-rerun*/report.json"))) == 3


def test_a_rerun_of_a_report_from_elsewhere_goes_to_the_default_folder(suite):
    suite.run("nightly", *ONE, stories={CASE: starves})
    assert suite("run", "--failed=nightly").stdout.endswith(f"{LATEST}\n")


INPUTS = {
    "--known-failures": "schema_version: 1\n",
    "--write-known-failures": "schema_version: 1\n",
    "--target": (bundled.FIXTURES / "targets" / "stock.yaml").read_text(),
    "--cases": "",
}


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("option", INPUTS)
def test_an_input_among_the_files_of_a_run_is_refused(suite, option, linked):
    suite.run("out", *ONE)
    Path("out/summary.md").write_text(INPUTS[option])
    Path("link").symlink_to("out/summary.md")
    before = contents("out")

    said = suite.run("out", *ONE, option, "link" if linked else "out/trials/../summary.md")

    assert (said.status, f"which {option} names" in said.stderr) == (2, True), said
    assert contents("out") == before


@pytest.mark.parametrize("option", INPUTS)
def test_an_input_beside_the_files_of_a_run_is_kept(suite, option):
    suite.run("out", *ONE)
    Path("out/mine").write_text(INPUTS[option])
    assert suite.run("out", *ONE, option, "out/mine").status == 0
    assert Path("out/mine").read_text() == INPUTS[option]


@pytest.mark.parametrize("option", ["--values", "--chart"])
def test_helms_inputs_are_guarded_too(suite, monkeypatch, option):
    reference = planning.load_target("reference", {})
    monkeypatch.setattr(planning, "load_target", lambda *_, **__: reference)
    suite.run("out", *ONE)
    assert f"which {option} names" in suite.run("out", *ONE, option, "out/report.json").stderr


def test_known_failures_are_written_over_no_other_input_and_no_report(suite):
    Path("mine.py").touch()
    os.link("mine.py", "same")
    assert "the file of --cases" in suite.run("out", *ONE, "--cases=mine.py", "--write-known-failures=same").stderr
    assert "would replace report.json" in suite.run(".", *ONE, "--write-known-failures=report.json").stderr


def test_a_replaced_file_keeps_its_mode_and_a_link_in_a_run_is_not_followed(tmp_path):
    (file := tmp_path / "file").write_text("old")
    file.chmod(0o640)
    write_whole(file, b"new")
    (tmp_path / "report.html").symlink_to(file)
    Output(tmp_path).write("report.html", "page")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o640)


def test_what_a_killed_writer_left_is_cleared(suite):
    suite.run("out", *ONE)
    (left := next(Path("out/trials").iterdir()) / ".conformance-0.partial").touch()
    assert suite.run("out", *ONE).status == 0
    assert not left.exists()


@pytest.mark.parametrize("replacing", [False, True])
def test_a_bundle_on_a_full_disk(suite, earlier, replacing):
    if replacing:
        suite("bundle")
    before = contents(".")
    with room_for(1000):
        said = suite("bundle")
    assert (said.status, "bundle.zip: cannot write it: File too large" in said.stderr) == (2, True)
    assert contents(".") == before


def test_a_report_on_a_full_disk(suite, earlier):
    with room_for(1000), pytest.raises(HarnessError, match=r"cannot write .*report\.json: File too large"):
        Output(Path(LATEST)).write("report.json", "x" * 2000)
    assert contents(LATEST) == earlier

    with room_for(200):
        said = suite.run("out", *ONE)
    assert (said.status, "out/report.json: File too large" in said.stderr) == (3, True)
    assert [path.name for path in contents("out")] == [".conformance-files"]


FILLS = '''
from pathlib import Path
from conformance import case

@case("fill", on="t4")
def test_fill(lab):
    """The disk fills up during a trial."""
    with Path(__file__).with_name("disk").joinpath("ballast").open("wb", buffering=0) as ballast:
        ballast.write(bytes(2**22))
'''


@pytest.mark.cluster
def test_a_disk_that_fills_during_a_run(tmp_path):
    (tmp_path / "fills.py").write_text(FILLS)
    (tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=1m disk disk; "$@"; status=$?; cp -r disk/out left; exit $status'
    run = [sys.executable, "-m", "conformance", "run", "--cases=fills.py", "--case=fill", "--out=disk/out"]
    command = ["unshare", "-Urm", "sh", "-c", script, "sh", *run]

    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert (done.returncode, "No space left on device" in done.stderr) == (3, True), done
    assert "Traceback" not in done.stdout + done.stderr
    assert not report_in(tmp_path / "left")["complete"]
    assert not list(tmp_path.glob("left/**/*.partial"))
