"""Runs the command line as a user does."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from written_runs import Suite


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    out: Path

    @property
    def report(self):
        return json.loads((self.out / "report.json").read_text())

    @property
    def verdicts(self):
        return {(r["case"], r["variant"], r["family"]): r["verdict"] for r in self.report["results"]}

    def __repr__(self):
        return f"exit status {self.status}\n{self.stdout[-6000:]}\n{self.stderr[-3000:]}"


@pytest.fixture
def conformance(tmp_path):
    """Runs `conformance ARGUMENTS` in an empty folder, where `out` is the default folder for reports."""

    def run(*arguments, env=None):
        command = [sys.executable, "-m", "conformance", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr, done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr, tmp_path / "reports" / "latest")

    return run


@pytest.fixture
def suite(tmp_path, monkeypatch, capsys):
    """The command line in this process, with written-out histories in the place of a cluster."""
    return Suite(tmp_path, monkeypatch, capsys)
