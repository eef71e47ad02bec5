"""The target's own record of a pod, against what the pod has."""

from conformance.audit.findings import Findings
from conformance.audit.pods import PodState
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.grant import Grant, Promise, describe
from conformance.model.verdict import Breach, Violation


def kept(event: h.ContainerStarted | h.Promised, state: State) -> Findings:
    """Every version of a pod's record names what its containers have."""
    pod = state.pods[event.uid]
    if pod.promise and pod.holds and (grant := _unrecorded(pod, pod.promise)):
        recorded = "; ".join(map(describe, pod.promise.grants)) or "nothing"
        message = f"pod {pod.name} has {describe(grant)} on {pod.seen.node}, but the target's record says {recorded}"
        yield Violation(Breach.BROKEN_PROMISE, event.at, message, (pod.uid,), tuple(part.device for part in grant))


def in_own_slot(event: h.ContainerStarted | h.Promised, state: State) -> Findings:
    """A record that tells containers apart has each grant in its own container's place, with plain ones counted."""
    pod = state.pods[event.uid]
    if not (pod.promise and pod.promise.containers and pod.holds) or _unrecorded(pod, pod.promise):
        return
    slots = list(zip(pod.promise.containers, map(sorted, pod.promise.grants), strict=True))
    for name, grant in pod.grants.items():
        if grant and (name, sorted(grant)) not in slots:
            owners = [owner for owner, recorded in slots if recorded == sorted(grant)]
            # Several containers may have equal grants, and those in their own places are not meant.
            other = min(owners, key=lambda owner: sorted(pod.grants.get(owner, ())) == sorted(grant))
            message = (
                f"pod {pod.name} (container {name}) has {describe(grant)} on {pod.seen.node}, "
                f"but the target's record has that in the place of {other}"
            )
            yield Violation(Breach.BROKEN_PROMISE, event.at, message, (pod.uid,), tuple(part.device for part in grant))
            return


def _unrecorded(pod: PodState, promise: Promise) -> Grant:
    unclaimed = [sorted(grant) for grant in promise.grants]
    for grant in filter(None, pod.grants.values()):
        if sorted(grant) not in unclaimed:
            return grant
        unclaimed.remove(sorted(grant))
    return ()
