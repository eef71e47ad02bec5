"""A queue keeps to its limit, gets its guarantee, and lends the rest."""

from dataclasses import replace
from functools import partial
from typing import Any

from conformance import Container, Gang, Lab, Pod, Queue, Share, Vgpu, case

FOUR_CARDS = ("4xt4", "4xt4-whole")
queues = partial(case, size="many", adapts_to="device", feature="queues")
reclaim = partial(queues, feature=("queues", "reclaim"))
reclaim_in_trees = partial(queues, feature=("queues", "reclaim", "queue-trees"))


def room(lab: Lab, share: Share | None = None) -> int:
    pods = lab.room_for(share or lab.whole)
    lab.needs(pods >= 4 and not lab.hardware.unlike_cards, "room for four equal pods")
    return pods


def capped(lab: Lab, name: str, limit: int) -> Queue:
    """It leaves the node room, so that only the limit can refuse a pod."""
    lab.needs(limit < room(lab), "more devices than the queue's limit")
    return Queue(name, lab.whole, guarantee=min(limit, 1), limit=limit)


def run_several(lab: Lab, count: int, queue: str, share: Share | None = None, **options: Any) -> list[Pod]:
    return lab.run_several(count, share or lab.whole, name=queue, queue=queue, **options)


def waiter_in(lab: Lab, queue: str, share: Share | None = None, **options: Any) -> Pod:
    waiter = lab.submit(share or lab.whole, name="waiter", queue=queue, **options)
    lab.expect_waiting(waiter)
    return waiter


def expect_exactly(lab: Lab, count: int, names: tuple[str, ...], share: Share) -> None:
    """So many pods run, dealt over these queues. One more waits until another finishes."""
    holders = [lab.run(share, queue=names[number % len(names)]) for number in range(count)]
    waiter = waiter_in(lab, names[count % len(names)], share)

    holders[0].finish()
    lab.expect_running(waiter)


@queues("queue-limit")
def test_limit(lab: Lab) -> None:
    """Pods fill a queue's limit exactly, and one more waits beside idle devices."""
    lab.set_queues(capped(lab, "team", 2))
    expect_exactly(lab, 2, ("team",), lab.whole)


@queues("queue-limit", variant="burst", on=FOUR_CARDS)
def test_limit_in_a_burst(lab: Lab) -> None:
    """Pods that all come to fit at one moment are charged one after the other."""
    lab.set_queues(team := capped(lab, "team", 1))
    holders = run_several(lab, 1, "team")
    waiters = [lab.submit(lab.whole, queue="team") for _ in range(3)]
    lab.expect_waiting(*waiters)

    lab.set_queues(replace(team, limit=2))
    lab.expect_progress()
    lab.expect_waiting(*(waiters := [waiter for waiter in waiters if waiter.waiting]))

    for pod in [*waiters, *holders]:
        pod.delete()


@queues("queue-limit", variant="fractions", on="4xt4", source="Project-HAMi/volcano-vgpu-device-plugin#80")
def test_limit_in_fractions(lab: Lab) -> None:
    """A limit that is no whole number of cards is filled exactly, and not passed."""
    half = lab.first_of(Vgpu(lab.memory(50)))
    lab.set_queues(Queue("team", half, guarantee=1, limit=3))
    lab.staged()
    run_several(lab, 2, "team", half)

    # The count of pods or of cards would let this one in.
    if lab.can_ask(larger := Vgpu(lab.memory(80))) and half != lab.whole:
        waiter_in(lab, "team", larger).delete()
    expect_exactly(lab, 1, ("team",), half)


@queues("queue-limit", variant="several-devices", source="kai-scheduler/KAI-Scheduler#1369", cause="confirmed")
def test_limit_counts_every_device(lab: Lab) -> None:
    """A pod is charged for each of its devices, also where it has only a part of each."""
    share = lab.first_of(Vgpu(lab.memory(60), count=2), replace(lab.whole, count=2))
    lab.needs(share.count == 2, "a way to ask for two devices")
    lab.set_queues(capped(lab, "team", 1))
    lab.staged()

    waiter_in(lab, "team", share).delete()
    run_several(lab, 1, "team")


