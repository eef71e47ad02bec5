"""Each rule on gangs, preemption and queues: a history that breaks it, and the policies beside it that do not."""

import re
from dataclasses import replace

import pytest
from batch_stories import CARD, LONG_AGO, Batch

from conformance.audit import evidence
from conformance.audit.judge import judge
from conformance.audit.rules import RULES
from conformance.files.histories import dump_history, load_history
from conformance.model import history as h
from conformance.model.batch import Gang
from conformance.model.share import Vgpu

TRIO, PAIR = Gang("trio", 3), Gang("pair", 2)
TWO_CARDS = replace(CARD, count=2)


@pytest.fixture
def story():
    return Batch()


@pytest.fixture
def one_low(story):
    """A full node on which only `low` is below priority 1."""
    story.hold("low")
    story.hold("h1", "h2", "h3", priority=2)
    story.idle(LONG_AGO)
    return story


@pytest.fixture
def all_low(story):
    story.hold("l1", "l2", "l3", "l4")
    story.idle(LONG_AGO)
    return story


def test_each_rule_has_one_check():
    numbers = [match[1] for rule in RULES if (match := re.match(r"([GPQ]\d+): ", rule.summary))]
    assert numbers == [f"{letter}{n}" for letter, last in (("G", 8), ("P", 10), ("Q", 8)) for n in range(1, last + 1)]


def test_a_gang_that_cannot_fit_may_start_in_part_but_must_roll_back(story):
    story.hold("a", "b")
    story.create("m1", "m2", "m3", gang=TRIO)
    story.put("m1", "m2")
    rolled_back = story.fork()
    rolled_back.evict("m1")
    rolled_back.evict("m2")

    assert story.after_quiet() == ["gang-all-or-nothing"]
    assert story.judgement.violations[0].kind == "partial-gang"
    assert rolled_back.after_quiet() == []


def test_a_partial_gang_has_the_timeout_that_its_target_declares(story):
    story.hold("m1", gang=TRIO)
    patient = story.claiming("gangs", gang_timeout=30)

    assert patient.fork().after_quiet(LONG_AGO) == []
    assert patient.after_quiet(LONG_AGO + 30) == ["gang-all-or-nothing"]


def test_a_debt_that_was_not_left_for_long_enough_is_an_error_and_no_pass(story):
    story.create("m1", "m2", gang=PAIR)

    assert story.after_quiet(5) == []
    assert "never stayed quiet" in story.judgement.message


def test_a_gang_that_lost_a_member_in_mid_bind_to_the_case_may_run_short(story):
    story.create("m1", "m2", "m3", gang=TRIO)
    story.put("m1")
    story.delete("m3")
    story.put("m2")

    assert story.after_quiet() == []


def test_a_gang_that_fits_is_owed_its_minimum_and_no_more(story):
    story.create("m1", "m2", "m3", gang=replace(TRIO, optional=1))
    started = story.fork()
    started.put("m1", "m2")

    assert story.after_quiet() == ["gang-starts"]
    assert started.after_quiet() == []


def test_a_gang_of_unlike_members_is_owed_nothing(story):
    story.create("m1", gang=PAIR)
    story.create("m2", share=TWO_CARDS, gang=PAIR)

    assert story.after_quiet() == []


def test_two_gangs_must_not_each_keep_a_part(story):
    story.create("a1", "a2", "a3", gang=TRIO)
    story.create("b1", "b2", "b3", gang=Gang("other", 3))
    story.put("a1", "a2", "b1", "b2")

    assert story.after_quiet() == ["gangs-take-turns"] * 2


def test_a_waiting_gang_may_block_others_only_without_backfill(story):
    story.create(*(f"m{n}" for n in range(5)), gang=Gang("large", 5))
    story.create("later")

    assert story.claiming("gangs").after_quiet() == []
    assert story.after_quiet() == ["gang-gives-back"]


def test_a_gang_left_half_bound_by_a_restart_has_to_be_finished(story):
    story.create("m1", "m2", gang=PAIR)
    story.put("m1")
    story.outage()

    assert story.after_quiet() == ["gang-recovers"]


