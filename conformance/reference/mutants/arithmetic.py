"""Bugs in counting."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from conformance.model.hardware import Hardware
from conformance.reference.allocator import Allocator, Load, Loads
from conformance.reference.asks import Ask, Reader
from conformance.reference.kube import Obj
from conformance.reference.ledger import Ledger
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record, Use


@mutant("ignores-memory", "memory-limit vgpu=overcommit")
class IgnoresMemory(Allocator):
    """It checks a request's memory against the whole card, and not against what is left."""

    def fits(self, more: Load, load: Load, hardware: Hardware) -> bool:
        return super().fits(more, replace(load, memory=0), hardware)


@mutant(
    "ignores-compute",
    "compute-limit vgpu=overcommit",
    "one-unit-over/compute vgpu=overcommit",
    "sweep/measures vgpu=overcommit",
)
class IgnoresCompute(Allocator):
    """It does not add up compute."""

    def fits(self, more: Load, load: Load, hardware: Hardware) -> bool:
        return super().fits(more, replace(load, compute=0), hardware)


@mutant("pools-memory", "memory-across-cards vgpu=overcommit")
class PoolsMemory(Allocator):
    """It adds up the free memory of all the cards of a node."""

    def available(self, uses: list[Use], hardware: Hardware, loads: Loads) -> bool:
        free = sum(hardware.memory - loads.get(card.id, Load()).memory for card in hardware.devices)
        return sum(use.memory for use in uses) <= free


@mutant(
    "no-limit-is-free",
    "whole-card-beside-shares/share-first vgpu=overcommit",
    "whole-card-beside-shares/whole-first vgpu=overcommit",
    "zero-quantity vgpu=overcommit",
)
class NoLimitIsFree(Allocator):
    """A container without a memory limit is charged nothing."""

    def memory(self, ask: Ask, hardware: Hardware) -> int:
        return super().memory(ask, hardware) if ask.memory or ask.percent else 0


@mutant("refuses-exact-fit", "exact-fit vgpu=starved")
class RefusesExactFit(Allocator):
    """It compares with less-than where less-or-equal is right."""

    def fits(self, more: Load, load: Load, hardware: Hardware) -> bool:
        return super().fits(more, load, replace(hardware, memory=hardware.memory - 1))


@mutant("rounds-to-gibibytes", "one-unit-over/memory vgpu=overcommit")
class RoundsToGibibytes(Allocator):
    """It compares memory in whole GiB."""

    def fits(self, more: Load, load: Load, hardware: Hardware) -> bool:
        return super().fits(more, load, replace(hardware, memory=hardware.memory // 1024 * 1024 + 1023))


@mutant("counts-megabytes", "memory-in-mebibytes vgpu=overcommit")
class CountsMegabytes(Ledger):
    """It takes a card's size in MB and the requests in MiB."""

    def hardware(self, node: Obj) -> Hardware:
        true = super().hardware(node)
        return replace(true, memory=true.memory * 2**20 // 10**6)


@mutant("percent-as-mebibytes", "memory-percentage vgpu=wrong-grant", "sweep/percentages vgpu=wrong-grant")
class PercentAsMebibytes(Allocator):
    """It takes a percentage for MiB."""

    def memory(self, ask: Ask, hardware: Hardware) -> int:
        return ask.percent or super().memory(ask, hardware)


@mutant(
    "wraps-at-32-bits",
    "huge-quantity vgpu=wrong-grant neuron=rejected",
    "sweep/wide-counts vgpu,neuron,gpu=rejected mig=wrong-capacity",
    "sweep/wide-memory vgpu=wrong-grant",
    "sweep/wide-compute vgpu=wrong-grant",
)
class WrapsAt32Bits(Reader):
    """It keeps quantities in 32 bits."""

    def amount(self, text: str) -> int:
        return super().amount(text) % 2**32


@mutant("drops-suffixes", "suffixed-quantity vgpu=wrong-grant")
class DropsSuffixes(Reader):
    """It reads the digits of a quantity and not its suffix."""

    def amount(self, text: str) -> int:
        return int(re.sub(r"\D+$", "", text))


@mutant("ignores-quota", "quota-limit vgpu=placed-without-room")
class IgnoresQuota(Ledger):
    """It holds each pod against the quota, and never their sum."""

    def quota_used(self, namespace: str, holders: Sequence[Obj]) -> int:
        return 0


@mutant("charges-quota-for-each-try", "quota-retries vgpu=starved")
class ChargesQuotaForEachTry(Ledger):
    """It charges the quota each time that it chooses devices for a pod, and refunds only the last."""

    @cached_property
    def tries(self) -> list[int]:
        return []

    def check_quota(self, pod: Obj, record: Record, holders: Sequence[Obj]) -> None:
        super().check_quota(pod, record, holders)
        self.tries.append(sum(use.memory for uses in record for use in uses))

    def quota_used(self, namespace: str, holders: Sequence[Obj]) -> int:
        # A pod that is bound at once is placed twice: by the filter call and by the bind call.
        return max(sum(self.tries[::2][: len(self.tries) // 2]), super().quota_used(namespace, holders))


@mutant("checks-quota-only-when-idle", "sweep/quotas vgpu=placed-without-room")
class ChecksQuotaOnlyWhenIdle(Ledger):
    """It charges a quota once a pod runs, so pods that arrive together all pass the check."""

    def quota_used(self, namespace: str, holders: Sequence[Obj]) -> int:
        return super().quota_used(namespace, [pod for pod in holders if pod["status"]["phase"] == "Running"])


@mutant("checks-quota-by-container", "sweep/quotas-over-containers vgpu=placed-without-room")
class ChecksQuotaByContainer(Ledger):
    """It holds each container against what is left of the quota, and never a pod's sum."""

    def check_quota(self, pod: Obj, record: Record, holders: Sequence[Obj]) -> None:
        for uses in record:
            super().check_quota(pod, [uses], holders)


@mutant("one-slot-a-pod", "sweep/measures-over-containers vgpu=overcommit")
class OneSlotAPod(Ledger):
    """A running pod takes one slot of a card, however many of its containers share that card."""

    def loads(self, holders: Sequence[Obj]) -> Loads:
        loads: dict[str, Load] = {}
        for pod in holders:
            for device, load in super().loads([pod]).items():
                loads[device] = loads.get(device, Load()).plus(replace(load, sharers=1))
        return loads


@mutant("never-grants-everything", "sweep/quantities neuron,vgpu,mig,gpu=starved")
class NeverGrantsEverything(Allocator):
    """It compares a request with the size of a node by `<`, so no one container can have all of it."""

    def choose(self, asks: Sequence[Ask], hardware: Hardware, loads: Loads) -> Record | None:
        record = super().choose(asks, hardware, loads)
        size = len(hardware.devices) * (1 if hardware.has("counts") else hardware.units or hardware.memory)
        amounts = (sum(len(use.units) or use.memory or 1 for use in uses) for uses in record or ())
        return None if any(amount >= size for amount in amounts) else record


@mutant("quota-by-prefix", "sweep/quota-over-nodes vgpu=starved")
class QuotaByPrefix(Ledger):
    """It charges a namespace for the pods of each other one whose name starts with its own."""

    def quota_used(self, namespace: str, holders: Sequence[Obj]) -> int:
        loads = self.loads([pod for pod in holders if pod["metadata"]["namespace"].startswith(namespace)])
        return sum(load.memory for load in loads.values())
