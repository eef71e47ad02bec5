"""The calls that kube-scheduler makes. `filter` only advises; `bind` decides, one pod at a time."""

import logging
import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from conformance.model.hardware import Hardware
from conformance.reference import neuron, records
from conformance.reference.allocator import Allocator
from conformance.reference.batch.scheduling import Batch
from conformance.reference.kube import Obj, TryAgainError, annotations, ended, in_background, pod_path, uid, wait_for
from conformance.reference.ledger import Ledger, NoRoomError
from conformance.reference.records import Record


class Extender:
    def __init__(self, ledger: Ledger, allocator: Allocator, batch: Batch) -> None:
        self.ledger, self.allocator, self.api, self.reader = ledger, allocator, ledger.api, ledger.reader
        self.batch, self.lock = batch, threading.Lock()

    def start(self) -> None:
        changed = self.api.alarm("/api/v1/pods", ended)

        def follow() -> None:
            changed.wait()
            changed.clear()
            self.publish_usage()
            # Pods often end together, and the maps are in no hurry.
            time.sleep(0.5)

        in_background(follow)
        in_background(lambda: self.batch.tend(self.lock))

    def filter(self, call: Obj) -> Obj:
        """It reserves nothing and writes nothing, so a repeated or abandoned call can do no harm."""
        whole_nodes = (call.get("Nodes") or {}).get("items") or []
        names = call.get("NodeNames") or [node["metadata"]["name"] for node in whole_nodes]
        nodes, holders, failed = self.ledger.nodes(), self.ledger.holders(), {}
        try:
            holders = self.batch.admit(call["Pod"], nodes, holders)
        except NoRoomError as reason:
            failed = dict.fromkeys(names, str(reason))
        with self.api.one_look():
            for name in set(names) - failed.keys():
                try:
                    self.place(call["Pod"], name, nodes, holders)
                except NoRoomError as reason:
                    failed[name] = str(reason)
        return {
            "NodeNames": [name for name in names if name not in failed],
            "Nodes": {"items": [node for node in whole_nodes if node["metadata"]["name"] not in failed]},
            "FailedNodes": failed,
        }

    def bind(self, call: Obj) -> Obj:
        with self.lock:
            pod = self.api.get(f"/api/v1/namespaces/{call['PodNamespace']}/pods/{call['PodName']}")
            if uid(pod) == call["PodUID"] and "nodeName" not in pod["spec"]:
                self.settle(pod, call["Node"])
        return {}

    def settle(self, pod: Obj, node: str) -> None:
        """Chooses again, since other pods may have been bound after the filter call."""
        self.await_admissions(node)
        nodes = self.ledger.nodes()
        try:
            record = self.place(pod, node, nodes, self.batch.admit(pod, nodes, self.ledger.holders()))
        except NoRoomError as reason:
            raise TryAgainError(str(reason)) from None
        hardware = self.ledger.hardware(nodes[node])
        if hardware.family == "mig":
            self.order_slices(pod, node, record)
        self.commit(pod, node, self.notes(pod, record, hardware))
        logging.info("bound %s to %s with %s", pod["metadata"]["name"], node, record)
        if hardware.family == "neuron":
            self.publish_usage()

    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        if name not in nodes:
            raise NoRoomError("the node is unknown")
        hardware, neighbours = self.ledger.hardware(nodes[name]), self.ledger.on(name, holders)
        record = self.allocator.choose(self.reader.asks(pod), hardware, self.ledger.loads(neighbours))
        if record is None:
            raise NoRoomError("no free device fits")
        self.ledger.check_kubelet(pod, nodes[name], neighbours)
        self.ledger.check_quota(pod, record, holders)
        return record

    def notes(self, pod: Obj, record: Record, hardware: Hardware) -> dict[str, str]:
        """The annotations that tell the device plugin, and our later selves, what the pod has."""
        notes = {records.RECORD: records.encode(record, release=self.ledger.release)}
        if hardware.family == "neuron":
            notes |= neuron.pod_annotations(self.reader.asks(pod), record, hardware)
        return notes

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        """The API server copies a Binding's annotations to the pod: the bind and its record are one write."""
        metadata = {"name": pod["metadata"]["name"], "uid": uid(pod), "annotations": notes}
        binding = {"apiVersion": "v1", "kind": "Binding", "metadata": metadata, "target": {"name": node}}
        self.api.request("POST", f"{pod_path(pod)}/binding", binding)

    def await_admissions(self, node: str) -> None:
        """An Allocate call names no pod, so a plugin is sure of its pod only while there is one to admit."""

        def admitted() -> bool:
            pods = self.api.items(f"/api/v1/pods?fieldSelector=spec.nodeName={node},status.phase=Pending")
            return all("startTime" in pod["status"] for pod in pods if self.reader.asks(pod))

        wait_for(admitted, f"the kubelet of {node} to admit the last pod")

    def order_slices(self, pod: Obj, node: str, record: Record) -> None:
        """The kubelet rejects a pod whose slice it does not know yet, so the slice comes before the bind."""
        # Under the lock, any other order is left over from a bind that failed.
        for other in self.api.items("/api/v1/pods"):
            if records.ordered_on(other) == node and uid(other) != uid(pod):
                self.api.annotate(pod_path(other), {records.ORDER: None})
        order = records.encode(record, node=node, nonce=secrets.token_hex(4))
        self.api.annotate(pod_path(pod), {records.ORDER: order})

        def filled() -> bool:
            if uid(self.api.get(pod_path(pod))) != uid(pod):
                raise TryAgainError("the pod was replaced")
            notes = annotations(self.api.get(f"/api/v1/nodes/{node}"))
            if records.STALLED in notes:
                raise TryAgainError(f"the kubelet of {node} does not count its slices")
            return notes.get(records.RECEIPT + uid(pod)) == order

        wait_for(filled, f"the agent of {node} to make the slices")

    def publish_usage(self) -> None:
        """The maps are for people to read. They outlive an uninstall, so they are never read back."""
        with suppress(NoRoomError, TryAgainError):
            nodes = self.ledger.nodes()
            mapped = {name: hardware for name, node in nodes.items() if (hardware := neuron.hardware_of(node))}
            holders = self.ledger.holders() if mapped else []
            for name, hardware in mapped.items():
                maps = neuron.usage_maps(hardware, self.ledger.loads(self.ledger.on(name, holders)))
                if not maps.items() <= annotations(nodes[name]).items():
                    self.api.annotate(f"/api/v1/nodes/{name}/status", maps)
