"""Turns a report of format 1 or 2 into today's."""

import re

from conformance.report.model import SCHEMA_VERSION, Report


def upgraded(report: Report) -> Report:
    """Those formats tell only by their commands which files the user gave, and have no digest of them."""
    commands = [re.sub(r"'[^']*'", "$QUOTED", result.command) for result in report.results]
    options = {option for command in commands for option in re.findall(r" (--hardware|--workload) ", command)}
    targets = {[" --target reference", *re.findall(r" --target \S+", command)][-1] for command in commands}
    if f" --target {report.target.name}" not in targets:
        options.add("--target")
    return report.model_copy(update={"schema_version": SCHEMA_VERSION, "given": dict.fromkeys(sorted(options), "")})
