"""Whether a trial showed what an upstream report saw."""

from functools import cache
from typing import Any

import yaml

from conformance.files import bundled
from conformance.model.verdict import Judgement, Verdict
from conformance.report.model import Symptom


@cache
def on_file() -> dict[str, Any]:
    return dict(yaml.safe_load((bundled.FIXTURES / "symptoms.yaml").read_text()))


def symptom_of(link: str, judgement: Judgement) -> Symptom:
    entry = on_file().get(link)
    appeared = False if judgement.verdict is Verdict.PASS else None
    if entry and judgement.verdict is Verdict.FAIL:
        appeared = any(violation.kind in entry["kinds"] for violation in judgement.violations)
    return Symptom(report=link, description=entry["description"] if entry else "", appeared=appeared)
