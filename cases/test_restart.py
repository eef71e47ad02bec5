"""Across a restart, running pods keep their devices and the free pool is unchanged."""

from functools import partial

from conformance import Lab, Pod, case

lifecycle = partial(case, lifecycle=True)


def expect_still_full(lab: Lab, holders: list[Pod]) -> None:
    waiter = lab.submit(name="waiter")
    lab.expect_waiting(waiter)
    lab.expect_undisturbed(*holders)

    holders[0].finish()

    lab.expect_running(waiter)


@lifecycle("restart-when-full", faults="target-down")
# On one card, a count of the node's total would hide a mistake in the card's own books.
@case("restart-when-full", variant="two-cards", on="2xt4", adapts_to="device", faults="target-down")
def test_restart_when_full(lab: Lab) -> None:
    """A target that is killed while its node is full knows afterwards that it is full."""
    holders = lab.fill()

    lab.target.restart()

    expect_still_full(lab, holders)


@lifecycle(
    "restart-with-terminating-pod", source="Project-HAMi/HAMi#2812", cause="confirmed", revision=2, faults="target-down"
)
def test_restart_with_terminating_pod(lab: Lab) -> None:
    """A pod that is being deleted still holds its share after the target has restarted."""
    holders = lab.fill(lingers=True)
    holders[0].delete()

    lab.target.restart()
    lab.staged()

    waiter = lab.submit(name="waiter")
    lab.expect_waiting(waiter)
    lab.expect_lasting()
    holders[0].finish()
    lab.expect_running(waiter)


@lifecycle("restart-mid-bind", faults=["bind-held", "target-down"])
def test_restart_mid_bind(lab: Lab) -> None:
    """A pod whose scheduler was killed between its promise and its bind runs, and is charged once."""
    with lab.target.holding_bind("caught") as bind:
        caught = lab.submit(name="caught")
        bind.await_write()
        lab.target.restart()

    lab.expect_running(caught)


@lifecycle(
    "leader-failover",
    feature="failover",
    source="koordinator-sh/koordinator#1289",
    cause="confirmed",
    faults=["failover", "standby"],
)
def test_failover(lab: Lab) -> None:
    """A standby that takes over knows what its leader granted."""
    lab.target.start_standby()
    holders = lab.fill()

    lab.target.kill_leader()
    lab.staged()

    expect_still_full(lab, holders)


@lifecycle("plugin-restart", feature="node-plugin", adapts_to="node", faults="plugin-down")
def test_plugin_restart(lab: Lab) -> None:
    """A restart of the device plugin frees nothing and loses nothing."""
    holders = lab.fill()

    with lab.node.plugin_down():
        pass

    expect_still_full(lab, holders)


@lifecycle("kubelet-restart", feature="node-plugin", adapts_to="node", faults="kubelet-restart")
def test_kubelet_restart(lab: Lab) -> None:
    """A restart of the kubelet frees nothing and loses nothing."""
    holders = lab.fill()

    lab.node.restart_kubelet()

    expect_still_full(lab, holders)


@lifecycle("upgrade", feature="upgrade", faults="upgrade")
def test_upgrade(lab: Lab) -> None:
    """A new version of the target honours what the old one granted."""
    holders = lab.fill()

    lab.target.upgrade()

    expect_still_full(lab, holders)
