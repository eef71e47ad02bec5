"""Orders of events that are rare, and would give a wrong verdict."""

from dataclasses import replace

import pytest
from stories import NODE, Story, Trial
from test_audit import DEVICE, SMALLEST, mib, mig, neuron

from conformance.audit.judge import judge
from conformance.audit.room import Room
from conformance.model import history as h
from conformance.model.history import Disruption, Expect
from conformance.model.resources import DEVICE_MEMORY, vector
from conformance.model.share import Container, Vgpu


@pytest.fixture
def held():
    story = Story("inf2.8xlarge")
    story.run("holder", DEVICE, *neuron(0))
    return story


def test_a_swap_of_unlike_shares_by_our_plugin_is_an_error():
    story = Story("t4")
    for pod, memory in (("small", 1000), ("large", 8000)):
        story.submit(pod, Vgpu(memory))
        story.bind(pod, [mib(memory)])
    story.add(h.Guessed(("small", "large")))
    story.start("small", mib(8000))
    story.start("large", mib(1000))
    assert story.outcome == "error"


def test_a_waiter_stays_unplaced_for_as_long_as_there_is_no_room(held):
    held.stop("holder")  # between two starts: it holds, and does not use
    held.queue("waiter", DEVICE)
    held.place("waiter", *neuron(0))
    held.see("holder", gone=True)
    assert held.outcome == "placed-without-room"


def test_nor_is_it_let_past_a_quota_later():
    story = Story("t4")
    story.add(h.QuotaSet(vector(DEVICE_MEMORY, 1000)))
    story.run("holder", Vgpu(1000), mib(1000))
    story.queue("waiter", Vgpu(1000))
    story.place("waiter", mib(1000))
    story.finish("holder")
    assert story.outcome == "placed-without-room"


def test_the_target_may_hear_of_a_forced_removal_before_we_do():
    story = Story("a30")
    story.add(h.SliceMade(NODE, "s"))
    story.run("pod", SMALLEST, mig("1g.6gb", 0, id="s"))
    story.add(h.Forced("pod"), h.SliceDestroyed(NODE, "s"))
    story.see("pod", gone=True)
    assert story.outcome == "pass"


def test_room_that_came_at_the_deadline_starves_nobody(held):
    held.queue("waiter", DEVICE)
    since = held.now
    held.add(*[h.Nudged()] * 14)
    held.finish("holder")
    held.expect(Expect.RUNS, "waiter", met=False, since=since)
    assert held.outcome == "error"


def test_nor_does_a_target_that_we_keep_dead():
    story = Story("t4")
    story.add(h.FaultBegan(Disruption.TARGET_DOWN, "killed"))
    story.submit("pod", Vgpu(1))
    story.expect(Expect.RUNS, "pod", met=False)
    assert story.outcome == "error"


def test_a_holder_whose_devices_we_do_not_know_leaves_no_sure_room():
    story = Story("inf2.8xlarge")
    story.submit("holder", DEVICE)
    story.bind("holder")  # no promise (stock), and not yet started
    story.submit("pod", DEVICE)
    story.expect(Expect.RUNS, "pod", met=False)
    assert story.outcome == "error"


def test_a_card_that_shrank_unannounced():
    story = Story("t4")
    story.submit("pod", Vgpu(10000))
    story.bind("pod", [mib(10000)])
    story.add(h.FaultBegan(Disruption.NODE_CHANGE, NODE), h.Inventory(NODE, replace(story.hardware, memory=8000)))
    story.start("pod", mib(10000))
    story.expect(Expect.RUNS, "pod")
    assert story.outcome == "pass"


def test_a_refusal_of_a_pod_that_must_fit_proves_nothing():
    story = Story("t4")
    story.queue("waiter", Vgpu(1))
    story.see("waiter", gone=True)
    assert story.outcome == "error"


def test_the_first_pod_that_fits_is_found_past_like_pods_that_do_not():
    story = Trial("t4")
    story.run("holder", Vgpu(10000), mib(10000))
    story.add(h.QuotaSet(vector(DEVICE_MEMORY, 1), "capped"))
    for pod, memory in (("large-0", 8000), ("large-1", 8000), ("small-0", 4000), ("small-1", 4000)):
        story.submit(pod, Vgpu(memory))
    state = story.state
    state.pods["small-0"].namespace = "capped"
    waiting = [pod for pod in state.pods.values() if pod.waiting]

    assert Room(state, must=True).first_that_fits(waiting).name == "small-1"
    assert Room(state, must=True).first_that_fits(waiting[:-1]) is None


@pytest.mark.parametrize(
    ("features", "by_quota", "kinds"),
    [
        (("slices-on-demand",), False, ["wrong-capacity"]),
        (("slices-on-demand",), True, []),
        (("slices-on-demand", "own-plugin"), False, []),
        ((), False, []),
    ],
)
def test_only_a_gate_for_slices_promises_one_when_it_is_lifted(features, by_quota, kinds):
    story = Trial("a100-80gb", features=features, admits_by_quota=by_quota)
    story.submit("pod", SMALLEST, gated=True)
    story.see("pod", gated=False)
    story.add(h.NodeSeen(NODE, slices=()))
    assert [violation.kind for violation in judge(story.events).violations] == kinds


@pytest.mark.parametrize(("hit", "verdict"), [(True, "error"), (False, "fail")])
def test_a_webhook_that_we_have_just_killed_is_not_blamed_for_a_denial(hit, verdict):
    story = Trial("t4")
    story.add(h.FaultBegan(Disruption.WRITE, "kill"), *[h.Fired(Disruption.WRITE, "kill: PUT", "kill")] * hit)
    story.add(h.Denied("denied", "pod", (Container(Vgpu(1000)),), "failed calling webhook: EOF"))
    story.expect(Expect.ACCEPTED, "denied", met=False)
    assert judge(story.events).verdict == verdict


@pytest.mark.parametrize(
    ("seconds", "started", "kinds"), [(0, False, []), (0, True, ["disturbed"]), (9, False, ["disturbed"])]
)
def test_the_last_taint_of_a_rebooted_node_may_evict_a_pod_that_was_just_bound(seconds, started, kinds):
    story = Trial("a100-80gb")
    story.add(h.FaultBegan(Disruption.POWER_CUT, NODE))
    story.submit("replacement", SMALLEST)
    story.add(h.FaultEnded(Disruption.POWER_CUT, NODE))
    story.idle(seconds)
    story.bind("replacement")
    if started:
        story.start("replacement")
    story.see("replacement", terminating=True)
    found = [violation.kind for violation in judge(story.events).violations]
    assert [kind for kind in found if kind == "disturbed"] == kinds


@pytest.mark.parametrize(
    ("once", "stopped", "kinds"),
    [(True, True, []), (True, False, ["placed-without-room"]), (False, True, ["placed-without-room"])],
)
def test_a_share_may_be_given_on_once_its_container_has_ended_for_good(once, stopped, kinds):
    story, whole = Trial("t4"), Vgpu(15360)
    story.submit("holder", whole, runs_once=once)
    story.place("holder", mib(15360))
    story.queue("waiter", whole)
    story.add(h.Ending("holder"))
    if stopped:
        story.stop("holder")
    story.bind("waiter")
    assert [violation.kind for violation in judge(story.events).violations] == kinds
