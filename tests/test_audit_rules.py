"""The rules of catalogue 2, each on a history that catalogue 1 misjudged and on its nearest innocent neighbour."""

from dataclasses import replace

import pytest
from stories import NODE, Trial

from conformance.audit.judge import judge
from conformance.audit.room import Request, Room
from conformance.audit.rules import RULES
from conformance.devices.fit import pod_fits
from conformance.devices.shapes import shape_of
from conformance.files import bundled
from conformance.files.histories import dump_history, load_history
from conformance.model import history as h
from conformance.model.grant import Part, Promise
from conformance.model.history import Disruption, Expect
from conformance.model.resources import DEVICE_MEMORY, vector
from conformance.model.share import Container, Measures, Mig, NeuronCores, Vgpu

CARD = "GPU-a-0"


def mib(memory, card=CARD, compute=0):
    return Part(card, memory=memory, compute=compute)


def broken(story):
    return [violation.rule for violation in story.judged().violations]


def doubt(story):
    judgement = story.judged()
    assert judgement.verdict == "error", judgement
    return judgement.message


@pytest.fixture
def held():
    story = Trial("t4")
    story.run("holder", Vgpu(10000), mib(10000))
    return story


def test_rules_have_names_of_their_own_and_a_summary():
    assert len({rule.name for rule in RULES}) == len(RULES)
    assert all(rule.summary.endswith(".") for rule in RULES)


def test_a_faultless_trial_passes_also_from_its_file(held, tmp_path):
    assert held.outcome == "pass"
    history = [*held.events, h.Finished(at=held.now + 1)]
    (tmp_path / "history").write_text(dump_history(history, trial="story"))
    assert load_history(tmp_path / "history") == history


@pytest.mark.parametrize("how", [{"taints": ("vendor/full",)}, {"cordoned": True}, {"gone": True}])
def test_a_target_may_not_shut_its_node(held, how):
    held.add(h.NodeSeen(NODE, schedulable=False, **how))
    assert (held.outcome, broken(held)) == ("node-out-of-service", ["nodes-kept"])


@pytest.mark.parametrize(("lifted", "outcome"), [(True, "pass"), (False, "node-out-of-service")])
def test_it_may_taint_a_node_whose_plugin_is_dead_and_must_let_it_back(held, lifted, outcome):
    held.add(h.FaultBegan(Disruption.PLUGIN_DOWN, NODE), h.Fired(Disruption.PLUGIN_DOWN, "gone", NODE))
    held.add(h.NodeSeen(NODE, schedulable=False, taints=("vendor/unwell",)), h.FaultEnded(Disruption.PLUGIN_DOWN, NODE))
    held.add(*[h.NodeSeen(NODE)] * lifted)
    held.expect(Expect.IN_SERVICE, "", met=lifted)
    assert held.outcome == outcome


def test_a_node_that_kubernetes_keeps_shut_is_no_pass_and_no_fail(held):
    held.add(h.NodeSeen(NODE, schedulable=False))
    assert "could not fill a" in doubt(held)


@pytest.mark.parametrize(("bound_in_time", "outcome"), [(True, "pass"), (False, "placed-without-room")])
@pytest.mark.parametrize(
    ("fault", "how"), [(Disruption.CORDON, {"cordoned": True}), (Disruption.TAINT, {"taints": ("ours",)})]
)
def test_the_cases_own_cordon_or_taint_keeps_pods_out_once_it_could_be_known(held, fault, how, bound_in_time, outcome):
    held.add(h.FaultBegan(fault, NODE), h.FaultBegan(Disruption.NODE_CHANGE, NODE))
    held.add(h.NodeSeen(NODE, schedulable=False, **how))
    if bound_in_time:
        held.submit("late", Vgpu(1))
    held.add(h.FaultEnded(Disruption.NODE_CHANGE, NODE))
    if not bound_in_time:
        held.submit("late", Vgpu(1))
    held.place("late", mib(1))
    held.add(h.NodeSeen(NODE), h.FaultEnded(fault, NODE))
    assert held.outcome == outcome


@pytest.mark.parametrize(("selects", "rules"), [(NODE, []), ("b", ["node-selector-honoured"])])
def test_a_pod_goes_only_to_the_node_that_it_selects(held, selects, rules):
    held.submit("pinned", Vgpu(1), only_on=selects)
    held.place("pinned", mib(1))
    assert broken(held) == rules


