"""An input past a stated limit is refused by name, before it takes the memory."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from test_target_files import BASE
from written_runs import ONE

from conformance.files import limits
from conformance.files.documents import read_manifests, read_yaml
from conformance.files.histories import load_history
from conformance.files.syntax import yaml_data
from conformance.files.syntax.json_data import TooDeepError, parse_json
from conformance.files.values import read_values
from conformance.model.errors import UsageError
from conformance.targets.spec.loading import read_target_file

HEADER = json.dumps({"format": "conformance-history", "schema_version": 2, "trial": "t"}) + "\n"
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
# One process tries them all, since starting the command line takes longer than any refusal.
EACH = "import sys; from conformance.cli import main; print(*(main(line.split()) for line in sys.argv[1:]))"


def test_huge_inputs_are_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(3 * 2**30)
    (tmp_path / "laughs").write_text(LAUGHS)
    (tmp_path / "deep").write_text("[" * 3_000_000)
    refusals = {
        "run --target=huge": "huge: it is larger than the limit of 4 MiB",
        "run --target=/dev/zero": "zero: it is larger than the limit of 4 MiB",
        "run --known-failures=huge": "huge: it is larger than the limit of 4 MiB",
        "verify huge": "huge: it is larger than the limit of 64 MiB",
        "run --target=laughs": "laughs: line 6: with any aliases written out, it is over the limit of 100,000 values",
        "run --target=deep": "deep: line 1: it is nested deeper than the limit of 100 levels",
        "verify deep": "deep: it is nested deeper than the limit of 100 levels",
    }

    done = subprocess.run(
        [sys.executable, "-c", EACH, *refusals],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (512 * limits.MIB,) * 2),
        capture_output=True,
        text=True,
        check=False,
    )

    assert done.stdout.split() == ["2"] * len(refusals), done.stderr
    for line, said in zip(done.stderr.splitlines(), refusals.values(), strict=True):
        assert said in line


@pytest.mark.parametrize("read", [read_yaml, read_values, read_manifests])
@pytest.mark.parametrize(
    ("text", "said"),
    [
        (LAUGHS, "over the limit of"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "over the limit of"),
        ("a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)), "over the"),
        ("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)), "nested deeper"),
        ("- " * 50_000 + "x", "nested deeper"),
    ],
    ids=["lists", "long-text", "merges", "deep-by-aliases", "deep"],
)
def test_every_reader_of_yaml_has_the_limits(tmp_path, read, text, said):
    (tmp_path / "file.yaml").write_text(text)
    with pytest.raises(UsageError, match=rf"file.yaml: line \d+: .*{said}"):
        read(tmp_path / "file.yaml")


def test_the_stated_depth_is_the_deepest_that_is_read():
    deepest = "[" * limits.DEPTH + "]" * limits.DEPTH
    assert yaml_data.as_typed(deepest, "") == [parse_json(deepest.encode())] == [json.loads(deepest)]
    assert parse_json(f"[{deepest[1:-1]}, []]".encode())
    with pytest.raises(UsageError, match="nested deeper"):
        yaml_data.as_typed(f"[{deepest}]", "")
    with pytest.raises(TooDeepError):
        parse_json(f"[{deepest}]".encode())


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("[" * 100_000, "it is nested deeper than the limit"),
        ('{"event": "Step", "text": ' + "[" * 500 + "]" * 500 + "}", "it is nested deeper than the limit"),
        (" " * 5 * limits.MIB, "it is longer than the limit of 4 MiB"),
    ],
    ids=["unclosed", "closed", "long"],
)
def test_a_line_of_a_history(tmp_path, line, said):
    (tmp_path / "history.jsonl").write_text(HEADER + line)
    with pytest.raises(UsageError, match=f"history.jsonl: line 2: {said}"):
        load_history(tmp_path / "history.jsonl")


def test_a_huge_log_in_a_strangers_run_is_not_read(suite):
    suite.run("out", *ONE)
    with next(Path("out").glob("trials/*/extender.log")).open("wb") as sparse:
        sparse.truncate(3 * 2**30)
    said = suite("merge", "out", "--out=merged")
    assert (said.status, "extender.log: it is larger than the limit of 64 MiB" in said.stderr) == (2, True)


def test_a_flood_of_mistakes_is_cut_short(tmp_path):
    (tmp_path / "theirs.yaml").write_text(BASE + "".join(f"key{n}: 1\n" for n in range(500)))
    with pytest.raises(UsageError, match=r"key19: unknown key.*\n.*theirs.yaml: and 480 more mistakes"):
        read_target_file(str(tmp_path / "theirs.yaml"))
