"""The reference's allocator and the audit share no logic, so each is the other's oracle."""

from dataclasses import asdict, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stories import NODE, Story

from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.dialects.api import aws, nvidia
from conformance.files import bundled
from conformance.model.grant import Part
from conformance.model.history import Expect
from conformance.model.share import Container, Devices, Mig, NeuronCores, NeuronDevices, Vgpu
from conformance.reference.allocator import Allocator, Load, peak
from conformance.reference.asks import NEURON_CORE, Ask

HARDWARE = sorted(path.stem for path in (bundled.FIXTURES / "hardware").glob("*.yaml"))
each_hardware = pytest.mark.parametrize("name", HARDWARE)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


def shares(hardware):
    if hardware.family == "neuron":
        counts = st.integers(1, 4) | st.integers(1, len(hardware.devices) + 1)
        return st.builds(NeuronDevices, counts) | st.builds(NeuronCores, counts)
    if hardware.family == "mig":
        return st.builds(Mig, st.sampled_from([profile.name for profile in hardware.profiles]), count=st.integers(1, 2))
    if hardware.has("counts"):
        return st.builds(Devices, st.integers(1, 2))
    # Sizes that add up to a card exactly, or miss it by one, are where two counts would differ.
    edges = [hardware.memory // parts + off for parts in (1, 2, 3, 4) for off in (-1, 0, 1)]
    rest = {"compute": st.sampled_from([0, 0, 1, 25, 49, 50, 51, 100]), "count": st.sampled_from([1, 1, 2])}
    memory = st.sampled_from([None, 1, *edges]) | st.integers(1, hardware.memory)
    return st.builds(Vgpu, memory, **rest) | st.builds(Vgpu, st.none(), percent=st.integers(1, 100), **rest)


def pods(hardware):
    # The reference does not claim init containers for MIG.
    roles = st.sampled_from(["sidecar", "main"] + ["init"] * (hardware.family != "mig"))
    before = st.lists(st.builds(Container, shares(hardware), role=roles), max_size=1)
    return st.builds(lambda first, last: (*first, Container(last)), before, shares(hardware))


def ask_of(container):
    share, transient = container.share, container.role == "init"
    match share:
        case Vgpu():
            return Ask(nvidia.GPU, share.count, share.memory or 0, share.percent or 0, share.compute, transient)
        case Devices():
            return Ask(nvidia.GPU, share.count, transient=transient)
        case Mig():
            return Ask(nvidia.mig_resource(share.profile), share.count)
    return Ask(aws.DEVICE if isinstance(share, NeuronDevices) else NEURON_CORE, share.count, transient=transient)


class Node:
    """Places pods with the allocator, and writes the history of it."""

    def __init__(self, hardware):
        self.story, self.hardware, self.holders = Story(hardware), hardware, {}
        self.story.run("bystander", None)

    def choose(self, pod):
        loads = {}
        for containers, record in self.holders.values():
            for device, load in peak(list(map(ask_of, containers)), record).items():
                loads[device] = loads.get(device, Load()).plus(load)
        return Allocator().choose(list(map(ask_of, pod)), self.hardware, loads)

    def must_fit(self, pod):
        state = State()
        for event in self.story.events:
            state.apply(event)
        return bool(Room(state, must=True).nodes(Request(pod)))

    def run(self, pod, record):
        name, grants = f"pod-{self.story.now:.0f}", [[Part(**asdict(use)) for use in uses] for uses in record]
        self.story.submit(name, *pod)
        self.story.bind(name, *grants)
        for index, (container, grant) in enumerate(zip(pod, grants, strict=True)):
            self.story.start(name, *grant, container=index)
            if container.role == "init":
                self.story.stop(name, index)
        self.story.expect(Expect.RUNS, name)
        self.holders[name] = (pod, record)

    def end(self, name):
        for index in range(len(self.holders.pop(name)[0])):
            self.story.stop(name, index)
        self.story.see(name, phase="Succeeded")


def churned(data, name, *, of=pods, failures=True, refused=lambda node, pod: None):
    """A node after random arrivals and ends."""
    hardware = bundled.hardware(name, NODE)
    failed = data.draw(st.sets(st.integers(0, 15), max_size=2 * failures), label="failed devices")
    node = Node(replace(hardware, devices=tuple(replace(d, healthy=d.index not in failed) for d in hardware.devices)))
    for step in data.draw(st.lists(of(hardware) | of(hardware) | st.integers(0, 9), min_size=4, max_size=14)):
        if isinstance(step, int):
            if node.holders:
                node.end(list(node.holders)[step % len(node.holders)])
        elif (record := node.choose(step)) is not None:
            node.run(step, record)
        else:
            refused(node, step)
    return node


@each_hardware
@seeded
@given(st.data())
def test_the_audit_accepts_whatever_the_allocator_chooses(name, data):
    judgement = churned(data, name).story.judged()
    assert judgement.verdict == "pass", judgement.message


@each_hardware
@seeded
@given(st.data())
def test_the_allocator_finds_room_whenever_the_audit_demands_it(name, data):
    def refused(node, pod):
        assert not node.must_fit(pod)

    churned(data, name, refused=refused)


@each_hardware
@seeded
@given(st.data())
def test_one_unit_more_than_the_allocator_gives_is_caught(name, data):
    node = churned(data, name, of=lambda hardware: st.tuples(st.builds(Container, shares(hardware))), failures=False)
    hardware = node.hardware
    if hardware.family == "vgpu":
        units = [Vgpu(1, compute=data.draw(st.integers(0, 1), label="compute"))]
        fillers = [Vgpu(2**power) for power in range(13, -1, -1)] * data.draw(st.booleans(), label="fill the memory")
    elif hardware.has("counts"):
        units, fillers = [Devices(1)], []
    else:
        units, fillers = [NeuronCores(1) if hardware.family == "neuron" else Mig(hardware.profiles[0].name)], []
    for share in [*fillers, *units]:
        while (record := node.choose(pod := (Container(share),))) is not None:
            node.run(pod, record)
    assert node.story.outcome == "pass"

    node.run(pod, [data.draw(st.sampled_from(list(Allocator().candidates(ask_of(pod[0]), hardware))), label="place")])

    assert node.story.outcome == "overcommit"
