"""An installed package brings targets, hardware and cases."""

import json
import os
import sys

import pytest
from written_runs import starves

from conformance.catalogue import finding
from conformance.files import bundled, vendors
from conformance.model.errors import UsageError

CARD = "family: vgpu\nmodel: Acme X1\ndevices: 2\nmemory: 8192\nsplit: 4\n"
MIG = "family: mig\nmodel: M\ndevices: 1\nmemory: 8\nunits: 4\nprofiles: [{name: p, compute: 1, size: 2, starts: [0]}]"
TARGET = (bundled.FIXTURES / "targets" / "reference.yaml").read_text().replace("name: reference", "name: acme", 1)
CASES = '''
from conformance import case

@case("acme-runs", on="acme-x1")
def test_runs(lab):
    """A pod runs."""
    lab.run()
'''
FILES = {
    "acme/__init__.py": "from pathlib import Path\nTARGET = Path(__file__).with_name('target.yaml')\nODD = 7\n",
    "acme/target.yaml": TARGET,
    "acme/hardware/acme-x1.yaml": CARD,
    "acme/cases/test_acme.py": CASES,
    "acme_suite-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme-suite\nVersion: 1.0\n",
}
ENTRIES = {"targets": "acme = acme:TARGET", "hardware": "cards = acme.hardware", "cases": "acme = acme.cases"}


@pytest.fixture
def install(tmp_path, monkeypatch):
    def forget():
        vendors.brought.cache_clear()
        bundled.hardware.cache_clear()
        finding.bodies_in.cache_clear()
        for name in [name for name in sys.modules if name.partition(".")[0] == "acme"]:
            del sys.modules[name]

    def installed(files=(), **entries):
        points = "".join(f"[conformance.{group}]\n{entry}\n" for group, entry in (ENTRIES | entries).items())
        for name, text in (FILES | dict(files) | {"acme_suite-1.0.dist-info/entry_points.txt": points}).items():
            (path := tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        monkeypatch.syspath_prepend(tmp_path / "site")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
        forget()

    yield installed
    forget()


@pytest.mark.parametrize(("what", "name"), [("targets", "acme"), ("hardware", "acme-x1"), ("cases", "acme-runs")])
def test_list_shows_them_with_their_package(suite, install, what, name):
    install()
    listed = json.loads(suite("list", what, "--json").stdout)
    assert {entry["name"]: entry["package"] for entry in listed if entry["package"]} == {name: "acme-suite"}
    assert f"{name}\n  from the package acme-suite" in suite("list", what).stdout


def test_a_package_brings_a_family_on_which_our_cases_run(suite, install):
    family = "counters: [{kind: sharers}]\nshape: counts\nhardware: {n1: {model: N1, devices: 1}}\n"
    family += "nodes: {one: n1, several: 2xn1, many: 4xn1}\n"
    install({"acme/families/npu.yaml": family}, families="chips = acme.families")

    listed = {entry["name"]: entry["package"] for entry in json.loads(suite("list", "families", "--json").stdout)}
    assert listed["npu"] == "acme-suite"
    assert finding.named(finding.catalogue(), "several-devices")[0].families["npu"] == "2xn1"


def test_a_failed_case_of_theirs_is_reported_and_changes_no_status(suite, install, tmp_path):
    shipped = finding.catalogue()
    install()

    assert suite.run("out", "--target=acme", "--family=vgpu", stories={"acme-runs": starves}).status == 1

    report = json.loads((tmp_path / "out/report.json").read_text())
    assert [result["case"] for result in report["results"] if result["verdict"] == "fail"] == ["acme-runs"]
    assert report["families"]["vgpu"]["standing"] == "conformant"
    assert report["hardware"]["acme-x1"].startswith("2 x Acme X1")
    assert finding.catalogue() == shipped


@pytest.mark.parametrize(
    ("files", "entries", "words"),
    [
        ({}, {"targets": "hami = acme:TARGET"}, "target.yaml: the name 'hami' in conformance.targets is taken"),
        ({"acme/hardware/t4.yaml": CARD}, {}, "t4.yaml: the name 't4' in conformance.hardware is taken"),
        ({"acme/cases/test_acme.py": CASES.replace("acme-runs", "turnover")}, {}, "id: 'turnover' is taken"),
        ({"acme/cases/test_more.py": CASES}, {}, "test_more.py: two cases are named acme-runs"),
        ({"acme/cases/test_acme.py": CASES.replace("on=", "founding=True, on=")}, {}, "acme-runs: founding:"),
        ({"acme/cases/test_acme.py": "import nowhere"}, {}, "test_acme.py: cannot load its cases"),
        ({"acme/cases/test_acme.py": CASES.replace("x1", "x2")}, {}, "test_acme.py: there is no hardware 'acme-x2'"),
        ({"acme/target.yaml": TARGET.replace("name: acme", "name: hami", 1)}, {}, "target.yaml: name: 'hami' is not"),
        ({"acme/target.yaml": TARGET + "\nperiood: 1"}, {}, "target.yaml: periood: unknown key"),
        ({}, {"cases": "a = acme.none"}, "`a = acme.none` in conformance.cases: cannot load it: ModuleNotFound"),
        ({}, {"targets": "acme = acme:ODD"}, "expected a module, a package or an absolute path, not 7"),
        ({}, {"hardware": "a = acme.cases"}, "cases holds no *.yaml"),
        ({"acme/hardware/acme-x1.yaml": CARD.replace("8192", "8Gi")}, {}, "acme-x1.yaml: memory: should be a valid"),
    ],
)
def test_a_mistake_names_its_package(suite, install, files, entries, words):
    install(files, **entries)
    said = suite.run("out", "--target=acme")
    assert (said.status, said.stderr.count("the package acme-suite: ")) == (2, 1), said
    assert words in " ".join(said.stderr.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CARD.replace("split: 4", ""), "split: is required for the family vgpu"),
        (CARD.replace("devices: 2", "devices: 0"), "devices: should be a number from 1 to 1024"),
        (CARD + "units: 2", "units: means nothing for the family vgpu"),
        (CARD + "schema_version: 2", "schema_version: this release reads version 1"),
        (MIG.replace("[0]", "[0, 3]"), "profiles[0].starts: a size of 2 at 3 ends beyond the 4 units"),
        ("family: neuron\nmodel: N\ndevices: 2\nunits: 2\ngroups: [1, 4]", "groups[1]: 4 is more than the 2 devices"),
        ("", "expected a mapping"),
    ],
)
def test_a_bad_hardware_file(install, text, words):
    install({"acme/hardware/acme-x1.yaml": text})
    with pytest.raises(UsageError) as raised:
        bundled.hardware("acme-x1")
    assert f"acme-x1.yaml: {words}" in str(raised.value)


def test_a_broken_package_does_not_touch_the_catalogue(install):
    install({"acme/__init__.py": "raise RuntimeError", "acme/hardware/t4.yaml": CARD})
    assert bundled.hardware("t4").model == "Tesla T4"
    assert finding.catalogue()


@pytest.mark.cluster
def test_a_worker_sees_them(conformance, install):
    install()
    outcome = conformance("run", "--target=acme", "--case=acme-runs")
    assert outcome.verdicts == {("acme-runs", "default", "vgpu"): "pass"}, outcome
