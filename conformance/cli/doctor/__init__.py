"""`conformance doctor`"""

from argparse import ArgumentParser, Namespace
from textwrap import indent

from rich.text import Text

from conformance.cli.doctor.checks import Check, examine
from conformance.report.render import terminal
from conformance.report.text import printable
from conformance.running.options import Options, declare_options


def declare(parser: ArgumentParser) -> None:
    declare_options(parser.add_argument, "doctor", out="keep the histories and logs of its trials there")


def run(arguments: Namespace, command: list[str]) -> int:
    out, statuses = terminal.console(), []
    for finding in examine(Options.parsed(arguments), command):
        out.print(_line(finding))
        statuses += [finding.status] * bool(finding.status)
    out.print(f"\n{len(statuses)} to mend before a run" if statuses else "\nReady for `conformance run`")
    return min(statuses, default=0)


def _line(finding: Check) -> Text:
    word, style = (
        ("problem", "bold red") if finding.status else ("warning", "yellow") if finding.cure else ("ok", "green")
    )
    said = indent(printable(f"{finding.text}\n{finding.cure}".strip()), " " * 21).lstrip()
    return Text.assemble((f"{word:<9}", style), f"{finding.subject:<12}{said}")
