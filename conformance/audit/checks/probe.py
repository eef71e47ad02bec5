"""Whether the refill probe did its whole work."""

from conformance.audit.findings import Findings, Inconclusive
from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.share import Container


def left_no_room(filled: h.Filled, state: State) -> Findings:
    """When the probe stops filling, every node is in service and nothing that it can ask for must still fit."""
    if not filled.shares:
        yield Inconclusive("the refill probe had no share that it could ask for")
    for node in state.hardware:
        if not state.in_service(node):
            yield Inconclusive(f"the refill probe could not fill {node}, which is out of service")
    for share in filled.shares:
        if nodes := Room(state, must=True).nodes(Request((Container(share),))):
            yield Inconclusive(f"the refill probe stopped although {nodes[0]} had room for {share}")


def ran_whole(history: h.History, final: State) -> Findings:
    """The probe filled the nodes, ended every pod, and filled them again; each time, a pod too many was refused."""
    if not any(isinstance(event, h.Finished) for event in history):
        return
    marks = [event for event in history if isinstance(event, h.ProbeBegan | h.Filled | h.Drained)]
    if [type(mark) for mark in marks[-4:]] != [h.ProbeBegan, h.Filled, h.Drained, h.Filled]:
        yield Inconclusive("the refill probe did not run to its end")
        return
    _, first, drained, last = (mark.at for mark in marks[-4:])
    bound = [(pod.bound_at, pod) for pod in final.pods.values() if pod.bound_at is not None]
    for at, pod in bound:
        if at < first and (pod.ended_at is None or pod.ended_at > drained):
            yield Inconclusive(f"the refill probe did not end pod {pod.name}")
    if not any(at > first and any(pod.grants.values()) for at, pod in bound):
        yield Inconclusive("the refill probe found nothing to fill, although it had ended every pod")
    refused = any(isinstance(e, h.Expected) and e.what is h.Expect.WAITS and e.at > last for e in history)
    shares = marks[-1].shares if isinstance(marks[-1], h.Filled) else ()
    if not refused and not all(Room(final, must=False).nodes(Request((Container(share),))) for share in shares):
        yield Inconclusive("the refill probe did not ask for more than fits")
