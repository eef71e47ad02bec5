"""What every shape answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Generic, TypeVar

from conformance.devices.sets import go_together, legal_sets
from conformance.model.grant import Grant, Part
from conformance.model.hardware import Device, Hardware
from conformance.model.share import Share

S = TypeVar("S", bound=Share)
WIDE = (2**31 - 1, 2**31, 2**32, 2**32 + 1)
"""The API server takes none near 64 bits, as it counts in thousandths."""


class Shape(ABC, Generic[S]):
    """What a request may be charged on one node's hardware, and which requests are worth making there."""

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware

    @abstractmethod
    def parts_on(self, share: S, device: Device, *, must: bool) -> list[Part]:
        """What one of the share's `count` parts can be on an empty device."""

    def layouts(self, share: S, *, must: bool) -> Iterator[Grant] | None:
        """Every legal grant on an empty node, or None where any devices may go together."""
        if not self.hardware.has("sets"):
            return None
        sets = legal_sets(share.count, self.hardware, must=must)
        return (grant for each in sets for grant in product(*(self.parts_on(share, d, must=must) for d in each)))

    @abstractmethod
    def of_its_size(self, share: S, grant: Grant, memory_unit: int) -> bool:
        """Whether the grant is as much as was asked, wherever it lies."""

    def is_legal(self, share: S, grant: Grant) -> bool:
        """Whether a grant of the share's size has a legal layout, whatever else is on its devices."""
        return len({part.device for part in grant}) == len(grant) and go_together(grant, self.hardware)

    def disputed(self, share: S, together: Sequence[Part], there: Sequence[Part]) -> bool:
        """Whether an honest scheduler might refuse to add to what is `there` on one device, although it fits."""
        return False

    def says_size(self, part: Part) -> bool:
        """Whether a part shows what it takes, to someone who does not know what was asked."""
        return bool(part.memory or part.units or part.profile)

    @abstractmethod
    def amount(self, share: S) -> int:
        """What a queue is charged."""

    def capacity(self, device: Device) -> int:
        """All of a device, in the measure of `amount`."""
        return self.hardware.units

    @abstractmethod
    def measure(self, amounts: Sequence[int]) -> Share:
        """A share in which these amounts can be counted."""

    @abstractmethod
    def units(self, default: Share | None = None) -> list[Share]:
        """Ordinary shares, best first: a case that names none gets the first that its dialect has.

        `default` is what the target gives a container that names no size.
        """

    @abstractmethod
    def largest_first(self, used: Sequence[Part], profiles: Sequence[str]) -> Iterator[Share]:
        """What the refill probe may ask for the rest of a node. The last is the smallest share that there is."""

    def across_devices(self, used: Sequence[Part]) -> Share | None:
        """A share that fits what is free on the node's devices together, and on no one device."""
        return None

    def everyday(self) -> list[Share]:
        """What a scenario's pods ask for, besides the unit."""
        return []

    def singles(self) -> list[Share]:
        """One of each thing that a pod counts, where these are not the everyday shares."""
        return []

    @abstractmethod
    def odd_quantities(self) -> dict[str, list[Share]]:
        """Requests at the edges of their type and of the device, by their sort."""

    @abstractmethod
    def made_of(self, numbers: Sequence[int]) -> Iterator[Share]:
        """Every share that can be made of the numbers in a container's limits, the plainest first."""
