"""Bugs with pods of more than one container or device."""

from dataclasses import replace
from itertools import accumulate

from conformance.reference.allocator import Allocator, Loads
from conformance.reference.asks import Ask, Reader
from conformance.reference.kube import Obj
from conformance.reference.ledger import Ledger
from conformance.reference.mutants.memory import Trusting
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record, Use


@mutant(
    "reads-first-container",
    "plain-containers/before vgpu,mig=starved neuron,gpu=rejected",
    "plain-containers/between vgpu,mig=rejected",
)
class ReadsFirstContainer(Reader):
    """It looks at a pod's first container alone."""

    def containers(self, pod: Obj) -> list[Obj]:
        return [*pod["spec"].get("initContainers", ()), pod["spec"]["containers"][0]]


@mutant(
    "pairs-record-by-position",
    "plain-init-container vgpu=overcommit neuron,mig,gpu=rejected",
    "plain-sidecar vgpu=overcommit neuron,mig,gpu=rejected",
    "plain-containers/after vgpu=overcommit neuron,mig,gpu=rejected",
    "sweep/plain-containers neuron,vgpu=overcommit mig=no-answer",
)
class PairsRecordByPosition(Trusting):
    """It expects an entry in the record for every container, and skips a record that has fewer."""

    def record(self, pod: Obj) -> Record:
        record = super().record(pod)
        return record if len(record) == len(self.reader.containers(pod)) else []


@mutant(
    "blind-to-siblings",
    "several-device-containers neuron=overcommit mig=rejected",
    "containers-add-up vgpu=overcommit neuron,mig,gpu=rejected",
    "sweep/device-containers neuron,vgpu=overcommit mig=rejected",
)
class BlindToSiblings(Allocator):
    """It places each container as if the pod had no other."""

    def after(self, ask: Ask, uses: list[Use], loads: Loads) -> Loads:
        return loads


@mutant("blind-to-siblings")
class NeverAddsUp(Trusting):
    pass


@mutant(
    "adds-init-containers",
    "device-init-container neuron,vgpu,gpu=starved",
    "sweep/init-containers neuron,vgpu=starved",
)
class AddsInitContainers(Reader):
    """It charges an init container on top of the containers that run after it."""

    def transient(self, container: Obj, pod: Obj) -> bool:
        return False


@mutant(
    "sidecar-as-init",
    "device-sidecar/charged neuron,vgpu,gpu=overcommit",
    "device-sidecar/too-large vgpu=overcommit neuron,gpu=rejected",
)
class SidecarAsInit(Reader):
    """It takes a native sidecar for an init container, which would have ended."""

    def transient(self, container: Obj, pod: Obj) -> bool:
        return container in pod["spec"].get("initContainers", ())


@mutant(
    "overlooks-sidecars", "device-sidecar/charged mig=rejected", "sweep/sidecars neuron=wrong-grant vgpu,mig=rejected"
)
class OverlooksSidecars(Reader):
    """It does not look among a pod's init containers, where the native sidecars are."""

    def containers(self, pod: Obj) -> list[Obj]:
        return list(pod["spec"]["containers"])


@mutant("books-first-device", "several-devices neuron,vgpu,gpu=overcommit mig=rejected")
class BooksFirstDevice(Ledger):
    """It reads one device for each container from a record."""

    def record(self, pod: Obj) -> Record:
        return [uses[:1] for uses in super().record(pod)]


@mutant("books-first-container", "several-device-containers vgpu,gpu=overcommit")
class BooksFirstContainer(Ledger):
    """It reads one container's devices from a record."""

    def record(self, pod: Obj) -> Record:
        return super().record(pod)[:1]


@mutant("compute-carries-over", "sweep/unlike-containers vgpu=starved")
class ComputeCarriesOver(Reader):
    """A container with no limit on compute has that of the one before it."""

    def asks(self, pod: Obj) -> list[Ask]:
        return list(accumulate(super().asks(pod), lambda last, ask: replace(ask, compute=ask.compute or last.compute)))


@mutant("sidecars-after-inits", "sweep/sidecars-among-inits vgpu=rejected|wrong-grant")
class SidecarsAfterInits(Reader):
    """It takes native sidecars to start after all the init containers, whatever their place."""

    def containers(self, pod: Obj) -> list[Obj]:
        return sorted(super().containers(pod), key=lambda container: not self.transient(container, pod))


@mutant("inits-sized-as-main", "sweep/unlike-init-containers vgpu=wrong-grant")
class InitsSizedAsMain(Reader):
    """It gives each init container the memory of the main one, whose share it is to use first."""

    def asks(self, pod: Obj) -> list[Ask]:
        asks = super().asks(pod)
        return [replace(ask, memory=asks[-1].memory) if ask.transient else ask for ask in asks]