@pytest.mark.parametrize(("selects", "outcome"), [(NODE, "starved"), ("b", "error")])
def test_room_on_a_node_that_a_pod_does_not_select_is_none_of_its(held, selects, outcome):
    held.submit("pinned", Vgpu(1), only_on=selects)
    held.refuse("pinned")
    held.idle(20)
    held.expect(Expect.RUNS, "pinned", met=False, since=held.now - 20)
    assert held.outcome == outcome


@pytest.mark.parametrize("fate", [{"terminating": True}, {"gone": True}, {"phase": "Failed"}])
@pytest.mark.parametrize(("cause", "outcome"), [(h.Nudged(), "disturbed"), (h.Ending("holder"), "pass")])
def test_only_the_case_may_end_a_pod(held, fate, cause, outcome):
    held.add(cause)
    held.stop("holder")
    held.see("holder", **fate)
    assert held.outcome == outcome


def test_nor_may_a_target_delete_a_waiting_pod_or_restart_a_running_one(held):
    held.submit("waiter", Vgpu(10000))
    held.see("waiter", gone=True)
    held.stop("holder")
    held.start("holder", mib(10000))
    assert [v.message for v in held.judged().violations] == [
        "pod waiter was deleted, and the case had not touched it",
        "pod holder on GPU-a-0 was restarted, and the case had not touched it",
    ]


def test_a_power_cut_ends_pods_and_the_hosts_own_shortage_is_ours(held):
    held.add(h.FaultBegan(Disruption.POWER_CUT, NODE), h.NodeSeen(NODE, ready=False))
    held.see("holder", terminating=True, gone=True)
    held.add(h.NodeSeen(NODE), h.FaultEnded(Disruption.POWER_CUT, NODE))
    held.run("next", Vgpu(1), mib(1))
    held.stop("next")
    held.see("next", phase="Failed", reason="Evicted", message="low on memory")
    assert "the kubelet evicted pod next" in doubt(held)


@pytest.mark.parametrize(
    ("message", "outcome"),
    [
        ('admission webhook "w" denied the request: too large', "pass"),
        ('Internal error occurred: failed calling webhook "w": EOF', "no-answer"),
        ('admission webhook "w" denied the request: panic: index out of range [recovered]', "no-answer"),
    ],
)
@pytest.mark.parametrize("what", [Expect.REFUSED, Expect.ANSWERED])
def test_a_webhook_that_fails_has_refused_nothing(held, message, outcome, what):
    held.add(h.Denied("denied-1", "giant", (Container(Vgpu(2**32)),), message))
    held.expect(what, "denied-1", met=outcome == "pass")
    assert held.outcome == outcome


@pytest.mark.parametrize(("failed", "outcome"), [(False, "pass"), (True, "no-answer")])
def test_nor_has_one_that_is_ignored_when_it_fails(held, failed, outcome):
    held.submit("giant", Vgpu(2**32), scheduler="default-scheduler")
    held.add(*[h.WebhookFailed("giant")] * failed)
    held.refuse("giant")
    held.expect(Expect.REFUSED, "giant", met=not failed)
    assert held.outcome == outcome


@pytest.mark.parametrize(("seconds", "outcome"), [(0, "error"), (12, "pass")])
@pytest.mark.parametrize("what", [Expect.REFUSED, Expect.ANSWERED])
def test_a_gate_at_birth_is_a_refusal_only_once_it_has_lasted(held, seconds, outcome, what):
    held.submit("giant", Vgpu(2**32), gated=True)
    since = held.now
    held.idle(seconds)
    held.expect(what, "giant", since=since)
    assert held.outcome == outcome


@pytest.mark.parametrize(
    ("seen", "words"),
    [({"words": "queue is full"}, "a total over all nodes"), ({"scheduler": "other"}, "theirs never saw it")],
)
def test_a_wait_counts_only_if_the_targets_books_of_devices_refused(seen, words):
    story = Trial("t4", total_refusals=("queue is full",))
    story.run("holder", Vgpu(), mib(15360))
    story.submit("waiter", Vgpu(), **{"refusal": "Unschedulable", **seen})
    story.expect(Expect.WAITS, "waiter")
    story.delete("waiter")
    assert words in doubt(story)


