"""Bugs in which device a container gets, and in the record of it."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from conformance.model.hardware import Hardware
from conformance.reference import neuron, records
from conformance.reference.allocator import Allocator
from conformance.reference.asks import Ask
from conformance.reference.extender import Extender
from conformance.reference.kube import Obj, TryAgainError, annotations, pod_path, wait_for
from conformance.reference.ledger import Ledger, NoRoomError
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record


@mutant("rewrites-record-after-bind", "bound-pod-stability/record neuron=broken-promise")
class RewritesRecordAfterBind(Extender):
    """It writes its record again after the bind, over the plugin's note that the devices were handed over."""

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        def rewrite() -> None:
            wait_for(lambda: "startTime" in self.api.get(pod_path(pod))["status"], "the kubelet")
            self.api.annotate(pod_path(pod), self.rewritten(notes))

        super().commit(pod, node, notes)
        threading.Thread(target=rewrite, daemon=True).start()

    def rewritten(self, notes: dict[str, str]) -> dict[str, str]:
        return notes


@mutant("crosses-off-record", "bound-pod-stability/record vgpu,mig=broken-promise")
class CrossesOffRecord(RewritesRecordAfterBind):
    """Its record is also its list of devices to hand over, so it crosses them off once the pod has them."""

    def rewritten(self, notes: dict[str, str]) -> dict[str, str]:
        return {records.RECORD: records.encode([])}


@mutant("chooses-afresh-on-filter", "bound-pod-stability/repeated-call neuron,vgpu,mig,gpu=broken-promise")
class ChoosesAfreshOnFilter(Extender):
    """Each filter call records a new choice, without a look at whether the pod is already bound."""

    def filter(self, call: Obj) -> Obj:
        answer = super().filter(call)
        pod, nodes, holders = call["Pod"], self.ledger.nodes(), self.ledger.holders()
        for node in sorted(answer["NodeNames"], key=lambda name: len(self.ledger.on(name, holders)))[:1]:
            with suppress(NoRoomError):
                record = self.place(pod, node, nodes, holders)
                self.api.annotate(pod_path(pod), self.notes(pod, record, self.ledger.hardware(nodes[node])))
        return answer


@mutant("one-choice-for-all-pods", "unlike-pods-together neuron,vgpu=wrong-grant mig=rejected|wrong-grant")
class OneChoiceForAllPods(Extender):
    """It keeps the request of the last filter call in one variable, and the next bind takes it from there."""

    def filter(self, call: Obj) -> Obj:
        self.last = call["Pod"]
        return super().filter(call)

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        return super().place(self.last, name, nodes, holders)


@mutant(
    "separate-books-for-cores",
    "cores-against-devices/core-first neuron=overcommit",
    "cores-against-devices/device-first neuron=overcommit",
    "slices-overlap mig=no-answer",
)
class SeparateBooks(Extender):
    """It counts each resource name alone, although several name the same silicon."""

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        alike = [other for other in holders if self.reader.asks(other)[0].resource == self.reader.asks(pod)[0].resource]
        return super().place(pod, name, nodes, alike)


@mutant("ignores-adjacency", "neuron-adjacency neuron=illegal-layout")
class IgnoresAdjacency(Allocator):
    """It takes any free Neuron devices."""

    def core_ranges(self, ask: Ask, hardware: Hardware) -> Iterable[Sequence[int]]:
        yield from super().core_ranges(ask, hardware)
        for devices in combinations(range(len(hardware.devices)), ask.count):
            yield [index * hardware.units + core for index in devices for core in range(hardware.units)]


@mutant(
    "takes-torus-for-ring", "neuron-aligned-sets neuron=illegal-layout", "neuron-illegal-count neuron=illegal-layout"
)
class TakesTorusForRing(Ledger):
    """It gives any run of neighbours, also where sets must be aligned."""

    def hardware(self, node: Obj) -> Hardware:
        return replace(super().hardware(node), groups=())


@mutant("never-reaches-last-core", "neuron-whole-node neuron=starved")
class NeverReachesLastCore(Allocator):
    """Its search for neighbours stops one short of the end."""

    def core_ranges(self, ask: Ask, hardware: Hardware) -> Iterable[Sequence[int]]:
        return list(super().core_ranges(ask, hardware))[:-1]


@mutant("replaces-annotations", "foreign-annotations neuron,vgpu,mig,gpu=disturbed")
class ReplacesAnnotations(Extender):
    """It writes a pod's annotations as a whole."""

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        self.api.annotate(pod_path(pod), dict.fromkeys(annotations(pod).keys() - {records.ORDER}))
        super().commit(pod, node, notes)


@mutant("trips-on-one-pod", "garbled-pod neuron,vgpu,mig,gpu=starved")
class TripsOnOnePod(Ledger):
    """It reads the annotations of every pod that has them, and fails the whole call at the first that is nonsense."""

    def pods(self) -> list[Obj]:
        pods = super().pods()
        for notes in map(annotations, pods):
            try:
                records.decode(notes.get(records.RECORD, records.encode([])))
                list(map(int, notes.get(neuron.IDS, "0").split(",")))
            except ValueError as error:
                raise TryAgainError(str(error)) from error
        return pods
