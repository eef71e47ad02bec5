"""report.json, and everything that is derived from it."""

# The sentences for the acts of faults come with their classes.
import conformance.faults.points  # noqa: F401