@pytest.mark.parametrize(
    "what", [Expect.RUNS, Expect.PLACED, Expect.WAITS, Expect.REFUSED, Expect.ANSWERED, Expect.RECORD, Expect.LASTS]
)
def test_the_labs_word_is_not_enough(held, what):
    held.submit("ignored", Vgpu(1))
    held.expect(what, "ignored", met=True)
    assert held.outcome != "pass"


def test_a_pod_that_never_ran_is_starved_whatever_the_lab_says(held):
    held.submit("ignored", Vgpu(1))
    since = held.now
    held.idle(16)
    held.expect(Expect.RUNS, "ignored", met=True, since=since)
    assert held.outcome == "starved"


def test_a_lost_annotation_and_a_lost_record_are_read_from_the_history(held):
    held.add(h.AnnotationsSeen("holder", (("a", "1"), ("b", "2")), (("a", "1"),)), h.RecordLost("holder"))
    held.expect(Expect.ANNOTATION, "holder")
    held.expect(Expect.RECORD, "holder")
    assert held.outcome == "disturbed, broken-promise"
    assert "annotation b" in held.judged().message


@pytest.mark.parametrize(
    ("quota", "outcome"), [(0, "placed-without-room"), (10999, "placed-without-room"), (11000, "pass")]
)
def test_a_quota_holds_for_a_pod_that_nobody_expected_to_wait(held, quota, outcome):
    held.add(h.QuotaSet(vector(DEVICE_MEMORY, quota)))
    held.run("second", Vgpu(1000), mib(1000))
    held.add(h.QuotaSet(()))
    assert held.outcome == outcome


def test_a_quota_binds_neither_another_namespace_nor_a_pod_that_came_before_it(held):
    held.add(h.QuotaSet(vector(DEVICE_MEMORY, 0), "other"))
    held.run("second", Vgpu(1000), mib(1000))
    held.submit("early", Vgpu(1000))
    held.add(h.QuotaSet(vector(DEVICE_MEMORY, 1)))
    held.place("early", mib(1000))
    held.add(h.QuotaSet(()))
    assert held.outcome == "pass"


@pytest.mark.parametrize(
    ("fault", "effect"),
    [
        (Disruption.TARGET_DOWN, h.Stopped("extender")),
        (Disruption.CUT_OFF, h.Fired(Disruption.CUT_OFF, "ended 3 watches")),
        (Disruption.WRITE, h.Fired(Disruption.WRITE, "refused", "it")),
        (Disruption.GARBLED, h.Fired(Disruption.GARBLED, "spoiled a record")),
    ],
)
@pytest.mark.parametrize("shown", [True, False])
def test_a_fault_fired_only_if_the_history_shows_its_effect(held, fault, effect, shown):
    held.add(effect, h.FaultBegan(fault, "it"), effect if shown else h.Fired(Disruption.WRITE, "refused", "another"))
    held.add(h.FaultEnded(fault, "it", fired=True))
    assert held.outcome == ("pass" if shown else "error")


@pytest.mark.parametrize(
    ("leave_out", "words"),
    [
        (lambda event: isinstance(event, h.ProbeBegan | h.Filled | h.Drained), "did not run to its end"),
        (lambda event: isinstance(event, h.Drained), "did not run to its end"),
        (lambda event: getattr(event, "uid", "").startswith("refill"), "stopped although a had room"),
        (lambda event: getattr(event, "uid", "") == "one-more-again", "did not ask for more than fits"),
    ],
)
def test_a_trial_without_a_whole_probe_is_no_pass(held, leave_out, words):
    held.probe()
    held.events = [event for event in held.events if not leave_out(event)]
    assert words in doubt(held)


def test_a_probe_that_ends_no_pod_is_no_pass(held):
    held.probed = True
    held.add(h.ProbeBegan())
    held.fill("refill")
    held.add(h.Drained())
    held.queue("one-more", held.fill("again"))
    assert "did not end pod holder" in doubt(held)


def test_the_probes_deletion_is_no_control_for_a_wait(held):
    held.queue("waiter", Vgpu(10000))
    assert "never made room for pod waiter" in doubt(held)