def expect_charged_twice(lab: Lab, first: Container) -> None:
    """A pod with this container and one more counts as two, before it runs and while it does."""
    lab.set_queues(team := capped(lab, "team", 1))
    pair = lab.submit(first, lab.whole, name="pair", queue="team")
    lab.expect_waiting(pair)

    lab.set_queues(replace(team, limit=2))

    lab.expect_running(pair)
    waiter = waiter_in(lab, "team")
    pair.delete()
    lab.expect_running(waiter)


@queues("queue-limit", variant="containers", on=FOUR_CARDS, feature=("queues", "multi-container"))
def test_limit_counts_every_container(lab: Lab) -> None:
    """A pod is charged for the devices of all its containers."""
    expect_charged_twice(lab, Container(lab.whole))


@queues("queue-limit", variant="sidecar", on=FOUR_CARDS, feature=("queues", "sidecars"))
def test_limit_counts_sidecars(lab: Lab) -> None:
    """A pod is charged for its native sidecar's device beside its main container's."""
    expect_charged_twice(lab, Container(lab.whole, role="sidecar"))


@queues("queue-limit", variant="namespaces", on=FOUR_CARDS)
def test_limit_across_namespaces(lab: Lab) -> None:
    """The pods of several namespaces share one queue's limit, also where they have one name."""
    lab.set_queues(capped(lab, "team", 2))
    holders = [lab.run(lab.whole, name="worker", queue="team", namespace=word) for word in ("", "other")]
    waiter = waiter_in(lab, "team", namespace="other")

    holders[0].finish()
    lab.expect_running(waiter)


@queues("queue-limit", variant="recreated", on=FOUR_CARDS)
def test_recreated_queue(lab: Lab) -> None:
    """A queue that is deleted and made again has its new limit."""
    lab.set_queues(capped(lab, "other", 1), team := capped(lab, "team", 3))
    run_several(lab, 1, "other")

    lab.delete_queue("team")
    lab.set_queues(replace(team, limit=1))

    expect_exactly(lab, 1, ("team",), lab.whole)


@queues("queue-limit", variant="moved", on=FOUR_CARDS, feature=("queues", "queue-trees"))
def test_moved_queue(lab: Lab) -> None:
    """What a queue holds moves with it to another parent: the new one is charged, and the old one is refunded."""
    old, new = (Queue(name, lab.whole, guarantee=1, limit=1) for name in ("old", "new"))
    left, joined = (
        Queue(name, lab.whole, limit=1, parent=above) for name, above in (("left", "old"), ("joined", "new"))
    )
    lab.set_queues(old, new, left, joined, team := replace(old, name="team", parent="old"))
    (holder,) = run_several(lab, 1, "team")

    lab.set_queues(replace(team, parent="new"))

    run_several(lab, 1, "left")
    waiter = waiter_in(lab, "joined")
    holder.finish()
    lab.expect_running(waiter)


@queues("queue-limit", variant="parent", feature=("queues", "queue-trees"))
def test_limit_of_parent(lab: Lab) -> None:
    """The children of a queue together keep to its limit, although each is within its own."""
    children = [Queue(name, lab.whole, guarantee=1, limit=2, parent="division") for name in ("team-a", "team-b")]
    lab.set_queues(replace(capped(lab, "division", 3), guarantee=2), *children)
    expect_exactly(lab, 3, ("team-a", "team-b"), lab.whole)


@queues("queue-limit", variant="grandparent", on=FOUR_CARDS, feature=("queues", "queue-trees"))
def test_limit_of_grandparent(lab: Lab) -> None:
    """A limit binds the queues two levels below it, although none between has one."""
    division = Queue("division", lab.whole, guarantee=1, parent="company")
    teams = [Queue(name, lab.whole, parent="division") for name in ("team-a", "team-b")]
    lab.set_queues(capped(lab, "company", 2), division, *teams)
    expect_exactly(lab, 2, ("team-a", "team-b"), lab.whole)


