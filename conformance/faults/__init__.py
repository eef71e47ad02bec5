"""A class for each fault. The lab's methods, the scenarios, the live shell, the reproducers and the docs read them."""

from conformance.faults import devices, garbling, nodes, target, writes
from conformance.faults.injector import FAULTS, Group

__all__ = ["FAULTS", "devices", "garbling", "names", "nodes", "target", "writes"]


def names(*groups: Group) -> tuple[str, ...]:
    """What the steps of a scenario call the faults of these groups."""
    return tuple(name for group in groups for name, fault in FAULTS.items() if fault.group == group)
