"""Bugs in which cards a pod accepts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from conformance.model.hardware import Device, Hardware
from conformance.reference.allocator import Allocator
from conformance.reference.asks import Ask, Cards, Reader
from conformance.reference.batch.scheduling import Batch
from conformance.reference.extender import Extender
from conformance.reference.kube import Obj, uid
from conformance.reference.ledger import Ledger, NoRoomError
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record

_MISPLACED = "vgpu=wrong-grant|placed-without-room"


@mutant("prefers-selected-cards", f"selected-model/allowed {_MISPLACED}", f"unsuited-pod {_MISPLACED}")
class PrefersSelectedCards(Allocator):
    """It takes a selection for a preference, and falls back on any card."""

    def card_groups(self, wanted: Cards, hardware: Hardware) -> list[list[Device]]:
        return [*super().card_groups(wanted, hardware), list(hardware.devices)]


@mutant("ignores-barred-cards", f"selected-model/barred {_MISPLACED}", f"selected-cards/barred {_MISPLACED}")
class IgnoresBarredCards(Reader):
    """It reads what a pod allows, and not what it bars."""

    def cards(self, pod: Obj) -> Cards:
        return replace(super().cards(pod), barred_models=(), barred_ids=())


@mutant("reads-first-selected", "selected-cards/allowed vgpu=starved", "selected-model/several vgpu=starved")
class ReadsFirstSelected(Reader):
    """It reads only the first entry of a list of allowed cards or models."""

    def cards(self, pod: Obj) -> Cards:
        cards = super().cards(pod)
        return replace(cards, models=cards.models[:1], ids=cards.ids[:1])


@mutant("one-model-a-node", "selected-model/allowed vgpu=wrong-grant|starved")
class OneModelANode(Allocator):
    """It takes all the cards of a node to be of the first one's model."""

    def card_groups(self, wanted: Cards, hardware: Hardware) -> list[list[Device]]:
        alike = tuple(replace(card, model=hardware.devices[0].model) for card in hardware.devices)
        return super().card_groups(wanted, replace(hardware, devices=alike))


@mutant("crosses-numa-nodes", f"same-numa-node {_MISPLACED}")
class CrossesNumaNodes(Allocator):
    """It gives a container cards of two NUMA nodes when no one node has enough."""

    def card_groups(self, wanted: Cards, hardware: Hardware) -> list[list[Device]]:
        return [
            *super().card_groups(wanted, hardware),
            *super().card_groups(replace(wanted, same_numa=False), hardware),
        ]


@mutant("selects-for-first-container", f"selection-kept/containers {_MISPLACED}")
class SelectsForFirstContainer(Reader):
    """It holds only a pod's first container to the selection."""

    def asks(self, pod: Obj) -> list[Ask]:
        return [replace(ask, cards=Cards()) if place else ask for place, ask in enumerate(super().asks(pod))]


@mutant("selects-for-main-containers", f"selection-kept/init-container {_MISPLACED}")
class SelectsForMainContainers(Reader):
    """It does not hold an init container to the selection."""

    def asks(self, pod: Obj) -> list[Ask]:
        return [replace(ask, cards=Cards()) if ask.transient else ask for ask in super().asks(pod)]


def _unselective(pod: Obj) -> Obj:
    return {**pod, "metadata": {**pod["metadata"], "annotations": {}}}


@mutant("retries-without-selection", f"selection-kept/retry {_MISPLACED}")
class RetriesWithoutSelection(Extender):
    """After a failed bind it places the pod again by its shares alone."""

    @cached_property
    def tries(self) -> Counter[str]:
        return Counter()

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        self.tries[uid(pod)] += 1
        super().commit(pod, node, notes)

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        return super().place(_unselective(pod) if self.tries[uid(pod)] else pod, name, nodes, holders)


@mutant("forgets-selection", f"selection-kept/restart {_MISPLACED}")
class ForgetsSelection(Extender):
    """It notes a selection when the pod is created, and so has none for a pod that is older than its own start."""

    def __init__(self, ledger: Ledger, allocator: Allocator, batch: Batch) -> None:
        super().__init__(ledger, allocator, batch)
        self.older = set(map(uid, ledger.pods()))

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        return super().place(_unselective(pod) if uid(pod) in self.older else pod, name, nodes, holders)


@mutant("queues-behind-unsuited", "unsuited-pod vgpu=starved")
class QueuesBehindUnsuited(Extender):
    """It places nobody while a pod waits that no card suits."""

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        hardware = self.ledger.hardware(nodes[name])
        for other in self.ledger.pods():
            if not any(self.allocator.card_groups(self.reader.cards(other), hardware)):
                raise NoRoomError("an earlier pod is still waiting")
        return super().place(pod, name, nodes, holders)


@mutant("allowed-list-wins", f"sweep/selections {_MISPLACED}")
class AllowedListWins(Reader):
    """Once a pod lists the cards that it allows, it does not read those that the pod bars."""

    def cards(self, pod: Obj) -> Cards:
        cards = super().cards(pod)
        return replace(cards, barred_ids=()) if cards.ids else cards
