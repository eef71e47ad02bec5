"""Whether a history is that of the trial which a report says it is, and shows all of it."""

from collections.abc import Iterator
from dataclasses import fields
from itertools import pairwise

from conformance.catalogue.manifest import Catalogue
from conformance.catalogue.outline import first_missing
from conformance.files import families
from conformance.model import history as h
from conformance.model.acts import Act, Mark, Verb, steps_in
from conformance.report.model import Report, Result

_EVENTS_OF_CATALOGUE_1 = {
    *("Inventory", "NodeSeen", "PodCreated", "PodSeen", "Forced", "Promised", "ContainerStarted", "ContainerEnded"),
    *("SliceMade", "SliceDestroyed", "QuotaSet", "FaultBegan", "FaultEnded", "Expected", "Written", "Crashed"),
    *("Guessed", "Act", "Nudged", "Note", "CaseBegan", "ProbeBegan", "Trouble", "Declined", "Finished"),
    *("Fired", "Denied", "AnnotationsSeen", "RecordLost"),  # Their reader adds these.
}
_ONLY_PLACED = {
    Mark(outcome=h.Expect.RUNS, name=pod): Mark(outcome=h.Expect.PLACED, name=pod) for pod in ("unlucky", "rejected")
}
"""Catalogue 1 had one word for a pod that runs and for one that is placed."""


def mismatches(history: h.History, result: Result, report: Report, catalogue: Catalogue) -> Iterator[str]:
    """The ways in which it is another trial's, another target's or another catalogue's."""
    if any(isinstance(event, h.Interrupted) for event in history):
        yield "was interrupted, and gives no result"
    if any(later.at < earlier.at for earlier, later in pairwise(history)):
        yield "has events out of order"
    yield from _of_the_hardware(history, result, report)
    if catalogue.number == 1:
        yield from _of_catalogue_1(history, report)
    elif history and isinstance(history[0], h.TrialBegan):
        yield from _of_the_beginning(history[0], result, report, catalogue)
    else:
        yield f"does not begin by saying what was tried, as a history of catalogue {catalogue.number} does"
    if sum(isinstance(event, h.TrialBegan) for event in history) > 1:
        yield "begins twice"


def _of_the_hardware(history: h.History, result: Result, report: Report) -> Iterator[str]:
    """The audit goes by the rules that a history records, so these must be its family's."""
    nodes = [event.hardware for event in history if isinstance(event, h.Inventory) and event.hardware]
    if nodes and not any(node.family == result.family for node in nodes):
        yield f"ran on no {result.family} hardware"
    for family, geometry in dict.fromkeys((node.family, node.geometry) for node in nodes):
        if ours := families.shipped().get(family):
            if geometry != ours.geometry:
                yield f"has other rules for the family {family} than the suite"
        elif geometry.traits != set(report.target.traits.get(family, ())):
            yield f"gives the family {family} other traits than the report does"


def _of_catalogue_1(history: h.History, report: Report) -> Iterator[str]:
    if later := [name for event in history if (name := type(event).__name__) not in _EVENTS_OF_CATALOGUE_1]:
        yield f"has the event {later[0]}, so it is of a later catalogue than the report's, which is 1"
    installed = next((act.name for act in steps_in(history) if act.verb is Verb.INSTALL), None)
    if installed not in (None, report.target.name):
        yield f"installs {installed}, and the report is about {report.target.name}"


def _of_the_beginning(began: h.TrialBegan, result: Result, report: Report, catalogue: Catalogue) -> Iterator[str]:
    target, summary = report.target, report.families.get(result.family)
    reported = {
        "catalogue": catalogue.number,
        "case": result.name,
        "revision": result.revision,
        "family": result.family,
        "target": target.name,
        "version": target.version,
        "kubernetes": report.kubernetes,
        "features": sorted(target.features.get(result.family, [])),
        "components": summary.components if summary else {},
        "deadlines": report.deadlines,
        "claimed_by": target.claimed_by,
        "control": target.control,
        "artifacts": target.artifacts,
        "seed": report.seed,
    }
    recorded = {field.name: getattr(began, field.name) for field in fields(began)}
    recorded |= {name: dict(recorded[name]) for name in ("components", "artifacts") if name in recorded}
    recorded["features"] = sorted(began.features)
    if began.version == "kubernetes":
        recorded["version"] = began.kubernetes
    for name, value in recorded.items():
        if name in reported and value != reported[name]:
            yield f"has {name} {value!r:.300}, and the report has {reported[name]!r:.300}"


def gaps(history: h.History, result: Result, catalogue: Catalogue) -> Iterator[str]:
    """What a passing history must show, and this one does not."""
    kinds = [type(event) for event in history]
    milestones = [kind for kind in kinds if kind in (h.CaseBegan, h.ProbeBegan, h.Finished)]
    if list(dict.fromkeys(milestones)) != [h.CaseBegan, h.ProbeBegan, h.Finished]:
        yield "does not show a case, then the refill probe, then an end"
        return
    began, probed, finished = map(kinds.index, (h.CaseBegan, h.ProbeBegan, h.Finished))
    if h.Inventory not in kinds[:probed] or not steps_in(history[began:probed]):
        yield "shows no step of a case on a node"
    outline = catalogue.outline(result.name, result.family)
    if catalogue.number == 1:
        outline = tuple(_ONLY_PLACED.get(mark, mark) for mark in outline)
    if missing := first_missing(outline, history):
        yield f"lacks what every pass of this case shows: {missing}"
    # For catalogue 1, a doubt of the audit about an outcome is no forgery, and no rule judges the probe.
    if catalogue.number == 1:
        yield from _unbacked(history)
        if not _probed(history[:probed], history[probed:finished]):
            yield "has a refill probe that stops before its last pod"


def _unbacked(history: h.History) -> Iterator[str]:
    """The outcomes for which there is only the lab's word."""
    started, refused = set[str](), set[str]()
    for event in history:
        match event:
            case h.Denied(id=uid):
                refused.add(uid)
            case h.ContainerStarted(uid=uid):
                started.add(uid)
            case h.PodSeen(uid) if event.gated or event.refusal == "Unschedulable":
                refused.add(uid)
            case h.Expected(h.Expect.RUNS, uid) if uid not in started:
                yield f"says at {event.at:.1f} s that a pod runs, and shows no container of it"
            case h.Expected(h.Expect.WAITS | h.Expect.REFUSED, uid) if uid not in refused:
                yield f"says at {event.at:.1f} s that a pod waits, and shows no refusal of it"


def _probed(body: h.History, probe: h.History) -> bool:
    """In catalogue 1 the probe ends with a pod that waits, or says why it does not."""
    verbs = {event.verb for event in probe if isinstance(event, Act)}
    if Verb.SKIP_PROBE in verbs:
        return _unsettled([*body, *probe])
    waited = any(isinstance(event, h.Expected) and event.what is h.Expect.WAITS for event in probe)
    return waited or Verb.END_PROBE in verbs


def _unsettled(history: h.History) -> bool:
    """Whether anything in it could have put a node or a device out of service."""
    for event in history:
        match event:
            case h.NodeSeen(ready=True, schedulable=True):
                continue
            case h.NodeSeen() if any(isinstance(e, h.CaseBegan) and e.at < event.at for e in history):
                return True
            case h.Inventory(_, hardware) if hardware and not all(device.healthy for device in hardware.devices):
                return True
    return False
