"""The shrinker and the search, with a predicate in the place of a target and outcomes that come in any order."""

import random
from itertools import count, repeat

import paper_bugs as bugs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from paper_bugs import SMALL, among_noise
from paper_hunts import Bug, hunt, outcome_of, recipe_of

from conformance.model.share import Vgpu
from conformance.model.verdict import Breach
from conformance.scenarios.dimensions import traits_of
from conformance.scenarios.steps import Drain, End, Fault, Idle, Submit
from conformance.search.search import REPLAYS, Cause, Search
from conformance.search.shrinking import Shrinker

WIDE = frozenset({"memory beyond 31 bits"})
# The scenario, its bug, what is left of it, and the replays and the chain of them that it may take on average.
EXPECTED = {
    "one pod": (bugs.wraps, bugs.WRAPS, 1, WIDE, 36, 8),
    "a named pod and its end": (bugs.evicted, bugs.EVICTED, 3, {"ended by evict"}, 40, 9),
    "a quota": (bugs.over_quota, bugs.QUOTA, 2, {"quota", "several device containers"}, 30, 7),
    "three plain pods": (bugs.strangers, bugs.STRANGERS, 3, set(), 42, 9),
    "idle time": (bugs.expiry, bugs.EXPIRY, 3, {"plugin-down", "waiting pod", "idle time"}, 14, 3),
    "a leak on a full node": (bugs.leak, bugs.LEAK, 1, {"bind-reply-lost"}, 25, 6),
}


def searching(*known, workers=8):
    return Search((recipe_of("names", number=number) for number in count(1)), known, workers)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_failure_is_shrunk_to_what_it_needs_in_few_replays(name):
    make, bug, length, traits, replays, depth = EXPECTED[name]
    costs = []
    for seed in range(8):
        costs.append(hunt(search := searching(), [make(seed)], bug, seed=seed))
        (finding,) = search.findings
        assert (len(finding.outcome.steps), finding.cause.traits) == (length, traits), (seed, finding.outcome.steps)
        assert finding.replays == [True] * REPLAYS
    assert sum(cost.replays for cost in costs) <= replays * len(costs)
    assert sum(cost.depth for cost in costs) <= depth * len(costs)


@pytest.mark.parametrize("workers", [1, 2, 32])
@pytest.mark.parametrize("name", EXPECTED)
def test_the_number_of_workers_does_not_change_the_answer(name, workers):
    make, bug, length, traits, *_ = EXPECTED[name]
    hunt(search := searching(workers=workers), [make(1)], bug, workers=workers)
    assert [(len(f.outcome.steps), f.cause.traits) for f in search.findings] == [(length, traits)]


@pytest.mark.parametrize("seed", range(4))
def test_a_failure_that_idles_is_small_after_one_round_of_replays(seed):
    hunt(search := searching(), [bugs.expiry(seed)], bugs.EXPIRY, seed=seed, seconds=390)
    assert [type(step) for step in search.findings[0].outcome.steps] == [Fault, Submit, Idle]


def test_a_pod_and_its_end_lose_their_name_and_namespace_together():
    hunt(search := searching(), [bugs.evicted(0)], bugs.EVICTED)
    pod, end, _ = search.findings[0].outcome.steps
    assert (pod, end) == (Submit(pod.name, (Vgpu(555),)), End(pod.name, "evict"))
    assert len(pod.name) < 10


def drive(shrinker, needed_by, chance):
    """Returns how many replays it took."""
    for replays in range(5000):
        while len(shrinker.in_flight) < 6 and shrinker.propose():
            pass
        if shrinker.done:
            return replays
        candidate = chance.choice(shrinker.in_flight)
        if needed := needed_by(candidate):
            shrinker.failed(candidate, needed)
        else:
            shrinker.passed(candidate)
        shrinker.abandon()
    raise AssertionError("it does not end")


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 7), st.sets(st.integers(0, 79), min_size=1, max_size=3), st.integers())
def test_any_few_steps_are_found_among_eighty(seed, wanted, order):
    steps = among_noise(seed, Submit("last", SMALL))
    heads = [place for place, step in enumerate(steps) if isinstance(step, Submit | Fault)]
    places = {heads[number % len(heads)] for number in wanted}
    shrinker = Shrinker(steps[: max(places) + 1], ())

    def needed_by(candidate):
        return places <= candidate.numbered.keys() and list(candidate.numbered).index(max(places)) + 1

    assert drive(shrinker, needed_by, random.Random(order)) <= 120
    assert [type(step) for step in shrinker.steps] == [type(steps[place]) for place in sorted(places)]
    assert all(step.parts == step.parts[:1] for step in shrinker.steps if isinstance(step, Submit))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 7), st.floats(0, 1), st.integers())
def test_it_ends_on_a_scenario_that_has_failed_whatever_the_replays_say(seed, odds, order):
    chance, steps = random.Random(order), bugs.wraps(seed)[-15:]
    shrinker, failed = Shrinker(steps, ()), {steps}

    def needed_by(candidate):
        needed = chance.random() < odds and candidate.steps and chance.randint(1, len(candidate.steps))
        failed.add(candidate.steps[: needed or 0] or steps)
        return needed

    drive(shrinker, needed_by, chance)
    assert shrinker.steps in failed


def test_a_step_that_only_undid_another_goes_with_it():
    def strikes(steps):
        since = max((place for place, step in enumerate(steps) if step == Drain()), default=0)
        names = [step.name for step in steps[since:] if isinstance(step, Submit)]
        return [] if names == ["first", "last"] else None

    pods = [Submit(f"pod-{number}", SMALL) for number in range(9)]
    hunt(search := searching(), [(*pods, Drain(), Submit("first", SMALL), Submit("last", SMALL))], Bug(strikes))
    assert search.findings[0].outcome.steps == (Submit("first", SMALL), Submit("last", SMALL))