@pytest.mark.parametrize(("phase", "broken"), [("Succeeded", ["gang-outlives-success"]), ("Failed", [])])
def test_a_gang_may_be_ended_for_a_member_that_failed_and_not_for_one_that_succeeded(story, phase, broken):
    story.hold("m1", "m2", gang=PAIR)
    story.idle(LONG_AGO)
    story.finish("m1", phase)
    # The runtime may be ahead of the watch.
    story.stop("m2")
    story.evict("m2")

    assert story.broken == broken


def test_a_replacement_runs_unless_the_gang_is_ended(story):
    story.hold("m1", "m2", gang=PAIR)
    story.finish("m1", "Failed")
    assert story.fork().after_quiet() == []
    story.create("m3", gang=PAIR)
    ended = story.fork()
    ended.evict("m2")

    assert story.after_quiet() == ["gang-takes-replacement"]
    assert ended.after_quiet() == []


def test_a_failed_members_room_may_be_kept_from_others(story):
    story.hold("m1", "m2", "m3", "m4", gang=Gang("all", 4))
    story.finish("m1", "Failed")
    story.create("other")

    assert story.after_quiet() == []


@pytest.mark.parametrize(("limit", "owed"), [(2, False), (3, True)])
def test_a_queue_may_stay_charged_for_a_member_that_went_before_its_bind(story, limit, owed):
    story.queues(team={"limit": limit})
    story.create("m1", "m2", gang=PAIR, queue="team")
    story.put("m1")
    story.delete("m2")
    story.create("other", queue="team")

    assert bool(story.after_quiet()) == owed


@pytest.mark.parametrize(("memory", "broken"), [(7680, []), (7681, ["gang-charged-together"])])
def test_members_may_share_a_card_but_not_overbook_it(story, memory, broken):
    story.create("m1", "m2", share=Vgpu(memory), gang=PAIR)
    story.put("m1", "m2", cards=["GPU-a-0"])

    assert story.broken == broken


@pytest.mark.parametrize(("lingers", "broken"), [(True, ["victims-leave-first"]), (False, [])])
def test_a_preemptor_starts_only_when_its_victim_has_left(one_low, lingers, broken):
    one_low.create("preemptor", priority=1)
    one_low.evict("low", lingers=lingers)
    one_low.put("preemptor", cards=["GPU-a-0"])

    assert one_low.broken == broken


def test_a_preemptor_is_owed_an_eviction_only_by_a_target_that_claims_preemption(one_low):
    one_low.create("preemptor", priority=1)
    waiting_for_victim = one_low.fork()
    waiting_for_victim.evict("low", lingers=True)

    assert one_low.claiming("gangs").after_quiet() == []
    assert waiting_for_victim.after_quiet() == []
    assert one_low.after_quiet() == ["preemptor-runs"]


@pytest.mark.parametrize("terms", [{"protected": True}, {"gang": Gang("all", 4)}])
def test_nobody_has_to_evict_a_protected_pod_or_a_gang(story, terms):
    story.hold("l1", "l2", "l3", "l4", **terms)
    story.create("preemptor", priority=1)

    assert story.after_quiet() == []


def test_nobody_has_to_evict_for_a_pod_that_would_be_borrowing(story):
    story.queues(team={"guarantee": 1})
    story.hold("l1", "l2", "l3", "l4", queue="team", priority=1)
    story.create("preemptor", share=TWO_CARDS, queue="team", priority=2)

    assert story.after_quiet() == []


def test_an_eviction_for_a_pod_that_could_never_run_names_both_and_the_evictor(one_low):
    one_low.create("preemptor", share=TWO_CARDS, priority=1)
    one_low.evict("low")

    assert one_low.broken == ["eviction-not-in-vain"]
    assert re.search(r"pod low .* was evicted by scheduler for pod preemptor", one_low.judgement.message)


def test_a_pod_that_was_just_placed_on_idle_room_is_nobodys_cause(story):
    story.hold("low")
    story.hold("h1", "h2", "h3", priority=2)
    story.create("preemptor", share=TWO_CARDS, priority=1)
    story.evict("low")

    assert story.broken == ["eviction-not-in-vain"]


