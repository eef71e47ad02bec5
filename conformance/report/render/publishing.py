"""Writes `report.json`, and the files that are derived from it."""

from conformance.files.output import Output
from conformance.report.causes import Causes
from conformance.report.folder import Run
from conformance.report.model import Report
from conformance.report.render import html, junit, summary


def write_report(output: Output, report: Report) -> None:
    output.write("report.json", report.as_json())
    write_summaries(output, report)


def write_summaries(output: Output, report: Report) -> None:
    output.write("junit.xml", junit.render(report))
    output.write("summary.md", summary.render(report))


def write_page(output: Output, report: Report, causes: Causes | None = None) -> None:
    """Apart from the rest because it is slow: it reads every history."""
    output.write("report.html", html.render(Run(output.path, report), causes))
