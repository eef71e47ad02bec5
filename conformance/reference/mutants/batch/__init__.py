"""Bugs in gangs, preemption and queues: at least one for each rule."""

from conformance.reference.mutants.batch import gangs, preemption, queues  # noqa: F401 - it registers their mutants
