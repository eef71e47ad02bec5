"""The six cases of the five reports that this suite began with."""

from functools import partial

from conformance import Lab, Mig, NeuronCores, NeuronDevices, Vgpu, case

founding = partial(case, founding=True)
completed = partial(founding, "completed-pod-release", source="aws-neuron/aws-neuron-sdk#1300", cause="inferred")
reinstall = partial(founding, "reinstall-cleanup", source="aws-neuron/aws-neuron-sdk#1300", cause="inferred")
reboot = partial(founding, "node-reboot", source="Project-HAMi/HAMi#1557", cause="inferred")
split = partial(founding, "split-count-exhaustion", source="Project-HAMi/HAMi#538", cause="inferred")
race = partial(founding, "slice-deletion-race", source="openshift/instaslice-operator#96", cause="inferred")
stable = partial(
    founding, "bound-pod-stability", source=["Project-HAMi/HAMi#987", "Project-HAMi/HAMi#1104"], cause="inferred"
)


@completed(variant="succeeded", lifecycle=True)
def test_succeeded_pod_release(lab: Lab) -> None:
    """A finished pod holds no device, even while its object still exists."""
    holders, waiter = lab.fill_and_queue()

    holders[0].finish()
    lab.staged()

    lab.expect_running(waiter)


@completed(variant="failed", lifecycle=True)
def test_failed_pod_release(lab: Lab) -> None:
    """A failed pod holds no device, even while its object still exists."""
    holders, waiter = lab.fill_and_queue()

    holders[0].fail()
    lab.staged()

    lab.expect_running(waiter)


@completed(variant="cores-to-device", needs="cores", adapts_to="device")
def test_freed_cores_make_a_device(lab: Lab) -> None:
    """Once the pods on its cores have finished, the whole device is free."""
    holders = lab.fill(NeuronCores(1))
    waiter = lab.submit(NeuronDevices(1), name="waiter")
    lab.expect_waiting(waiter)

    for holder in holders:
        holder.finish()
    lab.staged()

    lab.expect_running(waiter)


@completed(variant="device-to-cores", needs="cores", adapts_to="device")
def test_freed_device_makes_cores(lab: Lab) -> None:
    """Once the pod on a whole device has finished, its cores are free."""
    holder = lab.run(NeuronDevices(1), name="holder")
    waiter = lab.submit(NeuronCores(1), name="waiter")
    lab.expect_waiting(waiter)

    holder.finish()
    lab.staged()

    lab.expect_running(waiter)


@reinstall(variant="pod-ended", lifecycle=True, faults="uninstalled")
def test_reinstall_after_pod_ended(lab: Lab) -> None:
    """A device whose pod went away while the target was uninstalled is usable after a reinstall."""
    lab.run_bystander()
    holders = lab.fill()

    with lab.target.uninstalled():
        holders[0].finish()
        holders[0].delete()
    lab.staged()

    lab.run(name="newcomer")


@reinstall(variant="pod-kept", lifecycle=True, faults="uninstalled")
def test_reinstall_under_running_pod(lab: Lab) -> None:
    """A pod that runs through a reinstall keeps its device, and nobody else gets it."""
    holders = lab.fill()

    with lab.target.uninstalled():
        pass

    waiter = lab.submit(name="waiter")
    lab.expect_waiting(waiter)
    lab.expect_undisturbed(*holders)
    holders[0].finish()
    lab.staged()
    lab.expect_running(waiter)


@reboot(variant="target-up", adapts_to="node", lifecycle=True, faults="power-cut")
def test_reboot_with_target_up(lab: Lab) -> None:
    """After its node has lost power and come back, a Deployment's pod runs again with no help."""
    app = lab.deploy(lab.first_of(Vgpu(1024, compute=30)))
    lab.expect_running(app)

    with lab.node.powered_off():
        app.await_replacement()
    lab.staged()

    lab.expect_running(app)


@reboot(variant="target-down", adapts_to="node", lifecycle=True, faults=["power-cut", "target-down"])
def test_reboot_with_target_down(lab: Lab) -> None:
    """A Deployment's pod runs again although the target was down, with the node, when the pod was replaced."""
    app = lab.deploy(lab.first_of(Vgpu(1024, compute=30)))
    lab.expect_running(app)

    with lab.target.down(), lab.node.powered_off():
        app.await_replacement()
    lab.staged()

    lab.expect_running(app)


def expect_slots_run_out(lab: Lab) -> None:
    small = Vgpu(lab.memory(13), compute=10) if lab.hardware.has("amounts") else lab.unit
    holders = [lab.run(small, name=f"holder-{number}") for number in range(lab.hardware.split)]
    lab.staged()
    fourth = lab.submit(small, name="fourth")
    lab.expect_waiting(fourth)

    holders[0].finish()

    lab.expect_running(fourth)


@split(variant="new-node", on=["t4-split-3", "t4-sliced"], adapts_to="device")
def test_split_count(lab: Lab) -> None:
    """A pod waits unbound when a card has no slot left, although it has memory and compute."""
    lab.needs_measure("slots")
    expect_slots_run_out(lab)


@split(variant="lowered", on="t4", adapts_to="device", faults="split-count")
def test_split_count_lowered(lab: Lab) -> None:
    """When a known card registers with a lower split count, the lower one holds."""
    lab.needs_measure("slots")
    lab.needs(lab.hardware.split > 1, "a split count above 1")
    lab.run(name="before").finish()

    lab.node.set_split(min(3, lab.hardware.split - 1))

    expect_slots_run_out(lab)


@race(variant="queued", on="a100-40gb", adapts_to="device")
def test_queue_of_slices(lab: Lab) -> None:
    """Seven short pods, three at a time, all complete, and no slice disappears under its pod."""
    small = Mig(lab.hardware.profiles[0].name)
    running = [lab.submit(small, name=f"job-{number}") for number in range(3)]
    for number in range(3, 7):
        lab.expect_running(*running)
        lab.staged()
        running.pop(0).finish()
        running.append(lab.submit(small, name=f"job-{number}"))
    lab.expect_running(*running)

    for pod in running:
        pod.finish()

    lab.expect_true_slice_count()


@race(variant="forced", on="a100-40gb", feature="slices-on-demand", adapts_to="device", faults="release-refused")
def test_release_recorded_twice(lab: Lab) -> None:
    """When the record of a release has to be written again, no other pod loses its slice."""
    small = Mig(lab.hardware.profiles[0].name)
    leaver = lab.run(small, name="leaver")
    neighbour = lab.run(small, name="neighbour")

    lab.staged()
    with lab.target.refusing_release(leaver):
        leaver.finish()

    lab.expect_running(lab.submit(small, name="next"), neighbour)
    lab.expect_true_slice_count()


# Whole cards need no record: the kubelet picks them.
@stable(variant="record", on=["inf2.8xlarge", "t4", "a30"], adapts_to="cluster")
def test_record_of_running_pod(lab: Lab) -> None:
    """Once a pod runs, its record names the devices that it has, and leaves none pending."""
    lab.staged()
    lab.expect_true_record(lab.run())


@stable(variant="repeated-call", feature="repeated-calls", adapts_to="device", faults="repeated-calls", adds_nodes=1)
def test_repeated_calls(lab: Lab) -> None:
    """A repeated filter or bind call for a running pod changes neither its record nor the free pool."""
    lab.add_node()
    first, *others = lab.fill()
    # With room beside every other pod, a fresh choice has somewhere else to go.
    for other in others:
        other.finish()

    lab.staged()
    lab.target.repeat_calls(first)

    lab.expect_true_record(first)
