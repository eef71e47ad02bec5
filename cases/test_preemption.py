"""A pod of higher priority gets its room, and nobody is evicted for nothing."""

from dataclasses import replace
from functools import partial
from typing import Any

from conformance import Container, Gang, Lab, Pod, Queue, Selection, Share, Vgpu, case

LOW, MIDDLE, HIGH = 0, 1, 2
ONE_CARD = ("t4", "t4-whole")
FOUR_CARDS = ("4xt4", "4xt4-whole")
preemption = partial(case, adapts_to="device", feature="preemption")


def run_several(lab: Lab, count: int, name: str, share: Share | None = None, **options: Any) -> list[Pod]:
    lab.needs(not lab.hardware.unlike_cards or share, "equal cards")
    return lab.run_several(count, share or lab.whole, name=name, **options)


def fill(lab: Lab, name: str, share: Share | None = None, *, but: int = 0, **options: Any) -> list[Pod]:
    return run_several(lab, lab.room_for(share or lab.whole) - but, name, share, **options)


def one_low_among_high(lab: Lab, **options: Any) -> tuple[Pod, list[Pod]]:
    """Fills the node so that only one pod can be a victim."""
    (low,) = run_several(lab, 1, "low", priority=LOW, **options)
    return low, fill(lab, "high", priority=HIGH)


def double(share: Share) -> Share:
    return replace(share, count=2)


@preemption("preemptor-runs")
def test_preemptor_runs(lab: Lab) -> None:
    """A pod that finds the node full of lower pods takes the place of one, time after time."""
    fill(lab, "low", priority=LOW)
    lab.run(lab.whole, name="middle", priority=MIDDLE)
    lab.run(lab.whole, name="high", priority=HIGH)


@preemption(
    "preemptor-runs", variant="other-qos", on=ONE_CARD, source="kubernetes/kubernetes#126643", cause="confirmed"
)
def test_other_class_of_service(lab: Lab) -> None:
    """A preemptor runs whether or not its class of service is that of its victim."""
    fill(lab, "low", priority=LOW)
    lab.staged()
    lab.run(lab.whole, name="middle", priority=MIDDLE, burstable=True).finish()

    fill(lab, "burstable", priority=MIDDLE, burstable=True)
    lab.run(lab.whole, name="high", priority=HIGH)


@preemption("preemptor-runs", variant="shared-card", on="2xt4")
def test_whole_card_from_sharers(lab: Lab) -> None:
    """A pod for a whole card evicts the sharers of one, although the free parts of several add up to a card."""
    fill(lab, "low", lab.first_of(Vgpu(lab.memory(40))), priority=LOW)
    lab.run(lab.first_of(Vgpu(lab.memory(40))), name="middle", priority=MIDDLE)
    lab.run(lab.whole, name="high", priority=HIGH)


@preemption("preemptor-runs", variant="several-devices", size="many")
def test_several_devices(lab: Lab) -> None:
    """A pod for two devices takes the place of as many lower pods."""
    fill(lab, "low", priority=LOW)
    lab.run(double(lab.whole), name="high", priority=HIGH)


@preemption(
    "preemptor-runs",
    variant="busy-queues",
    on=FOUR_CARDS,
    feature=("preemption", "queues"),
    source="volcano-sh/volcano#5141",
    cause="confirmed",
)
def test_beside_busy_queues(lab: Lab) -> None:
    """A pod preempts within its queue, in the usual time, while dozens of other queues have pods that wait."""
    names, shut = ("team-a", "team-b", "team-c"), [f"shut-{number}" for number in range(27)]
    lab.set_queues(
        *(Queue(name, lab.whole, guarantee=1, limit=1) for name in names),
        *(Queue(name, lab.whole, limit=0) for name in shut),
    )
    for name in names:
        run_several(lab, 1, "low", queue=name, priority=LOW)
    for name in (*names, *shut):
        lab.submit(lab.whole, name=f"waiter-{name}", queue=name, priority=LOW)
    lab.staged()

    for name in names:
        run_several(lab, 1, "high", queue=name, priority=HIGH)


