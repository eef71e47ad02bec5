"""Why a run cannot judge one of the user's shapes of pod, as far as that is known before a cluster starts."""

from collections.abc import Sequence
from contextlib import suppress

from conformance.devices.shapes import shape_of
from conformance.harness.manifests import Manifests, PodOptions, named
from conformance.model.case import Case
from conformance.model.errors import CannotExpressError, CannotStageError
from conformance.model.hardware import Family, Hardware
from conformance.model.nodes import NODE_NAMES
from conformance.model.workload import Workload
from conformance.running import own_hardware
from conformance.running.own_workloads import NoClusterError, without_cluster
from conformance.scenarios.needs import needs
from conformance.scenarios.steps import Submit
from conformance.targets.spec.target import Target


def obstacle(target: Target, families: Sequence[Family], cases: Sequence[Case], workload: Workload) -> str | None:
    """None if any of the cases can take it."""
    family = workload.family
    if family not in families:
        holder, has = ("this run", families) if family in target.families else (target.file.name, target.families)
        return f"it is of the family {family}, and {holder} has {', '.join(has) or 'none'}"
    reasons = [_in_case(target, case, workload) for case in cases if case.lifecycle and family in case.families]
    if not reasons:
        return f"only the lifecycle cases take your pods, and none is chosen for the family {family}"
    return reasons[0] if all(reasons) else None


def _in_case(target: Target, case: Case, workload: Workload) -> str | None:
    try:
        node = own_hardware.nodes_for(case, workload.family, target.own_hardware, workload)[0]
        needed = (*sorted(needs(Submit("", workload.containers), shape_of(node).units()[0])), *case.features)
        if lacking := [feature for feature in needed if feature not in target.features(workload.family)]:
            return f"{target.file.name} does not claim the feature {lacking[0]}"
        # A dialect that needs a cluster to write a pod has its say in the trial.
        with suppress(NoClusterError):
            _write_pod(target, workload, node)
    except (CannotStageError, CannotExpressError) as error:
        return str(error)
    return None


def _write_pod(target: Target, workload: Workload, kind: Hardware) -> None:
    dialect, name = target.dialect(workload.family)(without_cluster(target)), NODE_NAMES[0]
    node = dialect.configure_node(kind.with_devices(len(kind.devices), name), name)
    offered = target.measures.as_offered(dialect.offered(node, name))
    manifests = Manifests("trial", "image", "scheduler", target.measures)
    manifests.pod("pod", named(workload.containers), PodOptions(), dialect, offered)
