"""Judges what each container was given: against its share, its promise, the layout rules and its neighbours."""

from collections.abc import Iterator

from conformance.audit.fit import excess, layouts, on_device
from conformance.audit.state import PodState, State
from conformance.model import history as h
from conformance.model.grant import Grant, describe
from conformance.model.hardware import Hardware
from conformance.model.share import Mig, NeuronCores, NeuronDevices, Share, Vgpu
from conformance.model.verdict import Breach, Violation


def check_start(started: h.ContainerStarted, state: State) -> Iterator[Violation]:
    pod, grant, hardware = state.pods[started.uid], started.grant, state.hardware.get(started.node)
    container = pod.container(started.container)
    # A container that the case did not write was injected by the target, and is its own business.
    if container is None or not (container.share or grant):
        return
    who = f"pod {pod.name}" + (f" (container {container.name})" if len(pod.containers) > 1 else "")

    def violation(kind: Breach, text: str) -> Violation:
        return Violation(kind, started.at, f"{who} {text}", (pod.uid,), tuple(part.device for part in grant))

    got = f"got {describe(grant)} on {started.node}"
    if container.share is None or hardware is None or not _matches(container.share, grant, hardware):
        yield violation(Breach.WRONG_GRANT, f"asked for {container.share or 'no device'} and {got}")
        yield from check_promise(pod, started.at)
        return
    # A target answers for the devices as they were when it placed the pod, once it could know of them.
    informed = not state.faults_on(started.node, pod.bound_at or started.at, started.at)
    devices = [hardware.device(part.device) for part in grant]
    if informed and None in devices:
        yield violation(Breach.UNUSABLE_DEVICE, f"{got}, which that node does not have")
    elif informed and not all(device and device.healthy for device in devices):
        yield violation(Breach.UNUSABLE_DEVICE, f"{got}, which is unhealthy")
    elif None not in devices and not _legal(container.share, grant, hardware):
        yield violation(Breach.ILLEGAL_LAYOUT, f"{got}, which is no legal layout on {hardware.model}")
    if informed and any(part.slice and (started.node, part.slice) not in state.slices for part in grant):
        yield violation(Breach.SLICE_LOST, f"{got}, a slice that had been destroyed")
    yield from _overcommit(started, state, hardware if informed else state.roomiest[started.node])
    yield from check_promise(pod, started.at)


def check_promise(pod: PodState, at: float) -> Iterator[Violation]:
    if pod.promise is None or not pod.holds:
        return
    unclaimed = [sorted(grant) for grant in pod.promise.grants]
    for grant in filter(None, pod.grants.values()):
        if sorted(grant) in unclaimed:
            unclaimed.remove(sorted(grant))
            continue
        recorded = "; ".join(map(describe, pod.promise.grants)) or "nothing"
        message = f"pod {pod.name} has {describe(grant)} on {pod.seen.node}, but the target's record says {recorded}"
        yield Violation(Breach.BROKEN_PROMISE, at, message, (pod.uid,), tuple(part.device for part in grant))
        return


def _matches(share: Share, grant: Grant, hardware: Hardware) -> bool:
    match share:
        case NeuronDevices(count):
            return len(grant) == count and all(len(part.units) == hardware.units for part in grant)
        case NeuronCores(count):
            return sum(len(part.units) for part in grant) == count
        case Mig(profile):
            return len(grant) == share.count and all(part.profile == profile for part in grant)
        case Vgpu():
            # A percentage may round either way. What zero means is the target's choice, so long as it is booked.
            slack = hardware.memory if share.memory == 0 else 1 if share.percent else 0
            return len(grant) == share.count and all(
                abs((part.memory or hardware.memory) - share.memory_on(hardware.memory)) <= slack
                and share.compute in (0, part.compute)
                for part in grant
            )


def _legal(share: Share, grant: Grant, hardware: Hardware) -> bool:
    if isinstance(share, Vgpu):
        return len({part.device for part in grant}) == len(grant)
    return any(sorted(layout) == sorted(grant) for layout in layouts(share, hardware, must=False))


def _overcommit(started: h.ContainerStarted, state: State, hardware: Hardware) -> Iterator[Violation]:
    alive = [other for other in state.containers_on(started.node) if not state.pods[other.uid].removed]
    for device in dict.fromkeys(part.device for part in started.grant):
        users = [(other, part) for other in alive for part in on_device(other.grant, device)]
        if over := excess(hardware, [part for _, part in users]):
            names = "; ".join(f"pod {state.pods[other.uid].name} has {part}" for other, part in users)
            message = f"{device} on {started.node} is used beyond its size, with {over}: {names}"
            yield Violation(Breach.OVERCOMMIT, started.at, message, tuple(other.uid for other, _ in users), (device,))
