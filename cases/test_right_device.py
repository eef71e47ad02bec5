"""A container gets what it was promised, in a legal layout."""

from conformance import Lab, Mig, NeuronCores, NeuronDevices, Share, Vgpu, case

UNLIKE: dict[str, list[Share]] = {
    "neuron": [NeuronDevices(1), NeuronDevices(2), NeuronCores(1)],
    "vgpu": [Vgpu(1000, compute=10), Vgpu(2000, compute=20), Vgpu(3000, compute=30), Vgpu(4000, compute=5)],
    "mig": [Mig("1g.6gb"), Mig("2g.12gb"), Mig("1g.6gb")],
}


@case("unlike-pods-together", on=["inf2.24xlarge", "t4", "2xa30"], source="volcano-sh/devices#60", cause="inferred")
def test_unlike_pods(lab: Lab) -> None:
    """Pods with different shares that start together each get their own."""
    pods = [lab.submit(share) for share in UNLIKE[lab.hardware.family]]
    lab.staged()

    lab.expect_running(*pods)


@case("neuron-adjacency", on="inf2.24xlarge", source="aws-neuron/aws-neuron-sdk#110", cause="inferred")
def test_adjacency(lab: Lab) -> None:
    """A pod that asks for two Neuron devices waits until two neighbours are free."""
    on_device = {holder.devices[0]: holder for holder in lab.fill(NeuronDevices(1))}
    on_device["neuron1"].finish()
    on_device["neuron3"].finish()
    lab.staged()
    pair = lab.submit(NeuronDevices(2), name="pair")
    lab.expect_waiting(pair)

    on_device["neuron2"].finish()

    lab.expect_running(pair)


@case("neuron-aligned-sets", on="trn1.32xlarge")
def test_aligned_sets(lab: Lab) -> None:
    """On a torus, four Neuron devices are always one of the aligned sets, also after fragmentation."""
    single = lab.run(NeuronDevices(1), name="single")
    _, waiter = lab.fill_and_queue(NeuronDevices(4))

    single.finish()

    lab.expect_running(waiter)


@case("neuron-illegal-count", on="trn1.32xlarge")
def test_illegal_count(lab: Lab) -> None:
    """On a torus, a count of Neuron devices that makes no legal set is refused."""
    pod = lab.submit(NeuronDevices(3), name="three")

    lab.expect_refused(pod)

    if pod.waiting:
        pod.delete()


@case("neuron-whole-node", on="inf2.48xlarge")
def test_whole_node(lab: Lab) -> None:
    """One pod can have all the Neuron devices of a node, and then nobody has a core."""
    lab.expect_turns(NeuronDevices(12), NeuronCores(1))


@case("mig-every-profile", variant="a100", on="a100-40gb", feature="slices-on-demand")
@case("mig-every-profile", variant="h100", on="h100-80gb", feature="slices-on-demand")
@case("mig-every-profile", variant="a30", on="a30", feature="slices-on-demand")
def test_every_profile(lab: Lab) -> None:
    """Every MIG profile fits an empty card."""
    for profile in reversed(lab.hardware.profiles):
        if lab.can_ask(Mig(profile.name)):
            lab.run(Mig(profile.name)).finish()


@case("mig-mixes", on="a100-40gb", feature="slices-on-demand")
def test_mixes(lab: Lab) -> None:
    """A card takes a mix of MIG profiles for as long as a legal placement is left."""
    for profile in ("2g.10gb", "3g.20gb", "1g.5gb"):
        if lab.has_room(Mig(profile)):
            lab.run(Mig(profile))
    lab.fill(Mig("1g.5gb"))


@case("mig-repartition", on="a30", feature="slices-on-demand")
def test_repartition(lab: Lab) -> None:
    """The room that small MIG slices leave can be cut anew for a larger one."""
    holders = lab.fill(Mig("1g.6gb"))
    larger = lab.submit(Mig("2g.12gb"), name="larger")
    lab.expect_waiting(larger)

    for holder in holders:
        holder.finish()

    lab.expect_running(larger)


@case("foreign-annotations")
def test_foreign_annotations(lab: Lab) -> None:
    """Placing a pod leaves the annotations of other controllers alone."""
    foreign = {"network.example.com/addresses": '{"default":"192.0.2.7/24"}'}

    pod = lab.run(annotations=foreign)

    lab.expect_annotations(pod, foreign)
