"""Gangs, whatever the policy. Binds are not atomic, so a gang may be partial for a while."""

from conformance.audit.batch.demands import terms_of
from conformance.audit.checks import grants, queues
from conformance.audit.findings import Findings
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.verdict import Violation


def charged_together(event: h.ContainerStarted | h.PodSeen, state: State) -> Findings:
    """G8: The members of a gang never overbook a device or a queue between them."""
    if not terms_of(pod := state.pods[event.uid]).gang:
        return
    members = {member.uid for member in state.gangs[pod.gang_key]}
    if isinstance(event, h.PodSeen):
        yield from queues.within_limit(event, state)
    else:
        found = grants.within_capacity(event, state)
        yield from (each for each in found if isinstance(each, Violation) and len(members & set(each.pods)) > 1)
