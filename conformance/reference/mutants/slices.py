"""Bugs in making and destroying MIG slices."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from conformance.model.hardware import Hardware, Profile
from conformance.reference.agent import Agent, Place, place_of
from conformance.reference.allocator import Allocator
from conformance.reference.kube import Obj, TryAgainError
from conformance.reference.ledger import Ledger
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record, decode


@mutant("teardown-not-idempotent", "slice-deletion-race/forced mig=slice-lost")
class TeardownNotIdempotent(Agent):
    """Each pass of a teardown removes one slice of the profile, so a retry takes a neighbour's."""

    def release(self, key: str, receipt: str, wanted: Collection[Place]) -> None:
        for place in [place_of(use) for uses in decode(receipt) for use in uses]:
            alike = [other for other in self.slices() if other[1] == place[1]]
            self.tear_down(place if place in alike or not alike else alike[-1])
        self.api.annotate(self.path, {key: None})


@mutant("destroys-newest-slice", "slice-deletion-race/queued mig=slice-lost")
class DestroysNewestSlice(Agent):
    """It takes the slices of one profile to be alike, and destroys the one that it made last."""

    def release(self, key: str, receipt: str, wanted: Collection[Place]) -> None:
        for newest in list(self.slices())[-1:]:
            self.tear_down(newest)
        self.api.annotate(self.path, {key: None})


@mutant("never-destroys-slices", "mig-repartition mig=starved")
class NeverDestroysSlices(Agent):
    """It leaves a slice in place for the next pod, which may need another shape."""

    def tear_down(self, place: Place) -> None:
        return


@mutant(
    "never-reaches-last-slice",
    "mig-every-profile/a100 mig=starved",
    "mig-every-profile/h100 mig=starved",
    "mig-every-profile/a30 mig=starved",
    "mig-mixes mig=starved",
)
class NeverReachesLastSlice(Allocator):
    """It wants a slice to end before the card does."""

    def starts(self, profile: Profile, hardware: Hardware) -> Sequence[int]:
        return [start for start in profile.starts if start + profile.size < hardware.units]


@mutant("destroys-twin-slice", "sweep/neighbours mig=slice-lost")
class DestroysTwinSlice(Agent):
    """It looks a slice up by its profile and its start alone, so the like one on another card can go in its place."""

    def tear_down(self, place: Place) -> None:
        super().tear_down(next((each for each in self.slices() if each[1:] == place[1:]), place))


@mutant("forgets-media-engines", "mig-media-engines mig=starved")
class ForgetsMediaEngines(Ledger):
    """It reads only the memory slices from a record, so a running pod's media engines look free."""

    def record(self, pod: Obj) -> Record:
        return [[replace(use, profile=use.profile.removesuffix("+me")) for use in uses] for uses in super().record(pod)]


@mutant("takes-failed-list-for-empty", "sweep/refused-reads mig=slice-lost")
class TakesFailedListForEmpty(Agent):
    """When it cannot list the pods it goes on as if there were none, and destroys every slice."""

    def orders(self) -> dict[str, str]:
        with suppress(TryAgainError):
            return super().orders()
        return {}