@pytest.mark.parametrize(("slot", "rules"), [("c1", []), ("c0", ["promise-in-own-slot"])])
def test_a_record_counts_the_plain_containers(slot, rules):
    story = Trial("t4")
    story.submit("shaped", Container(), Vgpu(1000))
    story.bind("shaped")
    story.add(h.Promised("shaped", Promise(((mib(1000),),), containers=(slot,))))
    story.start("shaped", container=0)
    story.start("shaped", mib(1000), container=1)
    assert broken(story) == rules


def test_the_slot_that_is_named_is_not_that_of_a_container_with_an_equal_grant():
    story = Trial("t4")
    story.submit("shaped", Vgpu(1000), Container(), Vgpu(1000))
    story.bind("shaped")
    story.add(h.Promised("shaped", Promise(((mib(1000),), (mib(1000),)), containers=("c0", "c1"))))
    story.start("shaped", mib(1000), container=0)
    story.start("shaped", mib(1000), container=2)
    assert judge(story.events).message.endswith("in the place of c1")


def starve(story, pod, meanwhile=()):
    since = story.now
    story.idle(10)
    story.add(*meanwhile)
    story.idle(5)
    story.expect(Expect.RUNS, pod, met=False, since=since)
    story.probed = True


@pytest.mark.parametrize(
    ("aimed_at", "blocking", "size", "outcome"),
    [
        ("victim", False, 1000, "error"),
        ("other", True, 1000, "error"),
        ("other", False, 5000, "error"),
        ("other", False, 1000, "starved"),
    ],
)
def test_a_bind_that_we_refuse_or_hold_is_not_counted_against_the_target(held, aimed_at, blocking, size, outcome):
    held.add(h.FaultBegan(Disruption.WRITE, "ours", aimed_at))
    held.submit("other", Vgpu(size))
    held.submit("victim", Vgpu(size))
    starve(held, "victim", [h.Fired(Disruption.WRITE, "hit", "ours", blocking)])
    assert held.outcome == outcome


def test_a_bind_that_we_refused_long_ago_is_no_excuse(held):
    held.submit("victim", Vgpu(1000))
    held.add(h.FaultBegan(Disruption.WRITE, "ours", "victim"), h.Fired(Disruption.WRITE, "hit", "ours"))
    starve(held, "victim")
    assert held.outcome == "starved"


def test_a_wrong_guess_voids_only_what_it_could_have_caused():
    story = Trial("2xt4")
    for name, promised, got in (("one", 1000, 2000), ("two", 2000, 1000)):
        story.submit(name, Vgpu(promised))
        story.bind(name, [mib(promised)])
        story.add(h.Guessed(("one", "two")))
        story.start(name, mib(got))
    story.probed = True
    assert "had to guess" in doubt(story)
    for name in ("three", "four"):
        story.run(name, Vgpu(9000), mib(9000, "GPU-a-1"))
    assert [(v.kind, v.pods) for v in story.judged().violations] == [("overcommit", ("three", "four"))]


def test_trouble_voids_what_came_after_it_and_any_silence(held):
    held.submit("ignored", Vgpu(1))
    starve(held, "ignored")
    sound = len(held.events)
    held.run("second", Vgpu(10000), mib(10000))
    trouble = h.Trouble("etcd died")
    assert [v.kind for v in judge([*held.events, trouble]).violations] == ["overcommit"]
    assert judge([*held.events[:sound], trouble, *held.events[sound:]]).message == "etcd died"


def test_a_cases_own_assertion_is_a_fail(held):
    held.add(h.Asserted("wrong card"))
    assert (held.outcome, held.judged().message) == ("assertion", "wrong card")


def test_an_older_catalogue_is_judged_by_its_own_rules(held):
    held.see("holder", terminating=True)
    older = [*held.events[1:], h.Finished()]
    assert (held.outcome, judge(older).verdict) == ("disturbed", "pass")


@pytest.mark.parametrize(
    ("asked", "got", "outcome"),
    [
        (Vgpu(1000, compute=101), mib(1000, compute=100), "pass"),
        (Vgpu(1000, compute=2**32 + 5), mib(1000, compute=5), "wrong-grant"),
        (Vgpu(percent=150), mib(15360), "pass"),
        (Vgpu(percent=150), mib(23040), "overcommit"),
        (Vgpu(percent=0), mib(512), "pass"),
        (Vgpu(1000, count=0), mib(1000), "wrong-grant"),
    ],
)
def test_what_a_target_may_make_of_an_odd_quantity(asked, got, outcome):
    story = Trial("t4")
    story.run("odd", asked, got)
    assert story.outcome == outcome


