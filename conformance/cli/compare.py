"""`conformance compare`"""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from conformance.files.paths import user_path
from conformance.model.errors import UsageError
from conformance.model.hardware import FAMILIES
from conformance.report.folder import filed_runs, read_run, report_in
from conformance.report.render import terminal
from conformance.report.render.comparison import Entrant, as_html, as_markdown, compare


def declare(parser: ArgumentParser) -> None:
    runs = "a run's folder or its report.json, or a folder that holds PROJECT/VERSION/report.json"
    parser.add_argument("runs", type=user_path, nargs="+", metavar="DIR", help=runs)
    parser.add_argument("--format", choices=["terminal", "markdown", "html"], default="terminal")
    parser.add_argument("--family", action="append", default=[], choices=FAMILIES, help="only this family")
    parser.add_argument("--differences", action="store_true", help="only the cases whose verdicts differ")


def run(options: Namespace, command: list[str]) -> int:
    entrants = [entrant for path in options.runs for entrant in _entrants(path, alone=len(options.runs) == 1)]
    comparison = compare(entrants, families=options.family or FAMILIES, differences=options.differences)
    if options.format == "terminal":
        terminal.show_comparison(comparison)
    elif options.format == "markdown":
        print(as_markdown(comparison), end="")
    else:
        # In HTML's own escapes, so that a browser shows what the output stream would otherwise have to change.
        print(re.sub(r"(?m)^(\s*:):", r"\1&#58;", as_html(comparison)).replace("##[", "##&#91;"), end="")
    return 0


def _entrants(path: Path, *, alone: bool) -> list[Entrant]:
    """A page about one tree of reports is meant for the top of that tree, so its links start there."""
    if not path.is_dir() or report_in(path).exists():
        run = read_run(path)
        return [Entrant(run, run.path)]
    runs = [read_run(folder) for folder in sorted(filed_runs(path), key=_in_release_order)]
    if not runs:
        raise UsageError(f"{path}: it holds no report.json, and no PROJECT/VERSION/report.json")
    return [Entrant(run, run.path.relative_to(path) if alone else run.path) for run in runs]


def _in_release_order(folder: Path) -> list[str]:
    return [re.sub(r"\d+", lambda number: number[0].zfill(12), part) for part in folder.parts]
