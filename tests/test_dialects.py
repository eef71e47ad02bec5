"""What the dialects and the shipped target files say of their products, with no cluster."""

import pytest

from conformance.dialects.api import Context, Dialect, UsageError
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


def test_a_dialect_that_overrides_dress_still_mutates_pods():
    class Released(Dialect):
        limits = attach = grant = None

        def dress(self, pod, containers, hardware):
            pod["dressed"] = True
            return [*super().dress(pod, containers, hardware), {"kind": "ConfigMap"}]

    pod = {}
    assert Released(CONTEXT).mutate_pod(pod, [], None) == [{"kind": "ConfigMap"}]
    assert pod == {"dressed": True}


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
