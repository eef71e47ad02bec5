"""Files as people save them. For values files the real Helm is the oracle."""

import base64
import json
import subprocess
from pathlib import Path

import pytest
import yaml
from test_target_files import BASE
from written_runs import CASE, ONE, report_in, starves

from conformance.backends import binaries
from conformance.files.syntax import yaml_data
from conformance.files.syntax.editing import EditedYaml
from conformance.files.values import merged, options_for, read_values
from conformance.model.errors import UsageError
from conformance.targets.spec.loading import load_target, prerequisite_files

WORDS = """y n Y N on Off yes NO oN True ~ Null nULL = << 010 0o10 0x1F 0X1f -0x1 0b11 08 1_000 1__ _1 1:30 1e3 1e-3
1e999 1.10 1. .5 .5_0 ._5 +1 -0 1_0.5 0x 1e 2024-13-45 2024-01-01 2001-12-14T21:59:43.10-05:00 http://x:80
1.2.3 inf 4Gi"""
READ = {
    "trailing-marker": "a: 1\n---\n",
    "end-marker": "---\na: 1\n...\n",
    "two-documents": "a: {b: 1, c: 1, d: 1}\n--- # more\na: {c: 2, d: null}\n",
    "tabs": "a: 1\t# why\nb:\t2\n",
    "json-with-tabs": '{\n\t"a": {\n\t\t"b":1\n\t}\n}',
    "words": "".join(f"k{number}: {word}\n" for number, word in enumerate(WORDS.split())),
    "quoted-words": "".join(f"k{number}: '{word}'\n" for number, word in enumerate(WORDS.split())),
    "keys": "on: 1\n1: 2\n1.50: 3\n010: 4\nn: 5\n'y': 6\n",
    "custom-tags": "a: !x 12\nb: !y {c: 1}\nc: !z [1]\nd: ! 12\n",
    "standard-tags": 'a: !!binary aGk=\nb: !!str 1\nc: !!float 1\nd: !!set {x, z}\ne: !!int "3"\n',
    "key-twice": "a: {b: 1}\na: {c: 2}\n",
    "anchor-twice": "a: &x 1\nb: &x 2\nc: *x\n",
    "merges": "b: &b {x: 1}\ne: &e {x: 4, w: 5}\na: {x: 2, <<: *b}\nc: {<<: *b, x: 3}\nd: {<<: [*b, *e]}\n",
    "blocks": "a: |+\r\n  é\r\n\r\nb: >-\r\n  one\r\n  two\r\n",
    "only-comments": "# nothing\n",
}
REFUSED = {
    "a: 1\n\t# c\nb: 2": "line 2: not valid YAML: .*indent with spaces",
    "a: 1\n---\n- b": "expected a mapping",
    "a: 1\nb: .inf": "line 2: Helm and Kubernetes have only finite numbers",
    "~: 1": "line 1: a key is empty or null",
    "a: {{ .Release.Name }}": "line 1: not valid YAML: a key is a list or a mapping; quote",
    "a: &a [*a]": "line 1: not valid YAML: an alias has no anchor",
    "a: !!int x": "line 1: not valid YAML: the value is no !!int",
    "é: 1\n\x1a": "line 2: not valid YAML: control characters",
    "a: 'open\nb: 2\nc: 3\n": "line 3: not valid YAML: .*quoted scalar from line 1",
}


@pytest.fixture(scope="module")
def helm(tmp_path_factory):
    """The values that Helm makes of its options, or None if it refuses them."""
    chart = tmp_path_factory.mktemp("chart")
    (chart / "templates").mkdir()
    (chart / "Chart.yaml").write_text("apiVersion: v2\nname: echo\nversion: 1.0.0\n")
    (chart / "templates" / "all.yaml").write_text("kind: {{ toJson .Values | b64enc }}\n")
    program = binaries.tool("helm")
    if subprocess.check_output([program, "version", "--short"]).startswith(b"v3"):
        pytest.skip("the helm on PATH is older than Helm 4")

    def read(*options):
        done = subprocess.run([program, "template", chart, *options], capture_output=True, check=False)
        return None if done.returncode else json.loads(base64.b64decode(done.stdout.split()[-1]))

    return read


