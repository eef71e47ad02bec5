"""The list of the scheduler's mutants."""

from conformance.reference.registry import Mutants

MUTANTS = Mutants()
mutant = MUTANTS.mutant
