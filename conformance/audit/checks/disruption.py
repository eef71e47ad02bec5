"""What a target must leave alone: its own processes, the pods and the nodes."""

from conformance.audit.batch import evictions
from conformance.audit.findings import Findings, Inconclusive
from conformance.audit.pods import PodState
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.deadlines import Seconds
from conformance.model.disruptions import Excuse
from conformance.model.verdict import Breach, Violation


def no_crash(crash: h.Crashed, state: State) -> Findings:
    """No component of the target exits."""
    message = f"{crash.component} exited with status {crash.status}; its log ends:\n{crash.log}"
    yield Violation(Breach.CRASHED, crash.at, message)


def pods_kept(event: h.PodSeen | h.ContainerStarted, state: State) -> Findings:
    """No pod is deleted, ended or restarted, unless the case did that, or a power cut or a claimed feature."""
    pod = state.pods[event.uid]
    users = pod.ending or pod.forced or (state.attended and not pod.evicted_by)
    fate = "" if users else _fate(event, pod, state)
    if not fate or (isinstance(event, h.PodSeen) and _may_be_preemption(event, state)):
        return
    # A kubelet that starts may fail a pod whose plugin is not back yet, but it deletes none.
    excuse = Excuse.DELETED_POD if pod.seen.terminating or pod.seen.gone else Excuse.OUTAGE
    if state.excuses(excuse, pod.seen.node, pod.bound_at or event.at, event.at):
        return
    # Kubernetes lifts a dead node's two taints apart, and at once evicts a Deployment's pod that is bound in between.
    just_booted = state.excuses(Excuse.DELETED_POD, pod.seen.node, event.at - Seconds.TAINTS_APART, event.at)
    if just_booted and pod.seen.terminating and not pod.starts:
        return
    if pod.seen.reason == "Evicted" and not pod.seen.terminating:
        yield Inconclusive(
            f"the kubelet evicted pod {pod.name}, so this machine is short of something: {pod.seen.message}"
        )
        return
    devices = tuple(dict.fromkeys(part.device for part in pod.held(at_most=True)))
    where = f" on {', '.join(devices) or pod.seen.node}" if pod.seen.node else ""
    message = f"pod {pod.name}{where} {fate}, and the case had not touched it"
    yield Violation(Breach.DISTURBED, event.at, message, (pod.uid,), devices)


def nodes_kept(seen: h.NodeSeen, state: State) -> Findings:
    """No node is tainted, cordoned or deleted, unless the case did that or something is wrong with the node."""
    before = state.node_before
    if state.case_began and before and before.ready and before.schedulable and (how := state.shut_by_target(seen.node)):
        message = f"{seen.node} was {how}, although nothing was wrong with it"
        yield Violation(Breach.NODE_OUT_OF_SERVICE, seen.at, message)


def _may_be_preemption(seen: h.PodSeen, state: State) -> bool:
    """Among batch pods, other rules judge an eviction."""
    if not evictions.is_eviction(seen, state):
        return False
    return state.has_batch_pods or evictions.defragments(state.pods[seen.uid], state)


def _fate(event: h.PodSeen | h.ContainerStarted, pod: PodState, state: State) -> str:
    if isinstance(event, h.ContainerStarted):
        return "was restarted" if pod.restarted and pod.container(event.container) else ""
    before = state.pod_before
    if pod.ended_at not in (None, event.at) or (before and before.terminating):
        return ""
    if event.terminating or event.gone:
        return "was deleted"
    # One that never started was rejected by the kubelet, which another rule judges.
    return f"has {event.phase.lower()}" if pod.ended_at and pod.starts else ""
