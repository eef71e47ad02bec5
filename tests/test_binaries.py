"""The cache of programs, filled from conda-forge for real. crane stands for them all, being the smallest."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.backends import binaries
from conformance.model.errors import HarnessError, UsageError
from conformance.process.waiting import poll

FETCH = [sys.executable, "-c", "from conformance.backends.binaries import tool; print(tool('crane'))"]


@pytest.fixture
def fetch(tmp_path):
    env = {**os.environ, "CONFORMANCE_CACHE": str(tmp_path), "PATH": str(tmp_path / "nothing")}
    return lambda: subprocess.Popen(FETCH, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(run):
    """Whether it had to download."""
    program, said = run.communicate()
    assert run.returncode == 0, said
    subprocess.run([program.strip(), "version"], check=True, capture_output=True)
    return "Fetching" in said


def test_an_interrupted_download_heals_and_two_cold_runs_share_one(fetch, tmp_path):
    with fetch() as interrupted:
        poll((tmp_path / "crane" / ".downloads" / "packages").exists, seconds=300, what="a download", every=0.002)
        interrupted.kill()
    assert not (tmp_path / "crane" / ".complete").exists()

    assert sorted(map(finish, [fetch(), fetch()])) == [False, True]
    assert not (tmp_path / "crane" / ".downloads").exists()

    (tmp_path / "crane" / "bin" / "crane").unlink()
    assert [finish(fetch()), finish(fetch())] == [True, False]


def test_a_cache_that_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CONFORMANCE_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(HarnessError, match=r"cannot fill the cache .*CONFORMANCE_CACHE moves it"):
        binaries.kubernetes("1.34")


@pytest.mark.parametrize(
    ("version", "said"),
    [
        ("1.20", "the oldest version that works is 1.29"),
        ("latest", "expected a version such as 1.34"),
        (str(Path(__file__).parent), "lacks etcd, kube-apiserver"),
    ],
    ids=["old", "word", "folder"],
)
def test_a_version_that_cannot_be_had(version, said):
    with pytest.raises(UsageError, match=said):
        binaries.kubernetes(version)
