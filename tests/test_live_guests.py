"""How a live lab reads a pod that the user made, and what the audit then says of it."""

import sys

import pytest
from stories import Story

from conformance.files import bundled
from conformance.model.grant import Part
from conformance.model.share import Mig, NeuronDevices, Vgpu
from conformance.running.live.guests import read_guest
from conformance.running.own_workloads import ShareReader
from conformance.targets.spec.loading import load_target, read_target_file

GPU, MEMORY = "nvidia.com/gpu", "nvidia.com/gpumem"


def target(name):
    """No program of it is run."""
    settings = read_target_file(name)[1].settings
    programs = {
        key: sys.executable for key, each in settings.items() if each.type == "program" and each.default is None
    }
    given = {"hami": {"version": "v2.10.0", "plugin": sys.executable}}.get(name, {})
    return load_target(name, {**programs, **given})


@pytest.mark.parametrize(
    ("name", "hardware", "limits", "share"),
    [
        ("hami", "t4", {GPU: 1, MEMORY: 10800}, Vgpu(10800)),
        ("hami", "a30", {GPU: 1, MEMORY: 10800}, Mig("2g.12gb")),
        ("hami", "a30", {GPU: 1, MEMORY: 8000}, None),
        ("hami", "inf2.8xlarge", {"aws.amazon.com/neuron": 1}, NeuronDevices(1)),
        ("stock", "t4", {GPU: 1}, Vgpu(1)),
        ("reference", "a30", {"nvidia.com/mig-1g.6gb": 1}, Mig("1g.6gb")),
        ("reference", "a30", {"renamed.example/mig-1g.6gb": 1}, None),
        ("reference", "t4", {}, None),
    ],
)
def test_limits_mean_what_they_mean_to_the_target_on_the_labs_nodes(name, hardware, limits, share):
    reader = ShareReader(target(name), on=[bundled.hardware(hardware, "a")])
    containers = [{"name": "train", "resources": {"limits": limits}}, {"name": "plain"}]

    guest = read_guest(reader, {"metadata": {"namespace": "default"}, "spec": {"containers": containers}})

    assert ([each.share for each in guest.containers], guest.shares_unknown) == ([share, None], share is None)


@pytest.mark.parametrize(
    ("unknown", "memory", "found"),
    [(False, 7000, {"wrong-grant"}), (True, 7000, set()), (True, 9000, {"overcommit"}), (True, 0, set())],
)
def test_a_pod_whose_share_is_unknown_is_judged_only_by_what_it_got(unknown, memory, found):
    story = Story("t4")
    for pod in ("first", "second"):
        story.submit(pod, None, shares_unknown=unknown)
        story.bind(pod)
        story.start(pod, Part("GPU-a-0", memory=memory))
    assert {violation.kind for violation in story.judged().violations} == found
