"""A gang is placed all together or not at all."""

from dataclasses import replace
from functools import partial

from conformance import Gang, Lab, Pod, Queue, Share, Vgpu, case

FOUR_CARDS = ("4xt4", "4xt4-whole")
gang_case = partial(case, size="many", adapts_to="device", feature="gangs")
on_small_nodes = partial(case, adapts_to="device", feature="gangs")


def room(lab: Lab) -> int:
    lab.needs(lab.room_for(lab.whole) >= 4 and not lab.hardware.unlike_cards, "room for four equal pods")
    return lab.room_for(lab.whole)


def run_several(lab: Lab, count: int, name: str) -> list[Pod]:
    return lab.run_several(count, lab.whole, name=name, priority=0)


def run_gang(lab: Lab, gang: Gang, share: Share | None = None, queue: str = "") -> list[Pod]:
    """Its controller replaces what it lacks, and does so again if the target rolls it back."""
    for _ in range(2):
        lab.submit_gang(gang, share or lab.whole, queue=queue)
        lab.expect_progress()
    lab.expect_gang_running(gang)
    return [pod for pod in lab.members(gang) if pod.running]


def delete(pods: list[Pod]) -> None:
    for pod in pods:
        pod.delete()


@gang_case("gang-waits", variant="too-large")
def test_too_large(lab: Lab) -> None:
    """A gang that lacks room for one member holds nothing, and runs once that room is made."""
    gang = Gang("job", room(lab))
    (holder,) = run_several(lab, 1, "holder")

    lab.submit_gang(gang, lab.whole)
    lab.expect_gang_waiting(gang)

    holder.finish()
    run_gang(lab, gang)


@gang_case("gang-waits", variant="not-all-created")
def test_not_all_created(lab: Lab) -> None:
    """A gang holds nothing until its last member exists."""
    gang = Gang("job", 3)
    lab.submit_gang(gang, lab.whole, members=2)
    lab.expect_gang_waiting(gang)

    run_gang(lab, gang)


@gang_case(
    "gang-waits", variant="missed-deletion", on=FOUR_CARDS, source="koordinator-sh/koordinator#2911", faults="cut-off"
)
def test_missed_deletion(lab: Lab) -> None:
    """A member that was deleted while the target was cut off does not count towards the minimum."""
    gang = Gang("job", 3)
    first, _ = lab.submit_gang(gang, lab.whole, members=2)
    lab.expect_gang_waiting(gang)

    with lab.target.cut_off():
        first.delete()
    lab.expect_gang_waiting(gang)
    lab.staged()

    lab.submit_gang(gang, lab.whole, members=1)
    lab.expect_gang_waiting(gang)
    run_gang(lab, gang)


@gang_case("gang-waits", variant="member-deleted", on=FOUR_CARDS)
def test_member_deleted(lab: Lab) -> None:
    """A gang that was complete, and lost a member while it waited for room, holds nothing when the room comes."""
    gang = Gang("job", room(lab))
    (holder,) = run_several(lab, 1, "holder")
    first, *_ = lab.submit_gang(gang, lab.whole)
    lab.expect_gang_waiting(gang)

    first.delete()
    lab.await_notice()
    lab.expect_gang_waiting(gang)
    holder.finish()

    lab.expect_gang_waiting(gang)
    run_gang(lab, gang)


@gang_case("gang-waits", variant="name-reused", on=FOUR_CARDS)
def test_name_reused(lab: Lab) -> None:
    """A gang that has the name of one that is gone is held together as any new one is."""
    delete(members := run_gang(lab, Gang("job", 2)))
    # A target may keep their objects until the gang's own is deleted, which the lab does here.
    lab.expect_progress()
    for member in members:
        lab.await_removal(member)
    lab.await_notice()

    lab.submit_gang(gang := Gang("job", 3), lab.whole, members=2)
    lab.expect_gang_waiting(gang)
    run_gang(lab, gang)


