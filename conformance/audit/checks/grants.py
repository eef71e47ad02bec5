"""What each container was given: against its share, the layout rules and its neighbours."""

from conformance.audit.findings import Findings
from conformance.audit.state import State
from conformance.devices.counters import excess, on_device
from conformance.devices.selection import admits
from conformance.devices.shapes import shape_of
from conformance.model import history as h
from conformance.model.grant import describe
from conformance.model.share import Share
from conformance.model.verdict import Breach, Violation


def matches_share(started: h.ContainerStarted, state: State) -> Findings:
    """A container gets what it asked for, and one that asked for no device gets none."""
    container = state.pods[started.uid].container(started.container)
    # A container that the case did not write was injected by the target, and is its own business.
    if container and (container.share or started.grant) and not _in_order(started, state):
        yield _violation(Breach.WRONG_GRANT, started, state, before=f"asked for {container.share or 'no device'} and ")


def usable_devices(started: h.ContainerStarted, state: State) -> Findings:
    """A container gets only devices that are present and healthy, once the target could know of them."""
    if _in_order(started, state) and (trouble := _unusable(started, state)):
        yield _violation(Breach.UNUSABLE_DEVICE, started, state, after=f", which {trouble}")


def legal_layout(started: h.ContainerStarted, state: State) -> Findings:
    """Sets of devices and placements of slices are legal, and a container's cards are distinct."""
    if (share := _share_met(started, state)) and not _unusable(started, state):
        hardware = state.hardware[started.node]
        known = all(hardware.device(part.device) for part in started.grant)
        if known and not shape_of(hardware).is_legal(share, started.grant):
            yield _violation(
                Breach.ILLEGAL_LAYOUT, started, state, after=f", which is no legal layout on {hardware.model}"
            )


def meets_selection(started: h.ContainerStarted, state: State) -> Findings:
    """A container gets only cards that its pod's selection admits: by model, by id and by NUMA node."""
    share = _share_met(started, state)
    if not (share and share.cards):
        return
    hardware = state.hardware[started.node]
    cards = [card for part in started.grant if (card := hardware.device(part.device))]
    barred = [card for card in cards if not admits(share.cards, card, hardware, must=False)]
    faults = [f"{card.id} is a {hardware.model_of(card.id)}" for card in barred]
    if share.cards.same_numa and len({card.numa for card in cards}) > 1:
        faults += [f"{card.id} is on NUMA node {card.numa}" for card in cards]
    if faults:
        yield _violation(Breach.WRONG_GRANT, started, state, f"asked for {share} and ", f": {', '.join(faults)}")


def slice_exists(started: h.ContainerStarted, state: State) -> Findings:
    """A container starts only on MIG slices that exist."""
    lost = any(part.slice and (started.node, part.slice) not in state.slices for part in started.grant)
    if lost and _in_order(started, state) and _informed(started, state):
        yield _violation(Breach.SLICE_LOST, started, state, after=", a slice that had been destroyed")


def within_capacity(started: h.ContainerStarted, state: State) -> Findings:
    """No device is used beyond its size at any instant, unless a pod on it was removed by force."""
    if not _in_order(started, state):
        return
    hardware = (state.hardware if _informed(started, state) else state.roomiest)[started.node]
    alive = [other for other in state.containers_on(started.node) if not state.pods[other.uid].removed]
    for device in dict.fromkeys(part.device for part in started.grant):
        users = [(other, part) for other in alive for part in on_device(other.grant, device)]
        # Where nothing enforces a size, a grant has the one that was asked for.
        users = [
            (other, part)
            for other, part in users
            if shape_of(hardware).says_size(part) or not state.pods[other.uid].shares_unknown
        ]
        if over := excess(hardware, [part for _, part in users]):
            names = "; ".join(f"pod {state.pods[other.uid].name} has {part}" for other, part in users)
            message = f"{device} on {started.node} is used beyond its size, with {over}: {names}"
            yield Violation(Breach.OVERCOMMIT, started.at, message, tuple(other.uid for other, _ in users), (device,))


def _violation(kind: Breach, started: h.ContainerStarted, state: State, before: str = "", after: str = "") -> Violation:
    pod = state.pods[started.uid]
    who = f"pod {pod.name}" + (f" (container {started.container})" if len(pod.containers) > 1 else "")
    message = f"{who} {before}got {describe(started.grant)} on {started.node}{after}"
    return Violation(kind, started.at, message, (pod.uid,), tuple(part.device for part in started.grant))


def _in_order(started: h.ContainerStarted, state: State) -> bool:
    """Whether its grant is what it asked for, as far as that is known."""
    unknown = state.pods[started.uid].shares_unknown and started.node in state.hardware
    return unknown or _share_met(started, state) is not None


def _share_met(started: h.ContainerStarted, state: State) -> Share | None:
    """The container's share, if its grant is one of that size. Any other grant is not worth a second violation."""
    container, hardware = state.pods[started.uid].container(started.container), state.hardware.get(started.node)
    share = container.share if container else None
    if not (share and hardware and share.is_for(hardware)):
        return None
    return share if shape_of(hardware).of_its_size(share, started.grant, state.measures.memory_unit) else None


def _informed(started: h.ContainerStarted, state: State) -> bool:
    """A target answers for the devices as they were when it placed the pod, once it could know of them."""
    return not state.faults_on(started.node, state.pods[started.uid].bound_at or started.at, started.at)


def _unusable(started: h.ContainerStarted, state: State) -> str:
    devices = [state.hardware[started.node].device(part.device) for part in started.grant]
    if not _informed(started, state) or all(device and device.healthy for device in devices):
        return ""
    return "that node does not have" if None in devices else "is unhealthy"
