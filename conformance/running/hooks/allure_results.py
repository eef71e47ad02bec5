"""How a trial appears in the Allure results."""

import hashlib
import json

import allure

from conformance.model.case import Case
from conformance.model.verdict import Verdict
from conformance.report.model import Result, Trial


def describe(case: Case, trial: Trial) -> None:
    dynamic = allure.dynamic
    attempt = f"attempt {trial.attempt}" * (trial.attempt > 1)
    dynamic.title(
        " ".join(filter(None, [case.name, f"[{trial.family}]", trial.workload, trial.mutant, trial.point, attempt]))
    )
    dynamic.description(case.requirement)
    dynamic.parent_suite(trial.family)
    dynamic.suite(case.topic)
    dynamic.tag(case.level)
    dynamic.parameter("lab", case.families[trial.family])
    for link, source in zip(case.links, case.sources, strict=True):
        dynamic.link(link, name=source)


def attach_command(result: Result) -> None:
    if result.verdict in (Verdict.FAIL, Verdict.ERROR):
        allure.attach(result.command, "repeat it with", allure.attachment_type.TEXT)


def renamed(result: str, trial: Trial) -> str:
    """allure-pytest names a test by its file's path, which is local, and differs from night to night."""
    fields = json.loads(result)
    identity = hashlib.sha256(str(trial).encode()).hexdigest()[:32]
    labels = [label for label in fields.get("labels", []) if label["name"] not in ("package", "host")]
    own = {"fullName": str(trial), "titlePath": [trial.family], "testCaseId": identity, "historyId": identity}
    return json.dumps(fields | own | {"labels": labels})
