"""The steps of a trial that kubectl cannot take: faults, and changes of hardware."""

from collections.abc import Iterator

from conformance.model import history as h

# Any other step is taken for a fault, so that a new one is never passed over in silence.
_OF_KUBECTL = (
    *("submit pod ", "deploy ", "let pod ", "make pod ", "make the Secret "),
    *("crash pod ", "delete ", "evict pod ", "end pod "),
    *("set a quota ", "lift the quota", "set the queues ", "cordon ", "uncordon ", "taint ", "untaint "),
    *("expect ", "wait for ", "refill probe"),
)
_ENDS = {
    h.Fault.CUT_OFF: "let the target reach the API again, with its watches expired",
    h.Fault.LAG: "let the target's watches catch up",
    h.Fault.WRITE: "end the fault: {}",
}


def case_began(history: h.History) -> float:
    return next((event.at for event in history if isinstance(event, h.CaseBegan)), 0.0)


def manual_steps(history: h.History) -> Iterator[tuple[float, str]]:
    """Some faults begin or end with no step of their own."""
    began, steps = case_began(history), {event.text for event in history if isinstance(event, h.Step)}
    for event in history:
        match event:
            case h.Step(text) if event.at >= began and not text.startswith(_OF_KUBECTL):
                yield event.at, text
            case h.FaultBegan(h.Fault.FAILED_ALLOCATE, node):
                yield event.at, f"make the device plugin of {node} fail its next Allocate call"
            case h.FaultBegan(h.Fault.WRITE, subject) if subject not in steps:
                yield event.at, f"spoil a write of the target's: {subject}"
            case h.FaultEnded(fault, subject) if fault in _ENDS:
                yield event.at, _ENDS[fault].format(subject)
