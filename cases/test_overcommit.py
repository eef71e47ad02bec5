"""No device is granted beyond its size; the surplus waits unbound."""

from conformance import Lab, Mig, NeuronCores, NeuronDevices, Vgpu, case


@case("burst-arrivals", source="volcano-sh/volcano#3616", cause="inferred", adapts_to="device")
def test_burst(lab: Lab) -> None:
    """Of pods that arrive at once, as many run as fit and the rest wait their turn."""
    pods = [lab.submit() for _ in range(4)]
    lab.staged()

    while waiting := lab.settle():
        lab.expect_waiting(*waiting)
        next(pod for pod in pods if pod.running).finish()


@case(
    "spaced-arrivals",
    size="several",
    source="volcano-sh/volcano#3824",
    cause="confirmed",
    adapts_to="cluster",
)
def test_spaced(lab: Lab) -> None:
    """Pods that arrive one by one fill every device of a node, and the next one waits."""
    lab.staged()
    holders, waiter = lab.fill_and_queue()

    holders[-1].finish()

    lab.expect_running(waiter)


@case("memory-limit", needs="amounts", adapts_to="device")
def test_memory(lab: Lab) -> None:
    """A pod waits when a card lacks the memory, although it has slots and compute."""
    most = Vgpu(lab.memory(60), compute=10)
    lab.expect_turns(most, most)


@case("compute-limit", needs="amounts", adapts_to="device")
def test_compute(lab: Lab) -> None:
    """A pod waits when a card lacks the compute, although it has slots and memory."""
    lab.needs_measure("compute")
    holders, waiter = lab.fill_and_queue(Vgpu(lab.memory(1), compute=60))

    holders[0].finish()

    lab.expect_running(waiter)


@case("whole-card-beside-shares", variant="share-first", needs="amounts", adapts_to="device")
def test_whole_after_share(lab: Lab) -> None:
    """A request for a whole card waits while any part of it is in use."""
    lab.expect_turns(Vgpu(lab.memory(7)), Vgpu())


@case("whole-card-beside-shares", variant="whole-first", needs="amounts", adapts_to="device")
def test_share_after_whole(lab: Lab) -> None:
    """No part of a card is granted while a pod has the whole of it."""
    lab.expect_turns(Vgpu(), Vgpu(lab.memory(7)))


@case("cores-against-devices", variant="core-first", needs="cores", adapts_to="device")
def test_device_after_core(lab: Lab) -> None:
    """A Neuron device is not granted while one of its cores is in use."""
    lab.expect_turns(NeuronCores(1), NeuronDevices(1))


@case("cores-against-devices", variant="device-first", needs="cores", adapts_to="device")
def test_core_after_device(lab: Lab) -> None:
    """No core of a Neuron device is granted while a pod has the whole device."""
    lab.expect_turns(NeuronDevices(1), NeuronCores(1))


@case("slices-overlap", needs="placements", feature="slices-on-demand", adapts_to="device")
def test_profiles_overlap(lab: Lab) -> None:
    """A MIG slice is not granted while a slice of another profile is in its place."""
    smallest, *_, whole = lab.hardware.profiles
    lab.expect_turns(Mig(smallest.name), Mig(whole.name))


@case("memory-across-cards", needs="amounts", size="several", adapts_to="device")
def test_memory_across_cards(lab: Lab) -> None:
    """Free memory on two cards does not add up to room for one share."""
    holders = lab.fill(Vgpu(lab.memory(65)))
    waiter = lab.submit(Vgpu(lab.memory(52)), name="waiter")
    lab.expect_waiting(waiter)

    holders[0].finish()

    lab.expect_running(waiter)


@case("second-node", adapts_to="node", adds_nodes=1)
def test_second_node(lab: Lab) -> None:
    """Each node's devices are counted apart: both nodes fill, and the next pod waits."""
    lab.add_node()
    holders, waiter = lab.fill_and_queue()

    holders[-1].finish()

    lab.expect_running(waiter)
