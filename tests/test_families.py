"""A family of devices is data: ours, and one that a file brings."""

import ast
import json
from pathlib import Path
from typing import get_args

import pytest
from stories import NODE, Trial
from written_runs import CASE, edit, overcommits, report_in

from conformance.audit.judge import judge
from conformance.catalogue import finding
from conformance.devices.families import SHIPPED
from conformance.devices.fit import placements, pod_fits
from conformance.devices.shapes import amount, shape_of
from conformance.files import bundled, families
from conformance.model.grant import Part
from conformance.model.share import Container, Devices, Mig, Share, Vgpu
from conformance.model.verdict import Breach

PAIRS = """\
description: Chips that go alone or in pairs.
counters: [{kind: sharers}]
shape: counts
sets: [[0], [1], [2], [3], [0, 1], [2, 3]]
device_id: npu{index}
hardware:
  one-npu: {model: N1, devices: 1}
  four-npus: {model: N1, devices: 4}
nodes: {one: one-npu, several: four-npus, many: four-npus}
"""
TEMPLATES = """\
counters: [{kind: memory}, {kind: compute}, {kind: sharers}]
shape: amounts
templates: [12288, 3072, 6144]
mode: one-size
hardware: {chip: {model: P1, devices: 1, memory: 21527, split: 7}}
nodes: {one: chip, several: 2xchip, many: 4xchip}
"""
TARGET = """\
schema_version: 1
name: acme
identity: {organization: Acme, project: acme, version: 1.0.0}
dialect: stock
families: [npu]
scheduler_name: acme
kube_scheduler: {}
"""
RUN = ("--target", "acme.yaml", "--family", "npu.yaml")


def forget():
    families._added.clear()
    bundled.hardware.cache_clear()
    finding.bodies_in.cache_clear()


@pytest.fixture
def write(tmp_path):
    def written(text, name="npu.yaml"):
        (tmp_path / "acme.yaml").write_text(TARGET)
        (tmp_path / name).write_text(text)
        forget()
        return tmp_path / name

    yield written
    forget()


def lines_that_know_a_family(file):
    shares = {kind.__name__ for kind in get_args(Share)}
    for node in ast.walk(ast.parse(file.read_text())):
        match node:
            case ast.Constant(str(text)) if text in SHIPPED:
                yield node.lineno
            case ast.Call(ast.Name("isinstance" | "issubclass"), [_, tested]) | ast.MatchClass(tested):
                if shares & {each.id for each in ast.walk(tested) if isinstance(each, ast.Name)}:
                    yield node.lineno


def test_at_most_15_lines_of_the_core_name_a_family_or_test_the_class_of_a_share():
    apart = [bundled.PACKAGE / name for name in ("devices", "dialects", "reference")]
    core = [file for file in bundled.PACKAGE.rglob("*.py") if not any(map(file.is_relative_to, apart))]

    lines = {f"{file}:{line}" for file in core for line in lines_that_know_a_family(file)}

    assert 0 < len(lines) <= 15, sorted(lines)


def test_each_file_of_ours_is_a_family_whose_nodes_exist(suite):
    listed = {entry["name"]: entry["traits"] for entry in json.loads(suite("list", "families", "--json").stdout)}

    assert listed == {"neuron": ["cores", "sets"], "vgpu": ["amounts"], "mig": ["placements"], "gpu": ["counts"]}
    assert listed.keys() == {file.stem for file in (bundled.FIXTURES / "families").iterdir()}


def test_a_family_from_a_file_is_planned_judged_and_then_verified_without_the_file(suite, write):
    file = write(PAIRS)
    assert suite.run("out", *RUN).status == 0
    report = report_in("out")
    ran = {result["case"] for result in report["results"]}
    assert {"completed-pod-release", "several-devices"} <= ran
    assert not {"memory-limit", "slices-overlap", "cores-against-devices"} & ran
    assert report["hardware"] == {"one-npu": "1 x N1 with 1 slot", "four-npus": "4 x N1 with 1 slot"}
    assert " --family " in report["results"][0]["command"].partition(" --case ")[0]

    # Written stories all have the same pods, which no real trials have.
    for history in Path("out").glob("trials/*/history.jsonl"):
        history.write_text(history.read_text().replace('"uid": "', f'"uid": "{history.parent.name}/'))
    file.unlink()
    forget()
    said = suite("verify", "out")

    assert said.status == 0, said
    assert "npu: scheduler conformant" in said.stdout and "npu is not a family of the suite" in said.stdout


def test_verify_demands_the_cases_that_the_traits_of_such_a_family_call_for(suite, write):
    write(PAIRS)
    suite.run("one", *RUN, "--case", CASE, stories={CASE: overcommits})
    suite.run("all", *RUN)
    forget()

    assert report_in("one")["results"][0]["violations"][0]["kind"] == "overcommit"
    assert "required cases are missing" in suite("verify", "one").stdout
    edit("all", lambda report: report["target"]["traits"].update(npu=["counts"]))
    assert "gives the family npu other traits" in suite("verify", "all").stdout


def test_verify_refuses_a_history_with_other_rules_for_a_family_of_ours(suite):
    suite.run("out", "--case", CASE, "--family", "gpu")
    (history,) = Path("out").glob("trials/*/history.jsonl")
    history.write_text(history.read_text().replace('"mode": "any"', '"mode": "one-size"'))

    assert "has other rules for the family gpu" in suite("verify", "out").stdout


@pytest.mark.parametrize(("given", "kinds"), [((2, 3), []), ((1, 2), [Breach.ILLEGAL_LAYOUT])])
def test_the_audit_holds_a_container_to_the_listed_sets(write, given, kinds):
    families.add(write(PAIRS))
    story = Trial("four-npus")
    story.run("pair", Devices(2), *(Part(f"npu{index}") for index in given))

    assert [violation.kind for violation in judge(story.events).violations] == kinds


