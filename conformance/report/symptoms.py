"""Whether a trial showed what an upstream report saw."""

from functools import cache
from typing import Any

from conformance.catalogue.manifest import KnownSymptom, numbered
from conformance.files import bundled
from conformance.files.documents import read_yaml
from conformance.model import history as h
from conformance.model.verdict import Judgement, Verdict
from conformance.report.model import Symptom


@cache
def on_file() -> dict[str, Any]:
    return dict(read_yaml(bundled.FIXTURES / "symptoms.yaml"))


def symptom_of(link: str, known: KnownSymptom | None, judgement: Judgement, history: h.History) -> Symptom:
    description = known.description if known else ""
    if judgement.verdict is not Verdict.FAIL:
        appeared = False if judgement.verdict is Verdict.PASS else None
        return Symptom(report=link, description=description, appeared=appeared)
    staged_at = _staged_at(history)
    kinds = {violation.kind for violation in judgement.violations if violation.at >= staged_at}
    if not known:
        return Symptom(report=link, appeared=None)
    return Symptom(
        report=link, description=description, appeared=not kinds.isdisjoint(known.kinds), failed_earlier=not kinds
    )


def _staged_at(history: h.History) -> float:
    began = next((event for event in history if isinstance(event, h.TrialBegan)), None)
    # Catalogue 1 did not record the moment, and counted every violation.
    if began is None:
        return 0.0
    marks = [event.at for event in history if isinstance(event, h.Staged)]
    if not marks and began.case not in {entry.name for entry in numbered(began.catalogue).entries}:
        # A user's case need not mark the moment. Then the target must at least have placed a pod.
        marks = [event.at for event in history if isinstance(event, h.PodSeen) and event.node]
    return min(marks, default=float("inf"))
