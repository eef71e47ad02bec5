"""Writing a known-failures file keeps whatever the run did not judge."""

import itertools
import re
import stat
from pathlib import Path

import pytest
import yaml
from test_nothing_lost import room_for
from written_runs import CASE, ONE, report_in, starves

from conformance.files.syntax.editing import EditedYaml
from conformance.model.errors import HarnessError
from conformance.report.certify import known_failures
from conformance.report.model import Report

FILE = Path("known.yaml")
WRITE, READ = "--write-known-failures=known.yaml", "--known-failures=known.yaml"
BOTH = ("--case=completed-pod-release", "--family=vgpu")
UNNAMED = """\
# Reviewed each Monday.
schema_version: 1
failures:
  # The leak.
  - case: completed-pod-release
    variant: succeeded
    family: vgpu
    kind: starved
    link: "https://bugs.invalid/1"  # open

  # Its twin.
  - {case: completed-pod-release, variant: failed, family: vgpu, kind: starved}
"""


def about(target):
    text = UNNAMED.replace("- case", f"- target: {target}\n    case").replace("{case", f"{{target: {target}, case")
    return text.replace("version: 1", "version: 2")


def entries():
    return [(each.get("target"), each["variant"]) for each in yaml.safe_load(FILE.read_text())["failures"]]


@pytest.mark.parametrize("text", [UNNAMED, about("hami")], ids=["version-1", "version-2"])
@pytest.mark.parametrize("flags", [[WRITE], [WRITE, READ]])
def test_a_run_of_another_target_changes_nothing(suite, text, flags):
    FILE.write_text(text)
    said = suite.run("out", *BOTH, *flags)
    assert FILE.read_text() == text
    assert ("did not show failures[0], failures[1]" in said.stderr) == (text == UNNAMED)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_new_entry_names_its_target_and_the_rest_stays_with_its_mode_and_its_link(suite, newline):
    real, text = Path("real.yaml"), about("hami").replace("\n", newline).encode()
    real.write_bytes(text)
    real.chmod(0o640)
    FILE.symlink_to(real)

    suite.run("out", *ONE, WRITE, stories={CASE: starves})

    assert real.read_bytes().startswith(text)
    assert entries() == [("hami", "succeeded"), ("hami", "failed"), ("reference", "succeeded")]
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert suite.run("out", *BOTH, READ, stories={CASE: starves}).status == 0


def test_a_partial_run_removes_only_what_it_saw_pass(suite):
    FILE.write_text(about("reference"))
    suite.run("out", *ONE, WRITE)
    assert entries() == [("reference", "failed")]
    assert "  # Its twin.\n  - {target" in FILE.read_text()


def test_another_targets_entries_excuse_nothing(suite):
    FILE.write_text(about("hami").replace("variant: failed", "variant: of-a-package"))
    said = suite.run("out", *ONE, READ, stories={CASE: starves})
    assert (said.status, "known.yaml is about hami, and --target is reference" in said.stderr) == (1, True)


def test_a_version_1_file_that_the_run_bears_out_is_brought_up_to_date(suite):
    FILE.write_text(UNNAMED)
    assert suite.run("out", *BOTH, READ, WRITE, stories={CASE: starves}).status == 1
    assert entries() == [(None, "succeeded")]
    assert FILE.read_text().startswith("# Reviewed each Monday.\nschema_version: 1\n")
    assert suite.run("out", *BOTH, READ, stories={CASE: starves}).status == 0


def test_a_full_disk_leaves_the_file_as_it_was(suite):
    FILE.write_text(about("hami"))
    suite.run("out", *ONE, stories={CASE: starves})
    with room_for(100), pytest.raises(HarnessError, match=r"known\.yaml: cannot write it"):
        known_failures.write(FILE, Report.model_validate(report_in("out")))
    assert FILE.read_text() == about("hami")
    assert sorted(path.name for path in Path().iterdir()) == ["known.yaml", "out"]


@pytest.mark.parametrize("indent", ["", "  ", "    "])
@pytest.mark.parametrize(
    "item", ["- n: {n}\n{i}  m: x", "- {{n: {n}, m: x}}  # why", "- {{n: {n}, m: x}}", "- n: {n}\n{i}  m: x  # aside"]
)
@pytest.mark.parametrize("after", ["", "last: 1\n"])
def test_no_edit_loses_a_line_of_comment(indent, item, after):
    items = "".join(f"{indent}# above {n}\n{indent}{item.format(n=n, i=indent)}\n\n" for n in range(3))
    text = f"# head\n---\n# top\nlist:\n{items}# tail\n{after}"
    subsets = [gone for size in range(4) for gone in itertools.combinations(range(3), size)]
    for gone, added in itertools.product(subsets, [[], [{"n": 9, "m": "x"}]]):
        file = EditedYaml(text.encode(), "list", if_empty="")
        file.remove(gone)
        for each in added:
            file.append(each)
        edited = file.content().decode()
        assert yaml.safe_load(edited)["list"] == [{"n": n, "m": "x"} for n in range(3) if n not in gone] + added
        comments = [line.strip() for line in edited.splitlines() if line.strip().startswith("#")]
        assert sorted(comments) == ["# above 0", "# above 1", "# above 2", "# head", "# tail", "# top"], edited
        assert all(re.search(rf"# above {n}\s+- {{?n: {n}", edited) for n in range(3) if n not in gone), edited


@pytest.mark.parametrize(
    "text",
    [
        "a: 1\n# note",
        "list:\n  # note\na: 1",
        "list: []  # note\na: 1",
        "list: []\n# note\n",
        "# note\nlist: [{n: 0}]",
        '# note\n{"list": [\n {"n": 0}\n]}',
        "%YAML 1.2\n---\nlist:\n- n: 0\n# note\n...\n",
        "list:\n- n: 0\n...\n# note\n",
        "list:\n- {n: 0}\n# note\n- {n: 1}  # why\n- n: 2\n  m: x\n",
        "list:  # note\n- n: 0\n",
        "list:\n-\n  n: 0\n  # note\n  m: x\n",
        "  list:\n    - n: 0\n  # note\n",
        "list:\n- &first {n: 0}\n- *first\n# note\n",
        "list:\n- &first {n: 0}\n# note\n- {<<: *first, m: x}",
    ],
)
@pytest.mark.parametrize("replace", [False, True])
def test_any_layout_takes_an_edit(text, replace):
    before, file = yaml.safe_load(text).get("list") or [], EditedYaml(text.encode(), "list", if_empty="")
    gone = [0] if before and replace else []
    file.remove(gone)
    file.append({"n": 9})
    assert yaml.safe_load(file.content())["list"] == [*before[len(gone) :], {"n": 9}]
    assert file.content().count(b"# note") == 1
