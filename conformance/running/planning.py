"""From the options to a plan. Every mistake of the user's shows here, before a cluster starts."""

import hashlib
import secrets
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from conformance.backends import gates
from conformance.catalogue import finding
from conformance.faults.points import Point
from conformance.model.case import Case
from conformance.model.errors import UsageError
from conformance.model.features import LARGE_CLUSTERS
from conformance.model.verdict import Verdict
from conformance.node.nvml import library
from conformance.process import containment
from conformance.report.certify import known_failures
from conformance.report.folder import read_run
from conformance.report.model import Shard
from conformance.running import inputs
from conformance.running.backends import BACKENDS, check_fit
from conformance.running.options import Options
from conformance.running.plan import Plan, Trial
from conformance.running.redaction import variable
from conformance.running.selection import selected, target_of
from conformance.targets.needs import TargetNeeds
from conformance.targets.spec.target import Target

_LONG_PERIOD = 10


def plan_run(options: Options, command: Sequence[str]) -> Plan:
    target = target_of(options)
    if options.point:
        Point.parse(options.point)
    cases = finding.catalogue(finding.beyond_catalogue(options.cases))
    known, name = options.known_failures, target.file.name
    waivers = known_failures.read_waivers(known, cases, name) if known else {}
    others = known_failures.targets_in(known) if known and not waivers else []
    if options.write_known_failures:
        known_failures.existing(options.write_known_failures)
    chosen = selected(options, target)
    if options.failed:
        chosen = _failed(options.failed, chosen, cases, target)
    large = {case.name for case in cases if LARGE_CLUSTERS in case.features}
    if (options.case or options.failed) and any(trial.case in large for trial in chosen):
        target = target.claiming(LARGE_CLUSTERS)
    chosen, shard = _part(chosen, options, target)
    trials = [
        trial.model_copy(update={"attempt": attempt, "point": options.point or trial.point})
        for attempt in range(1, options.repeat + 1)
        for trial in chosen
    ]
    links = dict.fromkeys(link for case in cases for link in case.links)
    particulars = {
        "shard": shard,
        "waivers": waivers,
        "warnings": [f"{known} is about {', '.join(others)}, and --target is {name}"] if others else [],
        "known_failures_out": options.write_known_failures,
        "upstream": [link for link in links if any(finding.same_report(each, link) for each in options.case)],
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
        Trial(
            case=result.name, family=result.family, point=result.point, mutant=result.mutant, workload=result.workload
        )
        for result in failed
        if Trial(case=result.name, family=result.family, workload=result.workload) in chosen
    ]
    if not trials:
        raise UsageError(f"--failed {path}: nothing to run: no {'chosen ' * bool(failed)}case failed there")
    return trials


def _part(trials: list[Trial], options: Options, target: Target) -> tuple[list[Trial], Shard | None]:
    """Dealt out in turn, so that the slow cases of one topic spread over the shards."""
    if not options.shard:
        return trials, None
    index, count = options.shard
    if count > len(trials):
        raise UsageError(f"--shard {index}/{count}: more shards than the {len(trials)} chosen to run")
    nodes = "".join(map(repr, target.own_hardware))
    selection = hashlib.sha256(f"{list(map(str, trials))} {options.repeat} {options.point}{nodes}".encode()).hexdigest()
    return trials[index - 1 :: count], Shard(index=index, count=count, selection=selection[:12])


def plan_trials(options: Options, target: Target, trials: list[Trial], command: Sequence[str]) -> Plan:
    backend = BACKENDS[options.cluster]
    check_fit(target, options.cluster)
    if any(target.real_plugin(trial.family) for trial in trials):
        library.folder()
    read = inputs.read_by(options, target)
    out = inputs.out_for(options, read)
    if backend.abilities.namespaces:
        containment.refuse_hidden([("--out", out)])
    programs = backend.prepare(options.choice, TargetNeeds(target))
    # A node image of the user's may hold another version than these programs.
    asked = None if options.node_image else programs.get("kube-scheduler")
    absent = gates.absent(target.file.kubernetes.feature_gates, asked) if asked else []
    unset = "has no feature gate {}, so it is not set; either the feature is always on, or it is not there"
    warnings = (*target.warnings, *(f"this Kubernetes {unset.format(gate)}" for gate in absent))
    return Plan(
        target=target.model_copy(update={"warnings": warnings}),
        trials=trials,
        case_files=finding.case_files(finding.beyond_catalogue(options.cases)),
        cluster=options.cluster,
        choice=options.choice,
        programs=programs,
        absent_gates=absent,
        run_id=secrets.token_hex(3),
        jobs=options.jobs or backend.default_jobs(mostly_waiting=target.file.period >= _LONG_PERIOD),
        out=out.absolute(),
        seed=options.seed,
        timeout_scale=options.timeout_scale,
        no_deadlines=options.no_deadlines,
        setup_arguments=options.setup_arguments(),
        command=shlex.join(command),
        local_paths=_local_paths(options),
        inputs=read,
    )


def _local_paths(options: Options) -> dict[str, Path]:
    paths, seen = {}, Counter[str]()
    for flag, path in options.paths():
        seen[flag] += 1
        paths[variable(flag) + (f"_{seen[flag]}" if seen[flag] > 1 else "")] = path.absolute()
    return paths
