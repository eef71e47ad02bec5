"""What the dialects and the shipped target files say of their products, with no cluster."""

import json
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import pytest

from conformance.dialects.api import CannotExpressError, Context, Mig, NeuronCores, UsageError
from conformance.dialects.api.registry import find_dialect
from conformance.dialects.dra import Dra
from conformance.dialects.dra.devices import claim_spec
from conformance.dialects.hami import Hami
from conformance.dialects.neuron import HamiNeuron, Neuron
from conformance.dialects.reference import Reference
from conformance.dialects.volcano import Volcano
from conformance.files import bundled
from conformance.targets.spec.loading import load_target

CONTEXT = Context(api=None, settings={}, pods_on=lambda node: [], guessed=lambda pods: None)
TARGET = """\
schema_version: 1
name: theirs
identity: {organization: Them, project: theirs, version: "1"}
families: [vgpu]
"""


def hami(version="v2.10.0", **settings):
    return load_target("hami", {"binary": "true", "version": version, **settings})


@pytest.fixture
def load(tmp_path):
    def loaded(text):
        (tmp_path / "theirs.yaml").write_text(TARGET + text)
        return load_target(str(tmp_path / "theirs.yaml"), {})

    return loaded


def test_a_dialect_whose_dress_would_be_ignored_is_refused(tmp_path):
    (tmp_path / "old.py").write_text("from conformance.dialects.stock import Stock\nclass Old(Stock):\n    dress = 1\n")
    with pytest.raises(UsageError, match="name it mutate_pod"):
        find_dialect("old.py:Old", tmp_path)


def test_the_expiry_is_the_longest_of_the_file_and_its_dialects(load):
    version = "settings: {version: {default: v2.9.0}}\n"
    assert load("dialect: stock").expiry == 0
    assert load("dialect: stock\nexpiry: 20").expiry == 20
    assert load(version + "dialect: hami\nexpiry: 20").expiry == 60
    assert load(version + "dialect: stock\nfamily_dialects: {vgpu: hami}").expiry == 60
    assert load(version + "dialect: hami\nexpiry: 90").expiry == 90


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("expiry = 301", "expiry: expected seconds from 0 to 300, not 301"),
        ("expiry = '60'", "expiry: expected seconds from 0 to 300, not '60'"),
        ("total_refusals = ('queue')", "total_refusals: expected a tuple"),
    ],
)
def test_a_dialect_with_a_wrong_constant_is_refused(load, tmp_path, line, said):
    (tmp_path / "d.py").write_text(f"from conformance.dialects.stock import Stock\nclass D(Stock):\n    {line}\n")
    with pytest.raises(UsageError, match=f"theirs.yaml: dialect: d.py:D: {said}"):
        load("dialect: d.py:D")


@pytest.mark.parametrize(
    ("settings", "case", "family", "named"),
    [
        ({}, "node-reboot/target-down", "vgpu", "failurePolicy: Ignore"),
        ({}, "node-reboot/target-down", "neuron", "failurePolicy: Ignore"),
        ({}, "node-reboot/target-up", "vgpu", None),
        ({"webhook_policy": "Fail"}, "node-reboot/target-down", "vgpu", None),
        ({}, "rejected-pod-release", "vgpu", "--node-lock-timeout"),
        ({"flags": "-v=4"}, "rejected-pod-release", "vgpu", "--node-lock-timeout"),
        ({}, "rejected-pod-release", "neuron", None),
        ({"flags": "-v=4 --node-lock-timeout=9s"}, "rejected-pod-release", "vgpu", None),
        ({"flags": "--node-lock-timeout 9s"}, "rejected-pod-release", "vgpu", None),
        ({"version": "v2.5.0"}, "rejected-pod-release", "vgpu", None),
    ],
)
def test_a_caveat_applies_only_under_its_setting(settings, case, family, named):
    caveats = hami(**settings).caveats(case, family)
    assert [named in caveat for caveat in caveats] == ([True] if named else [])


def test_a_caveat_on_a_case_covers_its_variants(load):
    target = load("dialect: stock\ncaveats: [{case: node-reboot, setting: a, text: With b it passes.}]")
    said = ["This verdict rests on the setting a. With b it passes."]
    assert target.caveats("node-reboot/target-up", "vgpu") == target.caveats("node-reboot", "vgpu") == said
    assert target.caveats("node-reboot-twice", "vgpu") == []


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ("when: {polcy: x}", r"caveats\[0\].when: there is no setting 'polcy'; the nearest is 'policy'"),
        ("unless: {polcy: x}", r"caveats\[0\].unless: there is no setting 'polcy'"),
        ("family: mig", r"caveats\[0\].family: mig is not among the families"),
    ],
)
def test_a_caveat_that_could_never_apply_is_refused(load, fields, said):
    caveats = f"caveats: [{{case: a, setting: b, text: c, {fields}}}]"
    with pytest.raises(UsageError, match=said):
        load(f"dialect: stock\nsettings: {{policy: {{default: x}}}}\n{caveats}")


A, B, FILLER = "GPU-a,NVIDIA,1000,10:", "GPU-b,NVIDIA,2000,0:", ",,0,0:"


def pod_of(names, resource, notes):
    """A name that starts with `gpu` asks for a device, and one that ends with `init` is an init container's."""
    containers = [
        {"name": name, "resources": {"limits": {resource: "1"} if name.startswith("gpu") else {}}}
        for name in names.split()
    ]
    spec = {
        "initContainers": [each for each in containers if each["name"].endswith("init")],
        "containers": [each for each in containers if not each["name"].endswith("init")],
    }
    return {"metadata": {"name": "p", "namespace": "n", "annotations": notes}, "spec": spec, "status": {}}


