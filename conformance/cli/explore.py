"""`conformance explore`"""

import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import replace

from conformance.faults.points import points_in
from conformance.model import history as h
from conformance.model.verdict import Verdict
from conformance.report.model import Trial
from conformance.report.render import terminal
from conformance.running import planning, selection, session
from conformance.running.options import Options, declare_options, positive
from conformance.running.reporting import Reporter

_SCENARIO = "turnover"


def declare(parser: ArgumentParser) -> None:
    declare_options(parser.add_argument, "explore")
    budget = "no trial begins after this long (default: 600)"
    parser.add_argument("--budget", type=positive(float), default=600.0, metavar="SECONDS", help=budget)
    parser.epilog = f"The scenario is the case {_SCENARIO}, unless --case names others."


def run(arguments: Namespace, command: list[str]) -> int:
    options = Options.parsed(arguments)
    options = replace(options, case=options.case or (_SCENARIO,))
    target, stop_at = selection.target_of(options), time.time() + arguments.budget
    scenarios = selection.selected(options, target)
    with session.reporting(planning.plan_trials(options, target, scenarios, command)) as reporter:
        print("Running each scenario once, to record the target's writes", flush=True)
        session.execute(reporter)
        trials = _trials(reporter, scenarios)
        if trials:
            print(f"Trying {len(trials)} points, for at most {max(0, stop_at - time.time()):.0f} s", flush=True)
            reporter.extend(reporter.plan.model_copy(update={"trials": trials, "stop_at": stop_at}))
            session.execute(reporter)
        return _conclude(reporter, trials)


def _trials(reporter: Reporter, scenarios: list[Trial]) -> list[Trial]:
    """A scenario that does not pass by itself can say nothing about a fault."""
    sound = [trial for trial in scenarios if reporter.results[trial].verdict is Verdict.PASS]
    trials = [
        (position, trial.model_copy(update={"point": str(point)}))
        for trial in sound
        for position, point in enumerate(points_in(reporter.history(reporter.results[trial])))
    ]
    # Interleaved, so that a short budget reaches every scenario.
    return [trial for _, trial in sorted(trials, key=lambda entry: entry[0])]


def _conclude(reporter: Reporter, trials: list[Trial]) -> int:
    out, outcomes = terminal.console(), Counter[str]()
    for trial, result in reporter.results.items():
        history = reporter.history(result)
        # The number of writes depends on timing, so a late one of the first run may not come again.
        unfired = any(isinstance(e, h.FaultEnded) and e.subject == trial.point and not e.fired for e in history)
        outcome = "not reached" if unfired and result.verdict is Verdict.ERROR else result.verdict
        outcomes[outcome if trial.point else f"scenario {outcome}"] += 1
        if outcome in (Verdict.FAIL, Verdict.ERROR):
            out.print()
            out.print(terminal.explanation(result))
    untried = sum(trial not in reporter.results for trial in trials)
    out.print(
        f"\n{len(trials)} points: {outcomes[Verdict.FAIL]} broke the target, {outcomes[Verdict.PASS]} did not, "
        f"{outcomes['not reached']} were not reached, {outcomes[Verdict.ERROR]} ended in error, "
        f"{untried} were left for want of time\nReports: {reporter.plan.out}"
    )
    if outcomes[Verdict.FAIL] or outcomes["scenario fail"]:
        return 1
    return 3 if outcomes[Verdict.ERROR] or outcomes["scenario error"] or not outcomes[Verdict.PASS] else 0