@preemption("preemptor-runs", variant="large-victim", on=FOUR_CARDS)
def test_large_victim(lab: Lab) -> None:
    """A pod takes the place of a larger one, and what that leaves over goes to others."""
    run_several(lab, 1, "low", double(lab.whole), priority=LOW)
    fill(lab, "high", priority=HIGH)

    lab.run(lab.whole, name="preemptor", priority=MIDDLE)
    lab.run(lab.whole, name="successor", priority=LOW)


@preemption("preemptor-runs", variant="two-at-once", on=FOUR_CARDS)
def test_two_preemptors(lab: Lab) -> None:
    """A preemptor that comes while another's victim is leaving gets room of its own."""
    low = run_several(lab, 2, "low", priority=LOW, lingers=True)
    fill(lab, "high", priority=HIGH)
    first = lab.submit(lab.whole, name="first", priority=MIDDLE)
    lab.expect_eviction(first)

    second = lab.submit(lab.whole, name="second", priority=MIDDLE)
    lab.await_notice()

    for _ in range(2):
        for victim in [pod for pod in low if pod.evicted and pod.running]:
            victim.finish()
        lab.expect_progress()
    lab.expect_running(first, second)


@preemption("victim-leaves-first")
def test_victim_leaves_first(lab: Lab) -> None:
    """A victim keeps its grace period, and the preemptor starts only when it has gone."""
    victim, _ = one_low_among_high(lab, lingers=True)
    preemptor = lab.submit(lab.whole, name="preemptor", priority=MIDDLE)
    lab.expect_eviction(preemptor)

    lab.expect_waiting(preemptor)

    victim.finish()
    lab.expect_running(preemptor)


@preemption("no-eviction-in-vain", variant="too-large", size="many")
def test_too_large(lab: Lab) -> None:
    """Nobody is evicted for a pod that would lack room even without the lower pods."""
    low, high = one_low_among_high(lab)
    preemptor = lab.submit(double(lab.whole), name="preemptor", priority=MIDDLE)
    lab.expect_waiting(preemptor)
    lab.expect_undisturbed(low)

    for pod in high:
        pod.delete()
    lab.expect_running(preemptor)


@preemption("no-eviction-in-vain", variant="over-limit", on=FOUR_CARDS, feature=("preemption", "queues"))
def test_over_limit(lab: Lab) -> None:
    """Nobody is evicted for a pod that is larger than its queue's limit."""
    lab.set_queues(Queue("team", lab.whole, guarantee=1, limit=1))
    low = run_several(lab, 1, "low", queue="team", priority=LOW)
    preemptor = lab.submit(double(lab.whole), name="preemptor", queue="team", priority=HIGH)
    lab.expect_waiting(preemptor)
    lab.expect_undisturbed(*low)

    lab.set_queues(Queue("team", lab.whole, guarantee=3, limit=3))
    lab.expect_running(preemptor)


@preemption("no-eviction-in-vain", variant="over-limit-on-full-node", on=FOUR_CARDS, feature=("preemption", "queues"))
def test_over_limit_on_full_node(lab: Lab) -> None:
    """Nobody is evicted for a pod that would then have its devices, and be larger than its queue's limit."""
    size = lab.room_for(lab.whole)
    lab.needs(size > 2, "room for three pods")
    lab.set_queues(Queue("team", lab.whole, guarantee=1, limit=1), Queue("others", lab.whole, guarantee=size - 2))
    low = run_several(lab, 1, "low", queue="team", priority=LOW)
    others = run_several(lab, size - 2, "other", queue="others", priority=LOW)
    preemptor = lab.submit(double(lab.whole), name="preemptor", queue="team", priority=HIGH)
    lab.expect_waiting(preemptor)
    lab.expect_undisturbed(*low, *others)

    preemptor.delete()


@preemption("no-eviction-in-vain", variant="barred", on="mixed", adapts_to=None, feature=("preemption", "selection"))
def test_barred(lab: Lab) -> None:
    """Nobody is evicted from a card that the waiting pod does not accept."""
    model = (lab.hardware.model_of(lab.hardware.devices[0].id),)
    wanted, barred = (
        Vgpu(lab.memory(30), compute=60, cards=cards)
        for cards in (Selection(models=model), Selection(barred_models=model))
    )
    high, low = fill(lab, "high", wanted, priority=HIGH), fill(lab, "low", barred, priority=LOW)
    preemptor = lab.submit(wanted, name="preemptor", priority=MIDDLE)
    lab.expect_waiting(preemptor)
    lab.expect_undisturbed(*low)

    high[0].finish()
    lab.expect_running(preemptor)


