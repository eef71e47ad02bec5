"""A target file is read as its author meant it, or refused with the file, the field and the cause."""

import codecs
import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from conformance.model.errors import UsageError
from conformance.targets.spec import json_schema
from conformance.targets.spec.loading import load_target, read_target_file, shipped_targets

DOCS = Path(__file__).parent.parent / "docs"
BASE = """\
schema_version: 1
name: theirs
identity:
  organization: Société
  project: theirs
  version: 2.10
dialect: stock
families: [vgpu]
"""
RUNS_BINARY = "settings: {binary: {type: program}}\ncomponents: [{name: main, command: ['${settings.binary}']}]"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """The file is in a folder below the working directory, so that the two cannot be confused."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vendor").mkdir()

    def loaded(text, **settings):
        Path("vendor/theirs.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_target("vendor/theirs.yaml", settings)

    return loaded


@pytest.mark.parametrize(
    ("text", "arguments", "said"),
    [
        (RUNS_BINARY, ["--set=binary=./nope"], r"settings.binary: .*/nope does not exist"),
        (RUNS_BINARY, ["--set=binray=true"], "there is no setting 'binray'; the nearest is 'binary'"),
        ("components: [{name: a, comand: [sh]}]", [], r"components\[0\].comand: unknown key; the nearest is 'command'"),
        ("components: [{name: a, command: sh}]", [], r"components\[0\].command: should be a valid list, not 'sh'"),
    ],
    ids=["missing-binary", "unknown-setting", "unknown-key", "wrong-type"],
)
def test_a_mistake_exits_2_before_anything_is_written(conformance, tmp_path, text, arguments, said):
    (tmp_path / "theirs.yaml").write_text(BASE + text)

    outcome = conformance("run", "--target=theirs.yaml", *arguments)

    assert outcome.status == 2, outcome
    assert re.search(rf"theirs.yaml: .*{said}", outcome.stderr), outcome
    assert not outcome.out.exists()


MISTAKES = {
    RUNS_BINARY: "settings.binary: is required; pass --set binary=",
    "settings: {a: {type: program, default: theirs.yaml}}": "settings.a: .* is not an executable file",
    "settings: {a: {type: program, default: [x]}}": "settings.a.default: only a setting of type text may be a list",
    "settings: {a: {type: programme}}": "settings.a.type: 'programme' is not valid; the nearest is 'program'",
    "settings: {a: 3}": "settings.a: should be a mapping, not '3'",
    "settings: {a: {default: {b: 1}}}": "settings.a.default: should be a valid string",
    "settings: {a: {default: '${settings.a}'}}": r"settings.a.default: \$\{settings.a\} means nothing here",
    "settings: {a: {type: program, in_image: {setting: b, paths: [/a]}}}": "settings.a.in_image.setting: there is no",
    "features: [sidecar]": r"features\[0\]: there is no feature 'sidecar'; the nearest is 'sidecars'",
    "family_features: {vgpus: []}": "family_features.vgpus: there is no family 'vgpus'; the nearest is 'vgpu'",
    "family_dialects: {mig: stock}": "family_dialects: mig is not among the families",
    "family_dialects: {vgpu: neuron}": "families: the dialect neuron has no vgpu",
    "family_dialects: {vgpu: hamy}": "family_dialects.vgpu: there is no dialect 'hamy'; the nearest is 'hami'",
    "leases: [volcano]": r"leases\[0\]: 'volcano' is not of the form NAMESPACE/NAME",
    "period: soon": "period: should be a valid number",
    "period: 61": "period: should be less than or equal to 60",
    "name: again": "line 9: not valid YAML: 'name' is given twice",
    "components:\n\t- name: a": "line 10: not valid YAML: .*indent with spaces",
    "kube_scheduler:\nscheduler_name: a": "kube_scheduler: is empty",
    "kube_scheduler: {}": "scheduler_name: kube_scheduler needs a name",
    "components: [{name: a, command: [./a]}]": r"components\[0\].command: there is no program './a'",
    "components: [{name: a, command: [sh, '${hots}']}]": r"components\[0\].command\[1\]: .*the nearest is 'host'",
    "components: [{name: a, command: [sh, '${node.name}']}]": r"components\[0\].command\[1\]: .* means nothing here",
    "components: [{name: a, command: [sh], ready: '${host}'}]": r"components\[0\].ready: .* neither HOST:PORT nor",
    "components: [{name: a, command: [sh], files: {../a: b}}]": r"components\[0\].files: '../a' must be a path below",
    "webhook: {url: 'http://${host}:1'}": "webhook.url: .* must start with https://",
    "webhook: {url: 'https://${host}:1', failure_policy: fail}": "webhook.failure_policy: .*the nearest is 'Fail'",
    "scheduler_name: a\nkube_scheduler: {extender: {url: '${host}:1', managed_resources: []}}": (
        "kube_scheduler.extender.url: .* must start with http:// or https://"
    ),
    "prerequisites: [crds/*.yaml]": r"prerequisites\[0\]: no file matches",
    "upgrade: {release: 2}": "upgrade: there is no setting 'release'",
}


@pytest.mark.parametrize(("text", "said"), MISTAKES.items(), ids=range(len(MISTAKES)))
def test_each_mistake_is_named(load, text, said):
    with pytest.raises(UsageError, match=f"theirs.yaml: {said}"):
        load(BASE + text)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "expected a mapping"),
        (BASE.encode("latin-1"), r"line \d+: not valid YAML: .*; save the file as UTF-8"),
        (BASE.replace("schema_version: 1", "schema_version: 2"), "schema_version: this release reads version 1, not 2"),
    ],
    ids=["empty", "latin-1", "newer"],
)
def test_a_file_that_cannot_be_read(load, content, said):
    with pytest.raises(UsageError, match=f"theirs.yaml: {said}"):
        load(content)


WITH_FILE = (
    BASE + "components:\n  - name: a\n    command: [sh]\n    files:\n      a.conf: |\n        one\n        two\n"
)


@pytest.mark.parametrize(
    "content",
    [
        WITH_FILE.encode(),
        codecs.BOM_UTF8 + WITH_FILE.encode(),
        WITH_FILE.replace("\n", "\r\n").encode(),
        WITH_FILE.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["plain", "bom", "crlf", "utf-16"],
)
def test_however_an_editor_saved_it(load, content):
    target = load(content)

    assert (target.version, target.file.identity.organization) == ("2.10", "Société")
    assert target.file.components[0].files == {"a.conf": "one\ntwo\n"}


def test_unquoted_words_stay_as_they_were_typed(load):
    words = ["sh", "1.30", "010", "1e3", "on", "No", "True", "2025-01-31", "1:30"]
    more = f"control: yes\nkubernetes: {{minimum: 1.30}}\ncomponents: [{{name: a, command: [{', '.join(words)}]}}]"

    file = load(BASE + more).file

    assert (file.components[0].command, file.kubernetes.minimum, file.control) == (words, "1.30", True)


def test_paths_are_relative_to_whoever_gave_them(load, tmp_path):
    for name in ("first", "vendor/first", "vendor/second"):
        (tmp_path / name).touch()
    text = BASE + "settings: {a: {type: path, default: first}, b: {default: '${here}/b'}}\nupgrade: {a: second}"

    assert load(text).settings == {"a": f"{tmp_path}/vendor/first", "b": f"{tmp_path}/vendor/b"}
    assert load(text, a="first").settings["a"] == f"{tmp_path}/first"
    assert load(text).upgrade.settings["a"] == f"{tmp_path}/vendor/second"
    assert load(text, **{"upgrade.a": "first"}).upgrade.settings["a"] == f"{tmp_path}/first"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (None, "there is no file .*vendor/theirs.py"),
        ("import nothing_of_the_kind", "cannot load theirs.py:Theirs: ModuleNotFoundError"),
        ("class Thiers: pass", ".* has no class 'Theirs'; the nearest is 'Thiers'"),
        ("class Theirs: pass", "theirs.py:Theirs is not a subclass of conformance.dialects.api.Dialect"),
        (
            "from conformance.dialects.api import Dialect\nclass Theirs(Dialect): pass",
            "theirs.py:Theirs lacks attach, grant, limits, families",
        ),
    ],
    ids=["no-file", "import-error", "no-class", "not-a-dialect", "incomplete"],
)
def test_a_dialect_file_with_a_mistake(load, source, said):
    if source:
        Path("vendor/theirs.py").write_text(source)
    with pytest.raises(UsageError, match=f"theirs.yaml: dialect: {said}"):
        load(BASE.replace("stock", "theirs.py:Theirs"))


def test_the_published_schema_is_current():
    published = (DOCS / "schemas" / "target.schema.json").read_text()
    assert published == json_schema.render(), json_schema.__doc__


def test_the_schema_accepts_the_shipped_targets_and_no_unknown_key():
    validator = jsonschema.Draft202012Validator(json.loads(json_schema.render()))
    for text in [BASE, *(path.read_text() for path in shipped_targets().values())]:
        validator.validate(yaml.safe_load(text))
    assert not validator.is_valid(yaml.safe_load(BASE + "component: []"))


@pytest.mark.parametrize("name", shipped_targets())
def test_a_shipped_target_goes_by_its_files_name(name):
    assert read_target_file(name)[1].name == name
