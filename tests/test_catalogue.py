"""The catalogue as a whole, with no cluster."""

import json
import re
import runpy
from pathlib import Path

import pytest

from conformance.catalogue.finding import case_files, catalogue
from conformance.model.features import FEATURES
from conformance.model.verdict import Breach
from conformance.reference.registry import Mutant
from conformance.targets.spec.loading import choices, load_target, shipped_targets

ROOT = Path(__file__).parent.parent
REFERENCES = ("reference", "reference-plugin")


@pytest.fixture(scope="module")
def mutants():
    return [mutant for name in REFERENCES for mutant in choices(load_target(name, {}), "mutant")]


def test_the_page_of_cases_is_current():
    page = runpy.run_path(ROOT / "scripts" / "cases_page.py")["page"]()
    assert (ROOT / "docs" / "cases.md").read_text() == page, "run: python scripts/cases_page.py > docs/cases.md"


def test_every_trial_is_failed_by_a_mutant_and_every_proof_names_a_trial(mutants):
    proved = {(proof["case"], proof["family"]) for mutant in mutants for proof in mutant["proofs"]}
    assert proved == {(case.name, family) for case in catalogue() for family in case.families}


def test_every_mutant_states_its_bug_and_the_kind_of_violation_once_for_each_trial(mutants):
    for mutant in mutants:
        assert mutant["proofs"] and mutant["description"], mutant["name"]
        trials = [(proof["case"], proof["family"]) for proof in mutant["proofs"]]
        assert len(trials) == len(set(trials)), mutant["name"]
        for proof in mutant["proofs"]:
            assert {proof["kind"], *proof.get("other_kinds", ())} <= set(Breach), mutant["name"]


def test_a_proof_is_listed_for_each_of_its_families_with_one_kind():
    described = Mutant("name", "bug", ("case/variant vgpu=overcommit neuron,mig=rejected|starved",)).describe()

    assert described["cases"] == ["case"]
    assert described["proofs"] == [
        {"case": "case/variant", "family": "vgpu", "kind": "overcommit"},
        {"case": "case/variant", "family": "neuron", "kind": "rejected", "other_kinds": ["starved"]},
        {"case": "case/variant", "family": "mig", "kind": "rejected", "other_kinds": ["starved"]},
    ]


def test_every_feature_has_a_case_and_the_reference_claims_it():
    references = [load_target(name, {}).claiming("large-clusters") for name in REFERENCES]
    for case in catalogue():
        claims = [set(each.features(f)) for each in references for f in case.families if f in each.families]
        assert any(set(case.features) <= claimed for claimed in claims), case.name
    assert {feature for case in catalogue() for feature in case.features} == set(FEATURES)


def test_no_case_knows_a_target_or_sleeps():
    names = "|".join(shipped_targets().keys() - {"neuron"})
    for file in case_files():
        assert not re.findall(rf"[\"'](?:{names})[\"']|\bsleep\(|\._ops\b", file.read_text()), file


@pytest.mark.parametrize(
    ("what", "name"), [("cases", "node-reboot"), ("targets", "stock"), ("mutants", "starts-empty")]
)
def test_list_prints_objects_with_names(conformance, what, name):
    assert name in [entry["name"] for entry in json.loads(conformance("list", what, "--json").stdout)]
    assert name in conformance("list", what).stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "--case", "node-rebot"], "'node-reboot'"),
        (["run", "--set", "mutant=starts-emty"], "'starts-empty'"),
        (["run", "--case", "memory-limit", "--family", "mig"], "nothing to run"),
        (["run", "--point", "refuse"], "--point refuse"),
        (["run", "--target", "dra", "--kubernetes", "1.20"], "1.29"),
        (["mutants", "--mutant", "starts-emty"], "'starts-empty'"),
    ],
)
def test_a_mistake_exits_2_and_says_what_is_valid(conformance, arguments, said):
    outcome = conformance(*arguments)
    assert outcome.status == 2 and said in outcome.stderr, outcome
