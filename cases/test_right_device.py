"""A container gets what it was promised, in a legal layout."""

from conformance import Lab, Mig, NeuronCores, NeuronDevices, Share, Vgpu, case


def slice_of(lab: Lab, compute: int) -> Mig:
    """The smallest profile with that many compute slices: `1g`, `2g` and so on."""
    names = [profile.name for profile in lab.hardware.profiles if profile.compute == compute]
    lab.needs(names, f"a MIG profile of {compute}g")
    return Mig(names[0])


def unlike_shares(lab: Lab) -> list[Share]:
    if lab.hardware.has("placements"):
        return [slice_of(lab, compute) for compute in (1, 2, 1)]
    if lab.hardware.has("cores"):
        return [NeuronDevices(1), NeuronDevices(4 if lab.hardware.groups else 2), NeuronCores(1)]
    return [Vgpu(lab.memory(percent), compute=compute) for percent, compute in ((7, 10), (14, 20), (20, 30), (27, 5))]


@case(
    "unlike-pods-together",
    on=["inf2.24xlarge", "t4", "2xa30"],
    source="volcano-sh/devices#60",
    cause="inferred",
    adapts_to="node",
)
def test_unlike_pods(lab: Lab) -> None:
    """Pods with different shares that start together each get their own."""
    pods = [lab.submit(share) for share in unlike_shares(lab)]
    lab.staged()

    lab.expect_running(*pods)


@case(
    "neuron-adjacency", on="inf2.24xlarge", source="aws-neuron/aws-neuron-sdk#110", cause="inferred", adapts_to="node"
)
def test_adjacency(lab: Lab) -> None:
    """A pod that asks for two Neuron devices waits until two neighbours are free."""
    lab.needs(len(lab.hardware.devices) > 4 and not lab.hardware.groups, "a ring of five devices or more")
    on_device = {holder.devices[0]: holder for holder in lab.fill(NeuronDevices(1))}
    on_device["neuron1"].finish()
    on_device["neuron3"].finish()
    lab.staged()
    pair = lab.submit(NeuronDevices(2), name="pair")
    lab.expect_waiting(pair)

    on_device["neuron2"].finish()

    lab.expect_running(pair)


@case("neuron-aligned-sets", on="trn1.32xlarge", adapts_to="node")
def test_aligned_sets(lab: Lab) -> None:
    """On a torus, four Neuron devices are always one of the aligned sets, also after fragmentation."""
    lab.needs(4 in lab.hardware.groups, "a torus with sets of four devices")
    single = lab.run(NeuronDevices(1), name="single")
    _, waiter = lab.fill_and_queue(NeuronDevices(4))

    single.finish()

    lab.expect_running(waiter)


@case("neuron-illegal-count", on="trn1.32xlarge", adapts_to="node")
def test_illegal_count(lab: Lab) -> None:
    """On a torus, a count of Neuron devices that makes no legal set is refused."""
    lab.needs(lab.hardware.groups and 3 not in lab.hardware.groups, "a torus without sets of three devices")
    pod = lab.submit(NeuronDevices(3), name="three")

    lab.expect_refused(pod)

    if pod.waiting:
        pod.delete()


@case("neuron-whole-node", on="inf2.48xlarge", adapts_to="node")
def test_whole_node(lab: Lab) -> None:
    """One pod can have all the Neuron devices of a node, and then nobody has a core."""
    lab.expect_turns(NeuronDevices(len(lab.hardware.devices)), NeuronCores(1))


@case("mig-every-profile", variant="a100", on="a100-40gb", feature="slices-on-demand", adapts_to="device")
@case("mig-every-profile", variant="h100", on="h100-80gb", feature="slices-on-demand")
@case("mig-every-profile", variant="a30", on="a30", feature="slices-on-demand")
def test_every_profile(lab: Lab) -> None:
    """Every MIG profile fits an empty card."""
    for profile in reversed(lab.hardware.profiles):
        if lab.can_ask(Mig(profile.name)):
            lab.run(Mig(profile.name)).finish()


@case("mig-mixes", on="a100-40gb", feature="slices-on-demand", adapts_to="device")
def test_mixes(lab: Lab) -> None:
    """A card takes a mix of MIG profiles for as long as a legal placement is left."""
    computes = {profile.compute for profile in lab.hardware.profiles}
    for share in [slice_of(lab, compute) for compute in (2, 3, 1) if compute in computes]:
        if lab.has_room(share):
            lab.run(share)
    lab.fill(slice_of(lab, 1))


@case("mig-media-engines", on="2xa30", feature="slices-on-demand", adapts_to="device")
def test_media_engines(lab: Lab) -> None:
    """Each card has one slice with its media engines at a time."""
    with_media = [profile.name for profile in lab.hardware.profiles if profile.media]
    lab.needs(with_media, "a MIG profile with media engines")
    holders, waiter = lab.fill_and_queue(Mig(with_media[0]))

    holders[0].finish()
    lab.expect_running(waiter)


@case("mig-repartition", on="a30", feature="slices-on-demand", adapts_to="device")
def test_repartition(lab: Lab) -> None:
    """The room that small MIG slices leave can be cut anew for a larger one."""
    holders = lab.fill(slice_of(lab, 1))
    larger = lab.submit(slice_of(lab, 2), name="larger")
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
