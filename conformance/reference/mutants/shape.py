"""Bugs with pods of more than one container or device."""

from conformance.reference.allocator import Allocator, Loads
from conformance.reference.asks import Ask, Reader
from conformance.reference.kube import Obj
from conformance.reference.ledger import Ledger
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record, Use


@mutant("reads-first-container", "plain-containers/before vgpu starved", "plain-containers/between vgpu rejected")
class ReadsFirstContainer(Reader):
    """It looks at a pod's first container alone."""

    def containers(self, pod: Obj) -> list[Obj]:
        return [*pod["spec"].get("initContainers", ()), pod["spec"]["containers"][0]]


@mutant(
    "pairs-record-by-position",
    "plain-init-container vgpu overcommit",
    "plain-sidecar vgpu overcommit",
    "plain-containers/after vgpu overcommit",
)
class PairsRecordByPosition(Ledger):
    """It expects an entry in the record for every container, and skips a record that has fewer."""

    def record(self, pod: Obj) -> Record:
        record = super().record(pod)
        return record if len(record) == len(self.reader.containers(pod)) else []


@mutant("blind-to-siblings", "several-device-containers neuron overcommit", "containers-add-up vgpu overcommit")
class BlindToSiblings(Allocator):
    """It places each container as if the pod had no other."""

    def after(self, ask: Ask, uses: list[Use], loads: Loads) -> Loads:
        return loads


@mutant("adds-init-containers", "device-init-container vgpu starved")
class AddsInitContainers(Reader):
    """It charges an init container on top of the containers that run after it."""

    def transient(self, container: Obj, pod: Obj) -> bool:
        return False


@mutant("sidecar-as-init", "device-sidecar/charged vgpu overcommit", "device-sidecar/too-large vgpu overcommit")
class SidecarAsInit(Reader):
    """It takes a native sidecar for an init container, which would have ended."""

    def transient(self, container: Obj, pod: Obj) -> bool:
        return container in pod["spec"].get("initContainers", ())


@mutant("books-first-device", "several-devices vgpu overcommit")
class BooksFirstDevice(Ledger):
    """It reads one device for each container from a record."""

    def record(self, pod: Obj) -> Record:
        return [uses[:1] for uses in super().record(pod)]
