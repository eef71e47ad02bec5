"""Chooses devices. Nothing here talks to a cluster."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, groupby, islice

from conformance.model.hardware import Device, Hardware, Profile
from conformance.reference.asks import GPU, NEURON, NEURON_CORE, Ask, Cards, mig_resource
from conformance.reference.records import Record, Use

_TRIES = 4
_MEDIA = -1
"""A card has one set of media engines, which is booked as one more unit."""


@dataclass(frozen=True)
class Load:
    """What is taken of one device."""

    units: frozenset[int] = frozenset()
    memory: int = 0
    compute: int = 0
    sharers: int = 0

    @staticmethod
    def of(use: Use) -> "Load":
        media = [_MEDIA] if use.profile.endswith("+me") else []
        return Load(frozenset([*use.units, *media]), use.memory, use.compute, 1)

    def plus(self, other: "Load") -> "Load":
        sums = (self.memory + other.memory, self.compute + other.compute, self.sharers + other.sharers)
        return Load(self.units | other.units, *sums)

    def or_else(self, other: "Load") -> "Load":
        """Enough for either of two loads that never coincide."""
        peaks = (max(self.memory, other.memory), max(self.compute, other.compute), max(self.sharers, other.sharers))
        return Load(self.units | other.units, *peaks)


Loads = Mapping[str, Load]


def with_uses(loads: Loads, uses: Iterable[Use]) -> Loads:
    more = dict(loads)
    for use in uses:
        more[use.device] = more.get(use.device, Load()).plus(Load.of(use))
    return more


def peak(asks: Sequence[Ask], record: Record) -> Loads:
    """The most that a pod uses of each device at any one time."""
    lasting: Loads = {}
    most: dict[str, Load] = {}
    for ask, uses in zip(asks, record, strict=False):
        now = with_uses(lasting, uses)
        most |= {device: load.or_else(most.get(device, Load())) for device, load in now.items()}
        lasting = lasting if ask.transient else now
    return most


class Allocator:
    def choose(self, asks: Sequence[Ask], hardware: Hardware, loads: Loads) -> Record | None:
        """Backtracks a little, since the first place for one container may be the only place for the next."""
        if not asks:
            return []
        candidates = self.candidates(asks[0], hardware, lambda use: self.available([use], hardware, loads))
        for uses in islice((uses for uses in candidates if self.available(uses, hardware, loads)), _TRIES):
            rest = self.choose(asks[1:], hardware, self.after(asks[0], uses, loads))
            if rest is not None:
                return [uses, *rest]
        return None

    def after(self, ask: Ask, uses: list[Use], loads: Loads) -> Loads:
        return loads if ask.transient else with_uses(loads, uses)

    def available(self, uses: list[Use], hardware: Hardware, loads: Loads) -> bool:
        for use in uses:
            device, load = hardware.device(use.device), loads.get(use.device, Load())
            if not (device and self.usable(device) and self.fits(Load.of(use), load, _sized_as(device, hardware))):
                return False
            loads = with_uses(loads, [use])
        return True

    def usable(self, device: Device) -> bool:
        return device.healthy

    def fits(self, more: Load, load: Load, hardware: Hardware) -> bool:
        if hardware.units:
            return not more.units & load.units
        total = load.plus(more)
        return total.memory <= hardware.memory and total.compute <= 100 and total.sharers <= hardware.split

    def candidates(self, ask: Ask, hardware: Hardware, free: Callable[[Use], bool] = bool) -> Iterator[list[Use]]:
        """Legal answers. Sets of cards and slices are too many to try, so they are made only of `free` ones."""
        if hardware.family == "neuron" and ask.resource in (NEURON, NEURON_CORE):
            # A device is booked as its cores, so that the two views of the silicon cannot disagree.
            each = hardware.units
            for cores in self.core_ranges(ask, hardware):
                by_device = groupby(cores, lambda core: core // each)
                yield [Use(f"neuron{index}", tuple(core % each for core in own)) for index, own in by_device]
        elif hardware.family == "vgpu" and ask.resource == GPU:
            for cards in self.card_groups(ask.cards, hardware):
                uses = (Use(card.id, (), self.memory(ask, _sized_as(card, hardware)), ask.compute) for card in cards)
                yield from _sets(filter(free, uses), ask.count)
        elif hardware.has("counts") and ask.resource == GPU:
            yield from _sets(filter(free, (Use(card.id) for card in hardware.devices)), ask.count)
        for profile in hardware.profiles:
            if ask.resource == mig_resource(profile.name):
                places = [(card.id, start) for card in hardware.devices for start in self.starts(profile, hardware)]
                slices = [Use(card, tuple(range(at, at + profile.size)), profile=profile.name) for card, at in places]
                slices = list(filter(free, slices))
                if profile.media:
                    slices = [next(on_card) for _, on_card in groupby(slices, lambda use: use.device)]
                yield from _sets(slices, ask.count)

    def card_groups(self, wanted: Cards, hardware: Hardware) -> list[list[Device]]:
        """The cards of one container all come from one of these."""
        cards = [card for card in hardware.devices if self.suits(wanted, card.id, hardware.model_of(card.id))]
        if not wanted.same_numa:
            return [cards]
        return [[card for card in cards if card.numa == numa] for numa in sorted({card.numa for card in cards})]

    def suits(self, wanted: Cards, card: str, model: str) -> bool:
        allowed = model in (wanted.models or [model]) and card in (wanted.ids or [card])
        return allowed and model not in wanted.barred_models and card not in wanted.barred_ids

    def core_ranges(self, ask: Ask, hardware: Hardware) -> Iterable[Sequence[int]]:
        """Cores are always neighbours. On a torus, a set of devices also starts at a multiple of its size."""
        size, step = ask.count, 1
        if ask.resource == NEURON:
            if hardware.groups and ask.count not in hardware.groups:
                return ()
            size = ask.count * hardware.units
            step = size if hardware.groups else hardware.units
        total = len(hardware.devices) * hardware.units
        return [range(first, first + size) for first in range(0, total - size + 1, step)]

    def memory(self, ask: Ask, hardware: Hardware) -> int:
        """A container without a limit can use the whole card, so that is what it is charged."""
        return ask.memory or hardware.memory * (ask.percent or 100) // 100

    def starts(self, profile: Profile, hardware: Hardware) -> Sequence[int]:
        return profile.starts


def _sized_as(card: Device, hardware: Hardware) -> Hardware:
    return replace(hardware, memory=card.memory) if card.memory else hardware


def _sets(uses: Iterable[Use], count: int) -> Iterator[list[Use]]:
    uses = list(uses)
    return map(list, combinations(uses, count)) if count <= len(uses) else iter(())