def test_an_amount_is_charged_its_template_and_a_chip_has_one_size_at_a_time(write):
    families.add(write(TEMPLATES))
    chip = bundled.hardware("chip", NODE)
    charged = [amount(Vgpu(memory), chip) for memory in (1, 3072, 3073, 12289)]
    small = next(placements(Vgpu(1000), chip, [], must=True))

    assert charged == [3072, 3072, 6144, 21527]
    assert [pod_fits([Container(Vgpu(size))], chip, small, must=False) for size in (3000, 4000)] == [True, False]
    assert shape_of(chip).of_its_size(Vgpu(1000), small, 1)
    assert not shape_of(chip).of_its_size(Vgpu(1000), (Part(small[0].device, memory=1000),), 1)


@pytest.mark.parametrize(("name", "pods"), [("t4-whole", 1), ("t4-sliced", 3), ("2xt4-sliced", 6)])
def test_time_slicing_is_a_count(name, pods):
    node, one = bundled.hardware(name), Container(Devices(1))

    assert pod_fits([one] * pods, node, [], must=True)
    assert not pod_fits([one] * (pods + 1), node, [], must=False)


@pytest.mark.parametrize("share", [Vgpu(1), Mig("1g.6gb")])
def test_a_share_of_another_shape_fits_nowhere(share):
    assert not pod_fits([Container(share)], bundled.hardware("t4-whole"), [], must=False)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("shape: counts", "shape: count", "shape: 'count' is not valid; the nearest is 'counts'"),
        ("shape: counts", "shape: cores", "counters: the shape cores needs one of the kind positions"),
        (
            "sharers}",
            "sharers}, {kind: memory}",
            "counters: the shape counts charges nothing to one of the kind memory",
        ),
        ("sharers}", "sharers, capacity: 2}", "counters[0]: capacity: means nothing"),
        ("[2, 3]]", "[2, 2]]", "sets: should be any, neighbours, or"),
        ("[0], [1], [2], [3], ", "", "sets: has no set of one device"),
        ("npu{index}", "npu{0.x}", "device_id: should have {index}"),
        ("description", "templates: [1]\ndescription", "templates: means nothing for the shape counts"),
        ("description", "descripton", "descripton: unknown key; the nearest is 'description'"),
        ("devices: 4", "devices: 4, units: 2", "hardware.four-npus: units: means nothing for the family npu"),
        ("  four-npus:", "  t4: {model: N1, devices: 1}\n  four-npus:", "hardware.t4: other hardware has that name"),
        (", many: four-npus", "", "nodes.many: is required"),
        ("many: four-npus", "many: 4xt4", "nodes.many: 4xt4 is of the family vgpu"),
        ("many: four-npus", "many: four-npu", "nodes.many: there is no hardware 'four-npu'"),
        ("several: four-npus", "several: one-npu", "nodes.several: one-npu has 1 devices"),
    ],
)
def test_a_mistake_in_the_file_is_named(suite, write, right, wrong, said):
    write(PAIRS.replace(right, wrong))

    for outcome in (suite.run("out", *RUN), suite("list", "families", "--family", "npu.yaml")):
        assert outcome.status == 2 and f"npu.yaml: {said}" in " ".join(outcome.stderr.split()), outcome


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--family", "gpus"], "--family gpus: there is no family 'gpus'; the nearest is 'gpu'"),
        (["--family", "./gpu.yaml"], "the name 'gpu' is taken"),
        (["--family", "My_NPU.yaml"], "a family is named as its file is"),
        (["--family", "lost.yaml"], "lost.yaml: No such file"),
        (["--target", "acme.yaml"], "--family FILE brings another"),
    ],
)
def test_a_family_that_cannot_be_had_is_a_usage_error(suite, write, arguments, said):
    for name in ("gpu.yaml", "My_NPU.yaml"):
        write(PAIRS, name)

    outcome = suite.run("out", *arguments)

    assert outcome.status == 2 and said in " ".join(outcome.stderr.split()), outcome


@pytest.mark.parametrize("asked", [["--family", "vgpu", "--family", "mig"], ["--known-failures", "known.yaml"]])
def test_whoever_names_the_family_that_a_target_has_left_is_told_of_the_new_one(suite, asked):
    entry = {"case": "node-added", "family": "vgpu", "kind": "starved"}
    Path("known.yaml").write_text(json.dumps({"schema_version": 1, "failures": [entry]}))

    outcome = suite.run("out", "--target=nvidia", "--set=plugin=true", "--set=version=v0.18.0", *asked)

    assert outcome.status == 2 and "nvidia is now judged on the family gpu" in " ".join(outcome.stderr.split())


@pytest.mark.parametrize("card", ["l40s", "h100-80gb"])
def test_a_card_of_another_family_can_be_run_whole(suite, card):
    suite.run("out", "--case", CASE, "--hardware", card, "--family", "gpu")

    ((name, described),) = report_in("out")["hardware"].items()
    assert name == f"{card}-whole" and described.endswith("with 1 slot")


def test_a_rerun_has_the_file_of_the_family_and_refuses_an_edited_one(suite, write):
    write(PAIRS)
    suite.run("out", *RUN, "--case", CASE, stories={CASE: overcommits})
    forget()
    assert suite("run", "--failed=out").status == 1
    write(PAIRS.replace("[0, 1], [2, 3]", "[0, 1], [1, 2], [2, 3]"))
    assert "--family: it has changed" in suite("run", "--failed=out").stderr
