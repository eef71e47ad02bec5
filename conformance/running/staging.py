"""Whether the target and the back end can do what a trial needs. That is decided before it gets a cluster."""

from collections.abc import Iterable, Sequence

from conformance.devices.shapes import shape_of
from conformance.faults import FAULTS
from conformance.model.abilities import Ability, require
from conformance.model.case import Case
from conformance.model.errors import CannotStageError, UnsupportedError
from conformance.model.features import LARGE_CLUSTERS, OWN_PLUGIN
from conformance.model.hardware import Hardware
from conformance.model.nodes import MAX_NODES
from conformance.report.model import Trial
from conformance.running import own_hardware
from conformance.running.backends import BACKENDS
from conformance.running.plan import Plan
from conformance.scenarios.needs import needs
from conformance.scenarios.steps import Submit
from conformance.targets.abilities import abilities_of


def nodes_if_supported(plan: Plan, trial: Trial, case: Case) -> Sequence[Hardware]:
    """Those that the trial starts with. Raises UnsupportedError for the first thing that it lacks."""
    target, workload, backend = plan.target_of(trial), plan.workload_of(trial), BACKENDS[plan.cluster]
    _require_claims(plan, trial, case, case.features)
    nodes = own_hardware.nodes_for(case, trial.family, plan.hardware, workload)
    if workload:
        unit = shape_of(nodes[0]).units()[0]
        _require_claims(plan, trial, case, sorted(needs(Submit("", workload.containers), unit)))
    plugin = target.real_plugin(trial.family)
    needed = [Ability.CDI] if plugin and plugin.serves_claims else []
    needed += [ability for name in case.faults for ability in FAULTS[name].needs]
    require(needed, abilities_of(target, trial.family, backend.abilities))
    # Some dialects get a reserved node, which is none of the trial's own.
    most = min(MAX_NODES, backend.most_machines - bool(target.dialect(trial.family).total_refusals))
    if (count := len(nodes) + case.adds_nodes) > most:
        raise CannotStageError(f"the case needs {count} nodes, and the {plan.cluster} cluster has room for {most}")
    return nodes


def _require_claims(plan: Plan, trial: Trial, case: Case, features: Iterable[str]) -> None:
    name, claimed = plan.target.file.name, plan.target_of(trial).features(trial.family)
    for feature in (feature for feature in features if feature not in claimed):
        if feature == OWN_PLUGIN:
            raise UnsupportedError(f"the case is about a target's own device plugin, and that of {name} did not run")
        cure = f"; --case {case.name} runs it all the same" if feature == LARGE_CLUSTERS else ""
        raise UnsupportedError(f"{name} does not claim the feature {feature}{cure}")