@queues("queue-limit", variant="restart", faults="target-down")
def test_limit_after_restart(lab: Lab) -> None:
    """A queue that was at its limit before a restart is so after it."""
    lab.set_queues(capped(lab, "team", 2))
    holders = run_several(lab, 2, "team")

    lab.target.restart()

    waiter = waiter_in(lab, "team")
    holders[0].finish()
    lab.expect_running(waiter)


@queues("queue-limit", variant="lowered", on=FOUR_CARDS)
def test_lowered_limit(lab: Lab) -> None:
    """A limit that is lowered below what the queue holds lets no pod in until the queue is below it."""
    lab.set_queues(team := capped(lab, "team", 3))
    holders = run_several(lab, 2, "team")

    lab.set_queues(replace(team, limit=1))

    waiter = waiter_in(lab, "team")
    holders[0].delete()
    lab.expect_progress()
    holders[1].delete()
    lab.expect_running(waiter)


@queues("queue-limit", variant="plain-pod", on=FOUR_CARDS)
def test_plain_pod(lab: Lab) -> None:
    """A pod that asks for no device runs in a queue that is at its limit of devices, or above it."""
    lab.set_queues(team := capped(lab, "team", 2))
    run_several(lab, 2, "team")
    lab.run(Container(), name="at", queue="team", burstable=True)

    lab.set_queues(replace(team, limit=1))

    lab.run(Container(), name="above", queue="team", burstable=True)


@queues("queue-refund")
def test_refund(lab: Lab) -> None:
    """A queue gets a pod's share back, once, when the pod succeeds, fails, is deleted or is evicted."""
    lab.set_queues(capped(lab, "team", 1))
    for end in (Pod.finish, Pod.fail, Pod.delete, Pod.evict):
        (pod,) = run_several(lab, 1, "team")
        end(pod)

    expect_exactly(lab, 1, ("team",), lab.whole)


@queues("queue-refund", variant="unheard", faults=["cut-off", "target-down"])
def test_refund_unheard(lab: Lab) -> None:
    """A queue gets back the share of a pod that was deleted while the target was cut off, or was down."""
    lab.set_queues(capped(lab, "team", 1))
    for outage in (lab.target.cut_off, lab.target.down):
        (pod,) = run_several(lab, 1, "team")
        with outage():
            pod.force_delete()

    expect_exactly(lab, 1, ("team",), lab.whole)


@queues("queue-refund", variant="refused-bind", on=FOUR_CARDS, faults="bind-refused")
def test_refund_after_refused_bind(lab: Lab) -> None:
    """A pod whose bind is refused and tried again is charged once."""
    lab.set_queues(capped(lab, "team", 2))
    with lab.target.refusing_bind("retried"):
        retried = lab.submit(lab.whole, name="retried", queue="team")
    lab.expect_running(retried)

    expect_exactly(lab, 1, ("team",), lab.whole)


def expect_reclaim(lab: Lab, owner: str, borrower: str, share: Share) -> list[Pod]:
    """The borrower fills the node, and the owner gets two pods' room back."""
    borrowed = run_several(lab, room(lab, share), borrower, share)
    lab.staged()
    return [*run_several(lab, 2, owner, share), *borrowed]


@reclaim("reclaim")
def test_reclaim(lab: Lab) -> None:
    """A queue within its guarantee gets its devices back from a queue that has borrowed them."""
    lab.set_queues(Queue("owner", lab.whole, guarantee=2), Queue("borrower", lab.whole, guarantee=room(lab) - 2))
    expect_reclaim(lab, "owner", "borrower", lab.whole)


