"""From the options to a plan. Every mistake of the user's shows here, before a cluster starts."""

import hashlib
import secrets
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from conformance.backends import gates
from conformance.catalogue import finding
from conformance.faults.points import Point
from conformance.files import latest
from conformance.model.abilities import Ability
from conformance.model.case import Case
from conformance.model.errors import UsageError
from conformance.model.features import LARGE_CLUSTERS
from conformance.node.nvml import library
from conformance.process import containment
from conformance.report.certify import known_failures
from conformance.report.model import Shard, Trial
from conformance.running import inputs, setup_changes, setup_notes, withholding
from conformance.running.asking import asking, variable
from conformance.running.backends import BACKENDS, check_fit
from conformance.running.options import Options
from conformance.running.plan import Plan
from conformance.running.reruns import Rerun, rerun_of
from conformance.running.selection import families_of, selected, target_of
from conformance.targets.needs import TargetNeeds
from conformance.targets.spec.target import Target

_LONG_PERIOD = 10


def plan_run(options: Options, command: Sequence[str]) -> Plan:
    rerun = rerun_of(options)
    options = rerun.completed(options) if rerun else options
    earlier = rerun.run.report if rerun and rerun.resumes else None
    target = target_of(options)
    cases = finding.catalogue(finding.beyond_catalogue(options.cases))
    known, name = options.known_failures, target.file.name
    waivers = known_failures.read_waivers(known, cases, target) if known else {}
    others = known_failures.targets_in(known) if known and not waivers else []
    if options.write_known_failures:
        known_failures.existing(options.write_known_failures)
    if earlier:
        trials, shard = earlier.pending, earlier.shard
        large = any(LARGE_CLUSTERS in claimed for claimed in earlier.target.features.values())
        target = target.claiming(LARGE_CLUSTERS) if large else target
    else:
        target, trials, shard = _trials(options, target, rerun, {case.name: case for case in cases})
    for point in {trial.point for trial in trials} - {""}:
        try:
            Point.parse(point)
        except UsageError as error:
            raise UsageError(f"--point {error}") from None
    plan = plan_trials(options, target, trials, command)
    warnings = [f"{known} is about {', '.join(others)}, and --target is {name}"] if others else []
    if rerun:
        rerun.check(plan)
        warnings += rerun.warnings(plan)
    links = dict.fromkeys(link for case in cases for link in case.links)
    particulars = {
        "shard": shard,
        "earlier": earlier,
        "waivers": waivers,
        "warnings": warnings,
        "known_failures_out": options.write_known_failures,
        "upstream": [link for link in links if any(finding.same_report(each, link) for each in options.case)],
    }
    return plan.model_copy(update=particulars)


def _trials(
    options: Options, target: Target, rerun: Rerun | None, cases: Mapping[str, Case]
) -> tuple[Target, list[Trial], Shard | None]:
    chosen = selected(options, target)
    if rerun:
        wanted = {(trial.case, trial.family, trial.workload) for trial in chosen}
        chosen = [trial for trial in rerun.trials if (trial.case, trial.family, trial.workload) in wanted]
        if not chosen:
            raise UsageError(f"{rerun.option}: nothing to run: no chosen case failed there")
    if options.case and any(LARGE_CLUSTERS in cases[trial.case].features for trial in chosen):
        target = target.claiming(LARGE_CLUSTERS)
    chosen, shard = _part(chosen, options, target, cases)
    trials = [
        trial.model_copy(update={"attempt": attempt, "point": options.point or trial.point})
        for attempt in range(1, options.repeat + 1)
        for trial in chosen
    ]
    return target, trials, shard


def _part(
    trials: list[Trial], options: Options, target: Target, cases: Mapping[str, Case]
) -> tuple[list[Trial], Shard | None]:
    """Dealt out in turn, so that the slow cases of one topic spread over the shards."""
    if not options.shard:
        return trials, None
    index, count = options.shard
    if count > len(trials):
        raise UsageError(f"--shard {index}/{count}: more shards than the {len(trials)} chosen to run")
    nodes = "".join(map(repr, target.own_hardware))
    selection = hashlib.sha256(f"{list(map(str, trials))} {options.repeat} {options.point}{nodes}".encode()).hexdigest()
    claimed = {trial for trial in trials if set(cases[trial.case].features) <= set(target.features(trial.family))}
    own = trials[index - 1 :: count]
    idle = bool(claimed) and claimed.isdisjoint(own)
    return own, Shard(index=index, count=count, selection=selection[:12], idle=idle)


def plan_trials(
    options: Options, target: Target, trials: list[Trial], command: Sequence[str], link: Path = latest.LATEST
) -> Plan:
    """Without `--out`, the run gets a new folder, to which `link` will lead."""
    is_withheld = partial(withholding.is_withheld, target.file)
    backend = BACKENDS[options.cluster]
    check_fit(target, options.cluster)
    # A hunt makes up its trials as it goes.
    if any(map(target.real_plugin, {trial.family for trial in trials} or families_of(options, target))):
        library.folder()
    read = inputs.read_by(options, target)
    out, newest = latest.destination(options.out, link)
    if Ability.NAMESPACES in backend.abilities:
        containment.refuse_hidden([("--out", out)])
    programs = backend.prepare(options.choice, TargetNeeds(target))
    # A node image of the user's may hold another version than these programs.
    asked = None if options.node_image else programs.get("kube-scheduler")
    absent = gates.absent(target.file.kubernetes.feature_gates, asked) if asked else []
    unset = "has no feature gate {}, so it is not set; either the feature is always on, or it is not there"
    notes = (*target.notes, *(f"this Kubernetes {unset.format(gate)}" for gate in absent))
    return Plan(
        family_files=list(options.family_files),
        target=target.model_copy(update={"notes": notes}),
        trials=trials,
        case_files=finding.case_files(finding.beyond_catalogue(options.cases)),
        cluster=options.cluster,
        choice=options.choice,
        programs=programs,
        absent_gates=absent,
        run_id=secrets.token_hex(3),
        jobs=options.jobs or backend.default_jobs(mostly_waiting=target.file.period >= _LONG_PERIOD),
        out=out.absolute(),
        link=newest,
        seed=options.seed,
        timeout_scale=options.timeout_scale,
        no_deadlines=options.no_deadlines,
        setup_arguments=list(asking(options.setup_arguments(), is_withheld)),
        command=shlex.join(asking(command, is_withheld)),
        disclosure=withholding.disclosure_of(target, options.set),
        given=setup_changes.digests(options, target),
        setup_id=setup_notes.saved(options, target),
        local_paths=_local_paths(options),
        inputs=read,
    )


def _local_paths(options: Options) -> dict[str, Path]:
    paths, seen = {}, Counter[str]()
    for flag, path in options.paths():
        seen[flag] += 1
        paths[variable(flag) + (f"_{seen[flag]}" if seen[flag] > 1 else "")] = path.absolute()
    return paths
