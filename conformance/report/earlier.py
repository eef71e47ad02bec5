"""Turns a report of format 1 or 2 into today's."""

import re
from dataclasses import replace

from conformance.model.verdict import Breach, Harm, Violation
from conformance.report.model import SCHEMA_VERSION, Report


def upgraded(report: Report) -> Report:
    """Those formats have in their sentences alone what is now a field."""
    not_honoured = sum("not honoured" in warning for warning in report.target.warnings)
    fields = {
        "schema_version": SCHEMA_VERSION,
        "given": _given(report),
        "target": report.target.model_copy(update={"not_honoured": not_honoured}),
        "results": [r.model_copy(update={"violations": list(map(_with_harm, r.violations))}) for r in report.results],
    }
    return report.model_copy(update=fields)


def _with_harm(violation: Violation) -> Violation:
    runs_on = violation.kind is Breach.DISTURBED and "another controller's annotation" in violation.message
    return replace(violation, harm=Harm.WRONG_RECORD) if runs_on else violation


def _given(report: Report) -> dict[str, str]:
    """The commands tell which files the user gave, and there is no digest of them."""
    commands = [re.sub(r"'[^']*'", "$QUOTED", result.command) for result in report.results]
    options = {option for command in commands for option in re.findall(r" (--hardware|--workload) ", command)}
    targets = {[" --target reference", *re.findall(r" --target \S+", command)][-1] for command in commands}
    if f" --target {report.target.name}" not in targets:
        options.add("--target")
    return dict.fromkeys(sorted(options), "")