@preemption("no-eviction-with-room", size="many")
def test_no_eviction_with_room(lab: Lab) -> None:
    """Nobody is evicted for a pod that fits on the last free device."""
    low = fill(lab, "low", but=1, priority=LOW)
    lab.run(lab.whole, name="high", priority=HIGH)
    lab.await_notice()
    lab.expect_undisturbed(*low)


@preemption("victims-on-one-node", adds_nodes=1)
def test_victims_on_one_node(lab: Lab) -> None:
    """Of several full nodes, only the one to which the preemptor goes loses a pod."""
    lab.add_node()
    fill(lab, "low", priority=LOW)
    lab.run(lab.whole, name="high", priority=HIGH)


@preemption("victims-on-one-node", variant="too-few", on=("2xt4", "2xt4-whole"), adds_nodes=2)
def test_too_few_victims(lab: Lab) -> None:
    """A node whose lower pods would not make enough room loses none, whichever node the target tries first."""
    lab.needs(lab.room_for(lab.whole) == 2, "room for just two pods on a node")
    for number, beside_low in enumerate((HIGH, LOW, HIGH)):
        if number:
            lab.add_node()
        run_several(lab, 1, "low", priority=LOW)
        run_several(lab, 1, "beside", priority=beside_low)
    lab.await_notice()

    lab.submit(double(lab.whole), name="pair", priority=MIDDLE)
    lab.expect_progress()


@preemption("preemptor-runs", variant="returning-victim", on=ONE_CARD)
def test_returning_victim(lab: Lab) -> None:
    """A victim that comes back under its name, as a StatefulSet's pod does, can be evicted again."""
    fill(lab, "high", but=1, priority=HIGH)
    for _ in range(2):
        victim = lab.run(lab.whole, name="worker-0", priority=LOW)
        (preemptor,) = run_several(lab, 1, "preemptor", priority=MIDDLE)
        lab.await_removal(victim)
        preemptor.delete()


@preemption(
    "preemptor-runs", variant="past-protected", on=("2xt4", "2xt4-whole"), feature=("preemption", "protected-pods")
)
def test_past_protected(lab: Lab) -> None:
    """A protected pod shields no other, whether it is the older or the younger."""
    fill(lab, "high", but=2, priority=HIGH)
    for marks in ((True, False), (False, True)):
        pods = [pod for mark in marks for pod in run_several(lab, 1, "low", priority=LOW, protected=mark)]
        for pod in [*run_several(lab, 1, "preemptor", priority=MIDDLE), *pods]:
            pod.delete()


@preemption("fewest-victims", variant="plain-pods", on=ONE_CARD, feature=("preemption", "fewest-victims"))
def test_plain_pods_stay(lab: Lab) -> None:
    """A lower pod that has no device is not evicted for one that lacks only a device."""
    plain = [lab.run(Container(), name="older", priority=LOW, burstable=True)]
    fill(lab, "low", priority=MIDDLE)
    plain += [lab.run(Container(), name="younger", priority=LOW, burstable=True)]

    lab.run(lab.whole, name="high", priority=HIGH)

    lab.expect_undisturbed(*plain)


@preemption("fewest-victims", size="many", feature=("preemption", "fewest-victims"))
def test_fewest_victims(lab: Lab) -> None:
    """A preemptor takes what is idle, and evicts only for the rest."""
    large = lab.first_of(double(lab.whole))
    fill(lab, "low", but=large.count - 1, priority=LOW)
    lab.run(large, name="high", priority=HIGH)


@preemption("victim-is-lower")
def test_victim_is_lower(lab: Lab) -> None:
    """Nobody is evicted for a pod of equal or lower priority."""
    holders = fill(lab, "holder", priority=MIDDLE)
    lower, equal = (lab.submit(lab.whole, priority=priority) for priority in (LOW, MIDDLE))
    lab.expect_waiting(lower, equal)
    lab.expect_undisturbed(*holders)

    lower.delete()
    holders[0].finish()
    lab.expect_running(equal)


