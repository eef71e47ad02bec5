"""`conformance compare`"""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from conformance.devices.families import SHIPPED, in_order
from conformance.files.paths import user_path
from conformance.model.builds import rank
from conformance.model.errors import UsageError, suggestion
from conformance.report.folder import Run, filed_runs, read_run, report_in
from conformance.report.render import terminal
from conformance.report.render.comparison import Entrant, as_html, as_markdown, compare


def declare(parser: ArgumentParser) -> None:
    runs = "a run's folder or its report.json, or a folder that holds PROJECT/VERSION/report.json"
    parser.add_argument("runs", type=user_path, nargs="+", metavar="DIR", help=runs)
    base = "the older run, with which each other one is compared whatever its version; exits 1 if a case broke"
    parser.add_argument("--base", type=user_path, metavar="DIR", help=base)
    parser.add_argument("--format", choices=["terminal", "markdown", "html"], default="terminal")
    parser.add_argument("--family", action="append", default=[], metavar="NAME", help="only this family")
    parser.add_argument("--differences", action="store_true", help="only the cases whose verdicts differ")


def run(options: Namespace, command: list[str]) -> int:
    entrants = [entrant for path in options.runs for entrant in _entrants(path, alone=len(options.runs) == 1)]
    if options.base:
        entrants = _based(read_run(options.base), entrants)
    had = in_order([*SHIPPED, *(family for each in entrants for family in each.run.report.families)])
    for unknown in (family for family in options.family if family not in had):
        raise UsageError(f"--family {unknown}: there is no such family; {suggestion(unknown, had)}")
    families, based = options.family or had, bool(options.base)
    comparison = compare(entrants, families=families, differences=options.differences, based=based)
    if options.format == "terminal":
        terminal.show_comparison(comparison)
    elif options.format == "markdown":
        print(as_markdown(comparison), end="")
    else:
        # In HTML's own escapes, so that a browser shows what the output stream would otherwise have to change.
        print(re.sub(r"(?m)^(\s*:):", r"\1&#58;", as_html(comparison)).replace("##[", "##&#91;"), end="")
    return 1 if based and comparison.broke else 0


def _based(base: Run, entrants: list[Entrant]) -> list[Entrant]:
    """A pattern such as `nights/*` may name the base again."""
    others = [entrant for entrant in entrants if entrant.run.report != base.report]
    if not others:
        raise UsageError(f"--base {base.path}: there is no other run to compare it with")
    return [Entrant(base, base.path), *others]


def _entrants(path: Path, *, alone: bool) -> list[Entrant]:
    """A page about one tree of reports is meant for the top of that tree, so its links start there."""
    if not path.is_dir() or report_in(path).exists():
        run = read_run(path)
        return [Entrant(run, run.path)]
    runs = sorted(map(read_run, filed_runs(path)), key=_in_release_order)
    if not runs:
        raise UsageError(f"{path}: it holds no report.json, and no PROJECT/VERSION/report.json")
    return [Entrant(run, run.path.relative_to(path) if alone else run.path) for run in runs]


def _in_release_order(run: Run) -> tuple[str, object, str]:
    project, name = (re.sub(r"\d+", lambda number: number[0].zfill(12), part) for part in run.path.parts[-2:])
    return project, rank(run.report.target.version), name
