"""Each container gets its own request, and the pod is charged what runs at once."""

from dataclasses import replace

from conformance import Container, Lab, Mig, NeuronCores, Share, Vgpu, case, play, steps

PLAIN = Container()


def expect_charged(lab: Lab, *parts: Share | Container) -> None:
    """The pod runs, and what it has is not given to another until it ends."""
    lab.staged()
    pod = lab.run(*parts, name="shaped")
    _, waiter = lab.fill_and_queue()

    pod.finish()

    lab.expect_running(waiter)


def half(lab: Lab) -> Share:
    """A share of which two fit a device, and three do not. A device that is only counted has no halves."""
    hardware = lab.hardware
    if hardware.has("counts"):
        return lab.unit
    if hardware.has("placements"):
        return Mig(next(profile.name for profile in hardware.profiles if profile.size == hardware.units // 2))
    return NeuronCores(hardware.units // 2) if hardware.has("cores") else Vgpu(lab.memory(40))


def most(lab: Lab) -> Share:
    """A share of which two do not fit a device."""
    return Vgpu(lab.memory(65)) if lab.hardware.has("amounts") else lab.unit


@case("plain-containers", variant="before", source="aws-neuron/aws-neuron-sdk#675", cause="confirmed")
def test_plain_before(lab: Lab) -> None:
    """A container without a device may come before one with a device."""
    expect_charged(lab, PLAIN, lab.unit)


@case("plain-containers", variant="after", source="aws-neuron/aws-neuron-sdk#675", cause="confirmed")
def test_plain_after(lab: Lab) -> None:
    """A container without a device may come after one with a device."""
    expect_charged(lab, lab.unit, PLAIN)


@case("plain-containers", variant="between", feature="multi-container", on=["t4", "a30"], adapts_to="cluster")
def test_plain_between(lab: Lab) -> None:
    """A container without a device may come between two with devices."""
    lab.needs(lab.room_for(lab.unit) > 1, "room for two shares")
    expect_charged(lab, lab.unit, PLAIN, lab.unit)


@case(
    "several-device-containers",
    size="two-shares",
    feature="multi-container",
    source="volcano-sh/volcano#4505",
    cause="confirmed",
)
def test_several_device_containers(lab: Lab) -> None:
    """Each of a pod's containers gets a share of its own, and the pod is charged for all."""
    expect_charged(lab, half(lab), half(lab))


@case("containers-add-up", feature="multi-container", adapts_to="device")
def test_containers_add_up(lab: Lab) -> None:
    """A pod whose containers fit one by one, and not together, does not run."""
    pod = lab.submit(half(lab), half(lab), half(lab), name="too-large")

    lab.expect_refused(pod)

    if pod.waiting:
        pod.delete()


@case("plain-init-container", source="Project-HAMi/HAMi#2899", cause="confirmed")
def test_plain_init(lab: Lab) -> None:
    """An init container without a device does not change what its pod is charged."""
    expect_charged(lab, Container(role="init"), lab.unit)


@case("plain-sidecar")
def test_plain_sidecar(lab: Lab) -> None:
    """A native sidecar without a device does not change what its pod is charged."""
    expect_charged(lab, Container(role="sidecar"), lab.unit)


@case("device-init-container", on=["inf2.8xlarge", "t4", "t4-whole"], feature="init-containers", adapts_to="device")
def test_device_init(lab: Lab) -> None:
    """An init container's share is free again for the containers after it."""
    expect_charged(lab, Container(most(lab), role="init"), most(lab))


@case(
    "device-sidecar",
    variant="charged",
    size="two-shares",
    feature="sidecars",
    source="Project-HAMi/HAMi#2563",
    cause="confirmed",
)
def test_sidecar_is_charged(lab: Lab) -> None:
    """A native sidecar holds its share for as long as its pod runs."""
    expect_charged(lab, Container(half(lab), role="sidecar"), half(lab))


@case(
    "device-sidecar",
    variant="too-large",
    on=["inf2.8xlarge", "t4", "t4-whole"],
    feature="sidecars",
    source="Project-HAMi/HAMi#2563",
    cause="confirmed",
    adapts_to="device",
)
def test_sidecar_adds_up(lab: Lab) -> None:
    """A pod whose sidecar and main container do not fit together does not run."""
    lab.staged()
    pod = lab.submit(Container(most(lab), role="sidecar"), most(lab), name="too-large")

    lab.expect_refused(pod)

    if pod.waiting:
        pod.delete()


@case("several-devices", size="several", adapts_to="cluster")
def test_several_devices(lab: Lab) -> None:
    """A container that asks for two devices gets two, and is charged on both."""
    legal = [size for size in lab.hardware.groups if size > 1]
    expect_charged(lab, replace(lab.unit, count=min(legal, default=2)))


@case("privileged-pod", on="t4", adapts_to="device")
def test_privileged(lab: Lab) -> None:
    """A privileged pod gets its share and is charged for it, or else is turned away at admission."""
    play(lab, steps.Submit("privileged", (lab.unit,), privileged=True))