def silicon_of(hardware):
    return SimpleNamespace(hardware=bundled.hardware(hardware))


def devices_by_container(promise):
    return {name: [p.device for p in grant] for name, grant in zip(promise.containers, promise.grants, strict=True)}


@pytest.mark.parametrize(
    ("version", "containers", "record", "recorded"),
    [
        ("v2.5.0", "plain gpu x y z", f"{A};;{FILLER};{FILLER};{FILLER};", {"plain": ["GPU-a"]}),
        ("v2.5.0", "gpu plain gpu2", f"{A};{FILLER};{B};", {"gpu": ["GPU-a"], "gpu2": ["GPU-b"]}),
        ("v2.7.1", "plain gpu x y z", f";{A};;;;", {"gpu": ["GPU-a"]}),
        ("v2.7.1", "gpu", f"{A}{B};", {"gpu": ["GPU-a", "GPU-b"]}),
        ("v2.8.3", "init gpu", f"{A};", {"gpu": ["GPU-a"]}),
        ("v2.9.0", "init gpu", f";{A};", {"gpu": ["GPU-a"]}),
        ("v2.9.0", "gpu-init gpu", f"{A};{B};", {"gpu-init": ["GPU-a"], "gpu": ["GPU-b"]}),
        ("v2.10.0", "init gpu gpu2", f"{A};{B};", {"init": ["GPU-a"], "gpu": ["GPU-b"]}),
        ("v2.10.0", "gpu plain gpu2", f"{A};{B};", {"gpu": ["GPU-a"], "plain": ["GPU-b"]}),
        ("a-commit", "init gpu", f";{A};", {"gpu": ["GPU-a"]}),
        ("v2.7.1", "gpu plain", f";;{A};", {"slot 3": ["GPU-a"]}),
        ("v2.7.1", "plain", "non;sense", {}),
    ],
)
def test_a_slot_of_hamis_is_for_the_container_at_its_position(version, containers, record, recorded):
    pod = pod_of(containers, "nvidia.com/gpu", {"hami.io/vgpu-devices-allocated": record})
    promise = Hami(replace(CONTEXT, settings={"version": version})).promise(pod, silicon_of("t4"))
    assert devices_by_container(promise) == recorded


@pytest.mark.parametrize(
    ("containers", "record", "recorded"),
    [
        ("init plain gpu", A, {"gpu": ["GPU-a"]}),
        ("gpu plain gpu2", f"{A};{B}", {"gpu": ["GPU-a"], "gpu2": ["GPU-b"]}),
        ("gpu plain", f"{A};{B}", {"gpu": ["GPU-a"], "slot 2": ["GPU-b"]}),
    ],
)
def test_volcano_has_slots_only_for_containers_that_ask(containers, record, recorded):
    pod = pod_of(containers, "volcano.sh/vgpu-number", {"volcano.sh/vgpu-ids-new": record})
    assert devices_by_container(Volcano(CONTEXT).promise(pod, None)) == recorded


@pytest.mark.parametrize(("hardware", "resource"), [("t4", "nvidia.com/gpu"), ("a30", "nvidia.com/mig-1g.6gb")])
def test_the_references_record_names_the_containers_that_ask(hardware, resource):
    record = json.dumps({"containers": [[{"device": device, "units": []}] for device in "ab"]})
    pod = pod_of("gpu-init init plain gpu", resource, {"reference.conformance/record": record})
    promise = Reference(CONTEXT).promise(pod, silicon_of(hardware))
    assert devices_by_container(promise) == {"gpu-init": ["a"], "gpu": ["b"]}


def test_a_claim_is_promised_to_each_container_that_uses_it():
    pod = pod_of("gpu-init plain gpu", "unused", {})
    for container in (pod["spec"]["initContainers"][0], pod["spec"]["containers"][1]):
        container["resources"]["claims"] = [{"name": "shared"}]
    pod["status"]["resourceClaimStatuses"] = [{"name": "shared", "resourceClaimName": "made"}]
    claim = {"status": {"allocation": {"devices": {"results": [{"device": "x"}]}}}}
    dialect = Dra(replace(CONTEXT, api=SimpleNamespace(find=lambda path: claim)))
    assert devices_by_container(dialect.promise(pod, silicon_of("t4"))) == {"gpu-init": ["x"], "gpu": ["x"]}


def test_neurons_one_list_names_no_container():
    pod = pod_of("gpu plain gpu2", "aws.amazon.com/neuroncore", {"AWS_NEURON_IDS": "0,1"})
    promise = Neuron(CONTEXT).promise(pod, silicon_of("inf2.8xlarge"))
    assert (len(promise.grants), promise.containers) == (2, ())


@pytest.mark.parametrize("version", ["v2.4.0", "v2.6.1", "v2.10.0"])
def test_health_is_claimed_wherever_hamis_protocol_has_the_field(version):
    assert "device-health" in hami(version).features("vgpu")


@pytest.mark.parametrize("count", [0, 33])
def test_a_claim_cannot_ask_for_no_device_or_more_than_its_limit(count):
    with pytest.raises(CannotExpressError):
        claim_spec(Mig("1g.6gb", count=count), bundled.hardware("a30"))


@pytest.mark.parametrize(
    ("version", "askable"), [("v2.9.0", [1, 2, 3, 4]), ("v2.10.0", [1, 2, 4]), ("main", [1, 2, 4])]
)
def test_hami_is_not_asked_for_the_counts_of_cores_that_its_webhook_rules_out(version, askable):
    dialect, asked = HamiNeuron(replace(CONTEXT, settings={"version": version})), []
    for count in range(1, 5):
        with suppress(CannotExpressError):
            asked += dialect.limits(NeuronCores(count), bundled.hardware("inf2.24xlarge")).values()

    assert asked == askable
