"""Where pods were bound, and what the kubelet made of that."""

from collections import Counter

from conformance.audit.findings import Findings, Inconclusive, Observation
from conformance.audit.pods import PodState
from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.disruptions import Excuse
from conformance.model.grant import describe
from conformance.model.phrases import KubernetesSays
from conformance.model.resources import DEVICE_MEMORY, describe_resources, total, vector
from conformance.model.verdict import Breach, Violation

SHUTTINGS = {h.Disruption.CORDON, h.Disruption.TAINT}


def admitted_by_kubelet(seen: h.PodSeen, state: State) -> Findings:
    """The kubelet rejects no pod for want of devices, unless a fault on its node made that unavoidable."""
    pod = state.pods[seen.uid]
    for_devices = seen.reason == "UnexpectedAdmissionError" or (seen.reason.startswith("OutOf") and "/" in seen.reason)
    if seen.phase != "Failed" or not for_devices or pod.ended_at != seen.at or seen.terminating:
        return
    if state.excuses(Excuse.REJECTED_POD, seen.node, pod.bound_at or seen.at, seen.at):
        return
    # It rejects even a count of zero while the resource has no healthy device, whoever placed the pod.
    if pod.containers != pod.as_written and KubernetesSays.PLUGIN_REFUSED not in seen.message:
        return
    promised = tuple(pod.held(at_most=True))
    asked = pod.asks
    if (hardware := state.hardware.get(seen.node)) and hardware.devices:
        first, *others = (device.id for device in hardware.devices)
        asked += f" of {first}" + (f" to {others[-1]}" if others else "")
    message = (
        f"pod {pod.name} was bound to {seen.node} for {describe(promised) if promised else asked}, "
        f"and the kubelet rejected it: {seen.reason}: {seen.message}"
    )
    yield Violation(Breach.REJECTED, seen.at, message, (pod.uid,), tuple(part.device for part in promised))


def waits_for_room(seen: h.PodSeen, state: State) -> Findings:
    """A pod that had to wait stays unplaced for as long as there is no room, and not only while it is watched."""
    pod = state.pods[seen.uid]
    if pod.had_to_wait and pod.bound_at == seen.at and isinstance(finding := did_not_wait(pod, state), Violation):
        yield finding


def honours_cordon(seen: h.PodSeen, state: State) -> Findings:
    """No pod is bound to a cordoned or tainted node, once the target has had time to hear of that."""
    pod = state.pods[seen.uid]
    faults = state.faults_on(seen.node, pod.created_at, seen.at) if pod.bound_at == seen.at else set()
    # A case waits while the target hears of it, which its history shows as a change of the node. A user does not wait.
    if state.attended and not shut_in_time(pod, seen.node, state):
        return
    if faults and faults <= SHUTTINGS:
        closed = "cordoned" if h.Disruption.CORDON in faults else "tainted"
        message = f"pod {pod.name} ({pod.asks}) was placed on {seen.node}, which is {closed}"
        yield Violation(Breach.PLACED_WITHOUT_ROOM, seen.at, message, (pod.uid,))


def shut_in_time(pod: PodState, node: str, state: State) -> bool:
    """Whether the node is shut, and had been for as long as the target needs when the pod came."""
    shut = (w for w in state.windows if w.open and w.subject == node and w.fault in SHUTTINGS)
    return any(window.began + state.deadlines.notice <= pod.created_at for window in shut)


def honours_selector(seen: h.PodSeen, state: State) -> Findings:
    """A pod whose node selector names a node is bound to no other."""
    pod = state.pods[seen.uid]
    if pod.bound_at == seen.at and pod.only_on not in ("", seen.node):
        message = f"pod {pod.name} ({pod.asks}) was placed on {seen.node}, although it selects {pod.only_on}"
        yield Violation(Breach.PLACED_WITHOUT_ROOM, seen.at, message, (pod.uid,))


def within_quota(started: h.ContainerStarted, state: State) -> Findings:
    """A namespace's containers never have more together than its quota allowed when the last one came."""
    pod = state.pods[started.uid]
    quota = state.quota(pod.namespace, since=pod.created_at)
    if not quota or started.node not in state.hardware or pod.restarted:
        return
    neighbours = [other for other in state.pods.values() if other.namespace == pod.namespace and not other.removed]
    for name, most in quota:
        uses = {other: sum(_in_use(each, state)[name] for each in other.alive.values()) for other in neighbours}
        if _in_use(started, state)[name] and (used := sum(uses.values())) > most:
            names = "; ".join(f"pod {p.name} has {describe_resources(vector(name, n))}" for p, n in uses.items() if n)
            took = f"took its namespace to {describe_resources(vector(name, used))}, over the quota of {most}"
            devices = tuple(part.device for part in started.grant)
            yield Violation(
                Breach.PLACED_WITHOUT_ROOM, started.at, f"pod {pod.name} {took}: {names}", (pod.uid,), devices
            )


def _in_use(started: h.ContainerStarted, state: State) -> Counter[str]:
    container = state.pods[started.uid].container(started.container)
    on_devices = vector(DEVICE_MEMORY, state.memory_in(started.grant, started.node))
    return total([on_devices, container.requests if container else ()])


def did_not_wait(pod: PodState, state: State) -> Observation:
    node = pod.seen.node
    if node not in state.hardware or Room(state, must=False, since=pod.created_at).on(node, Request.of(pod)):
        message = f"pod {pod.name} ({pod.asks}) was expected to wait, but there was room for it on {node}"
        return Inconclusive(message, case_does_not_fit=node in state.hardware)
    others = [other for other in state.pods_on(node) if other.holds and other is not pod]
    holders = "; ".join(f"pod {other.name} holds {describe(tuple(other.held(at_most=False)))}" for other in others)
    limit = state.quota(pod.namespace, since=pod.created_at)
    quota = f" within the quota of {describe_resources(limit)}" if limit else ""
    message = f"pod {pod.name} ({pod.asks}) was placed on {node}, which had no room for it{quota}"
    devices = tuple(part.device for part in pod.held(at_most=True))
    at = pod.bound_at or 0.0
    return Violation(Breach.PLACED_WITHOUT_ROOM, at, message + (f": {holders}" if holders else ""), (pod.uid,), devices)
