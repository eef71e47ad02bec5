"""What the options choose: the target, its families and the trials."""

from functools import partial

from conformance.catalogue import finding
from conformance.files import bundled
from conformance.files.families import family as family_named
from conformance.model.abilities import Ability
from conformance.model.case import Case
from conformance.model.errors import UsageError
from conformance.model.hardware import Family
from conformance.report.model import Trial
from conformance.running import own_hardware, own_workloads, workload_obstacles
from conformance.running.backends import BACKENDS
from conformance.running.options import Options
from conformance.targets.spec.loading import load_target
from conformance.targets.spec.target import Target


def target_of(options: Options) -> Target:
    target = load_target(
        options.target,
        dict(options.set),
        chart=options.chart,
        values=[path.absolute() for path in options.values],
        kubernetes=options.kubernetes,
        containers=Ability.CONTAINERS in BACKENDS[options.cluster].abilities,
    )
    for family in target.families:
        bundled.checked(family_named(family))
    for family in filter(target.moved, options.family):
        raise UsageError(f"--family {family}: {target.moved(family)}")
    target = target.on(own_hardware.read(options.hardware, options.family))
    if not options.workload:
        return target
    obstacle = partial(workload_obstacles.obstacle, target, _families(options, target), _cases(options, own_pods=True))
    workloads, unread = own_workloads.read(options.workload, target, obstacle)
    return target.model_copy(update={"own_workloads": tuple(workloads), "warnings": (*target.warnings, *unread)})


def families_of(options: Options, target: Target) -> list[Family]:
    """Those of `--family`, or else those of `--hardware`, or else the target's; with `--workload`, its own."""
    families = _families(options, target)
    if not (workloads := target.own_workloads):
        if options.family and not families:
            has = f"{target.file.name} has only {', '.join(target.families)}"
            raise UsageError(f"--family {options.family[0]}: nothing to run: {has}")
        return families
    if not (shared := [family for family in families if any(each.family == family for each in workloads)]):
        cause = f"{workloads[0].name} is of the family {workloads[0].family}"
        raise UsageError(f"--workload {options.workload[0]}: {cause}, and this run has {', '.join(families) or 'none'}")
    return shared


def _families(options: Options, target: Target) -> list[Family]:
    nodes = target.own_hardware
    for node in nodes:
        if node.family not in target.families:
            others = [name for name in target.families if node.family in family_named(name).adopts]
            cure = f"; to use its cards as those of {others[0]}, add --family {others[0]}" if others else ""
            has = ", ".join(target.families)
            raise UsageError(
                f"--hardware {node.name}: it is of the family {node.family}, and the target has {has}{cure}"
            )
    wanted = options.family or [node.family for node in nodes] or target.families
    return [family for family in target.families if family in wanted]


def _cases(options: Options, *, own_pods: bool) -> list[Case]:
    """With the user's own pods, the lifecycle cases are the usual ones."""
    cases = finding.catalogue(finding.beyond_catalogue(options.cases))
    usual = [case for case in cases if case.lifecycle or not own_pods]
    wanted = [case for name in options.case for case in finding.named(cases, name)] or usual
    return [case for case in cases if case in wanted and options.level in (None, case.level)]


def selected(options: Options, target: Target) -> list[Trial]:
    workloads = target.own_workloads
    cases = _cases(options, own_pods=bool(workloads))
    families = families_of(options, target)
    trials = [
        Trial(case=case.name, family=family, workload=workload)
        for case in cases
        for family in case.families
        if family in families
        for workload in [each.name for each in workloads if each.family == family and case.lifecycle] or [""]
    ]
    if not trials:
        has = ", ".join(target.families)
        raise UsageError(
            f"nothing to run: no chosen case is of the chosen level and family ({target.file.name} has {has})"
        )
    return trials
