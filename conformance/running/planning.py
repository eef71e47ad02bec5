"""From the options to a plan. Every mistake of the user's shows here, before a cluster starts."""

import hashlib
import os
import secrets
import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from conformance.catalogue import finding
from conformance.faults.points import Point
from conformance.model.case import Case
from conformance.model.errors import UsageError
from conformance.model.verdict import Verdict
from conformance.report.certify import known_failures
from conformance.report.folder import read_run
from conformance.report.model import Shard
from conformance.running.backends import BACKENDS
from conformance.running.options import DEFAULT_OUT
from conformance.running.plan import Plan, Trial
from conformance.running.redaction import PATH_OPTIONS, variable
from conformance.targets.spec.loading import load_target
from conformance.targets.spec.target import Target


def plan_run(options: Namespace, command: Sequence[str]) -> Plan:
    target = target_of(options)
    if options.point:
        Point.parse(options.point)
    cases = finding.catalogue(options.cases)
    waivers = known_failures.read_waivers(options.known_failures, cases) if options.known_failures else {}
    if options.write_known_failures:
        known_failures.existing(options.write_known_failures)
    chosen = selected(options, target)
    chosen, shard = _part(_failed(options.failed, chosen, cases, target) if options.failed else chosen, options)
    trials = [
        trial.model_copy(update={"attempt": attempt, "point": options.point or trial.point})
        for attempt in range(1, options.repeat + 1)
        for trial in chosen
    ]
    links = dict.fromkeys(link for case in cases for link in case.links)
    particulars = {
        "shard": shard,
        "waivers": waivers,
        "known_failures_out": options.write_known_failures,
        "upstream": [link for link in links if any(finding.same_report(name, link) for name in options.case)],
    }
    return plan_trials(options, target, trials, command).model_copy(update=particulars)


def _failed(path: Path, chosen: list[Trial], cases: list[Case], target: Target) -> list[Trial]:
    report = read_run(path).report
    # Without this, a forgotten --target would try the failures on the reference, and pass.
    if report.target.name != target.file.name:
        raise UsageError(f"--failed {path}: it is about {report.target.name}, and --target is {target.file.name}")
    failed = [result for result in report.results if result.verdict in (Verdict.FAIL, Verdict.ERROR)]
    if unknown := [result.name for result in failed if result.name not in {case.name for case in cases}]:
        raise UsageError(f"--failed {path}: there is no case {unknown[0]}; if it is one of your own, pass --cases")
    trials = [
        Trial(case=result.name, family=result.family, point=result.point, mutant=result.mutant)
        for result in failed
        if Trial(case=result.name, family=result.family) in chosen
    ]
    if not trials:
        raise UsageError(f"--failed {path}: nothing to run: no {'chosen ' * bool(failed)}case failed there")
    return trials


def _part(trials: list[Trial], options: Namespace) -> tuple[list[Trial], Shard | None]:
    """Dealt out in turn, so that the slow cases of one topic spread over the shards."""
    if not options.shard:
        return trials, None
    index, count = options.shard
    if count > len(trials):
        raise UsageError(f"--shard {index}/{count}: more shards than the {len(trials)} chosen to run")
    selection = hashlib.sha256(f"{list(map(str, trials))} {options.repeat} {options.point}".encode()).hexdigest()
    return trials[index - 1 :: count], Shard(index=index, count=count, selection=selection[:12])


def target_of(options: Namespace) -> Target:
    return load_target(
        options.target,
        dict(options.set),
        chart=options.chart,
        values=[path.absolute() for path in options.values],
        kubernetes=getattr(options, "kubernetes", ""),
        cluster=getattr(options, "cluster", "local"),
    )


def selected(options: Namespace, target: Target) -> list[Trial]:
    cases = finding.catalogue(options.cases)
    wanted = [case for name in options.case for case in finding.named(cases, name)] or cases
    families = [family for family in target.families if family in (options.family or [family])]
    trials = [
        Trial(case=case.name, family=family)
        for case in cases
        if case in wanted and options.level in (None, case.level)
        for family in case.families
        if family in families
    ]
    if not trials:
        has = ", ".join(target.families)
        raise UsageError(
            f"nothing to run: no chosen case is of the chosen level and family ({target.file.name} has {has})"
        )
    return trials


def plan_trials(options: Namespace, target: Target, trials: list[Trial], command: Sequence[str]) -> Plan:
    backend = BACKENDS[options.cluster]
    return Plan(
        target=target,
        trials=trials,
        case_files=finding.case_files(options.cases),
        cluster=options.cluster,
        kubernetes=options.kubernetes,
        programs=backend.prepare(options, target),
        node_image=options.node_image,
        workload_image=options.workload_image,
        keep=options.keep,
        run_id=secrets.token_hex(3),
        jobs=options.jobs or backend.default_jobs(),
        out=(options.out or DEFAULT_OUT).absolute(),
        seed=options.seed,
        timeout_scale=options.timeout_scale,
        setup_arguments=_setup_arguments(options),
        command=shlex.join(command),
        local_paths=_local_paths(options),
    )


def _local_paths(options: Namespace) -> dict[str, Path]:
    paths = {}
    for option in PATH_OPTIONS:
        given = getattr(options, option.removeprefix("--").replace("-", "_"), None)
        for number, value in enumerate(given if isinstance(given, list) else [given], 1):
            # An option that also takes a name or a reference is a path only where there is one.
            if isinstance(value, Path) or (value and os.path.exists(value)):  # noqa: PTH110 - this one never raises
                paths[variable(option) + f"_{number}" * (number > 1)] = Path(value).absolute()
    return paths


def _setup_arguments(options: Namespace) -> list[str]:
    usual = {"target": "reference", "cluster": "local", "kubernetes": "1.34", "seed": 1, "timeout_scale": 1}
    usual |= {"chart": "", "node_image": "", "workload_image": ""}
    given = [(name, value) for name, default in usual.items() if (value := getattr(options, name)) != default]
    given += [("set", f"{key}={value}") for key, value in options.set]
    given += [("values", path) for path in options.values]
    given += [("cases", path) for path in options.cases]
    return [word for name, value in given for word in (f"--{name.replace('_', '-')}", str(value))]
