"""A hunt on real Kubernetes, from a bug that no option names to a case that repeats it."""

import json
import re
import shlex
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.cluster
MUTANT = ("--set", "mutant=ignores-memory", "--family", "vgpu")


def test_a_finding_is_shrunk_survives_ctrl_c_and_fails_again_as_a_case(conformance, tmp_path):
    command = [sys.executable, "-m", "conformance", "hunt", *MUTANT, "--minutes", "5", "--jobs", "4", "--out", "hunt"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as hunt:
        found = next((line for line in hunt.stdout if line.startswith("Found")), "")
        hunt.send_signal(signal.SIGINT)
        rest = hunt.stdout.read()

    assert found and hunt.returncode == 130, rest
    name = found.split()[1]
    result = next(r for r in json.loads((tmp_path / "hunt/report.json").read_text())["results"] if r["case"] == name)
    assert result["violations"][0]["kind"] == "overcommit"
    assert json.loads((tmp_path / "hunt/coverage.json").read_text())["placements"] > 0
    file = tmp_path / "hunt/findings" / f"test_{name.replace('-', '_')}.py"
    assert len(re.findall(r"steps\.Submit", file.read_text())) <= 3
    assert re.search(r"[1-3] of\s+3\s+replays\s+failed", file.read_text())

    again = conformance(*shlex.split(result["command"].replace("${OUT:?}", "hunt"))[1:])

    assert again.status == 1 and again.report["results"][0]["violations"][0]["kind"] == "overcommit", again
