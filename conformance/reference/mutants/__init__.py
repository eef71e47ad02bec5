"""The reference with one named bug each. A mutant shows that a case can fail, and for the stated reason."""

from conformance.reference.mutants import (  # noqa: F401 - importing a module registers its mutants
    arithmetic,
    batch,
    caches,
    inventory,
    layout,
    progress,
    refusal,
    release,
    restart,
    selection,
    shape,
    slices,
    surroundings,
    timers,
)
from conformance.reference.mutants.registry import MUTANTS

__all__ = ["MUTANTS"]
