"""The one answer to "is there room?", as the lab, the scenarios and the audit each get it."""

import json
from dataclasses import asdict, replace

import pytest
from batch_stories import CARD, Batch
from stories import NODE, Trial

from conformance.audit.judge import Audit
from conformance.audit.room import Request, Room
from conformance.files import bundled
from conformance.files.histories import load_history
from conformance.kube.resources import as_quantities, resources_in
from conformance.model import history as h
from conformance.model.batch import Queue, Terms
from conformance.model.errors import HarnessError
from conformance.model.grant import Part
from conformance.model.resources import CPU, DEVICE_MEMORY, MEMORY, loosest, vector
from conformance.model.share import Container, Measures, Mig, NeuronDevices, Vgpu
from conformance.model.verdict import Breach, Judgement, Verdict, Violation
from conformance.report.certify.revisions import explains


def quota(memory, namespace=""):
    return h.QuotaSet(vector(DEVICE_MEMORY, memory), namespace)


def pod_of(share=None, **requests):
    return Request((Container(share, requests=tuple(requests.items())),))


@pytest.mark.parametrize(("memory", "pods"), [(None, 4), (20000, 4), (9000, 2), (8999, 1), (5999, 0), (0, 0)])
@pytest.mark.parametrize("must", [True, False])
def test_a_quota_limits_how_many_fit_as_it_limits_whether_one_does(memory, pods, must):
    story = Trial("t4")
    story.run("holder", Vgpu(3000), Part("GPU-a-0", memory=3000))
    story.add(quota(memory), quota(0, "other"))
    room, request = Room(story.state, must=must), pod_of(Vgpu(3000))

    assert (room.count(request, 100), room.nodes(request)) == (pods, [NODE] if pods else [])


def test_a_quota_is_for_all_nodes_together():
    story = Batch()
    story.add_node("b")
    story.add(quota(5 * 15360))
    assert Room(story.state, must=True).count(pod_of(CARD), 100) == 5


def test_pods_are_counted_in_the_targets_own_unit_of_memory():
    story = Trial("t4", measures=Measures(memory_unit=1024))
    assert Room(story.state, must=True).count(pod_of(Vgpu(3073)), 100) == 15360 // 4096


@pytest.mark.parametrize(("cards", "broken"), [(1, []), (2, ["idle-device-lent"])])
def test_no_place_is_owed_to_a_batch_pod_that_is_over_its_quota(cards, broken):
    story = Batch()
    story.add(quota(cards * 15360))
    story.hold("holder")
    story.create("waiter")
    assert story.after_quiet() == broken


def test_nobody_has_to_evict_to_free_a_quota():
    story = Batch()
    story.add(quota(4 * 15360))
    story.hold("l1", "l2", "l3", "l4")
    story.create("high", priority=2)
    assert story.after_quiet() == []


@pytest.mark.parametrize(("node", "broken"), [("b", []), (NODE, ["idle-device-lent"])])
def test_no_place_is_owed_to_a_pod_in_a_queue_on_a_node_that_it_does_not_select(node, broken):
    story = Batch()
    story.queues(team={})
    story.add(h.PodCreated("pinned", "pinned", (Container(CARD),), terms=Terms(queue="team"), only_on=node))
    assert story.after_quiet() == broken


def test_a_queue_limits_the_room_of_its_pods_alone():
    story = Batch()
    story.queues(parent={"limit": 2}, team={"parent": "parent"})
    story.hold("holder", queue="team")
    room = Room(story.state, must=True)
    assert [room.count(replace(pod_of(CARD), queue=name), 100) for name in ("team", "")] == [1, 3]


