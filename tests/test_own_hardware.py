"""`--hardware`, and a target's own measures, with no cluster."""

from pathlib import Path

import pytest
from stories import Trial
from written_runs import CASE, passes, report_in

from conformance import Container, Mig, Vgpu
from conformance.catalogue import finding
from conformance.devices.fit import pod_fits
from conformance.dialects.api import Part
from conformance.files import bundled
from conformance.model import history as h
from conformance.model.errors import CannotStageError
from conformance.model.share import Measures
from conformance.running import own_hardware
from conformance.targets.spec.loading import load_target

UNLIKE = """\
family: vgpu
split: 4
model: L40S
devices:
  - {count: 2, memory: 46068}
  - {model: L4, memory: 23034, numa: 1}
"""


def nodes(case, *given, family="vgpu"):
    [chosen] = finding.named(finding.catalogue(), case)
    return own_hardware.nodes_for(chosen, family, own_hardware.read(given, []))


@pytest.mark.parametrize("name", ["8xl40s", "8xL40S", "8\u00d7L40S"])
def test_a_node_is_named_by_its_cards(name):
    assert list(map(str, nodes(CASE, name))) == ["8 x L40S with 46068 MiB and 10 slots"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_cards_of_a_node_may_differ(tmp_path, encoding):
    (file := tmp_path / "my node.yaml").write_text(UNLIKE, encoding, newline="\r\n")

    [node] = nodes(CASE, str(file))

    cards = [(node.model_of(card.id), node.memory_of(card.id), card.numa) for card in node.devices]
    assert cards == [("L40S", 46068, 0), ("L40S", 46068, 0), ("L4", 23034, 1)]
    assert pod_fits([Container(Vgpu(30000, count=2))], node, [], must=True)
    assert not pod_fits([Container(Vgpu(30000, count=3))], node, [], must=False)


def test_a_case_takes_the_cluster_a_node_or_a_device():
    def sizes(case):
        return [(node.model, len(node.devices)) for node in nodes(case, "8xl40s", "2xl4")]

    assert sizes(CASE) == [("L4", 2), ("L40S", 8)]
    assert sizes("plugin-restart") == [("L4", 2)]
    assert sizes("compute-limit") == [("L4", 1)]


def test_a_case_that_needs_more_devices_says_so():
    with pytest.raises(CannotStageError, match="several devices, and l4 has one"):
        nodes("selected-cards/allowed", "l4")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (UNLIKE.replace("split: 4\n", ""), "split: is required"),
        (UNLIKE.replace("23034", "lots"), "devices[1].memory"),
        (UNLIKE.replace("23034", "24"), "memory: it is in MiB"),
        (UNLIKE.replace(", memory: 23034", ""), "devices[1].memory: is required"),
        (UNLIKE.replace("count: 2", "count: 99"), "devices: 100 is more than the limit of 16"),
        (UNLIKE.replace("count", "cuont"), "cuont"),
        ("family: [", "line "),
    ],
)
def test_a_wrong_file_is_refused_with_its_field(suite, text, words):
    Path("node.yaml").write_text(text)

    said = suite.run("out", "--hardware", "node.yaml")

    assert (said.status, "node.yaml" in said.stderr, words in said.stderr) == (2, True, True), said.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["8xl40"], "the nearest is 'l40s'"),
        (["0xl4"], "from 1 to 16"),
        (["2xinf2.8xlarge"], "a whole node"),
        (["nowhere.yaml"], "no such file"),
        (["l4", "--family", "mig"], "--family leaves out"),
    ],
)
def test_a_wrong_name_is_refused(suite, arguments, words):
    said = suite.run("out", "--hardware", *arguments)

    assert (said.status, words in said.stderr) == (2, True), said.stderr


def test_a_report_names_the_hardware_and_is_no_certificate(suite):
    suite.run("out", "--case", CASE, "--hardware", "8xl40s")

    report = report_in("out")
    assert report["hardware"] == {"8xl40s": "8 x L40S with 46068 MiB and 10 slots"}
    assert "--hardware 8xl40s" in report["results"][0]["command"]
    assert "it ran with --hardware" in suite("verify", "out").stdout


def test_fit_on_eight_mig_cards_needs_no_search_of_every_layout():
    node = bundled.hardware("8xh100-80gb")

    assert pod_fits([Container(Mig("1g.10gb", count=28))] * 2, node, [], must=False)
    assert not pod_fits([Container(Mig("1g.10gb", count=57))], node, [], must=False)


def test_the_reference_manages_the_profiles_of_the_users_card(tmp_path):
    profile = "{name: 1g.9gb, compute: 1, size: 1, starts: [0]}"
    (file := tmp_path / "card.yaml").write_text(
        f"{{family: mig, model: X, devices: 1, memory: 9000, units: 1, profiles: [{profile}]}}"
    )

    managed = load_target("reference", {}).on(own_hardware.read([str(file)], [])).value("mig.resources")

    assert {"nvidia.com/mig-1g.9gb", "nvidia.com/mig-7g.180gb"} <= set(managed)


def test_a_share_is_asked_and_judged_in_whole_units():
    def outcome(granted):
        story = Trial("t4", measures=Measures(memory_unit=1024, compute=False, slots=False))
        story.run("pod", Vgpu(1500, compute=30), Part("GPU-a-0", memory=granted))
        story.probed = True
        return [violation.kind for violation in story.judged().violations]

    assert (outcome(2048), outcome(1500)) == ([], ["wrong-grant"])


def test_what_is_left_over_from_whole_units_is_nobodys():
    offered = Measures(memory_unit=1024, slots=False).as_offered(bundled.hardware("l40s"))

    assert (offered.memory, offered.split) == (44 * 1024, 44)


def declines(family):
    story = passes(family)
    story.events[4:] = [h.Declined("not-claimed", "its shares have no compute", at=4)]
    return story


@pytest.mark.parametrize(("shares", "accepted"), [("{compute: false}", True), ("{}", False)])
def test_only_a_target_without_a_measure_is_excused_from_its_cases(suite, shares, accepted):
    identity = "identity: {organization: o, project: p, version: '1'}"
    text = f"schema_version: 1\nname: mine\n{identity}\ndialect: reference\nfamilies: [vgpu]\nshares: {shares}\n"
    Path("mine.yaml").write_text(text)
    suite.run("out", "--target", "mine.yaml", "--case", "compute-limit", stories={"compute-limit": declines})

    said = suite("verify", "out")

    assert ("excuses a core case" not in said.stdout) is accepted, said.stdout
    assert "it is required, and was not judged" not in said.stdout


def test_list_shows_a_users_own_cases(suite):
    case = '@case("mine")\ndef test_mine(lab):\n    """It is mine."""\n'
    Path("test_mine.py").write_text(f"from conformance import case\n{case}")

    assert "It is mine." in suite("list", "--cases", "test_mine.py").stdout
    assert "It is mine." not in suite("list").stdout
