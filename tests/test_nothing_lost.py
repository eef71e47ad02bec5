"""No command replaces an earlier run or its own input, and a file is replaced only by a whole one."""

import os
import resource
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from written_runs import CASE, ONE, report_in, starves, write_causes

from conformance.files import bundled
from conformance.files.output import Output
from conformance.files.whole import write_whole
from conformance.model.errors import HarnessError
from conformance.report.causes import read_causes
from conformance.report.folder import read_run
from conformance.report.render.terminal import pasteable
from conformance.running import selection
from conformance.running.results import whole_command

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
    return contents(Path(LATEST).resolve())


def printed(said, label):
    """The arguments of the command that was printed after this label."""
    words = shlex.split(next(line for line in said.stdout.splitlines() if label in line).partition(label)[2])
    return words[words.index("run") :]


@pytest.mark.parametrize("spelling", [LATEST, "link", "link.json", "link/copy.json", f"{LATEST}/../latest/report.json"])
def test_a_rerun_leaves_the_report_that_it_read(suite, earlier, spelling):
    first = Path(LATEST).resolve()
    for out in (first, "link", "link/trials/.."):
        refused = suite("run", "--failed", spelling, "--out", out)
        assert (refused.status, "which --failed names" in refused.stderr) == (2, True)

    said = suite("run", "--failed", spelling)

    assert said.stdout.endswith(f"Reports: {Path(LATEST).resolve()}\n")
    assert len(report_in(LATEST)["results"]) == 1
    assert contents(first) == earlier


@pytest.mark.parametrize(
    "command",
    [
        ["run", *ONE],
        ["run", *ONE, "--out", LATEST],
        ["run", "--failed", LATEST],
        ["merge", "other"],
        ["pack", "other", "--out", LATEST],
        ["mutants", *ONE, "--mutant=releases-on-delete-only"],
    ],
)
def test_no_command_clears_the_last_run_and_the_link_leads_to_the_newest(suite, earlier, command):
    first = Path(LATEST).resolve()
    suite.run("other", *ONE, stories={CASE: starves})
    assert Path(LATEST).resolve() == first

    assert suite(*command).status in (0, 1)

    assert contents(first) == earlier
    assert len(read_run(Path(LATEST)).report.results) == 1


def test_the_printed_command_repeats_a_failure_and_keeps_the_run(suite):
    Path("mine.py").touch()
    said = suite.run(None, "--case=founding", "--family=vgpu", "--cases=mine.py", "--seed=4", stories={CASE: starves})
    first = Path(LATEST).resolve()
    before = contents(first)
    merged = suite("merge", LATEST, "--out=merged")

    for command in (printed(said, "repeat it with:"), printed(merged, "repeat it with:")):
        assert suite(*command).status == 1
        assert (len(report_in(LATEST)["results"]), report_in(LATEST)["seed"]) == (1, 4)
    assert contents(first) == before


@pytest.mark.parametrize("environment", [{"PATH": "/usr/bin:/bin"}, {"TOX_ENV_NAME": "conformance"}])
def test_a_printed_command_names_a_program_that_the_users_shell_finds(monkeypatch, environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    done = subprocess.run(["/bin/sh", "-c", pasteable("conformance --version")], env={"PATH": "/nowhere"}, check=False)
    assert done.returncode == 0


def test_the_command_of_a_hunts_error_does_not_name_the_hunts_folder():
    for out in ("--out=night", "--out night"):
        plan = SimpleNamespace(command=f"conformance hunt {out} --seed 4")
        assert whole_command(plan) == "conformance hunt --seed 4"


@pytest.mark.parametrize("arguments", [ONE, ["--failed", LATEST], [*ONE, "--cases", f"{LATEST}/findings/found.py"]])
def test_a_real_folder_in_the_place_of_the_link_is_kept_under_a_name_of_its_own(suite, arguments):
    suite.run("old", *ONE, stories={CASE: starves})
    Path("old/findings").mkdir()
    Path("old/findings/found.py").touch()
    before = {path.relative_to("old"): content for path, content in contents("old").items()}
    Path("reports").mkdir()
    Path("old").rename(LATEST)

    assert suite("run", *arguments).status == 1

    (kept,) = (folder for folder in Path("reports").glob("2*") if not folder.samefile(LATEST))
    assert {path.relative_to(kept): content for path, content in contents(kept).items()} == before


def hunted(folder):
    """Gives a run the files that a hunt and its reader leave."""
    Path(folder, "findings").mkdir()
    Path(folder, "findings/test_found.py").write_text("FINDING = {}\n")
    Path(folder, "coverage.json").write_text("{}\n")
    causes = write_causes(folder, leak=[CASE])
    causes.write_text(f"# Traced on Monday.\n{causes.read_text()}")
    return {
        name: Path(folder, name).read_bytes() for name in ("findings/test_found.py", "coverage.json", "causes.yaml")
    }


@pytest.mark.parametrize("command", ["merge", "pack", "bundle"])
def test_a_copy_keeps_findings_coverage_and_causes(suite, command):
    suite.run("out", *ONE, stories={CASE: starves})
    files = hunted("out")
    Path("private").write_text("no finding")
    Path("out/findings/test_link.py").symlink_to("../../private")

    assert suite(command, "out", "--out", "copy").status in (0, 1)

    copy = zipfile.Path("copy") if command == "bundle" else Path("copy")
    assert {name: (copy / name).read_bytes() for name in files} == files
    assert not (copy / "findings/test_link.py").exists()


def test_the_causes_of_shards_are_joined(suite):
    cases = [CASE, "completed-pod-release/failed"]
    for index in (1, 2):
        chosen = [f"--case={case}" for case in cases]
        suite.run(f"s{index}", *chosen, "--family=vgpu", f"--shard={index}/2", stories=dict.fromkeys(cases, starves))
        write_causes(f"s{index}", leak=[read_run(Path(f"s{index}")).report.results[0].name])

    assert suite("merge", "s1", "s2", "--out=whole").status == 1

    (cause,) = read_causes(read_run(Path("whole"))).causes
    assert {failure.case for failure in cause.failures} == set(cases)
    assert "The leak bug" in Path("whole/report.html").read_text()
    Path("whole/causes.yaml").write_text("mine")
    assert "causes.yaml differs" in suite("merge", "s1", "s2", "--out=whole").stderr
    assert Path("whole/causes.yaml").read_text() == "mine"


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
    reference = selection.load_target("reference", {})
    monkeypatch.setattr(selection, "load_target", lambda *_, **__: reference)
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
    assert contents(Path(LATEST).resolve()) == earlier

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
