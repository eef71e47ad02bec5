"""From the options to a plan. Every mistake of the user's shows here, before a cluster starts."""

import hashlib
import os
import secrets
import shlex
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from conformance.faults.points import Point
from conformance.model.errors import UsageError
from conformance.report.model import Shard
from conformance.running import catalogue
from conformance.running.backends import BACKENDS
from conformance.running.options import DEFAULT_OUT
from conformance.running.plan import Plan, Trial
from conformance.running.redaction import PATH_OPTIONS, variable
from conformance.targets.loading import load_target
from conformance.targets.target import Target


def plan_run(options: Namespace, command: Sequence[str]) -> Plan:
    target = target_of(options)
    if options.point:
        Point.parse(options.point)
    chosen, shard = _part(selected(options, target), options)
    trials = [
        trial.model_copy(update={"attempt": attempt, "point": options.point})
        for attempt in range(1, options.repeat + 1)
        for trial in chosen
    ]
    return plan_trials(options, target, trials, command).model_copy(update={"shard": shard})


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
        options.target, dict(options.set), chart=options.chart, values=[path.absolute() for path in options.values]
    )


def selected(options: Namespace, target: Target) -> list[Trial]:
    cases = catalogue.catalogue(options.cases)
    wanted = [case for name in options.case for case in catalogue.named(cases, name)] or cases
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
        case_files=catalogue.case_files(options.cases),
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