def test_a_failure_that_never_comes_again_is_kept_whole_and_says_so():
    search, steps = searching(), bugs.wraps(0)
    job = search.next_job()
    search.finished(job, outcome_of(job, steps, bugs.WRAPS))
    assert hunt(search, []).replays <= 120
    assert [(finding.outcome.steps, finding.replays) for finding in search.findings] == [(steps, [False] * REPLAYS)]


def test_failures_of_one_cause_are_merged_and_shrunk_once():
    cost = hunt(search := searching(), map(bugs.wraps, range(6)), bugs.WRAPS)
    assert [(finding.cause.traits, finding.cause.repeats) for finding in search.findings] == [(WIDE, 5)]
    assert cost.replays <= 70


def test_distinct_causes_stay_apart_also_where_their_kind_is_the_same():
    scenarios = [make(seed) for seed in range(2) for make in (bugs.wraps, bugs.over_quota, bugs.evicted)]
    hunt(search := searching(), scenarios, bugs.WRAPS, bugs.QUOTA, bugs.EVICTED)
    assert {(finding.cause.traits, finding.cause.repeats) for finding in search.findings} == {
        (WIDE, 1),
        (frozenset({"quota", "several device containers"}), 1),
        (frozenset({"ended by evict"}), 1),
    }


def test_a_known_cause_costs_no_replay_and_hides_no_other():
    known = Cause("test_old.py", "vgpu", Breach.OVERCOMMIT, WIDE)
    search = searching(known)
    assert hunt(search, map(bugs.wraps, range(3)), bugs.WRAPS).replays == 0
    assert (search.findings, known.repeats) == ([], 3)
    hunt(search, [bugs.over_quota(0)], bugs.QUOTA)
    assert len(search.findings) == 1


@pytest.mark.parametrize(("family", "kind"), [("mig", Breach.OVERCOMMIT), ("vgpu", Breach.STARVED)])
def test_a_known_cause_of_another_family_or_kind_explains_nothing(family, kind):
    hunt(search := searching(Cause("test_old.py", family, kind, WIDE)), [bugs.wraps(0)], bugs.WRAPS)
    assert len(search.findings) == 1


def test_a_known_cause_is_mostly_avoided_and_never_always():
    search = Search(repeat(recipe_of("names")), [], 1)
    assert search.next_job().recipe.avoided == ()
    search = searching(Cause("test_old.py", "vgpu", Breach.OVERCOMMIT, WIDE, repeats=50), workers=200)
    assert 150 < sum(search.next_job().recipe.avoided == (WIDE,) for _ in range(200)) < 200


def test_a_scenario_that_a_bug_ended_gets_one_more_turn_without_it_after_each_dimension_has_led():
    leads = ["quantities", "names", "shapes", "names", "shapes"]
    search = Search((recipe_of(lead, number=number) for number, lead in enumerate(leads, 1)), [], 1)
    hunt(search, [bugs.wraps(0)], bugs.WRAPS, workers=1)

    played = []
    for _ in leads[1:]:
        job = search.next_job()
        played.append(job.recipe)
        search.finished(job, outcome_of(job, bugs.wraps(0), *[bugs.WRAPS] * (job.recipe.number == 4)))

    assert [recipe.dimensions[0] for recipe in played] == ["names", "shapes", "quantities", "shapes"]
    assert (played[2].number, played[2].avoided) == (4, (WIDE,))


def test_a_failure_that_idles_holds_up_no_other_of_its_kind():
    slow = Bug(bugs.EXPIRY.strikes, bugs.WRAPS.kind)
    search = searching()
    for job, steps in [(search.next_job(), steps) for steps in (bugs.expiry(0), bugs.wraps(0))]:
        search.finished(job, outcome_of(job, steps, slow, bugs.WRAPS))
    hunt(search, [], slow, bugs.WRAPS, seconds=300)
    assert WIDE in [finding.cause.traits for finding in search.findings if finding.cause]


def test_when_time_is_up_the_shortest_of_each_sort_is_kept():
    search = searching()
    scenarios = [bugs.wraps(0), bugs.wraps(1)[-20:], bugs.evicted(0)]
    for job, steps in [(search.next_job(), steps) for steps in scenarios]:
        search.finished(job, outcome_of(job, steps, bugs.WRAPS, bugs.EVICTED))
    search.conclude()
    assert [(f.outcome.steps, f.cause.repeats) for f in search.findings] == [(scenarios[1], 1), (scenarios[2], 0)]
    assert search.findings[0].cause.traits == traits_of(scenarios[1])


def test_when_time_is_up_a_shrunk_finding_swallows_none_that_it_does_not_explain():
    search = searching()
    first, second = search.next_job(), search.next_job()
    search.finished(first, outcome_of(first, (Submit("a", (Vgpu(2**32),)),), bugs.WRAPS))
    while search.unshrunk:
        job = search.next_job(explore=False)
        search.finished(job, outcome_of(job, job.steps, bugs.WRAPS))
    search.finished(second, outcome_of(second, bugs.over_quota(0), bugs.QUOTA))
    assert len(search.unshrunk) == 1
    search.conclude()
    assert len(search.findings) == 2


@pytest.mark.parametrize(("found_on", "findings"), [("2xt4", 0), ("t4", 1)])
def test_a_cause_with_nothing_special_explains_only_the_failures_on_its_hardware(found_on, findings):
    search = searching(Cause("hunt-1-1", "vgpu", Breach.OVERCOMMIT, frozenset(), hardware=found_on))
    hunt(search, [bugs.wraps(0)], bugs.WRAPS)
    assert len(search.findings) == findings
