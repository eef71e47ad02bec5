"""The ways in which scenarios differ. A new feature of the lab arrives with its dimension."""

from collections.abc import Sequence

from conformance.scenarios.dimensions.age import Idling, Repetition
from conformance.scenarios.dimensions.base import Dimension
from conformance.scenarios.dimensions.batch import Gangs, Priorities, QueueTrees
from conformance.scenarios.dimensions.delays import Delays
from conformance.scenarios.dimensions.endings import Endings
from conformance.scenarios.dimensions.faults import Faults, Writes
from conformance.scenarios.dimensions.names import Names
from conformance.scenarios.dimensions.nodes import Arrivals, Nodes
from conformance.scenarios.dimensions.plugins import Plugins
from conformance.scenarios.dimensions.quantities import Quantities
from conformance.scenarios.dimensions.quotas import Quotas
from conformance.scenarios.dimensions.selection import Selections
from conformance.scenarios.dimensions.shapes import Shapes
from conformance.scenarios.dimensions.surroundings import Surroundings
from conformance.scenarios.steps import Step

_ALL = (
    Nodes,
    Quotas,
    Idling,
    Faults,
    Plugins,
    Writes,
    Delays,
    Repetition,
    Endings,
    QueueTrees,
    Gangs,
    Priorities,
    Arrivals,
    Surroundings,
    Shapes,
    Quantities,
    Selections,
    Names,
)
DIMENSIONS: dict[str, Dimension] = {dimension.name: dimension() for dimension in _ALL}
"""In the order in which they shrink a step: what happens to a pod, then its shape, then its values."""


def traits_of(steps: Sequence[Step]) -> frozenset[str]:
    single = (trait for step in steps for each in DIMENSIONS.values() for trait in each.traits(step))
    return frozenset([*single, *(trait for each in DIMENSIONS.values() for trait in each.joint_traits(steps))])
