"""The numbered catalogues: their manifests, their outlines, and the status that they give."""

import hashlib
import runpy
from pathlib import Path

import pytest
from stored_runs import unpack
from written_runs import ONE

from conformance.catalogue import drafting, manifest
from conformance.catalogue.drafting import draft, outlines_in
from conformance.catalogue.manifest import CATALOGUE, numbered
from conformance.catalogue.outline import first_missing, outline_of
from conformance.files.documents import read_manifests
from conformance.model import history as h
from conformance.model.acts import Act, Mark, Verb
from conformance.model.share import Container, Vgpu
from conformance.model.verdict import Verdict
from conformance.report.certify.status import summarize
from conformance.report.folder import read_run
from conformance.report.model import Result, TargetSummary

SCRIPT = Path(__file__).parent.parent / "scripts" / "catalogue.py"


@pytest.mark.parametrize("number", range(1, manifest.CLOSED + 1))
def test_a_closed_manifest_never_changes(number):
    digest = hashlib.sha256((manifest.MANIFESTS / f"{number}.yaml").read_text().encode()).hexdigest()
    assert digest[:16] == {1: "6e57e36e7c0216ff", 2: "2b573bad94388ed8"}[number]


def test_the_script_leaves_a_closed_catalogue_and_opens_the_next(tmp_path, monkeypatch, capsys):
    closed = (manifest.MANIFESTS / f"{manifest.CLOSED}.yaml").read_text()
    (tmp_path / f"{manifest.CLOSED}.yaml").write_text(closed)
    outlines = outlines_in(numbered(manifest.CLOSED))
    monkeypatch.setattr(manifest, "MANIFESTS", tmp_path)
    monkeypatch.setattr("sys.argv", ["catalogue.py"])

    monkeypatch.setattr(manifest, "CATALOGUE", manifest.CLOSED)
    with pytest.raises(SystemExit):
        runpy.run_path(str(SCRIPT), run_name="__main__")
    assert f"catalogue {manifest.CLOSED} is closed" in capsys.readouterr().err

    for module in (manifest, drafting):
        monkeypatch.setattr(module, "CATALOGUE", manifest.CLOSED + 1)
    runpy.run_path(str(SCRIPT), run_name="__main__")
    opened = manifest.Catalogue.model_validate(read_manifests(tmp_path / f"{manifest.CLOSED + 1}.yaml")[0])
    assert (opened.number, outlines_in(opened)) == (manifest.CLOSED + 1, outlines_in(draft(outlines)))
    assert (tmp_path / f"{manifest.CLOSED}.yaml").read_text() == closed


def test_catalogue_1_goes_by_its_hash_and_has_every_outline():
    assert manifest.find("974e1e29614e") is numbered(1)
    assert len(outlines_in(numbered(1))) == sum(len(entry.hardware) for entry in numbered(1).entries) == 218


def test_the_newest_manifest_has_the_meaning_of_the_cases():
    text = {"entries": {"__all__": {"requirement", "topic"}}, "symptoms": {"__all__": {"description"}}}
    due = draft(outlines_in(numbered()))
    assert numbered().model_dump(exclude=text) == due.model_dump(exclude=text), "run: python scripts/catalogue.py"


@pytest.mark.parametrize("number", range(2, CATALOGUE + 1))
def test_a_catalogue_only_appends(number):
    earlier, later = numbered(number - 1), numbered(number)
    assert earlier.deadlines.keys() <= later.deadlines.keys()
    for name, was in earlier.cases.items():
        now = later.cases[name]
        assert was.families.keys() <= now.families.keys(), name
        assert now.revision >= was.revision, name
        if now.features != was.features or not was.families.items() <= now.families.items():
            assert now.revision > was.revision, f"{name} has other features or hardware, and so another meaning"


def test_a_new_revision_loses_its_outline():
    entry = numbered().entries[0]
    outlines = {
        (entry.name, entry.revision, "vgpu"): (Mark(name="kept"),),
        (entry.name, entry.revision - 1, "mig"): (Mark(name="stale"),),
    }
    assert draft(outlines).entries[0].outlines == {"vgpu": (Mark(name="kept"),)}


def test_an_outline_from_one_target_holds_for_another(suite):
    unpack("dra", "hami")
    observed = runpy.run_path(str(SCRIPT))["observed"]
    outlines, hami = observed([read_run(Path("dra"))]), read_run(Path("hami"))
    passed = [r for r in hami.report.results if r.verdict is Verdict.PASS]
    assert len(passed) == 7
    for result in passed:
        assert len(outline := outlines[result.name, 1, "vgpu"]) >= 4
        assert first_missing(outline, hami.history(result.evidence)) is None


def test_an_outline_leaves_out_what_a_target_may_choose():
    def history(*steps):
        return [h.CaseBegan(), *steps, h.ProbeBegan(), Act(Verb.PROBE)]

    kill, cordon = Act(Verb("kill-target")), Act(Verb("cordon"), node="node-a")
    one = history(*(Act(Verb.SUBMIT, name, containers=(Container(Vgpu(1)),)) for name in ("a-0", "a-1")), kill, cordon)
    other = history(Act(Verb.SUBMIT, "a-0", containers=(Container(Vgpu(9)),)), Act(Verb.DELETE, "a-0"), cordon)
    submitted = Mark(act=Verb.SUBMIT, name="a-N")
    assert outline_of([one]) == (submitted, Mark.of(kill), Mark(act=Verb("cordon"), node="node-a"))
    assert outline_of([one, other]) == (submitted, Mark.of(cordon))
    assert first_missing(outline_of([one]), other) == Mark.of(kill)
    assert first_missing((Mark.of(cordon), submitted), one) == submitted


def status_of(entries, verdicts, claimed):
    template = numbered().entries[0].model_dump()
    made = [template | {"name": name} | fields for name, fields in entries.items()]
    catalogue = manifest.Catalogue.model_validate(numbered().model_dump() | {"entries": made})
    identity = dict.fromkeys(["name", "organization", "project", "version"], "1")
    target = TargetSummary(**identity, claimed_by="vendor", features={"vgpu": claimed})
    common = {"variant": "default", "family": "vgpu", "seconds": 1, "requirement": "", "level": "core", "hardware": ""}
    results = [Result(case=name, verdict=verdict, **common) for name, verdict in verdicts.items()]
    summary = summarize("vgpu", results, catalogue, target, {"devices": "emulated"})
    return summary.conclusion.removesuffix("; devices not tested"), summary.features_passed


def test_a_provisional_case_is_not_required():
    entries = {"a": {}, "b": {"provisional": True}, "c": {"provisional": True, "features": ["quota"]}}
    assert status_of(entries, {"a": "pass", "b": "fail", "c": "pass"}, ["quota"]) == ("scheduler conformant", [])
    assert status_of(entries, {"a": "fail"}, [])[0] == "scheduler not conformant: 1 of 1 required cases failed"


def test_a_case_of_two_features_is_required_only_where_both_are_claimed():
    entries = {"a": {"features": ["quota"]}, "b": {"features": ["quota", "sidecars"]}}
    assert status_of(entries, {"a": "pass", "b": "unsupported"}, ["quota"]) == ("scheduler conformant", ["quota"])
    both = status_of(entries, {"a": "pass", "b": "fail"}, ["quota", "sidecars"])
    assert both == ("scheduler not conformant: 1 of 2 required cases failed", [])


def test_a_run_names_its_catalogue(suite):
    suite.run("out", *ONE)
    assert read_run(Path("out")).report.catalogue_version == str(CATALOGUE)
    assert f"with catalogue {CATALOGUE}" in suite("verify", "out").stdout
