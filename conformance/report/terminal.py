"""Progress and the verdict table."""

import sys
from textwrap import indent

from rich.console import Console
from rich.table import Table
from rich.text import Text

from conformance.model.verdict import Verdict
from conformance.report.model import Report, Result
from conformance.report.text import printable

STYLES = {Verdict.PASS: "green", Verdict.FAIL: "bold red", Verdict.ERROR: "bold yellow", Verdict.UNSUPPORTED: "dim"}


def console() -> Console:
    made = Console(file=sys.stdout, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not made.is_terminal:
        made.width = 200
    return made


def progress(result: Result, done: int, planned: int) -> Text:
    verdict = (f"{result.verdict:<11}", STYLES[result.verdict])
    return Text.assemble(
        f"{done:>{len(str(planned))}}/{planned} ", verdict, f" {result.seconds:5.1f} s  {result.title}"
    )


def explanation(result: Result) -> Text:
    lines = [printable(result.message)]
    if len(result.attempts) > 1:
        same = sum(attempt.verdict is result.verdict for attempt in result.attempts)
        lines.append(f"in {same} of {len(result.attempts)} attempts")
    if result.script:
        lines += [
            "its steps, as a case body:",
            "def test_replay(lab: Lab) -> None:",
            indent("\n".join(result.script), "    "),
        ]
    lines.append(f"repeat it with: {result.command}")
    heading = (result.verdict.upper(), STYLES[result.verdict])
    return Text.assemble(heading, f" {result.title}  {result.requirement}\n", indent("\n".join(lines), "  "))


def show(report: Report) -> None:
    out = console()
    families = list(dict.fromkeys([*report.families, *(result.family for result in report.results)]))
    table = Table("case", "level", *families, box=None, pad_edge=False)
    rows: dict[tuple[str, str], dict[str, Text]] = {}
    for result in report.results:
        rows.setdefault((result.name, result.level), {})[result.family] = Text(result.verdict, STYLES[result.verdict])
    for (name, level), cells in rows.items():
        table.add_row(name, level, *(cells.get(family, "") for family in families))
    out.print()
    out.print(table, soft_wrap=False)
    for result in report.results:
        if result.verdict in (Verdict.FAIL, Verdict.ERROR):
            out.print()
            out.print(explanation(result))
    out.print()
    for family, summary in report.families.items():
        out.print(f"{family}: {summary.conclusion}")
    counts = ", ".join(f"{report.count(verdict)} {verdict}" for verdict in Verdict if report.count(verdict))
    target = printable(f"{report.target.name} {report.target.version}")
    cut_short = "" if report.complete else "; the run was cut short"
    out.print(
        f"{target} on Kubernetes {report.kubernetes}: {counts or 'no result'} in {report.seconds:.0f} s{cut_short}"
    )


def complain(error: Exception) -> None:
    print(f"conformance: {printable(str(error))}", file=sys.stderr)
