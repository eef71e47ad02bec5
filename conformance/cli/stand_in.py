"""`conformance stand-in`"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from conformance.files import latest
from conformance.model.errors import UsageError
from conformance.model.verdict import Verdict
from conformance.report.model import Result
from conformance.report.render import terminal
from conformance.report.text import printable
from conformance.running import planning, selection, session
from conformance.running.options import Options, declare_options
from conformance.running.plan import Plan


def declare(parser: ArgumentParser) -> None:
    declare_options(parser.add_argument, "stand-in")


def run(arguments: Namespace, command: list[str]) -> int:
    options = Options.parsed(arguments)
    target, (out, link) = selection.target_of(options), latest.destination(options.out)
    trials = [trial for trial in selection.selected(options, target) if target.real_plugin(trial.family)]
    if "plugin" not in target.file.settings or not trials:
        raise UsageError(f"--target {options.target}: no chosen case runs a real device plugin; pass --set plugin=PATH")
    without = replace(options, set=(*options.set, ("plugin", "")), out=out / "stand-in")
    imitated = selection.target_of(without)
    plans = [
        planning.plan_trials(replace(options, out=out / "real"), target, trials, command),
        planning.plan_trials(without, imitated, [t for t in trials if t.family in imitated.families], command),
    ]
    if link:
        out.mkdir(parents=True)
        latest.point(link, out)
    real, stand_in = map(_results, plans)
    return _show([(real[title], result) for title, result in stand_in.items() if title in real])


def _results(plan: Plan) -> dict[str, Result]:
    with session.reporting(plan) as reporter:
        print(f"Running {len(plan.trials)} trials into {plan.out}", flush=True)
        session.execute(reporter)
        return {result.title: result for result in reporter.report().results}


def _show(pairs: list[tuple[Result, Result]]) -> int:
    """A case that only one of the two can stage is no difference."""
    out = terminal.console()
    judged = [pair for pair in pairs if all(result.verdict is not Verdict.UNSUPPORTED for result in pair)]
    differing = [(real, ours) for real, ours in judged if (real.verdict, real.kinds) != (ours.verdict, ours.kinds)]
    for real, ours in differing:
        out.print(f"\n{real.title}", style="bold")
        for name, result in (("real plugin", real), ("stand-in", ours)):
            said = [name, result.verdict, *result.message.splitlines()[:1]]
            out.print(printable(f"  {': '.join(said)}"))
    out.print(f"\n{len(differing)} of {len(judged)} trials that both can stage differ")
    if not judged or any(result.verdict is Verdict.ERROR for pair in judged for result in pair):
        return 3
    return 1 if differing else 0
