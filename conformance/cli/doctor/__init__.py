"""`conformance doctor`"""

from argparse import ArgumentParser, Namespace
from textwrap import indent
from typing import Any

from rich.text import Text

from conformance.cli.doctor.checks import Check, examine
from conformance.report.render import terminal
from conformance.report.text import printable
from conformance.running import options as run_options

_SETUP = ("--cluster", "--kubernetes", "--node-image", "--workload-image", "--jobs", "--timeout-scale", "--family")


def declare(parser: ArgumentParser) -> None:
    def add_if_ours(flag: str, **details: Any) -> None:
        if flag == "--out":
            details["help"] = "keep the histories and logs of its trials there"
        if flag in (*_SETUP, "--out"):
            parser.add_argument(flag, **details)

    run_options.declare_target(parser.add_argument)
    run_options.declare_run(add_if_ours)


def run(arguments: Namespace, command: list[str]) -> int:
    out, statuses = terminal.console(), []
    for finding in examine(run_options.Options.parsed(arguments), command):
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