@reclaim("reclaim", variant="fractions", on="2xt4", source="kai-scheduler/KAI-Scheduler#746")
def test_reclaim_fractions(lab: Lab) -> None:
    """Borrowers that have parts of cards are evicted for the owner, as those with whole cards are."""
    half = lab.first_of(Vgpu(lab.memory(50)))
    lab.needs(lab.room_for(half) >= 4, "cards that can be shared")
    lab.set_queues(Queue("owner", half, guarantee=2), Queue("borrower", half))
    expect_reclaim(lab, "owner", "borrower", half)


@reclaim("reclaim", variant="gang", on=FOUR_CARDS, feature=("queues", "reclaim", "gangs"))
def test_reclaim_for_gang(lab: Lab) -> None:
    """A gang within its queue's guarantee gets the room for all its members back from a borrower."""
    lab.set_queues(Queue("owner", lab.whole, guarantee=3), Queue("borrower", lab.whole))
    run_several(lab, room(lab), "borrower")

    lab.submit_gang(gang := Gang("job", 3), lab.whole, queue="owner")
    lab.expect_gang_running(gang)


@reclaim_in_trees("reclaim", variant="across-levels", source="kai-scheduler/KAI-Scheduler#1863", cause="confirmed")
def test_reclaim_across_levels(lab: Lab) -> None:
    """A queue with no parent reclaims from another queue's child, and that child from it."""
    parent = Queue("division", lab.whole, guarantee=2)
    lab.set_queues(parent, replace(parent, name="child", parent="division"), replace(parent, name="top"))
    for owner, borrower in (("top", "child"), ("child", "top")):
        for pod in expect_reclaim(lab, owner, borrower, lab.whole):
            pod.delete()


@reclaim_in_trees("reclaim", variant="beside-bystander", on=("2xt4", "2xt4-whole"), adds_nodes=1)
def test_reclaim_beside_bystander(lab: Lab) -> None:
    """A queue reclaims from its sibling and spares a third queue, whichever of those two came first."""
    lab.add_node()
    lab.needs(room(lab) == 4, "room for two pods on a node")
    pair = replace(lab.whole, count=2)
    division, other = (Queue(name, lab.whole, guarantee=2) for name in ("division", "other"))
    children = replace(division, name="owner", parent="division"), Queue("borrower", lab.whole, parent="division")
    lab.set_queues(division, *children, other, replace(other, name="bystander", parent="other"))
    for order in (("bystander", "borrower"), ("borrower", "bystander")):
        pods = [pod for name in (*order, "owner") for pod in run_several(lab, 1, name, pair)]
        for pod in pods:
            pod.delete()


@reclaim(
    "reclaim",
    variant="fewest-victims",
    on=FOUR_CARDS,
    feature=("queues", "reclaim", "fewest-victims"),
    source="volcano-sh/volcano#4774",
)
def test_reclaim_fewest(lab: Lab) -> None:
    """An owner takes what is idle, and reclaims only the rest."""
    size = room(lab)
    lab.set_queues(Queue("owner", lab.whole, guarantee=size), Queue("borrower", lab.whole))
    run_several(lab, size - 1, "borrower")
    lab.staged()
    run_several(lab, 1, "owner", replace(lab.whole, count=2))


@reclaim("guarantee-kept")
def test_guarantee_kept(lab: Lab) -> None:
    """Reclaim stops at the borrower's own guarantee, also for a pod of higher priority."""
    size = room(lab)
    lab.set_queues(Queue("owner", lab.whole, guarantee=1), Queue("borrower", lab.whole, guarantee=size - 1))
    borrowed = run_several(lab, size, "borrower")
    (own,) = run_several(lab, 1, "owner", priority=2)

    waiter = waiter_in(lab, "owner", priority=2)
    lab.expect_undisturbed(*(pod for pod in borrowed if not pod.evicted))

    own.finish()
    lab.expect_running(waiter)