def test_a_pod_must_fit_only_if_every_choice_for_its_first_container_leaves_room():
    cards, used = bundled.hardware("2xt4", NODE), [mib(10000)]
    pod = [Container(Vgpu(5000)), Container(Vgpu(15000))]
    assert [pod_fits(pod, cards, used, must=must) for must in (False, True)] == [True, False]
    assert pod_fits(pod[::-1], cards, used, must=True)


def test_an_init_containers_share_must_be_free_again_only_for_its_like():
    card, init = bundled.hardware("t4", NODE), Container(Vgpu(10000), role="init")
    assert pod_fits([init, replace(init, role="main")], card, [], must=True)
    assert [pod_fits([init, Container(Vgpu(9000))], card, [], must=must) for must in (False, True)] == [True, False]


@pytest.mark.parametrize("share", [Vgpu(1, count=2**32), NeuronCores(2**63 - 1)])
def test_a_huge_count_fits_nowhere(share):
    hardware = bundled.hardware({"vgpu": "2xt4", "neuron": "inf2.8xlarge"}[share.family])
    assert not pod_fits([Container(share)], hardware, [], must=False)


@pytest.mark.parametrize(
    ("used", "share"), [((10000, 12000), Vgpu(5361)), ((10000, 15360), None), ((10000,), None), ((15360, 15360), None)]
)
def test_the_probe_asks_for_what_only_a_cards_own_books_can_refuse(used, share):
    parts = [mib(memory, f"GPU-a-{index}") for index, memory in enumerate(used)]
    assert shape_of(bundled.hardware("2xt4", NODE)).across_devices(parts) == share


def test_a_bound_pod_with_a_huge_count_of_slices_is_judged():
    story = Trial("a30")
    story.add(h.NodeSeen(NODE, slices=(("1g.6gb", 1),)))
    story.submit("giant", Mig("1g.6gb", count=2**62))
    story.bind("giant")
    assert story.outcome == "wrong-capacity"


@pytest.mark.parametrize(
    ("terminating", "asks", "said", "seconds", "outcome"),
    [
        (True, 9000, "", 40, "pass"),
        (False, 9000, "", 40, "no-answer"),
        (True, 15000, "", 40, "no-answer"),
        (True, 9000, "SchedulerError", 40, "no-answer"),
        (True, 9000, "", 3, "no-answer"),
    ],
)
def test_silence_is_a_refusal_only_beside_a_terminating_pod_whose_room_would_do(
    terminating, asks, said, seconds, outcome
):
    story = Trial("t4")
    card = story.hardware.devices[0].id
    story.run("stays", Vgpu(1000), Part(card, memory=1000))
    story.run("holder", Vgpu(9000), Part(card, memory=9000))
    if terminating:
        story.add(h.Ending("holder"))
        story.see("holder", terminating=True)
    story.submit("waiter", Vgpu(asks), refusal=said)
    since = story.now
    story.idle(seconds)
    story.expect(h.Expect.WAITS, "waiter", met=outcome == "pass", since=since)
    story.finish("holder")
    story.delete("stays")
    story.place("waiter", Part(card, memory=asks))

    assert story.outcome == outcome


@pytest.mark.parametrize(
    ("drains", "neighbour", "must_fit"), [(False, False, True), (True, False, False), (True, True, True)]
)
def test_a_target_that_drains_cards_owes_no_place_beside_terminating_pods_alone(drains, neighbour, must_fit):
    story = Trial("t4", measures=Measures(drains=drains))
    for name in ["leaving", *["staying"] * neighbour]:
        story.run(name, Vgpu(1000), mib(1000))
    story.add(h.Ending("leaving"))
    story.see("leaving", terminating=True)

    asks = (Container(Vgpu(1000)),)
    assert bool(Room(story.state, must=True).nodes(Request(asks))) == must_fit
    assert Room(story.state, must=False).nodes(Request(asks))
