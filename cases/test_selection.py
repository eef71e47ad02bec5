"""A pod gets only the cards that it accepts. Each selection is tried both ways round, so that luck cannot pass."""

from collections.abc import Sequence

from conformance import Container, Lab, Pod, Selection, Vgpu, case

MIXED = "mixed"


def one_a_card(lab: Lab, cards: Selection) -> Vgpu:
    """A share that fits on any of the cards, and only once."""
    return Vgpu(lab.memory(30), compute=60, cards=cards)


def models(lab: Lab) -> list[str]:
    names = list(dict.fromkeys(lab.hardware.model_of(card.id) for card in lab.hardware.devices))
    distinct = [name for name in names if sum(name.lower() in other.lower() for other in names) == 1]
    lab.needs(len(distinct) > 1, "two models of card, with names that are no part of another's")
    return distinct[:2]


def halves(lab: Lab) -> list[tuple[str, ...]]:
    ids = tuple(card.id for card in lab.hardware.devices)
    return [ids[::2], ids[1::2]]


def clear(pods: Sequence[Pod]) -> None:
    for pod in pods:
        pod.delete()


def expect_held_to(lab: Lab, cards: Selection) -> None:
    """Such pods fill the cards that they accept. One more waits beside the others, until one of its own is free."""
    share = one_a_card(lab, cards)
    first, *others = lab.fill(share)
    waiter = lab.submit(share)
    lab.expect_waiting(waiter)
    first.finish()
    lab.expect_running(waiter)
    clear([waiter, *others])


@case("selected-model", variant="allowed", on=MIXED, adapts_to="node", feature="selection")
def test_allowed_model(lab: Lab) -> None:
    """A pod that allows one model gets only that, and waits while only other models are free."""
    for model in models(lab):
        expect_held_to(lab, Selection(models=(model,)))


@case("selected-model", variant="barred", on=MIXED, adapts_to="node", feature="selection")
def test_barred_model(lab: Lab) -> None:
    """A pod that bars a model never gets it, and waits while only that model is free."""
    for model in models(lab):
        expect_held_to(lab, Selection(barred_models=(model,)))


@case("selected-model", variant="several", on=MIXED, adapts_to="node", feature="selection")
def test_several_models(lab: Lab) -> None:
    """A pod that allows several models can have any of them."""
    expect_held_to(lab, Selection(models=tuple(models(lab))))


@case("selected-cards", variant="allowed", on="4xt4", adapts_to="device", feature="selection-by-id")
def test_allowed_cards(lab: Lab) -> None:
    """A pod that lists cards can have any of them, and waits while only others are free."""
    for ids in halves(lab):
        expect_held_to(lab, Selection(ids=ids))


@case("selected-cards", variant="barred", on="4xt4", adapts_to="device", feature="selection-by-id")
def test_barred_cards(lab: Lab) -> None:
    """A pod that bars cards gets none of them, and waits while only those are free."""
    for ids in halves(lab):
        expect_held_to(lab, Selection(barred_ids=ids))


@case("same-numa-node", on=MIXED, adapts_to="node", feature="selection-by-numa")
def test_same_numa_node(lab: Lab) -> None:
    """A container that wants two cards of one NUMA node waits while the free ones are on two."""
    numa = [card.numa for card in lab.hardware.devices]
    paired = [node for node in dict.fromkeys(numa) if numa.count(node) > 1]
    lab.needs(len(paired) > 1, "two NUMA nodes with two cards each")
    on_card = {holder.devices[0]: holder for holder in lab.fill(Vgpu())}
    groups = [[on_card[card.id] for card in lab.hardware.devices if card.numa == node] for node in paired[:2]]
    clear([holders[0] for holders in groups])

    for holders in groups:
        pair = lab.submit(Vgpu(count=2, cards=Selection(same_numa=True)))
        lab.expect_waiting(pair)
        holders[1].finish()
        lab.expect_running(pair)


@case("unsuited-pod", on="t4", adapts_to="cluster", feature="selection")
def test_unsuited_pod(lab: Lab) -> None:
    """A pod that allows only a model which no node has gets no card, starves nobody and evicts nobody."""
    earlier = lab.run(name="earlier")
    unsuited = lab.submit(one_a_card(lab, Selection(models=("Z9000",))), name="unsuited")
    lab.expect_refused(unsuited)

    later = lab.fill()

    lab.expect_undisturbed(earlier, *later)


@case("selection-kept", variant="retry", on=MIXED, adapts_to="node", feature="selection", faults="bind-refused")
def test_after_retry(lab: Lab) -> None:
    """A pod keeps its selection when its bind is refused and it is placed again."""
    for name, model in zip(("first", "second"), models(lab), strict=True):
        with lab.target.refusing_bind(name):
            retried = lab.submit(one_a_card(lab, Selection(models=(model,))), name=name)
        lab.expect_running(retried)
        retried.delete()


@case("selection-kept", variant="restart", on=MIXED, adapts_to="node", feature="selection", faults="target-down")
def test_after_restart(lab: Lab) -> None:
    """A waiting pod keeps its selection when the target restarts."""
    holders, waiter = lab.fill_and_queue(one_a_card(lab, Selection(models=(models(lab)[0],))))

    lab.target.restart()

    lab.run(name="other")
    lab.expect_waiting(waiter)
    holders[0].finish()
    lab.expect_running(waiter)


@case("selection-kept", variant="containers", on=MIXED, adapts_to="node", feature=["selection", "multi-container"])
def test_each_container(lab: Lab) -> None:
    """A selection holds for each container of a pod, and not only for the first."""
    for model in models(lab):
        share = one_a_card(lab, Selection(models=(model,)))
        holders = lab.fill(share)
        lab.needs(len(holders) > 1, "two cards of each model")
        holders[0].finish()
        twins = lab.submit(share, share)
        lab.expect_waiting(twins)
        holders[1].finish()
        lab.expect_running(twins)
        clear([twins, *holders[2:]])


@case("selection-kept", variant="init-container", on=MIXED, adapts_to="node", feature=["selection", "init-containers"])
def test_init_container(lab: Lab) -> None:
    """A selection holds for an init container too."""
    for model in models(lab):
        share = one_a_card(lab, Selection(models=(model,)))
        lab.run(Container(share, role="init"), share).delete()
