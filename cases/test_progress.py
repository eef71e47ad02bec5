"""A pod that could run does, without help."""

from dataclasses import replace

from conformance import Container, Lab, case

ROOM_FOR_TWO = ["inf2.24xlarge", "t4", "a30", "2xt4-whole"]


@case("impossible-pod", adapts_to="node")
def test_impossible_pod(lab: Lab) -> None:
    """A pod that can never fit starves nobody."""
    # No device takes more than seven slices. It is nearly all of the cluster's slots, so a queue may let it in.
    count = 9 * len(lab.hardware.devices) + lab.reserved_slots
    impossible = lab.submit(replace(lab.unit, count=count), name="impossible")
    lab.expect_refused(impossible)

    lab.fill()

    if impossible.waiting:
        impossible.delete()


@case("refused-bind", variant="once", faults="bind-refused")
def test_bind_refused_once(lab: Lab) -> None:
    """A pod whose bind is refused once runs, and is charged once."""
    with lab.target.refusing_bind("retried"):
        retried = lab.submit(name="retried")

    lab.expect_running(retried)


@case(
    "refused-bind",
    variant="always",
    on=ROOM_FOR_TWO,
    source="kai-scheduler/KAI-Scheduler#2075",
    cause="inferred",
    adapts_to="cluster",
    faults="bind-refused",
)
def test_bind_always_refused(lab: Lab) -> None:
    """A pod whose bind is always refused starves nobody."""
    if lab.room_for(lab.unit) < 2:
        lab.add_node()
    with lab.target.refusing_bind("barred", always=True) as bind:
        barred = lab.submit(name="barred")
        bind.await_write()
        lab.staged()
        lab.run(name="other")

    lab.expect_running(barred)


@case("lost-bind-reply", faults="bind-reply-lost")
def test_bind_reply_lost(lab: Lab) -> None:
    """A pod whose bind took effect, although the target heard a timeout, runs and holds its share."""
    with lab.target.losing_bind_reply("doubted"):
        doubted = lab.submit(name="doubted")

    lab.expect_running(doubted)


@case("deletion-mid-bind", faults="bind-held")
def test_deleted_mid_bind(lab: Lab) -> None:
    """A pod that is deleted between its promise and its bind neither keeps its share nor blocks its node."""
    with lab.target.holding_bind("doomed") as bind:
        doomed = lab.submit(name="doomed")
        bind.await_write()
        doomed.delete()

    lab.await_removal(doomed)
    lab.fill()


@case("failed-allocate", feature="allocate-call", adapts_to="node", faults="allocate-fails")
def test_failed_allocate(lab: Lab) -> None:
    """A pod for which the device plugin fails holds nothing, and does not block its node."""
    with lab.node.failing_one_allocation():
        unlucky = lab.submit(name="unlucky")
        lab.expect_placed(unlucky)
        unlucky.await_end()

    lab.fill()


@case("broken-watch", faults="cut-off")
def test_broken_watch(lab: Lab) -> None:
    """After its watches have expired, the target follows new pods and their ends as before."""
    lab.run(name="before").finish()

    lab.target.break_watches()

    holders, waiter = lab.fill_and_queue()
    holders[0].finish()
    lab.expect_running(waiter)


@case("garbled-pod", feature="annotation-state", revision=2, faults="garbled-pod")
def test_garbled_pod(lab: Lab) -> None:
    """Nonsense in the target's annotations on one pod harms no other pod."""
    garbled = lab.submit(Container(), name="bystander", annotations=lab.garbled_annotations())
    # To refuse that pod is as good as to run it.
    lab.expect_answered(garbled)

    lab.fill()
    if garbled.waiting:
        garbled.delete()


@case("garbled-node", feature="annotation-state", revision=2, adapts_to="node", faults="garbled-node", adds_nodes=1)
def test_garbled_node(lab: Lab) -> None:
    """Nonsense in the target's annotations on one node harms no other node."""
    lab.add_garbled_node()

    lab.fill()


@case(
    "garbled-node",
    variant="empty",
    on="t4",
    feature="annotation-state",
    adapts_to="node",
    faults="garbled-node",
    adds_nodes=1,
)
def test_empty_node_records(lab: Lab) -> None:
    """A node on which the target's annotations are empty harms no other node."""
    lab.add_garbled_node("empty")

    lab.fill()


@case(
    "garbled-node",
    variant="truncated",
    on="t4",
    feature="annotation-state",
    adapts_to="node",
    faults="garbled-node",
    adds_nodes=1,
)
def test_truncated_node_records(lab: Lab) -> None:
    """A node on which the target's annotations begin as they should, and end too soon, harms no other node."""
    lab.add_garbled_node("truncated")

    lab.fill()


@case(
    "unaided-wake",
    feature="unaided-wake",
    source="AliyunContainerService/gpushare-scheduler-extender#187",
    cause="inferred",
)
def test_unaided_wake(lab: Lab) -> None:
    """A waiting pod runs once there is room, with no further event in the cluster."""
    holders, waiter = lab.fill_and_queue()

    holders[0].finish()
    lab.staged()

    lab.expect_running(waiter, unaided=True)