@on_small_nodes("gang-waits", variant="closed-node", on=("t4", "t4-whole"), faults=["cordon", "taint"], adds_nodes=1)
def test_closed_node(lab: Lab) -> None:
    """The room on a cordoned or tainted node does not count towards a gang's minimum."""
    other = lab.add_node()
    for name, closed in (("first", other.cordoned), ("second", other.tainted)):
        gang = Gang(name, lab.room_for(lab.whole))
        with closed():
            lab.submit_gang(gang, lab.whole)
            lab.expect_gang_waiting(gang)
        delete(run_gang(lab, gang))
        lab.expect_progress()


@gang_case("gang-waits", variant="unlike-members", on=FOUR_CARDS)
def test_unlike_members(lab: Lab) -> None:
    """A gang whose leader fits and whose larger worker does not holds nothing."""
    run_several(lab, room(lab) - 2, "holder")
    gang = Gang("job", 2)
    members = [lab.submit(replace(lab.whole, count=count), gang=gang) for count in (1, 2)]
    lab.expect_gang_waiting(gang)

    delete(members)


@gang_case("gang-waits", variant="other-namespace", on=FOUR_CARDS)
def test_namesake(lab: Lab) -> None:
    """The members of a gang of the same name in another namespace do not count towards the minimum."""
    gang, namesake = Gang("job", 3), Gang("job", 4)
    lab.submit_gang(gang, lab.whole, members=2)
    strangers = lab.submit_gang(namesake, lab.whole, members=2, namespace="other")
    lab.expect_gang_waiting(gang)

    delete(strangers)
    run_gang(lab, gang)


@gang_case("gang-waits", variant="restart", on=FOUR_CARDS, faults="target-down")
def test_waits_across_restart(lab: Lab) -> None:
    """A gang that waited before a restart waits after it, and runs when there is room."""
    gang = Gang("job", room(lab))
    (holder,) = run_several(lab, 1, "holder")
    lab.submit_gang(gang, lab.whole)
    lab.expect_gang_waiting(gang)

    lab.target.restart()

    lab.expect_gang_waiting(gang)
    holder.finish()
    run_gang(lab, gang)


@gang_case("gang-fits")
def test_gang_fits(lab: Lab) -> None:
    """A gang that needs every device runs, each member on its own."""
    run_gang(lab, Gang("job", room(lab)))


@gang_case("gang-fits", variant="shared-cards", on="2xt4")
def test_gang_on_shared_cards(lab: Lab) -> None:
    """Members that share cards fill them and do not overbook them, and a gang of one more waits."""
    half = lab.first_of(Vgpu(lab.memory(50)))
    size = lab.room_for(half)
    lab.submit_gang(large := Gang("large", size + 1), half)
    lab.expect_gang_waiting(large)
    delete(lab.members(large))

    run_gang(lab, Gang("job", size), half)


@on_small_nodes("gang-fits", variant="across-nodes", adds_nodes=1)
def test_gang_across_nodes(lab: Lab) -> None:
    """A gang that fits on no one node runs on several."""
    lab.add_node()
    run_gang(lab, Gang("job", lab.room_for(lab.whole)))


@gang_case("gang-fits", variant="interleaved", on=FOUR_CARDS)
def test_interleaved(lab: Lab) -> None:
    """Two gangs whose members are created in turns both run."""
    room(lab)
    gangs = [Gang("first", 2), Gang("second", 2)]
    for gang in gangs * 2:
        lab.submit_gang(gang, lab.whole, members=1)
        lab.await_notice()

    for gang in gangs:
        run_gang(lab, gang)


@gang_case("gang-fits", variant="minimum", on=FOUR_CARDS, feature=("gangs", "elastic-gangs"))
def test_gang_minimum(lab: Lab) -> None:
    """A gang runs when its minimum fits, although its whole size does not."""
    run_gang(lab, Gang("job", room(lab) + 1, optional=2))


