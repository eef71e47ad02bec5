"""Puts what a hunt has found into its report, each finding beside its case file."""

import json
import shlex
from collections.abc import Mapping

from conformance.files.output import Output
from conformance.report.model import Trial
from conformance.report.results import as_case_body
from conformance.running.reporting import Reporter
from conformance.running.results import whole_command
from conformance.scenarios.printing import source
from conformance.search import case_files
from conformance.search.jobs import Outcome
from conformance.search.search import REPLAYS, Finding, Search


class Publisher:
    def __init__(self, reporter: Reporter, search: Search) -> None:
        self._reporter, self._search, self._output = reporter, search, Output(reporter.plan.out)

    def publish(self, *, final: bool) -> list[Finding]:
        """Writes the findings that are ready and new, and returns them. In the end all are ready, and errors too."""
        ready = [f for f in self._search.findings if f.cause and (final or len(f.replays) == REPLAYS)]
        new = [finding for finding in ready if _trial(finding.outcome) not in self._reporter.results]
        for finding in new:
            self._publish(finding)
        for _, outcome in self._search.troubles.values() if final else ():
            self._add(outcome, {"command": whole_command(self._reporter.plan), "script": _script(outcome)})
        return new

    def write_coverage(self, seconds: float) -> None:
        coverage = self._search.coverage
        known = {cause.name: cause.repeats for cause in self._search.known}
        counts = {name: dict(sorted(v.items())) if isinstance(v, dict) else v for name, v in vars(coverage).items()}
        head = {"format": "conformance-coverage", "schema_version": 1, "seconds": round(seconds, 1)}
        self._output.write("coverage.json", json.dumps({**head, **counts, "known": known}, indent=1) + "\n")

    def _publish(self, finding: Finding) -> None:
        outcome, plan = finding.outcome, self._reporter.plan
        file = f"findings/{case_files.file_name(outcome.result.case)}"
        self._output.write(file, case_files.render(finding))
        command = ["conformance", "run", *plan.setup_arguments, "--cases", str(plan.out / file)]
        changes = {
            "requirement": case_files.requirement(finding),
            "command": shlex.join([*command, "--case", outcome.result.case]),
            "notes": [*outcome.result.notes, case_files.reliability(finding)],
            "script": _script(outcome),
        }
        self._add(outcome, changes)

    def _add(self, outcome: Outcome, changes: Mapping[str, object]) -> None:
        trial = _trial(outcome)
        for name, text in outcome.evidence.items():
            self._output.write(f"trials/{trial}/{name}", text)
        self._reporter.planned.append(trial)
        self._reporter.add(trial, outcome.result.model_copy(update=changes))


def _trial(outcome: Outcome) -> Trial:
    return Trial(case=outcome.result.case, family=outcome.result.family)


def _script(outcome: Outcome) -> list[str]:
    return as_case_body([source(step) for step in outcome.steps])