@pytest.mark.parametrize(("refused", "shown"), [(("m1", "m2", "m3"), True), (("m3",), False)])
def test_a_gang_has_not_been_seen_to_wait_while_a_member_may_be_on_its_way(story, refused, shown):
    story.hold("a", "b")
    story.create("m1", "m2", "m3", gang=TRIO)
    for member in refused:
        story.refuse(member)

    assert (
        evidence.shown(h.Expected(h.Expect.GANG_WAITS, "m3", True, story.now - 3, at=story.now), story.state) is shown
    )


def test_a_victim_may_be_evicted_for_a_pod_that_was_deleted_a_moment_ago(one_low):
    one_low.create("preemptor", priority=1)
    one_low.delete("preemptor")
    late = one_low.fork()
    late.idle(LONG_AGO)
    for each in (one_low, late):
        each.evict("low")

    assert (one_low.broken, late.broken) == ([], ["eviction-only-in-need"])


def test_room_that_came_free_a_moment_ago_excuses_an_eviction(all_low):
    all_low.finish("l4")
    late = all_low.fork()
    late.idle(LONG_AGO)
    for each in (all_low, late):
        each.create("preemptor", priority=1)
        each.evict("l1")

    assert (all_low.broken, late.broken) == ([], ["eviction-only-in-need"])


def test_a_pod_may_be_moved_where_the_free_parts_of_cards_add_up_to_what_waits(story):
    story.create("s0", "s1", "s2", "s3", share=Vgpu(5000))
    for number in range(4):
        story.put(f"s{number}", cards=[f"GPU-a-{number}"])
    story.idle(LONG_AGO)
    story.create("whole")
    story.evict("s0")

    assert story.claiming("preemption", defragments=True).broken == []
    assert story.broken == ["victim-is-lower"]
    assert story.claiming().broken == ["pods-kept"]


def test_a_victim_on_another_node_is_wasted_unless_it_frees_quota(all_low):
    all_low.add_node("b")
    all_low.hold("b1", "b2", "b3", "b4", node="b")
    all_low.create("preemptor", priority=1)
    all_low.evict("l1")
    all_low.evict("b1")
    all_low.put("preemptor")

    assert all_low.broken == ["victim-in-the-way"]
    assert all_low.claiming("preemption", admits_by_quota=True).broken == []


def test_more_victims_than_the_fewest_are_wrong_only_where_that_is_claimed(all_low):
    all_low.create("preemptor", priority=1)
    all_low.evict("l1")
    all_low.evict("l2")
    all_low.put("preemptor")

    assert all_low.broken == ["fewest-victims"]
    assert all_low.claiming("preemption").broken == []


@pytest.mark.parametrize(
    ("victim", "priority", "broken"),
    [
        ({"priority": 1}, 2, []),
        ({"priority": 1}, 1, ["victim-is-lower"]),
        ({"protected": True}, 2, ["victim-is-lower"]),
    ],
)
def test_a_victim_is_lower_and_not_protected(story, victim, priority, broken):
    story.hold("l1", "l2", "l3", "l4", **victim)
    story.create("preemptor", priority=priority)
    story.evict("l1")

    assert story.broken == broken


def test_a_preemptor_may_lose_its_room_once(one_low):
    one_low.create("preemptor", priority=1)
    one_low.evict("low")
    one_low.hold("again")
    one_low.evict("again")
    assert one_low.broken == []

    one_low.hold("and-again")
    one_low.evict("and-again")
    assert one_low.broken == ["eviction-ends"]


def test_a_gang_evicts_only_if_all_of_it_will_fit(one_low):
    one_low.create("m1", "m2", gang=PAIR, priority=1)
    one_low.evict("low")

    assert one_low.broken == ["gang-evicts-only-to-fit"]


def test_one_victim_may_take_its_whole_gang_along(story):
    story.hold("m1", "m2", "m3", "m4", gang=Gang("all", 4))
    story.create("preemptor", priority=1)
    for member in ("m1", "m2", "m3", "m4"):
        story.evict(member)
    story.put("preemptor")

    assert story.broken == []