def test_a_node_a_quota_and_a_queue_each_limit_cpu_and_memory():
    story, small = Batch(), replace(pod_of(Vgpu(1), cpu=500, memory=100), queue="team")
    story.queues(team={})
    story.add(h.NodeSeen(NODE, allocatable=((CPU, 4000), (MEMORY, 9000))))
    story.add(h.PodCreated("holder", "holder", pod_of(cpu=1000, memory=100).containers, terms=Terms(queue="team")))
    story.add(h.PodSeen("holder", NODE))
    counts = [Room(story.state, must=False).count(small, 100)]
    for limit in (
        h.QuotaSet(((MEMORY, 500),)),
        h.QueueSet("team", replace(story.state.queue("team"), limit=((CPU, 2000),))),
    ):
        story.add(limit)
        counts.append(Room(story.state, must=False).count(small, 100))

    assert counts == [6, 4, 2]
    assert Room(story.state, must=True).nodes(small) == []


@pytest.mark.parametrize(("cpu", "broken"), [(999, ["within-quota"]), (1000, [])])
def test_a_quota_of_cpu_holds(cpu, broken):
    story = Trial("t4")
    story.add(h.QuotaSet(((CPU, cpu),)))
    for pod in ("one", "two"):
        story.run(pod, Container(requests=((CPU, 500),)))
    story.add(h.QuotaSet(()))
    assert [violation.rule for violation in story.judged().violations] == broken


def test_the_loosest_limit_names_only_what_every_one_limits():
    assert loosest([((CPU, 1), (MEMORY, 5)), ((MEMORY, 7),)]) == ((MEMORY, 7),)


def test_cpu_and_memory_are_read_and_written_as_kubernetes_has_them():
    assert resources_in({"cpu": "2", "memory": "2097152Ki", "pods": "110"}) == ((CPU, 2000), (MEMORY, 2048))
    assert as_quantities(((CPU, 500), (MEMORY, 64))) == {"cpu": "500m", "memory": "64Mi"}
    with pytest.raises(HarnessError, match="gpu is neither cpu nor memory"):
        as_quantities((("gpu", 1),))


@pytest.mark.parametrize(
    ("hardware", "share", "name", "each"),
    [
        ("t4", Vgpu(4000), DEVICE_MEMORY, 4000),
        ("inf2.8xlarge", NeuronDevices(), "cores", 2),
        ("a30", Mig("2g.12gb"), "memory-slices", 2),
    ],
)
def test_the_quotas_and_queues_of_an_earlier_history_are_read_as_vectors(tmp_path, hardware, share, name, each):
    lines = [
        {"format": "conformance-history", "schema_version": 2, "trial": "old"},
        {"event": "Inventory", "node": NODE, "hardware": asdict(bundled.hardware(hardware, NODE))},
        {"event": "QueueSet", "name": "team", "queue": asdict(Queue("team", share, guarantee=1, limit=3))},
        {"event": "QueueSet", "name": "team", "queue": None},
        *({"event": "QuotaSet", "memory": memory, "namespace": "ours"} for memory in (0, None)),
    ]
    (tmp_path / "history").write_text("".join(json.dumps(line) + "\n" for line in lines))
    _, made, deleted, *quotas = load_history(tmp_path / "history")

    assert (made.queue.guarantee, made.queue.limit, deleted.queue) == (((name, each),), ((name, 3 * each),), None)
    assert quotas == [quota(0, "ours"), h.QuotaSet((), "ours")]


def test_a_report_that_blamed_a_target_for_keeping_a_quota_is_no_forgery():
    blamed = Judgement(Verdict.FAIL, violations=(Violation(Breach.STARVED, 1, "", rule="idle-device-lent"),))
    story = Batch()
    story.add(quota(0))
    story.create("waiter")
    assert story.after_quiet() == []

    audit = Audit(story.events)
    assert [explains(audit, story.events, blamed, catalogue) for catalogue in (2, 3)] == [True, False]
    assert not explains(audit, story.events, Judgement(Verdict.PASS), 2)


def test_a_wrong_eviction_in_an_old_report_cannot_be_called_a_pass():
    story = Batch()
    story.hold("victim")
    story.evict("victim")
    assert story.broken == ["eviction-only-in-need"]
    story.probe()
    history = [*story.events, h.Finished(at=story.now + 1)]
    assert not explains(Audit(history), history, Judgement(Verdict.PASS), 2)
