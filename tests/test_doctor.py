"""`conformance doctor` names what is wrong and how to mend it. test_plugged_in.py has it find nothing wrong."""

import os
import re

import pytest

from conformance.backends.binaries import KUBERNETES_PROGRAMS
from conformance.cli.doctor import checks

BROKEN = """\
schema_version: 1
name: broken
identity: {organization: Example, project: broken, version: 1}
dialect: stock
families: [vgpu]
"""


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_missing_tools_and_a_bad_target_are_both_found(conformance, tmp_path):
    outcome = conformance("doctor", "--target=stok", env={**os.environ, "PATH": str(tmp_path)})

    assert outcome.status == 2, outcome
    assert re.search(r"problem +namespaces +.*not found on PATH; install the packages util-linux", outcome.stdout)
    assert re.search(r"problem +target +.*the nearest is 'stock'", outcome.stdout)


def test_forbidden_namespaces(conformance, tmp_path):
    script(tmp_path / "bin" / "unshare", "echo 'unshare failed: Operation not permitted' >&2; exit 1")

    outcome = conformance("doctor", env={**os.environ, "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"})

    assert outcome.status == 3, outcome
    assert re.search(r"(?s)problem +namespaces +.*Operation not permitted.*sudo sysctl", outcome.stdout)


@pytest.mark.cluster
def test_a_program_that_does_not_run(conformance, tmp_path):
    for name in KUBERNETES_PROGRAMS:
        script(tmp_path / "programs" / name, "echo 'Illegal instruction' >&2; exit 132" * (name == "etcd"))

    outcome = conformance("doctor", "--kubernetes=programs")

    assert outcome.status == 3, outcome
    assert re.search(r"problem +programs +etcd does not run: .*Illegal instruction\n +Replace ", outcome.stdout)


def test_kind_with_a_long_tmpdir_and_no_engine(conformance, tmp_path):
    (long := tmp_path / ("x" * 60)).mkdir()

    outcome = conformance("doctor", "--cluster=kind", env={**os.environ, "TMPDIR": str(long), "PATH": str(long)})

    assert outcome.status == 3, outcome
    assert re.search(r"problem +sockets +.* of 107 bytes.*\n.*export TMPDIR=/tmp", outcome.stdout)
    assert re.search(r"(?i)problem +kind +.*docker", outcome.stdout), outcome


def test_a_missing_compiler_is_a_warning(conformance, tmp_path):
    env = {**os.environ, "PATH": str(tmp_path), "CC": "no-such-cc", "CONFORMANCE_CACHE": str(tmp_path / "cache")}

    outcome = conformance("doctor", "--cluster=kind", env=env)

    assert re.search(r"warning +compiler +.*no-such-cc is not found; install the packages gcc", outcome.stdout), outcome


@pytest.mark.parametrize(
    ("enough", "too_little", "cure"),
    [
        (checks.inotify(128, jobs=8), checks.inotify(128, jobs=9), "sysctl fs.inotify.max_user_instances=512"),
        (checks.memory(3.5, jobs=3), checks.memory(3.5, jobs=4), "--jobs 3"),
    ],
)
def test_the_machines_limits(enough, too_little, cure):
    assert not enough.cure
    assert cure in too_little.cure


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("more", "status", "said"),
    [
        pytest.param(
            "components: [{name: main, command: [sh, -c, 'echo unknown flag; exit 2']}]",
            3,
            r"main exited with status 2.*unknown flag.*Check the component's `command`",
            id="will-not-start",
        ),
        pytest.param("scheduler_name: nobody", 1, r"nobody said nothing.*Check `scheduler_name`", id="places-nothing"),
    ],
)
def test_a_broken_target(conformance, tmp_path, more, status, said):
    (tmp_path / "broken.yaml").write_text(BROKEN + more)

    outcome = conformance("doctor", "--target=broken.yaml", "--out=kept")

    assert outcome.status == status, outcome
    assert re.search(rf"(?s)problem +vgpu +.*{said}", outcome.stdout), outcome
    assert list(tmp_path.glob("kept/trials/*/history.jsonl"))


def test_the_folder_that_a_run_would_write_to_is_checked(conformance, tmp_path):
    assert checks.reports(tmp_path / "reports" / "latest", hidden=True).status == 0
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "reports").touch()

    outcome = conformance("doctor", "--cluster=kind", env={**os.environ, "PATH": str(tmp_path)})

    assert re.search(r"problem +reports +cannot write .*reports/latest: Not a directory", outcome.stdout), outcome


def test_inotify_instances_that_are_in_use_count():
    finding = checks.inotify(128, jobs=6, used=40)
    assert ("enough for 17 nodes" in finding.text, "sysctl" in finding.cure) == (True, True)