@gang_case("gangs-take-turns", feature=("gangs", "backfill"))
def test_gangs_take_turns(lab: Lab) -> None:
    """Of two gangs that fit singly but not together, one runs in full, and the other after it."""
    size = room(lab) - 1
    gangs = [Gang("left", size), Gang("right", size)]
    for _ in range(size):
        for gang in gangs:
            lab.submit_gang(gang, lab.whole, members=1)
    lab.expect_progress()
    first, second = sorted(gangs, key=lambda gang: -sum(pod.running for pod in lab.members(gang)))

    members = run_gang(lab, first)
    lab.expect_gang_waiting(second)

    for member in members:
        member.finish()
    run_gang(lab, second)


@gang_case("gang-gives-back", variant="deleted")
def test_deleted_gang(lab: Lab) -> None:
    """A gang that is deleted, while it waits or while it runs, leaves all the room to others."""
    size = room(lab)
    lab.submit_gang(unborn := Gang("unborn", size), lab.whole, members=size - 1)
    lab.expect_gang_waiting(unborn)
    delete(lab.members(unborn))
    delete(run_gang(lab, Gang("job", size)))

    run_several(lab, size, "successor")


@gang_case("gang-gives-back", variant="refused", feature=("gangs", "backfill"))
def test_refused_gang(lab: Lab) -> None:
    """A gang that can never fit keeps no room from the pods that come after it."""
    size = room(lab)
    lab.submit_gang(gang := Gang("job", size + 1), lab.whole)
    lab.expect_gang_waiting(gang)

    run_several(lab, size, "successor")
    delete(lab.members(gang))


@gang_case("gang-mid-bind", variant="refused", faults="bind-refused")
def test_refused_bind(lab: Lab) -> None:
    """After the bind of one member is refused, the gang becomes whole or holds nothing."""
    gang = Gang("job", 3)
    with lab.target.refusing_bind("job-1"):
        lab.submit_gang(gang, lab.whole)

    lab.expect_progress()
    run_gang(lab, gang)


@gang_case("gang-mid-bind", variant="restart", faults=["bind-held", "target-down"])
def test_restart_mid_bind(lab: Lab) -> None:
    """After a restart between the binds of its members, the gang becomes whole or holds nothing."""
    gang = Gang("job", 3)
    with lab.target.holding_bind("job-2") as bind:
        lab.submit_gang(gang, lab.whole)
        bind.await_write()
        lab.target.restart()

    lab.expect_progress()
    run_gang(lab, gang)


@gang_case("gang-member-succeeds", source="kai-scheduler/KAI-Scheduler#1968", cause="confirmed")
def test_member_succeeds(lab: Lab) -> None:
    """When one member succeeds, the other runs on."""
    first, second = run_gang(lab, Gang("job", 2))

    first.finish()
    lab.staged()

    lab.expect_lasting()
    lab.expect_undisturbed(second)


@gang_case("gang-replacement")
def test_replacement(lab: Lab) -> None:
    """A replacement for a member that has failed, or was deleted, runs in its place on a full node."""
    gang = Gang("job", room(lab))
    run_gang(lab, gang)[0].fail()
    run_gang(lab, gang)[0].delete()
    run_gang(lab, gang)


@on_small_nodes("gang-replacement", variant="reboot", faults="power-cut", adds_nodes=1)
def test_reboot_under_gang(lab: Lab) -> None:
    """After a node reboots under a gang, replacements for the members that it lost make the gang whole."""
    node = lab.add_node()
    gang = Gang("job", lab.room_for(lab.whole))
    lost = [pod for pod in run_gang(lab, gang) if pod.node == node.name]

    with node.powered_off():
        pass
    for pod in lost:
        pod.await_end()

    run_gang(lab, gang)


@gang_case("gang-in-queue", feature=("gangs", "queues"))
def test_gang_in_queue(lab: Lab) -> None:
    """A queue is charged for a gang's members together: one too large for the limit holds nothing."""
    lab.set_queues(Queue("team", lab.whole, guarantee=2, limit=2))
    lab.submit_gang(gang := Gang("job", 3), lab.whole, queue="team")
    lab.expect_gang_waiting(gang)

    lab.set_queues(Queue("team", lab.whole, guarantee=2, limit=3))
    run_gang(lab, gang, queue="team")
