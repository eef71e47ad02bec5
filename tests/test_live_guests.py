"""How a live lab reads a pod that the user made, and what the audit then says of it."""

import sys
from dataclasses import replace
from unittest.mock import Mock

import pytest
from stories import Story

from conformance.dialects.api.batch import QueueAmounts
from conformance.dialects.batch.kai import KaiBatch
from conformance.dialects.batch.koordinator import KoordinatorBatch
from conformance.dialects.batch.kueue import KueueBatch
from conformance.dialects.batch.reference import ReferenceBatch
from conformance.dialects.batch.volcano import VolcanoBatch
from conformance.files import bundled
from conformance.model.batch import Gang, Queue, Terms
from conformance.model.errors import CannotExpressError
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


@pytest.mark.parametrize("dialect", [ReferenceBatch, KaiBatch, VolcanoBatch])
def test_a_batch_dialect_reads_back_the_terms_and_the_limits_that_it_writes(dialect):
    spec, api = target("stock"), Mock()
    devices = spec.dialect("vgpu")(Mock(settings=spec.settings, api=api))
    batch, node = dialect(devices), replace(bundled.hardware("t4", "a"), split=1)
    share, terms = Vgpu(node.memory), Terms(gang=Gang("job", 3), queue="team")
    pod = {"metadata": {"namespace": "ns", "labels": {}, "annotations": {}}, "spec": {"containers": [{}]}}

    api.find.return_value = next(iter(batch.enroll(pod, terms, node)), None)
    written = batch.queue_objects([Queue("team", share, limit=2, parent="top")], Queue("", share), node)

    assert batch.read_terms(pod) == terms
    assert batch.read_queues(written, node)[-1] == QueueAmounts("team", 2 * node.memory, parent="top")


@pytest.mark.parametrize("dialect", [KueueBatch, KoordinatorBatch])
def test_a_batch_dialect_that_cannot_read_terms_says_so(dialect):
    with pytest.raises(CannotExpressError, match="cannot read"):
        dialect(Mock()).read_terms({"spec": {"priority": 5}})