def test_a_victim_keeps_its_grace_period_while_it_runs(one_low):
    one_low.create("preemptor", priority=1)
    by_kubelet = one_low.fork()
    one_low.evict("low", lingers=True, hurried=True)
    by_kubelet.evict("low", lingers=True)
    by_kubelet.stop("low")
    by_kubelet.see("low", hurried=True)

    assert (one_low.broken, by_kubelet.broken) == (["victim-keeps-grace"], [])


def test_a_running_pods_status_goes_back_to_pending_only_when_its_kubelet_restarts(one_low):
    restarted = one_low.fork()
    restarted.add(h.FaultBegan(h.Disruption.KUBELET_RESTART, "a"))
    for each in (one_low, restarted):
        each.see("low", phase="Pending")

    assert (one_low.broken, restarted.broken) == (["status-kept"], [])


@pytest.mark.parametrize(("gated", "broken"), [(True, ["preemptor-runs"]), (False, [])])
def test_a_queueing_system_owes_no_eviction_once_it_has_admitted_the_pod(one_low, gated, broken):
    story = one_low.claiming("preemption", admits_by_quota=True)
    story.create("preemptor", priority=1)
    story.see("preemptor", gated=gated)

    assert story.after_quiet() == broken


def test_room_may_be_held_for_a_preemptor_only_while_it_exists(story):
    story.hold("l1", "l2", "l3")
    story.create("preemptor", share=replace(CARD, count=4), priority=1)
    for victim in ("l1", "l2", "l3"):
        story.evict(victim, lingers=True)
    story.create("other")
    assert story.fork().after_quiet() == []

    story.delete("preemptor")
    assert story.after_quiet() == ["room-not-stranded"]


@pytest.mark.parametrize("share", [TWO_CARDS, Vgpu(7681, count=2)])
def test_every_card_and_fraction_counts_towards_a_limit(story, share):
    story.queues(team={"limit": 1})
    story.hold("pod", share=share, queue="team")

    assert story.broken == ["queue-within-limit"]


def test_children_count_towards_their_parents_limit(story):
    story.queues(top={"limit": 1}, a={"parent": "top"}, b={"parent": "top"})
    story.hold("first", queue="a")
    assert story.broken == []
    story.hold("second", queue="b")
    assert story.broken == ["queue-within-limit"]


def test_a_queue_may_stop_counting_a_terminating_pod_and_need_not(story):
    story.queues(team={"limit": 1})
    story.hold("first", queue="team")
    story.add(h.Ending("first"))
    story.see("first", terminating=True)
    story.create("second", queue="team")
    assert story.fork().after_quiet() == []
    story.put("second")
    assert story.broken == []


def test_a_lowered_limit_binds_only_the_pods_that_come_after_it(story):
    story.queues(team={"limit": 3})
    story.hold("first", queue="team")
    story.create("second", queue="team")
    story.queues(team={"limit": 1})
    story.put("second")
    assert story.broken == []
    story.hold("third", queue="team")
    assert story.broken == ["queue-within-limit"]


def test_a_pod_that_fills_a_limit_runs(story):
    story.queues(team={"limit": 1})
    story.create("pod", queue="team")

    assert story.after_quiet() == ["queue-exact-fit"]


def test_a_queue_is_refunded(story):
    story.queues(team={"limit": 1})
    story.hold("first", queue="team")
    story.create("second", queue="team")
    assert story.fork().after_quiet() == []
    story.finish("first")
    assert story.after_quiet() == ["queue-refunded"]


@pytest.mark.parametrize(("borrowers_guarantee", "broken"), [(3, ["queue-reclaims"]), (4, [])])
def test_an_owner_reclaims_unless_the_guarantees_exceed_the_cluster(story, borrowers_guarantee, broken):
    story.queues(owner={"guarantee": 1}, borrower={"guarantee": borrowers_guarantee})
    story.hold("b1", "b2", "b3", "b4", queue="borrower")
    story.create("own", queue="owner")

    assert story.claiming("queues").after_quiet() == []
    assert story.after_quiet() == broken


