"""What a back end and an installed target can do. Faults name the abilities that they need."""

from collections.abc import Collection
from enum import Enum

from conformance.model.errors import CannotExpressError, CannotStageError


class Ability(Enum):
    """The value says why a trial that needs the ability is `unsupported` without it."""

    CONTAINERS = "the back end runs no real containers, so a target cannot run as pods"
    NAMESPACES = "the back end gives a worker no network of its own"
    POWER_SWITCH = "the back end cannot cut the power of a node"
    KUBELET_RESTART = "the back end cannot restart a kubelet"
    CDI = "a real container runtime cannot resolve our CDI devices; use --cluster local"

    KILL = "the target has no process of its own to kill"
    UNINSTALL = "the target has neither a process nor a node side of its own to uninstall"
    API_CALLS = "the target has no process of its own that calls the API"
    BINDS = "the cluster's own scheduler binds this target's pods; give it a kube_scheduler"
    STANDBY = "a standby needs `leases` or a kube_scheduler in the target file"
    EXTENDER = "the target file names no extender to call"
    UPGRADE = "no second version was given; see `upgrade` in the target file"
    FAILING_ALLOCATE = "the Allocate call of this plugin needs neither the driver nor the API"
    RELEASE_RECORD = "in this protocol no write of the target's records a release"


def require(needed: Collection[Ability], present: Collection[Ability]) -> None:
    for ability in needed:
        if ability not in present:
            raise (CannotExpressError if ability is Ability.RELEASE_RECORD else CannotStageError)(ability.value)
