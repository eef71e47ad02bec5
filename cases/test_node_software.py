"""What a target's own software on a node tells the kubelet and the scheduler, and gives to containers."""

from conformance import Container, Lab, Vgpu, case

SEVERAL = ["2xt4", "2xa30", "2xt4-whole"]
HEALTH = ["own-plugin", "device-health"]


@case(
    "failed-card-shares",
    on=["2xt4", "2xa30", "2xt4-sliced"],
    feature=HEALTH,
    source="NVIDIA/k8s-device-plugin#1929",
    cause="confirmed",
    adapts_to="device",
    faults="device-failed",
)
def test_failed_card_shares(lab: Lab) -> None:
    """When a card fails under a pod, none of its other replicas or slices is granted."""
    holders = lab.fill()
    for holder in holders[1:]:
        holder.delete()

    with lab.node.device_failed(holders[0].devices[0]):
        lab.staged()
        latecomers = []
        for _ in holders[1:]:
            latecomers.append(lab.submit())
            lab.expect_answered(latecomers[-1])

    lab.expect_running(*latecomers)


@case(
    "health-across-kubelet-restart",
    variant="failed-before",
    on=SEVERAL,
    feature=[*HEALTH, "node-plugin"],
    adapts_to="node",
    faults=["device-failed", "kubelet-restart"],
)
def test_failure_outlasts_kubelet(lab: Lab) -> None:
    """A card that has failed is still not granted after the kubelet has restarted."""
    with lab.node.device_failed(lab.hardware.devices[0].id):
        lab.node.restart_kubelet()
        _, waiter = lab.fill_and_queue()
        lab.expect_lasting()

    lab.expect_running(waiter)


@case(
    "health-across-kubelet-restart",
    variant="failed-after",
    on=["4xt4", "2xa30", "4xt4-whole"],
    feature=[*HEALTH, "node-plugin"],
    adapts_to="node",
    faults=["device-failed", "kubelet-restart"],
)
def test_failure_after_kubelet(lab: Lab) -> None:
    """A card that fails after the kubelet has restarted is not granted, for as long as it stays failed."""
    lab.node.restart_kubelet()

    with lab.node.device_failed(lab.hardware.devices[0].id):
        _, waiter = lab.fill_and_queue()
        lab.expect_lasting()

    lab.expect_running(waiter)


@case(
    "card-lost",
    on=SEVERAL,
    feature=HEALTH,
    source="Project-HAMi/HAMi#2775",
    cause="confirmed",
    adapts_to="node",
    faults="device-lost",
)
def test_card_lost(lab: Lab) -> None:
    """A card that falls off the bus is not granted, and the node's other cards stay usable."""
    with lab.node.device_lost(lab.hardware.devices[0].id):
        lab.staged()
        _, waiter = lab.fill_and_queue()
        lab.expect_lasting()

    lab.expect_running(waiter)


# No vendor promises this yet: they expect an operator to reset the card and restart the plugin.
@case("device-recovery", on=SEVERAL, feature=HEALTH, provisional=True, adapts_to="node", faults="device-failed")
def test_device_recovery(lab: Lab) -> None:
    """A card whose errors have cleared is granted again, with no restart of the plugin."""
    with lab.node.device_failed(lab.hardware.devices[0].id, reset=False):
        _, waiter = lab.fill_and_queue()

    lab.expect_running(waiter)


@case(
    "refused-node-write",
    on="t4",
    feature=["node-records", "hot-plug"],
    source="Project-HAMi/HAMi#2418",
    cause="confirmed",
    adapts_to="device",
    faults=["device-memory", "node-write-refused"],
)
def test_refused_node_write(lab: Lab) -> None:
    """When the API server refuses a node's new inventory once, the scheduler still comes to know it."""
    most = Vgpu(lab.memory(65))
    lab.run(most, name="before")

    with lab.target.refusing_node_write(lab.node):
        lab.node.set_memory(lab.node.hardware.memory * 3 // 2)
    lab.staged()

    lab.run(most, name="after")


@case(
    "container-environment",
    on=["2xt4", "2xa30", "4xt4-whole"],
    feature=["own-plugin", "multi-container"],
    adapts_to="node",
)
def test_container_environment(lab: Lab) -> None:
    """Each container is shown its own devices and limits and no others, and a plain one is shown none."""
    lab.run(name="neighbour")
    small, larger = (lab.first_of(Vgpu(lab.memory(percent), compute=percent + 5)) for percent in (7, 20))
    if not lab.has_room(small, Container(), larger):
        lab.add_node()

    lab.run(small, Container(), larger, name="several")


@case(
    "container-restart-delivery",
    on=SEVERAL,
    feature=["own-plugin", "node-plugin"],
    adapts_to="node",
    faults="kubelet-restart",
)
def test_container_restart_delivery(lab: Lab) -> None:
    """A container that the kubelet starts again, with no further Allocate call, gets the same devices."""
    crasher = lab.run(name="crasher", restarts=True)
    before = crasher.devices
    lab.node.restart_kubelet()

    crasher.crash()

    lab.expect_running(crasher)
    assert crasher.devices == before, f"pod crasher had {before}, and got {crasher.devices} at its second start"
