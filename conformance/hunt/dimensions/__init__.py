"""The ways in which scenarios differ. A new feature of the lab arrives with its dimension."""

from collections.abc import Sequence

from conformance.hunt.dimensions.age import Idling, Repetition
from conformance.hunt.dimensions.base import Dimension
from conformance.hunt.dimensions.batch import Gangs, Priorities, QueueTrees
from conformance.hunt.dimensions.delays import Delays
from conformance.hunt.dimensions.endings import Endings
from conformance.hunt.dimensions.faults import Faults, Writes
from conformance.hunt.dimensions.names import Names
from conformance.hunt.dimensions.nodes import Arrivals, Nodes
from conformance.hunt.dimensions.plugins import Plugins
from conformance.hunt.dimensions.quantities import Quantities
from conformance.hunt.dimensions.quotas import Quotas
from conformance.hunt.dimensions.selection import Selections
from conformance.hunt.dimensions.shapes import Shapes
from conformance.hunt.dimensions.surroundings import Surroundings
from conformance.hunt.steps import Step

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