@preemption("victim-is-lower", variant="protected", feature=("preemption", "protected-pods"))
def test_protected(lab: Lab) -> None:
    """A pod that is marked as protected is not evicted, however low it is."""
    holders = fill(lab, "holder", priority=LOW, protected=True)
    waiter = lab.submit(lab.whole, name="waiter", priority=HIGH)
    lab.expect_waiting(waiter)
    lab.expect_undisturbed(*holders)

    holders[0].finish()
    lab.expect_running(waiter)


@preemption("victim-is-lower", variant="restart", on=FOUR_CARDS, faults="target-down")
def test_priorities_after_restart(lab: Lab) -> None:
    """Running pods keep their priorities over a restart: it evicts nobody, and a preemptor then takes the lowest."""
    before = run_several(lab, 1, "before", priority=HIGH)
    _, after = one_low_among_high(lab)
    waiter = lab.submit(lab.whole, name="waiter", priority=LOW)
    lab.expect_waiting(waiter)

    lab.target.restart()

    lab.expect_waiting(waiter)
    waiter.delete()
    lab.run(lab.whole, name="preemptor", priority=MIDDLE)
    lab.expect_undisturbed(*before, *after)


@preemption("eviction-ends", source="kubernetes-sigs/kueue#7157")
def test_eviction_ends(lab: Lab) -> None:
    """A victim that is replaced at once does not take its room back again and again."""
    victim, _ = one_low_among_high(lab, lingers=True)
    preemptor = lab.submit(lab.whole, name="preemptor", priority=MIDDLE)
    lab.staged()

    for number in range(3):
        lab.expect_eviction(preemptor)
        replacement = lab.submit(lab.whole, name=f"replacement-{number}", priority=LOW, lingers=True)
        lab.await_notice()
        victim.finish()
        lab.expect_progress()
        if preemptor.running:
            break
        victim = replacement
    lab.expect_running(preemptor)


@preemption("gang-preempts", size="many", feature=("preemption", "gangs"))
def test_gang_preempts(lab: Lab) -> None:
    """A gang evicts nobody while its whole minimum would not fit, and evicts once it would."""
    low, high = one_low_among_high(lab)
    lab.submit_gang(gang := Gang("job", 2), lab.whole, priority=MIDDLE)
    lab.expect_gang_waiting(gang)
    lab.expect_undisturbed(low)

    high[0].finish()
    lab.expect_gang_running(gang)


@preemption(
    "eviction-interrupted",
    variant="refused",
    source="kubernetes-sigs/kueue#7665",
    cause="confirmed",
    faults="eviction-refused",
)
def test_refused_eviction(lab: Lab) -> None:
    """After an eviction is refused once, the preemptor still runs."""
    fill(lab, "low", priority=LOW)
    with lab.target.refusing_eviction() as eviction:
        preemptor = lab.submit(lab.whole, name="preemptor", priority=HIGH)
        eviction.await_write()
        lab.await_notice()
    lab.staged()

    lab.expect_running(preemptor)


@preemption("eviction-interrupted", variant="restart", faults=["eviction-held", "target-down"])
def test_restart_mid_eviction(lab: Lab) -> None:
    """After a restart between the choice of a victim and its eviction, the preemptor still runs."""
    fill(lab, "low", priority=LOW)
    with lab.target.holding_eviction() as eviction:
        preemptor = lab.submit(lab.whole, name="preemptor", priority=HIGH)
        eviction.await_write()
        lab.target.restart()

    lab.expect_running(preemptor)


@preemption("eviction-interrupted", variant="preemptor-deleted")
def test_deleted_preemptor(lab: Lab) -> None:
    """The room that was made for a preemptor goes to others when the preemptor is deleted."""
    victim, _ = one_low_among_high(lab, lingers=True)
    preemptor = lab.submit(lab.whole, name="preemptor", priority=MIDDLE)
    lab.expect_eviction(preemptor)

    preemptor.delete()
    victim.finish()

    lab.run(lab.whole, name="successor", priority=LOW)
