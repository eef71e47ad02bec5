"""What can be done to a target, as its file and the back end tell before a cluster starts."""

from collections.abc import Set

from conformance.dialects.api import Dialect
from conformance.model.abilities import Ability
from conformance.model.hardware import Family
from conformance.targets.choice import installation_type
from conformance.targets.spec.target import Target


def abilities_of(target: Target, family: Family, backend: Set[Ability]) -> set[Ability]:
    """Those of the back end, of the installation, of the dialect and of the node software."""
    installed = installation_type(target, backend).abilities(target)
    dialect, plugin, has_processes = target.dialect(family), target.real_plugin(family), Ability.KILL in installed
    further = {
        Ability.UNINSTALL: has_processes or dialect.ships_node_side,
        Ability.API_CALLS: has_processes or plugin,
        Ability.BINDS: target.file.scheduler_name,
        Ability.UPGRADE: target.upgrade,
        Ability.FAILING_ALLOCATE: plugin is None or plugin.allocate_needs != "nothing",
        Ability.RELEASE_RECORD: dialect.records_release is not Dialect.records_release,
    }
    return {*backend, *installed, *(ability for ability, present in further.items() if present)}
