"""The reference with one named bug each. A mutant shows that a case can fail, and for the stated reason."""

from conformance.reference.mutants import arithmetic, inventory, layout, progress, release, restart, shape, slices
from conformance.reference.mutants.registry import MUTANTS

__all__ = ["MUTANTS", "arithmetic", "inventory", "layout", "progress", "release", "restart", "shape", "slices"]