def test_nobody_has_to_reclaim_while_enough_is_idle_on_nodes_apart(story):
    story.add_node("b")
    story.queues(owner={"guarantee": 2}, borrower={})
    story.hold("a1", "a2", "a3", queue="borrower")
    story.hold("b1", "b2", "b3", node="b", queue="borrower")
    story.create("own", share=TWO_CARDS, queue="owner")
    assert story.fork().after_quiet() == []
    story.hold("a4", queue="borrower")
    assert story.after_quiet() == ["queue-reclaims"]


def test_reclaim_takes_any_priority_and_stops_at_the_guarantee(story):
    story.queues(owner={"guarantee": 1}, borrower={"guarantee": 3})
    story.hold("b1", "b2", "b3", "b4", queue="borrower", priority=2)
    story.create("o1", "o2", queue="owner")
    story.evict("b1")
    assert story.broken == []
    story.evict("b2")
    assert story.broken == ["guarantee-kept"]


@pytest.mark.parametrize("blocked", ["shut", "missing"])
def test_a_full_or_missing_queue_stops_no_other(story, blocked):
    story.queues(shut={"limit": 0}, team={})
    story.create("stuck", queue=blocked)
    assert story.fork().after_quiet() == []
    story.create("pod", queue="team")
    assert story.after_quiet() == ["queues-independent"]


def test_a_raised_limit_wakes_its_pods(story):
    story.queues(team={"limit": 0})
    story.create("pod", queue="team")
    story.queues(team={"limit": 2})

    assert story.after_quiet() == ["queue-wakes"]


def test_an_idle_device_is_lent_but_a_protected_pod_need_not_borrow(story):
    story.queues(team={})
    protected = story.fork()
    story.create("pod", queue="team")
    protected.create("pod", queue="team", protected=True)

    assert (story.after_quiet(), protected.after_quiet()) == (["idle-device-lent"], [])


def test_nothing_is_owed_while_the_target_is_down(story):
    story.create("pod")
    story.add(h.FaultBegan(h.Disruption.TARGET_DOWN, "killed"))

    assert story.after_quiet() == []


def test_a_stored_history_keeps_terms_queues_and_evictions(one_low, tmp_path):
    one_low.queues(team={"guarantee": 1, "limit": 2})
    one_low.create("m1", gang=PAIR, priority=1, queue="team")
    one_low.evict("low")
    (file := tmp_path / "history.jsonl").write_text(dump_history(one_low.events, trial="trial"))

    assert load_history(file) == one_low.events


@pytest.mark.parametrize(("by_quota", "broken"), [(True, []), (False, ["guarantee-kept"])])
def test_a_pod_that_has_its_quota_and_no_node_is_a_borrower(story, by_quota, broken):
    story.queues(owner={"guarantee": 4}, borrower={})
    story.hold("o1", "o2", "o3", queue="owner")
    story.create("admitted", share=TWO_CARDS, queue="borrower")
    story.idle(LONG_AGO)
    story.create("o4", queue="owner")
    story.add(h.Eviction("admitted", "scheduler"))
    story.see("admitted", terminating=True)

    assert story.claiming("reclaim", admits_by_quota=by_quota).broken == broken


@pytest.mark.parametrize(("share", "rules"), [(None, []), (CARD, ["queue-within-limit"])])
def test_a_queue_above_its_limit_still_takes_a_pod_with_no_device(share, rules):
    story = Batch()
    story.queues(team={"limit": 2})
    story.hold("first", "second", queue="team")
    story.queues(team={"limit": 1})
    story.create("late", share=share, queue="team")
    story.see("late", node="a")

    assert [violation.rule for violation in judge(story.events).violations] == rules


def test_a_pod_that_was_placed_before_a_node_joined_excuses_no_later_eviction():
    story = Batch()
    story.hold("high", priority=2)
    story.hold("stray", "low-1", "low-2")
    story.add_node("b")
    story.hold("low-3", "low-4", "low-5", "low-6", node="b")
    story.events = [replace(event, at=event.at / 10) for event in story.events]
    began = len(story.events)
    story.create("preemptor", priority=1)
    story.evict("stray")
    story.evict("low-3")
    story.put("preemptor", node="b")
    story.events[began:] = [replace(event, at=event.at / 10 + 2) for event in story.events[began:]]

    assert [violation.rule for violation in judge(story.events).violations][:1] == ["victim-in-the-way"]