def same(one, other):
    """To Python, True is 1."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


@pytest.mark.parametrize("name", READ)
def test_values_mean_what_they_mean_to_helm(helm, tmp_path, name):
    (file := tmp_path / "values.yaml").write_bytes(READ[name].encode())
    assert same(read_values(file), helm(f"--values={file}"))


def test_the_copies_that_helm_gets_mean_the_same(helm, tmp_path):
    layers = [{name: merged(yaml_data.as_kubernetes(text, name))} for name, text in READ.items()]
    assert same(helm(*options_for(layers, tmp_path / 'a,"b')), merged(layers))


@pytest.mark.parametrize(("text", "said"), REFUSED.items(), ids=range(len(REFUSED)))
def test_what_helm_refuses_is_refused_with_its_line(helm, tmp_path, text, said):
    (file := tmp_path / "values.yaml").write_bytes(text.encode())
    assert helm(f"--values={file}") is None
    with pytest.raises(UsageError, match=f"values.yaml: {said}"):
        read_values(file)


@pytest.mark.parametrize("value", ["*s3cret", "!!int s3cret", "!!binary s3cret", "@s3cret", "'s3cret", "s3cret: a: b"])
def test_a_refusal_quotes_no_value(tmp_path, value):
    (file := tmp_path / "values.yaml").write_text(f"user: me\npassword: {value}\n")
    with pytest.raises(UsageError, match=r"values\.yaml: line 2: ") as refusal:
        read_values(file)
    assert "s3cret" not in str(refusal.value)


@pytest.fixture
def target(tmp_path):
    def loaded(text):
        (tmp_path / "theirs.yaml").write_bytes(text.encode())
        return load_target(str(tmp_path / "theirs.yaml"), {})

    return loaded


@pytest.mark.parametrize(
    "text",
    [
        BASE + "---\n",
        f"---\n---\n{BASE}...\n",
        BASE.replace("\n", "\t# why\n").replace(": ", ":\t"),
        json.dumps(yaml_data.as_typed(BASE, "")[0], indent="\t"),
        BASE.replace("  version: 2.10", "  version: 2.10\n  <<: {version: 3}"),
    ],
    ids=["trailing-marker", "markers", "tabs", "json-with-tabs", "merge"],
)
def test_a_target_file_in_another_layout_is_the_same_target(target, text):
    assert target(text).file == target(BASE).file


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("---\nname: other", "it has 2 YAML documents"),
        ("components: !include more.yaml", "line 9: the tag !include means nothing here"),
        ("period:\xa01\ncontrol: true", "line 10: .*could not find expected ':'.* from line 9"),
        ("kubernetes:\n  minimum:\xa01.30", r"kubernetes: should be a mapping, not 'minimum:\\xa01.30'"),
        ("```", "line 9: .*cannot start any token"),
        ("claimed_by:", "claimed_by: is empty"),
    ],
)
def test_a_target_file_that_could_be_misread_is_refused(target, more, said):
    with pytest.raises(UsageError, match=f"theirs.yaml: {said}"):
        target(BASE + more)


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "# None yet.\n", "---\n# None yet.\n...\n"])
def test_an_empty_file_of_known_failures_lists_none_and_can_be_filled(suite, text):
    Path("known.yaml").write_bytes(text.encode())
    read, write = "--known-failures=known.yaml", "--write-known-failures=known.yaml"

    statuses = [suite.run("out", *ONE, *flags, stories={CASE: starves}).status for flags in ([read, write], [read])]

    assert statuses == [1, 0]
    assert ("# None yet." in Path("known.yaml").read_text()) == ("#" in text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edit_keeps_comments_quotes_and_markers(encoding):
    before = "# é😀\n---\nv: 1\t# why\nlist:\n  - a: 'x'\n    b:\n---\n# last\n"
    file = EditedYaml(before.encode(encoding), "list", if_empty="")
    file.data["v"] = 2
    file.update(0, {"b": "new", "c": True})
    file.append({"a": "z"})
    after = "# é😀\n---\nv: 2 # why\nlist:\n  - a: 'x'\n    b: new\n    c: true\n  - a: z\n---\n# last\n"
    assert file.content().decode() == after


def test_an_edited_json_file_is_still_json():
    file = EditedYaml(b'{\n\t"v": 1,\n\t"list": [\n\t\t{"a": "x#1", "f": false}\n\t]\n}\n', "list", if_empty="")
    file.update(0, {"c": True})
    file.append({"a": "y"})
    assert same(json.loads(file.content()), {"v": 1, "list": [{"a": "x#1", "f": False, "c": True}, {"a": "y"}]})


def test_an_edit_does_not_reach_the_entries_that_merge_this_one():
    file = EditedYaml(b"list:\n- &first\n  a: x\n# note\n- {<<: *first, b: z}\n", "list", if_empty="")
    file.update(0, {"flaky": True})
    assert yaml.safe_load(file.content())["list"] == [{"a": "x", "flaky": True}, {"a": "x", "b": "z"}]
    assert file.content().count(b"# note") == 1


def test_a_tilde_that_the_shell_left_is_the_home_folder(suite, target, tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    (home / "known.yaml").touch()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("CONFORMANCE_CACHE", "~/cache")

    assert suite.run("~/out", *ONE, "--known-failures=~/known.yaml").status == 0
    assert suite("merge", "~/out", "--out=~/merged").status == 0

    assert '--known-failures="${KNOWN_FAILURES:?}"' in report_in(home / "merged")["command"]
    assert prerequisite_files(target(BASE + "prerequisites: [~/*.yaml]")) == [home / "known.yaml"]
    assert binaries.cache_dir() == home / "cache"
    assert not Path("~").exists()
    assert "there is no such file" in suite("run", "--target=~nobody-known/a.yaml").stderr
