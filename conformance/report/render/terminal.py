"""Progress and the verdict table."""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from textwrap import indent

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from conformance.model.verdict import Verdict
from conformance.report.model import Report, Result
from conformance.report.render import wording
from conformance.report.render.comparison import Cell, Comparison
from conformance.report.text import printable
from conformance.report.waivers import is_known, is_unexpected_pass

STYLES = {Verdict.PASS: "green", Verdict.FAIL: "bold red", Verdict.ERROR: "bold yellow", Verdict.UNSUPPORTED: "dim"}
_LOOKS = {
    **{str(verdict): style for verdict, style in STYLES.items()},
    "conformant": "green",
    "not conformant": "bold red",
    "fixed": "green",
    "broke": "bold red",
}


def console() -> Console:
    made = Console(file=sys.stdout, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not made.is_terminal:
        made.width = 200
    return made


def pasteable(command: str) -> str:
    """A command of ours as the user's shell must get it, which may not have this installation on its PATH."""
    script = Path(sysconfig.get_path("scripts"), "conformance")
    found = shutil.which("conformance")
    # tox puts the script on a PATH that ends with it.
    on_path = found and Path(found).resolve() == script.resolve() and "TOX_ENV_NAME" not in os.environ
    if on_path or not command.startswith("conformance "):
        return command
    program = [str(script)] if script.exists() else [sys.executable, "-m", "conformance"]
    return shlex.join([os.environ.get("CONFORMANCE_COMMAND", program[0]), *program[1:]]) + command.removeprefix(
        "conformance"
    )


def progress(result: Result, done: int, planned: int) -> Text:
    verdict = (f"{result.verdict:<11}", STYLES[result.verdict])
    return Text.assemble(
        f"{done:>{len(str(planned))}}/{planned} ", verdict, f" {result.seconds:5.1f} s  {result.title}"
    )


def explanation(result: Result, spell: Callable[[str], str] = pasteable) -> Text:
    """`spell` gives the command that repeats it as it is shown, or nothing to leave it out."""
    lines = [*filter(None, [result.message]), *wording.remarks(result)]
    lines += [
        f"{symptom.report}: {wording.upstream(result, symptom)}" for symptom in result.symptoms if symptom.appeared
    ]
    if result.script:
        body = indent("\n".join(result.script), "    ")
        lines += ["its steps, as a case body:", "def test_replay(lab: Lab) -> None:", body]
    if command := spell(result.command):
        lines.append(f"repeat it with: {command}")
    rest = f" {result.title}  {result.requirement}\n" + indent("\n".join(lines), "  ")
    word = "KNOWN FAIL" if is_known(result) else "UNEXPECTED " * is_unexpected_pass(result) + result.verdict.upper()
    return Text.assemble((word, STYLES[result.verdict]), printable(rest))


def show(report: Report, upstream: Sequence[str] = ()) -> None:
    """`upstream` has the URLs of the reports that the user asked about."""
    out = console()
    families = list(dict.fromkeys([*report.families, *(result.family for result in report.results)]))
    table = Table("case", "level", *families, box=None, pad_edge=False)
    rows: dict[tuple[str, str], dict[str, Text]] = {}
    for result in report.results:
        name = printable(" ".join(filter(None, [result.name, result.particulars])))
        rows.setdefault((name, result.level), {})[result.family] = Text(wording.outcome(result), STYLES[result.verdict])
    for (name, level), cells in rows.items():
        table.add_row(Text(name), level, *(cells.get(family, "") for family in families))
    out.print()
    out.print(table, soft_wrap=False)
    # The known ones first, so that what turned the run red ends up nearest to the prompt.
    for result in sorted(wording.needs_attention(report), key=is_known, reverse=True):
        out.print()
        out.print(explanation(result))
        if harms := wording.harms(result):
            out.print(f"  harm: {harms}")
    for link in upstream:
        out.print(printable(_about(link, report)))
    out.print()
    for family, summary in report.families.items():
        out.print(printable(f"{family}: {summary.conclusion}"))
    last = f"{report.target.label} on Kubernetes {report.kubernetes}: {wording.counts(report.results)}"
    out.print(printable("; ".join(filter(None, [f"{last} in {report.seconds:.0f} s", wording.extent(report)]))))


def _about(link: str, report: Report) -> str:
    found = [(result, symptom) for result in report.results for symptom in result.symptoms if symptom.report == link]
    described = next((f": {symptom.description}" for _, symptom in found if symptom.description), "")
    lines = [f"{result.title}: {wording.upstream(result, symptom)}" for result, symptom in found]
    return "\n  ".join([f"\n{link}{described}", *(lines or ["no case that cites it was run"])])


def show_comparison(comparison: Comparison) -> None:
    out = console()
    if not out.is_terminal:
        out.width = 2000
    for each in comparison.tables:
        table = Table(box=None, pad_edge=False)
        for name in each.header:
            table.add_column(Text(printable(name)), overflow="fold")
        for row in each.rows:
            table.add_row(*(Text(printable(cell.text), _LOOKS.get(cell.look, "")) for cell in row))
        out.print(each.title, style="bold underline")
        if each.summary and out.measure(table, options=out.options.update_width(2000)).maximum > out.width:
            out.print(_as_lists(each.header, each.rows), soft_wrap=False)
        else:
            out.print(table, soft_wrap=False)
        if each.note:
            out.print(each.note, style="dim")
        out.print()
    out.print(printable("\n".join(comparison.notes)))


def _as_lists(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Group:
    parts: list[RenderableType] = []
    for name, alike in groupby(rows, key=lambda row: row[0].text):
        parts.append(Text(printable(name), "bold"))
        for row in alike:
            for label, cell in zip(header[1:], row[1:], strict=True):
                if cell.text and cell.look != "absent":
                    line = Text.assemble((f"{label}: ", "dim"), (printable(cell.text), _LOOKS.get(cell.look, "")))
                    parts.append(Padding(line, (0, 0, 0, 2), expand=False))
            parts.append(Text())
    return Group(*parts)


def complain(error: Exception) -> None:
    print(f"conformance: {printable(str(error))}", file=sys.stderr)
