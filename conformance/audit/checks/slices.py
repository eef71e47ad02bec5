"""No MIG slice disappears between its promise and its pod's end."""

from collections import Counter

from conformance.audit.findings import Findings
from conformance.audit.pods import PodState
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.features import OWN_PLUGIN
from conformance.model.verdict import Breach, Violation


def outlives_pod(destroyed: h.SliceDestroyed, state: State) -> Findings:
    """No MIG slice is destroyed under a running container."""
    for started in state.containers_on(destroyed.node):
        pod = state.pods[started.uid]
        for part in started.grant:
            if part.slice == destroyed.id and not pod.removed:
                message = f"the slice {part} on {destroyed.node} was destroyed under the running pod {pod.name}"
                yield Violation(Breach.SLICE_LOST, destroyed.at, message, (pod.uid,), (part.device,))


def slices_asked(pod: PodState) -> Counter[str]:
    shares = (c.share for c in pod.containers if c.share and c.share.profile and c.role != "init")
    return sum((Counter({share.profile: share.count}) for share in shares), Counter[str]())


def advertised_while_promised(history: h.History, final: State) -> Findings:
    """A node advertises at least the slices that are promised on it.

    The watches of nodes and pods race, so this goes by the store's revisions and not by the order of arrival.
    """
    advertised: dict[str, dict[str, int]] = {}
    promised: dict[str, dict[str, PodState]] = {}
    was_gated: set[str] = set()
    for seen in sorted((e for e in history if isinstance(e, h.NodeSeen | h.PodSeen)), key=lambda e: e.revision):
        if isinstance(seen, h.NodeSeen):
            node = seen.node
            if seen.slices is not None:
                advertised[node] = dict(seen.slices)
        else:
            pod = final.pods[seen.uid]
            # An ungated pod names no node yet: it is the one that the pod ends up on, or the only one there is.
            node = pod.seen.node or (next(iter(final.hardware)) if len(final.hardware) == 1 else "")
            if seen.gated:
                was_gated.add(pod.uid)
            elif seen.terminating or seen.gone or seen.phase in ("Succeeded", "Failed"):
                promised.get(node, {}).pop(pod.uid, None)
            elif seen.node or (pod.uid in was_gated and _ungates_for_a_slice(final)):
                promised.setdefault(node, {})[pod.uid] = pod
        if node in advertised:
            owed = [
                pod for pod in promised.get(node, {}).values() if not final.faults_on(node, pod.created_at, seen.at)
            ]
            if violation := _shortfall(node, advertised[node], owed, seen.at):
                yield violation
                return


def miscounts(state: State) -> list[str]:
    """Each node that advertises another number of slices than it has."""
    counts = []
    for node, seen in state.nodes.items():
        # Some targets' emulators have only the counter: then the slices are those that pods hold.
        held = sum(slices_asked(pod).total() for pod in state.pods_on(node) if pod.holds)
        true = sum(owner == node for owner, _ in state.slices) if state.made_slices else held
        if seen.slices is not None and (said := sum(count for _, count in seen.slices)) != true:
            counts.append(f"{node} advertises {said} slices and has {true}")
    return counts


def _ungates_for_a_slice(state: State) -> bool:
    """Any other target lifts its gate for a reason of its own, such as a quota. The pod may then wait for a node.

    A real plugin lists a new slice a moment after it is made, and the ungated pod simply waits for that.
    """
    if state.trial is None:
        return True
    features = state.trial.features
    return "slices-on-demand" in features and OWN_PLUGIN not in features and not state.trial.admits_by_quota


def _shortfall(node: str, advertised: dict[str, int], owed: list[PodState], at: float) -> Violation | None:
    for profile, count in sum(map(slices_asked, owed), Counter[str]()).items():
        if advertised.get(profile, 0) < count:
            pods = [pod for pod in owed if profile in slices_asked(pod)]
            devices = tuple(dict.fromkeys(part.device for pod in pods for part in pod.held(at_most=False)))
            message = (
                f"{node} advertised {advertised.get(profile, 0)} of {profile} while it owed {count}, "
                f"to pod {' and pod '.join(pod.name for pod in pods)} ({', '.join(devices) or 'not yet placed'})"
            )
            return Violation(Breach.WRONG_CAPACITY, at, message, tuple(pod.uid for pod in pods), devices)
    return None
