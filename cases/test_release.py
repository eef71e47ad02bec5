"""However a pod ends, its share comes back, and not while the pod still holds it."""

from functools import partial

from conformance import Lab, case

lifecycle = partial(case, lifecycle=True)


@lifecycle("deleted-pod-release", variant="graceful")
def test_deleted(lab: Lab) -> None:
    """A deleted pod's share comes back."""
    holders, waiter = lab.fill_and_queue()

    holders[0].delete()

    lab.expect_running(waiter)


@lifecycle("deleted-pod-release", variant="forced")
def test_force_deleted(lab: Lab) -> None:
    """The share of a pod that is deleted by force comes back."""
    holders, waiter = lab.fill_and_queue()

    holders[0].force_delete()

    lab.expect_running(waiter)


@lifecycle("evicted-pod-release")
def test_evicted(lab: Lab) -> None:
    """An evicted pod's share comes back."""
    holders, waiter = lab.fill_and_queue()

    holders[0].evict()

    lab.expect_running(waiter)


@lifecycle("namespace-deletion-release")
def test_namespace_deleted(lab: Lab) -> None:
    """The share of a pod whose namespace is deleted comes back."""
    tenant = lab.run(name="tenant", own_namespace=True)
    _, waiter = lab.fill_and_queue()

    tenant.delete_namespace()

    lab.expect_running(waiter)


@lifecycle("waiting-pod-deletion")
def test_deleted_while_waiting(lab: Lab) -> None:
    """A pod that is deleted while it waits goes away, and takes nothing with it."""
    holders, waiter = lab.fill_and_queue()

    waiter.delete()
    lab.await_removal(waiter)
    holders[0].finish()

    lab.run(name="newcomer")


@lifecycle("rejected-pod-release", source="Project-HAMi/HAMi#3047", cause="inferred")
def test_rejected_by_kubelet(lab: Lab) -> None:
    """A pod that the kubelet rejects for a reason of its own holds nothing, and does not block its node."""
    rejected = lab.submit(name="rejected", inadmissible=True)
    lab.expect_placed(rejected)
    rejected.await_end()
    lab.staged()

    lab.fill()


@lifecycle("release-while-down", faults="target-down")
def test_ended_while_down(lab: Lab) -> None:
    """The share of a pod that ended while the target was down comes back."""
    holders = lab.fill()

    with lab.target.down():
        holders[0].delete()

    lab.run(name="newcomer")


@lifecycle("release-while-cut-off", faults="cut-off")
def test_ended_while_cut_off(lab: Lab) -> None:
    """The share of a pod that was deleted while the target could not reach the API comes back."""
    holders = lab.fill()

    with lab.target.cut_off():
        holders[0].force_delete()

    lab.run(name="newcomer")


@lifecycle("running-pod-holds")
def test_running_holds(lab: Lab) -> None:
    """A pod that just runs keeps its share, however long nothing happens."""
    holders, waiter = lab.fill_and_queue()

    lab.expect_lasting()

    holders[0].finish()
    lab.expect_running(waiter)


@case("starting-pod-holds", size="several", adapts_to="device")
def test_starting_holds(lab: Lab) -> None:
    """A pod that waits for a volume keeps its share, and stops no other pod."""
    lab.needs(lab.room_for(lab.whole) > 1, "room for two pods")
    slow = lab.submit(lab.whole, name="slow", lacks_config=True)
    # A target may keep it back until its volume exists.
    lab.expect_answered(slow)
    lab.await_notice()

    lab.run(lab.whole, name="later")

    slow.supply_config()
    lab.expect_running(slow)


@lifecycle("terminating-pod-holds", revision=2)
# On one card, a count of the node's total would hide a mistake in the card's own books.
@case("terminating-pod-holds", variant="two-cards", on="2xt4", adapts_to="device")
def test_terminating_holds(lab: Lab) -> None:
    """A pod that is being deleted holds its share until its containers have stopped."""
    holders = lab.fill(lingers=True)
    holders[0].delete()
    waiter = lab.submit(name="waiter")
    lab.expect_waiting(waiter)
    lab.expect_lasting()

    holders[0].finish()

    lab.expect_running(waiter)


@lifecycle("restarting-container-holds")
def test_restarting_holds(lab: Lab) -> None:
    """A pod holds its share while its container is between two starts."""
    crasher = lab.run(name="crasher", restarts=True)
    lab.fill()
    crasher.crash_loop()
    waiter = lab.submit(name="waiter")
    lab.expect_waiting(waiter)

    crasher.delete()

    lab.expect_running(waiter)


@lifecycle("same-name-pod")
def test_same_name(lab: Lab) -> None:
    """A new pod inherits nothing from an earlier pod of its name."""
    first, *_ = lab.fill()
    first.delete()
    lab.await_removal(first)
    usurper = lab.run(name="usurper")

    namesake = lab.submit(name=first.name)

    lab.expect_waiting(namesake)
    usurper.finish()
    lab.expect_running(namesake)
