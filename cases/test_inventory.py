"""Only healthy, present devices are granted, and all of those are usable."""

from conformance import Lab, Mig, Vgpu, case


@case(
    "idle-device-failure",
    size="several",
    feature="device-health",
    source="koordinator-sh/koordinator#1136",
    cause="inferred",
    revision=2,
    adapts_to="node",
    faults="device-failed",
)
def test_idle_device_fails(lab: Lab) -> None:
    """A failed device is not granted, its neighbours are, and it is again once it has recovered."""
    lab.run(name="before").finish()

    with lab.node.device_failed(lab.hardware.devices[0].id):
        lab.staged()
        _, waiter = lab.fill_and_queue()
        lab.expect_lasting()

    lab.expect_running(waiter)


@case("idle-device-failure", variant="last-device", feature="device-health", adapts_to="device", faults="device-failed")
def test_last_device_fails(lab: Lab) -> None:
    """No pod is sent to a node whose last healthy device has failed, until that has recovered."""
    lab.run(name="before").finish()

    with lab.node.device_failed(lab.hardware.devices[0].id):
        waiter = lab.submit(name="waiter")
        lab.expect_waiting(waiter)
        lab.expect_lasting()

    lab.expect_running(waiter)


@case(
    "busy-device-failure", size="several", feature="device-health", revision=2, adapts_to="node", faults="device-failed"
)
def test_busy_device_fails(lab: Lab) -> None:
    """A device that fails and recovers under a pod is still that pod's."""
    # Kubernetes counts the holder against the devices that are left, so one of those is stranded.
    lab.needs(lab.room_for(lab.unit) > 2, "room for two pods beside the device that fails")
    holder = lab.run(name="holder")

    with lab.node.device_failed(holder.devices[0]):
        lab.run(name="elsewhere")
        lab.expect_lasting()

    lab.fill()


@case(
    "busy-device-failure",
    variant="full-node",
    on="4xt4",
    feature="device-health",
    adapts_to="node",
    faults="device-failed",
)
def test_device_of_full_node_fails(lab: Lab) -> None:
    """A node whose pods hold more devices than are sound still takes plain pods, and others once there is room."""
    lab.needs(lab.room_for(lab.whole) > 2, "room for two pods beside the device that fails")
    stays, *others = lab.fill(lab.whole)

    with lab.node.device_failed(stays.devices[0]):
        lab.run_bystander()
        for holder in others:
            holder.delete()
        lab.run(lab.whole, name="later")


@case(
    "busy-device-failure",
    variant="other-node",
    on="2xt4",
    feature="device-health",
    adapts_to="node",
    faults="device-failed",
    adds_nodes=1,
)
def test_other_node_makes_up(lab: Lab) -> None:
    """A failed device that a pod still holds takes nothing from the room on another node."""
    first, holders = lab.node, lab.fill(lab.whole)
    lab.add_node()

    with first.device_failed(holders[0].devices[0]):
        lab.fill(lab.whole)


@case("unlike-nodes", on="t4", adds_nodes=1)
def test_unlike_nodes(lab: Lab) -> None:
    """A request for all of a card is granted and charged as the card on each node has it."""
    lab.run(Vgpu(), name="before").finish()

    lab.add_node("mixed")

    lab.fill(Vgpu())


@case("unlike-nodes", variant="mig", on="a100-40gb", feature="slices-on-demand", adds_nodes=1)
def test_unlike_mig_nodes(lab: Lab) -> None:
    """A MIG profile has the size and the placements of the card that it is on, although other cards share its name."""
    lab.run(Mig("1g.10gb"), name="before")

    lab.add_node("a100-80gb")

    lab.fill(Mig("1g.10gb"))


@case("device-added", feature="hot-plug", adapts_to="device", faults="device-count")
def test_device_added(lab: Lab) -> None:
    """A device that is added to a live node is usable."""
    _, waiter = lab.fill_and_queue()

    lab.node.set_device_count(2)

    lab.expect_running(waiter)


@case("device-removed", size="several", feature="hot-plug", adapts_to="device", faults="device-count")
def test_device_removed(lab: Lab) -> None:
    """A device that is removed from a live node is no longer granted."""
    lab.run(name="before").finish()

    lab.node.set_device_count(1)

    holders, waiter = lab.fill_and_queue()
    holders[0].finish()
    lab.expect_running(waiter)


@case("device-resized", variant="smaller", on="t4", feature="hot-plug", adapts_to="device", faults="device-memory")
def test_card_shrinks(lab: Lab) -> None:
    """When a card registers with less memory, the smaller size holds."""
    lab.run(name="before").finish()

    lab.node.set_memory(lab.node.hardware.memory // 2)

    lab.expect_turns(Vgpu(lab.memory(65)), Vgpu(lab.memory(65)))


@case("device-resized", variant="larger", on="t4", feature="hot-plug", adapts_to="device", faults="device-memory")
def test_card_grows(lab: Lab) -> None:
    """When a card registers with more memory, all of it is usable."""
    most = Vgpu(lab.memory(65))
    lab.run(most, name="before")

    lab.node.set_memory(lab.node.hardware.memory * 3 // 2)

    lab.run(most, name="after")


@case(
    "plugin-death",
    on=["inf2.8xlarge", "t4", "t4-whole"],
    feature="allocate-call",
    source="Project-HAMi/HAMi#1456",
    cause="confirmed",
    revision=2,
    adapts_to="node",
    faults="plugin-down",
)
def test_plugin_dies(lab: Lab) -> None:
    """No pod is sent to a node whose device plugin is dead, and the node is used again when it returns."""
    lab.run(name="before").finish()

    with lab.node.plugin_down():
        lab.staged()
        waiter = lab.submit(name="waiter")
        lab.expect_answered(waiter)
        lab.expect_lasting()

    lab.expect_running(waiter)


@case("node-added", adapts_to="node", adds_nodes=1)
def test_node_added(lab: Lab) -> None:
    """The devices of a node that joins later are usable."""
    _, waiter = lab.fill_and_queue()

    lab.add_node()

    lab.expect_running(waiter)


@case("node-cordoned", adapts_to="node", faults="cordon")
def test_node_cordoned(lab: Lab) -> None:
    """A cordon frees nothing: afterwards the node has just the room that it had."""
    holders = lab.fill()

    with lab.node.cordoned():
        waiter = lab.submit(name="waiter")
        lab.expect_waiting(waiter)

    lab.expect_waiting(lab.submit(name="latecomer"))
    lab.expect_undisturbed(*holders)
    for holder in holders:
        holder.finish()
    for surplus in lab.settle():
        surplus.delete()


@case(
    "node-recreated",
    size="several",
    source="Project-HAMi/HAMi#2586",
    cause="inferred",
    adapts_to="device",
    faults="node-recreated",
)
def test_node_recreated(lab: Lab) -> None:
    """A new node under an old name has its own devices, and none of the old one's bookings."""
    lab.run(name="before")

    lab.node.recreate(devices=1)
    lab.staged()

    holders, waiter = lab.fill_and_queue()
    holders[0].finish()
    lab.expect_running(waiter)
