"""Verdicts from real clusters: the reference passes, its mutants fail, and Kubernetes itself is not blamed."""

import json
import os
import re
import shlex
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conformance.files.documents import read_yaml

pytestmark = pytest.mark.cluster

FOUNDING_MUTANTS = {
    "releases-on-delete-only",
    "trusts-node-annotations",
    "never-takes-node-back",
    "webhook-fails-open",
    "ignores-split-count",
    "keeps-first-split-count",
    "teardown-not-idempotent",
    "rewrites-record-after-bind",
    "chooses-afresh-on-filter",
}
SHARES = 40


def each(flag, values):
    return [word for value in values for word in (flag, value)]


FIRST_THREE = each("--family", ["neuron", "vgpu", "mig"])
"""For time's sake. `stock` and the share of the mutants run on `gpu`."""


def test_the_reference_passes_the_founding_cases(conformance):
    outcome = conformance("run", "--case", "founding", *FIRST_THREE)

    assert outcome.status == 0, outcome
    assert list(outcome.verdicts.values()) == ["pass"] * 30
    assert "required cases are missing" in (said := conformance("verify", outcome.out).stdout)
    assert "trials/" not in said, said
    assert len(ElementTree.parse(outcome.out / "junit.xml").findall(".//testcase")) == 30
    allure = [json.loads(file.read_text()) for file in (outcome.out / "allure-results").glob("*-result.json")]
    assert len(allure) == 30
    for result in allure:
        assert result["steps"] and result["description"] and result["links"][0]["url"].startswith("https://")
        assert "history.jsonl" in [attachment["name"] for attachment in result["attachments"]]


@pytest.mark.parametrize("version", ["1.29", "1.31"])
def test_older_kubernetes(conformance, version):
    outcome = conformance(
        "run", "--kubernetes", version, "--case", "completed-pod-release/succeeded", "--family=gpu", "--family=mig"
    )

    assert outcome.status == 0, outcome
    assert outcome.report["kubernetes"].startswith(f"v{version}.")


def test_each_founding_mutant_fails_its_case_and_the_message_names_pod_and_device(conformance):
    named_twice = [*FOUNDING_MUTANTS, "ignores-split-count"]
    outcome = conformance("mutants", "--case", "founding", *FIRST_THREE, *each("--mutant", named_twice))

    assert outcome.status == 0, outcome
    results = outcome.report["results"]
    assert {result["mutant"] for result in results} == FOUNDING_MUTANTS
    for result in results:
        assert result["verdict"] == "fail" and result["requirement"]
        assert re.search(r"\bpod \S+", result["message"]) and re.search(r"neuron\d|GPU-node-", result["message"]), (
            result
        )


def test_a_mutant_exits_1_with_the_kubelets_own_rejection(conformance):
    outcome = conformance(
        "run", "--set", "mutant=ignores-split-count", "--case", "split-count-exhaustion/new-node", "--family=vgpu"
    )

    assert outcome.status == 1, outcome
    assert "UnexpectedAdmissionError" in outcome.stdout and "Requested: 1, Available: 0" in outcome.stdout
    assert "A pod waits unbound when a card has no slot left" in outcome.stdout
    (events,) = outcome.out.glob("trials/*/events.log")
    assert "fourth kubelet UnexpectedAdmissionError" in events.read_text()


def test_a_share_of_the_other_mutants_fail_their_cases_which_the_reference_passes(conformance):
    """All of them would take too long, so the share changes daily. CONFORMANCE_MUTANT_SHARE picks one."""
    share = int(os.environ.get("CONFORMANCE_MUTANT_SHARE", date.today().toordinal())) % SHARES
    mutants = json.loads(conformance("list", "mutants", "--json").stdout)
    others = [m for m in mutants if m["name"] not in FOUNDING_MUTANTS and m["proofs"][0]["case"] != "large-cluster"]
    chosen = others[share::SHARES]

    mutated = conformance("mutants", *each("--mutant", [mutant["name"] for mutant in chosen]))
    assert mutated.status == 0, (share, mutated)

    first = chosen[0]["proofs"][0]
    right = conformance(
        "run", *each("--case", [mutant["proofs"][0]["case"] for mutant in chosen]), "--family", first["family"]
    )
    assert right.status == 0, (share, right)


@pytest.mark.parametrize(("target", "cards"), [("stock", "gpu"), ("dra", "vgpu")])
def test_kubernetes_itself_passes(conformance, target, cards):
    cases = ["completed-pod-release/succeeded", "node-reboot/target-down", "split-count-exhaustion/new-node"]
    outcome = conformance(
        "run", "--target", target, *each("--case", cases), *each("--family", ["neuron", cards, "mig"])
    )

    assert outcome.status == 0, outcome
    assert list(outcome.verdicts.values()) == ["pass"] * 7


def test_the_printed_steps_of_a_failed_churn_are_a_case_that_fails_too(conformance, tmp_path):
    mutant = ["--set", "mutant=ignores-memory", "--family", "vgpu"]
    (result,) = conformance("run", *mutant, "--case", "churn").report["results"]
    assert result["verdict"] == "fail"
    head = 'from conformance import *\n@case("replay")\ndef test_replay(lab):\n    """It fails again."""\n'
    (tmp_path / "test_replay.py").write_text(head + "".join(f"    {line}\n" for line in result["script"]))

    (replayed,) = conformance("run", *mutant, "--cases", "test_replay.py", "--case", "replay").report["results"]

    assert replayed["violations"][0]["kind"] == result["violations"][0]["kind"] == "overcommit"


def test_explore_finds_the_teardown_race_and_its_command_repeats_it(conformance):
    outcome = conformance("explore", "--set", "mutant=teardown-not-idempotent", "--family", "mig", "--budget", "100")

    assert outcome.status == 1, outcome
    found = next(result for result in outcome.report["results"] if result["verdict"] == "fail")
    assert found["point"].startswith("refuse:agent-node-a:PATCH:nodes:")
    assert f'steps.FaultAt("{found["point"]}")' in "".join(found["script"])
    assert conformance(*shlex.split(found["command"])[1:]).status == 1


def test_a_partial_gang_is_not_judged_where_the_rollback_is_slower_than_the_lab(conformance, tmp_path):
    fields = read_yaml(Path(__file__).parent.parent / "fixtures/targets/reference.yaml")
    del fields["pods"]
    fields |= {"name": "slow", "batch": {"dialect": "reference", "slow_rollback": "its timer"}}
    (tmp_path / "slow.yaml").write_text(json.dumps(fields))

    outcome = conformance(
        "run", "--target=slow.yaml", "--set=mutant=ignores-gangs", "--case=gang-waits/not-all-created", "--family=vgpu"
    )

    [result] = outcome.report["results"]
    assert result["verdict"] == "unsupported", outcome
    assert "does not wait for its timer" in result["message"]
