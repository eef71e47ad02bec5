"""The README's two commands, on a machine whose AppArmor, sudo and installed suite are stand-ins."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.process.waiting import poll

ROOT = Path(__file__).parent.parent
PROGRAMS = {
    "tools/id": "echo 1000",
    "tools/sudo": 'exec "$@"',
    "tools/sysctl": 'if [ "$1" = -n ]; then cat limit; else echo "${2#*=}" > limit; fi',
    ".venv/bin/conformance": 'echo "$* $(cat limit) $(cat)" > seen; [ "$1" != up ] || exec sleep 600; exit 7',
}


@pytest.fixture
def start(tmp_path):
    shutil.copytree(ROOT / "bin", tmp_path / "bin")
    for name, script in PROGRAMS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    for name, text in {"pyproject.toml": "", ".venv/installed-suite": "", "limit": "1\n", "typed": "yes"}.items():
        (tmp_path / name).write_text(text)
    env = {"PATH": f"{tmp_path}/tools:{os.defpath}"}

    def started(*arguments):
        with (tmp_path / "typed").open() as typed:
            return subprocess.Popen(["bin/conformance", *arguments], cwd=tmp_path, env=env, stdin=typed)

    return started


@pytest.mark.parametrize(("command", "limit"), [("run", 0), ("list", 1)])
def test_apparmors_limit_is_lifted_only_while_a_cluster_is_needed(start, tmp_path, command, limit):
    assert start(command, "a b").wait() == 7
    assert (tmp_path / "seen").read_text() == f"{command} a b {limit} yes\n"
    assert (tmp_path / "limit").read_text() == "1\n"


def test_the_limit_is_back_after_a_signal(start, tmp_path):
    process = start("up")
    poll((tmp_path / "seen").exists, seconds=60, what="the command to start")
    process.terminate()
    assert process.wait(60) == 128 + signal.SIGTERM
    assert (tmp_path / "limit").read_text() == "1\n"


def test_pytest_in_a_checkout_takes_that_checkouts_plugin_over_an_installed_one(tmp_path):
    """Only the plugin beside them knows the folder `cases/` for the suite's."""
    for part in ("conformance", "cases", "fixtures"):
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    command = [Path(sys.executable).with_name("pytest"), "cases/", "--case=node-rebot"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, "'node-reboot'" in done.stderr) == (2, True), done
