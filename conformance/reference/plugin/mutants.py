"""The reference's plugin with one named bug each."""

from pathlib import Path
from typing import Any

import pynvml as nvml

from conformance.reference.plugin.cards import Cards, Offer
from conformance.reference.plugin.delivery import Delivery
from conformance.reference.registry import Mutants

MUTANTS = Mutants()
mutant = MUTANTS.mutant


@mutant(
    "fails-one-replica",
    "failed-card-shares vgpu,mig,gpu=unusable-device",
    "idle-device-failure vgpu,mig=unusable-device",
)
class FailsOneReplica(Cards):
    """Marks one replica or slice of a failed card as unhealthy, and goes on offering the others."""

    def healthy(self, offer: Offer) -> bool:
        first = next(each for each in self.offers if each.card == offer.card)
        return offer != first or super().healthy(offer)


@mutant("forgets-failures", "health-across-kubelet-restart/failed-before vgpu,mig,gpu=unusable-device")
class ForgetsFailures(Cards):
    """Takes every card for healthy when it registers with a new kubelet."""

    def kubelet_restarted(self) -> None:
        self.failed = set()


@mutant("stops-watching-health", "health-across-kubelet-restart/failed-after vgpu,mig,gpu=unusable-device")
class StopsWatchingHealth(Cards):
    """Ends its health checks with the kubelet that they were started for."""

    deaf = False

    def kubelet_restarted(self) -> None:
        self.deaf = True

    def fail(self, card: str) -> None:
        if not self.deaf:
            super().fail(card)


@mutant("never-recovers", "device-recovery vgpu,mig,gpu=starved")
class NeverRecovers(Cards):
    """Keeps a card unhealthy until it is restarted."""

    def has_recovered(self, card: str) -> bool:
        return False


@mutant("dies-with-a-lost-card", "card-lost vgpu,mig,gpu=crashed")
class DiesWithALostCard(Cards):
    """Takes for granted that the driver answers about every card."""

    def fail(self, card: str) -> None:
        nvml.nvmlDeviceGetName(self.handles[card])
        super().fail(card)


@mutant("shows-every-device", "container-environment vgpu,mig,gpu=wrong-grant")
class ShowsEveryDevice(Delivery):
    """Lets a container see all the node's devices."""

    def visible(self, devices: list[str]) -> str:
        return "all"


@mutant("removes-cdi-file-at-stop", "container-restart-delivery vgpu,mig,gpu=starved")
class RemovesCdiFileAtStop(Delivery):
    """Delivers by CDI, with a hook that removes the file when the container stops, so that it cannot start again."""

    def __init__(self, *, cdi: bool) -> None:
        super().__init__(cdi=True)

    def edits(self, devices: list[str], file: Path) -> dict[str, Any]:
        hook = {"hookName": "poststop", "path": "/bin/rm", "args": ["rm", "-f", str(file)]}
        return {**super().edits(devices, file), "hooks": [hook]}
