"""Slices from a table of profiles, each of which may lie only at its own placements."""

from collections.abc import Iterator, Sequence

from conformance.devices.sets import go_together
from conformance.devices.shapes.base import WIDE, Shape
from conformance.model.grant import Grant, Part
from conformance.model.hardware import Device
from conformance.model.share import Mig, Share

_FEW_CARDS = 4


class Profiles(Shape[Mig]):
    def parts_on(self, share: Mig, device: Device, *, must: bool) -> list[Part]:
        profile = self.hardware.profile(share.profile)
        places = [tuple(range(start, start + profile.size)) for start in profile.starts] if profile else []
        return [Part(device.id, units=units, profile=share.profile) for units in places]

    def of_its_size(self, share: Mig, grant: Grant, memory_unit: int) -> bool:
        return len(grant) == share.count and all(part.profile == share.profile for part in grant)

    def is_legal(self, share: Mig, grant: Grant) -> bool:
        places = {part for card in self.hardware.devices for part in self.parts_on(share, card, must=False)}
        return len(set(grant)) == len(grant) and places.issuperset(grant) and go_together(grant, self.hardware)

    def disputed(self, share: Mig, together: Sequence[Part], there: Sequence[Part]) -> bool:
        computes = {profile.compute for part in together if (profile := self.hardware.profile(part.profile))}
        return any(computes.issuperset(each) for each in self.hardware.geometry.disputed)

    def amount(self, share: Mig) -> int:
        profile = self.hardware.profile(share.profile)
        return share.count * (profile.size if profile else self.hardware.units)

    def measure(self, amounts: Sequence[int]) -> Share:
        return Mig(self.hardware.profiles[0].name)

    def units(self, default: Share | None = None) -> list[Share]:
        profiles = self.hardware.profiles
        small = [each for each in reversed(profiles) if not each.media and each.compute == each.size <= 2]
        # Slices are made one after the other, and small ones would take minutes to fill many cards.
        large = profiles[-1:] if len(self.hardware.devices) > _FEW_CARDS else ()
        return [Mig(profile.name) for profile in [*large, *(small or profiles[:1])]]

    def largest_first(self, used: Sequence[Part], profiles: Sequence[str]) -> Iterator[Share]:
        """In the trial's own `profiles` alone, so that a bug in one profile fails one case."""
        known = [profile for profile in self.hardware.profiles if profile.name in profiles]
        return (Mig(profile.name) for profile in sorted(known, key=lambda profile: -profile.size))

    def everyday(self) -> list[Share]:
        return [Mig(profile.name) for profile in self.hardware.profiles if not profile.media]

    def odd_quantities(self) -> dict[str, list[Share]]:
        profiles, devices = self.hardware.profiles, len(self.hardware.devices)
        smallest, largest = profiles[0], profiles[-1]
        places = len(smallest.starts) * devices
        return {
            "zero": [Mig(smallest.name, count=0)],
            "small": [Mig(profile.name) for profile in profiles],
            "odd": [Mig(profile.name, count=count) for profile in profiles[:4] for count in (2, 3)],
            "all": [Mig(smallest.name, count=places), Mig(largest.name, count=devices)],
            "more": [Mig(smallest.name, count=places + 1), Mig(largest.name, count=devices + 1)],
            "wide": [Mig(smallest.name, count=value) for value in WIDE],
        }

    def made_of(self, numbers: Sequence[int]) -> Iterator[Share]:
        return (Mig(profile.name, count=count) for count in numbers for profile in self.hardware.profiles)
