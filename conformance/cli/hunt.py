"""`conformance hunt`"""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice

from conformance.files import bundled
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotStageError, HarnessError, UsageError, suggestion
from conformance.model.hardware import Family
from conformance.model.verdict import Verdict
from conformance.report.render import terminal
from conformance.running import planning, selection, session
from conformance.running.hunting.publishing import Publisher
from conformance.running.hunting.worker import perform
from conformance.running.options import Options, declare_options, positive
from conformance.running.own_hardware import large_enough
from conformance.running.pool import Pool
from conformance.running.reporting import Reporter
from conformance.scenarios.dimensions import DIMENSIONS
from conformance.search import case_files
from conformance.search.generating import Recipe, recipes
from conformance.search.jobs import Job, Outcome
from conformance.search.search import Search

_LAST_PART = 0.15
"""In this part, or in `HUNT_ENDING` if shorter, no scenario begins, so that the others can end and be shrunk."""


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--dimension", action="append", default=[], metavar="NAME", help="only scenarios that this dimension leads")
    add("--minutes", type=positive(float), default=10.0, metavar="M", help="the time budget (default: 10)")
    declare_options(add, "hunt", shard="play only every Nth scenario, from the Ith")


def run(arguments: Namespace, command: list[str]) -> int:
    options = Options.parsed(arguments)
    target = selection.target_of(options)
    features = {family: target.features(family) for family in selection.families_of(options, target)}
    _check_dimensions(arguments.dimension, features, target.file.name)
    known = [cause for folder in options.known for cause in case_files.read_known(folder)]
    index, count = options.shard or (1, 1)
    with session.reporting(planning.plan_trials(options, target, [], command)) as reporter:
        scenarios = map(_with_room, recipes(options.seed, features, reporter.plan.workloads, arguments.dimension))
        unreached = {workload.name for workload in reporter.plan.workloads if workload.family in features}
        search = Search(_ticking_off(islice(scenarios, index - 1, None, count), unreached), known, reporter.plan.jobs)
        publisher, began = Publisher(reporter, search), time.monotonic()
        print(f"Hunting in {target.file.name} for {arguments.minutes:g} minutes, with seed {options.seed}", flush=True)
        try:
            with closing(Pool(reporter.plan, perform)) as pool:
                _hunt(search, pool, publisher, reporter, arguments.minutes * 60)
        finally:
            search.conclude()
            _warn_of(unreached, reporter)
            publisher.publish(final=True)
            publisher.write_coverage(time.monotonic() - began)
            _show(search, reporter, time.monotonic() - began)
    return 1 if search.findings else 3 if search.troubles or not search.coverage.placements else 0


def _check_dimensions(names: Sequence[str], features: Mapping[Family, Sequence[str]], target: str) -> None:
    for name in names:
        if name not in DIMENSIONS:
            raise UsageError(f"--dimension {name}: there is no such dimension; {suggestion(name, DIMENSIONS)}")
        if not any(DIMENSIONS[name].applies(family, claimed) for family, claimed in features.items()):
            raise UsageError(f"--dimension {name}: {target} claims no feature for it on {', '.join(features)}")


def _with_room(recipe: Recipe) -> Recipe:
    """On a node that holds its workload. One that fits nowhere is refused in play, which is judged too."""
    if recipe.workload:
        with suppress(CannotStageError):
            return replace(recipe, hardware=large_enough(bundled.hardware(recipe.hardware), recipe.workload).name)
    return recipe


def _ticking_off(scenarios: Iterator[Recipe], unreached: set[str]) -> Iterator[Recipe]:
    for recipe in scenarios:
        if recipe.workload:
            unreached.discard(recipe.workload.name)
        yield recipe


def _warn_of(unreached: set[str], reporter: Reporter) -> None:
    if unreached:
        names = ", ".join(sorted(unreached))
        warning = f"--workload is not honoured for {names}: no scenario within these minutes and dimensions had them"
        print(f"warning: {warning}", file=sys.stderr)
        reporter.plan = reporter.plan.warned(warning)


def _hunt(search: Search, pool: Pool[Job, Outcome], publisher: Publisher, reporter: Reporter, seconds: float) -> None:
    began = shown = time.monotonic()
    exploring = seconds - min(_LAST_PART * seconds, Seconds.HUNT_ENDING)
    while (spent := time.monotonic() - began) < seconds:
        while pool.busy < reporter.plan.jobs and (job := search.next_job(explore=spent < exploring)):
            pool.start(job)
        if not pool.busy:
            return
        for job, outcome in pool.outcomes(min(1.0, seconds - spent)):
            reporter.kubernetes = outcome.kubernetes or reporter.kubernetes
            for futile in search.finished(job, outcome):
                pool.drop(futile)
        if not search.coverage.placements and search.coverage.scenarios[Verdict.ERROR] > reporter.plan.jobs:
            raise HarnessError("no scenario could be played; the first errors are above")
        for finding in publisher.publish(final=False):
            print(f"Found {finding.outcome.result.title}: {case_files.requirement(finding)}", flush=True)
        if time.monotonic() - shown > Seconds.HUNT_PROGRESS_PERIOD:
            shown = time.monotonic()
            print(f"{spent:4.0f} s  {_progress(search)}", flush=True)


def _progress(search: Search) -> str:
    coverage, shrinking = search.coverage, len(search.unshrunk)
    return (
        f"scenarios: {coverage.scenarios.total()}, judged placements: {coverage.placements}, "
        f"findings: {len(search.findings) - shrinking}, being shrunk: {shrinking}, "
        f"errors: {coverage.scenarios[Verdict.ERROR]}"
    )


def _show(search: Search, reporter: Reporter, seconds: float) -> None:
    out, coverage = terminal.console(), search.coverage
    for result in reporter.results.values():
        out.print()
        out.print(terminal.explanation(result))
    out.print()
    for finding in search.findings:
        again = (
            f"; {finding.cause.repeats} more scenarios ran into it" if finding.cause and finding.cause.repeats else ""
        )
        out.print(f"{finding.outcome.result.title}: {finding.outcome.kind}; {case_files.reliability(finding)}{again}")
    for cause in search.known:
        out.print(f"known: {cause.name}: {cause.repeats} scenarios ran into it")
    for title, counts in (
        ("Hardware", coverage.hardware),
        ("Dimensions", coverage.dimensions),
        ("Played", coverage.traits),
    ):
        out.print(f"{title}: {', '.join(f'{name} {times}' for name, times in sorted(counts.items())) or 'none'}")
    out.print(f"In {seconds:.0f} s: {_progress(search)}\nReports: {reporter.plan.out}")