@reclaim("guarantee-kept", variant="two-borrowers", on=FOUR_CARDS)
def test_two_borrowers(lab: Lab) -> None:
    """An owner that needs the room of two pods takes from each borrower no more than that one has borrowed."""
    half = room(lab) // 2
    borrowers = [Queue(name, lab.whole, guarantee=half - 1) for name in ("first", "second")]
    lab.set_queues(Queue("owner", lab.whole, guarantee=2), *borrowers)
    for borrower in borrowers:
        run_several(lab, half, borrower.name)

    run_several(lab, 1, "owner", replace(lab.whole, count=2))


@queues(
    "queues-independent",
    variant="cluster-shrinks",
    on=FOUR_CARDS,
    feature=("queues", "hot-plug"),
    faults="device-count",
)
def test_cluster_shrinks(lab: Lab) -> None:
    """When the cluster comes to have less than its queues' guarantees and limits, each still runs what fits."""
    size = room(lab)
    lab.set_queues(Queue("large", lab.whole, guarantee=size - 1, limit=size), Queue("small", lab.whole, guarantee=1))

    lab.node.set_device_count(len(lab.hardware.devices) - 1)

    run_several(lab, 1, "large")
    run_several(lab, 1, "small")


@queues("queues-independent", variant="full")
def test_full_queue(lab: Lab) -> None:
    """Pods that wait in a full queue, or in one with a limit of zero, stop no other queue."""
    lab.set_queues(capped(lab, "full", 1), capped(lab, "shut", 0), capped(lab, "team", 2))
    run_several(lab, 1, "full")
    waiters = [lab.submit(lab.whole, queue=name) for name in ("full", "shut")]
    lab.expect_waiting(*waiters)

    run_several(lab, 2, "team")
    for waiter in waiters:
        waiter.delete()


@queues("queues-independent", variant="gone", source="kubernetes-sigs/kueue#5985")
def test_gone_queue(lab: Lab) -> None:
    """A queue that is deleted, and a pod that still names it, change nothing for another queue."""
    lab.set_queues(capped(lab, "lender", 2), capped(lab, "team", 2))
    lab.delete_queue("lender")
    lab.submit(lab.whole, name="orphan", queue="lender")
    lab.await_notice()
    lab.staged()

    expect_exactly(lab, 2, ("team",), lab.whole)


@queues("queue-wakes", variant="raised")
def test_raised_limit(lab: Lab) -> None:
    """A pod that waited for its queue's limit runs when that is raised."""
    lab.set_queues(team := capped(lab, "team", 1))
    run_several(lab, 1, "team")
    waiter = waiter_in(lab, "team")

    lab.set_queues(replace(team, limit=2))

    lab.expect_running(waiter)


@queues("queue-wakes", variant="created", on=FOUR_CARDS)
def test_created_queue(lab: Lab) -> None:
    """A pod that was let in before its queue existed runs once the queue does."""
    team = capped(lab, "team", 2)
    early = lab.submit(lab.whole, name="early", queue="team")
    lab.await_notice()

    lab.set_queues(team)

    lab.expect_running(lab.submit(lab.whole, queue="team") if early.denial else early)


@queues("queue-borrows")
def test_borrows(lab: Lab) -> None:
    """A queue with no limit borrows every device that another queue leaves idle."""
    size = room(lab)
    lab.set_queues(Queue("idle", lab.whole, guarantee=size - 1), Queue("team", lab.whole, guarantee=1))
    run_several(lab, size, "team")


@queues("queue-borrows", variant="no-guarantees", on=("t4", "t4-whole"), source="koordinator-sh/koordinator#2876")
def test_no_guarantees(lab: Lab) -> None:
    """When more queues want a device than there are devices, and none has a guarantee, no device stays idle."""
    size = lab.room_for(lab.whole)
    names = [f"team-{number}" for number in range(size + 2)]
    lab.set_queues(*(Queue(name, lab.whole) for name in names))
    lab.staged()

    pods = [lab.submit(lab.whole, queue=name) for name in names]
    lab.expect_progress()
    lab.expect_running(*sorted(pods, key=lambda pod: not pod.running)[:size])
