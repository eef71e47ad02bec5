"""`conformance mutants`"""

from argparse import ArgumentParser, Namespace
from typing import Any

from rich.table import Table

from conformance.model.errors import UsageError, suggestion
from conformance.model.features import LARGE_CLUSTERS
from conformance.model.verdict import Verdict
from conformance.report.model import Result, Trial
from conformance.report.render import terminal
from conformance.running import planning, selection, session
from conformance.running.options import Options, declare_options
from conformance.targets.spec.loading import mutants_of


def declare(parser: ArgumentParser) -> None:
    declare_options(parser.add_argument, "mutants")
    parser.add_argument("--mutant", action="append", default=[], metavar="NAME", help="only this mutant")
    parser.add_argument("--cross", action="store_true", help="run every chosen case on every chosen mutant")


def run(arguments: Namespace, command: list[str]) -> int:
    options = Options.parsed(arguments)
    target = selection.target_of(options)
    if not arguments.cross:
        target = target.claiming(LARGE_CLUSTERS)
    mutants = mutants_of(target)
    for name in set(arguments.mutant) - mutants.keys():
        raise UsageError(f"--mutant {name}: there is no such mutant; {suggestion(name, mutants)}")
    names, chosen = list(dict.fromkeys(arguments.mutant or mutants)), selection.selected(options, target)
    owed = {trial: kinds for name in names for trial, kinds in _proofs(mutants[name]).items()}
    pairs = [trial.model_copy(update={"mutant": name}) for trial in chosen for name in names]
    trials = [trial for trial in pairs if arguments.cross or trial in owed]
    if not trials:
        raise UsageError("nothing to run: no chosen mutant has to fail a chosen case")
    with session.reporting(planning.plan_trials(options, target, trials, command)) as reporter:
        print(f"Running {len(trials)} trials against {len({trial.mutant for trial in trials})} mutants", flush=True)
        session.execute(reporter)
        results = {trial: reporter.results[trial] for trial in trials if trial in reporter.results}
    missed = [trial for trial in results if trial in owed and set(owed[trial]).isdisjoint(_kinds(results[trial]))]
    _show(results, owed, missed)
    if any(results[trial].verdict is not Verdict.ERROR for trial in missed):
        return 1
    return 3 if missed or len(results) < len(trials) else 0


def _proofs(mutant: dict[str, Any]) -> dict[Trial, list[str]]:
    """The trials that it must fail, each with the kinds of violation of which it must show one."""
    return {
        Trial(case=p["case"], family=p["family"], mutant=mutant["name"]): [p["kind"], *p.get("other_kinds", ())]
        for p in mutant["proofs"]
    }


def _kinds(result: Result) -> list[str]:
    return list(dict.fromkeys(violation.kind for violation in result.violations))


def _show(results: dict[Trial, Result], owed: dict[Trial, list[str]], missed: list[Trial]) -> None:
    out, table = terminal.console(), Table("case", "family", "mutant", "verdict", "violations", "must show", box=None)
    for trial, result in results.items():
        cells = (result.name, result.family, result.mutant, result.verdict, ", ".join(_kinds(result)))
        table.add_row(*cells, " or ".join(owed.get(trial, ())), style="bold red" if trial in missed else None)
    out.print(table, soft_wrap=False)
    for trial in missed:
        out.print(f"\n{trial.mutant} must fail with {' or '.join(owed[trial])}, and got:")
        out.print(terminal.explanation(results[trial]))
    proofs = sum(trial in owed for trial in results)
    out.print(f"\n{proofs - len(missed)} of {proofs} trials failed as their mutant must")
