"""Device selection: what the audit makes of it, and how each dialect says it."""

from pathlib import Path

import pytest
from stories import Trial

from conformance import Container, Selection, Vgpu
from conformance.devices.fit import placements, pod_fits
from conformance.dialects.api import CannotExpressError, Context, Part
from conformance.dialects.api.registry import find_dialect
from conformance.files import bundled
from conformance.harness.manifests import Manifests, PodOptions, named
from conformance.model import history as h

MIXED = bundled.hardware("mixed", "a")
T4_0, L40S_0, L40S_1, T4_1 = (card.id for card in MIXED.devices)


def share(count=1, **selection):
    return Vgpu(4000, compute=60, count=count, cards=Selection(**selection))


def parts(*cards):
    return [Part(card, memory=4000, compute=60) for card in cards]


@pytest.mark.parametrize(
    ("asked", "right", "wrong"),
    [
        (share(models=("L40S",)), [L40S_1], [T4_0]),
        (share(barred_models=("L40S",)), [T4_1], [L40S_0]),
        (share(ids=(T4_0, L40S_1)), [L40S_1], [L40S_0]),
        (share(barred_ids=(T4_0, L40S_1)), [T4_1], [L40S_1]),
        (share(2, same_numa=True), [L40S_1, T4_1], [L40S_0, L40S_1]),
        (share(2, models=("L40S",)), [L40S_0, L40S_1], [L40S_0, T4_0]),
    ],
    ids=str,
)
def test_a_card_outside_the_selection_is_a_wrong_grant(asked, right, wrong):
    def outcome(cards):
        story = Trial("mixed")
        story.run("pod", asked, *parts(*cards))
        return story.judged()

    assert outcome(right).verdict == "pass"
    assert [violation.rule for violation in outcome(wrong).violations] == ["selection-met"]


def test_a_pod_may_wait_beside_barred_cards_and_not_beside_its_own():
    story, asked = Trial("mixed"), share(ids=(T4_0,))
    story.run("holder", asked, *parts(T4_0))
    story.queue("waiter", asked)
    story.finish("holder")
    story.expect(h.Expect.RUNS, "waiter", met=False)

    assert story.outcome == "starved"


@pytest.mark.parametrize(
    ("asked", "must", "may"),
    [
        (share(models=("L4",)), [], [L40S_0, L40S_1]),
        (share(barred_models=("L4",)), [T4_0, T4_1], [T4_0, L40S_0, L40S_1, T4_1]),
        (share(models=("L40S",), barred_models=("L40S",)), [], [L40S_0, L40S_1]),
    ],
    ids=str,
)
def test_what_a_target_may_read_either_way_is_not_demanded(asked, must, may):
    def cards(must):
        return [grant[0].device for grant in placements(asked, MIXED, [], must=must)]

    assert (cards(True), cards(False)) == (must, may)


def test_two_free_cards_on_two_numa_nodes_are_no_pair():
    pair = [Container(share(2, same_numa=True))]

    assert not pod_fits(pair, MIXED, parts(T4_0, T4_1), must=False)
    assert pod_fits(pair, MIXED, parts(T4_0, L40S_0), must=True)
    assert not pod_fits(pair * 2, MIXED, parts(T4_0), must=False)


def written(dialect, *shares):
    context = Context(api=None, settings={"version": "v2.10.0"}, pods_on=list, guessed=print)
    speaker = find_dialect(dialect, Path())(context)
    return Manifests("trial", "image", "theirs").pod("pod", named(shares), PodOptions(), speaker, MIXED)


def test_hami_is_told_by_annotations():
    pod, _ = written("hami", share(models=("L40S", "Tesla T4"), barred_ids=("x", "y"), same_numa=True))

    assert pod["metadata"]["annotations"] == {
        "nvidia.com/use-gputype": "NVIDIA L40S,Tesla T4",
        "nvidia.com/nouse-gpuuuid": "x,y",
        "nvidia.com/numa-bind": "true",
    }


def test_dra_is_told_by_the_claim():
    _, (_, template) = written("dra", share(barred_models=("L40S",), same_numa=True))

    devices = template["spec"]["spec"]["devices"]
    assert devices["requests"][0]["exactly"]["selectors"][-1]["cel"]["expression"].endswith('.model in ["L40S"])')
    assert devices["constraints"][-1]["matchAttribute"].endswith("/numa")


@pytest.mark.parametrize(
    ("dialect", "shares"),
    [
        ("gpushare", [share(models=("L40S",))]),
        ("volcano", [share(ids=(T4_0,))]),
        ("hami", [share(ids=(T4_0,)), Vgpu(1000)]),
    ],
)
def test_a_selection_is_never_dropped_in_silence(dialect, shares):
    with pytest.raises(CannotExpressError, match="select"):
        written(dialect, *shares)
