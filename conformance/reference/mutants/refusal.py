"""Bugs in how it says no."""

import base64
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from conformance.reference.allocator import Allocator
from conformance.reference.extender import Extender
from conformance.reference.kube import Obj, TryAgainError, pod_path
from conformance.reference.ledger import Ledger, NoRoomError
from conformance.reference.mutants.registry import mutant
from conformance.reference.records import Record
from conformance.reference.webhook import Webhook


@mutant("answers-garbage", "completed-pod-release/succeeded vgpu=starved")
class AnswersGarbage(Extender):
    """Its answer to a filter call is not in the form that kube-scheduler reads, so it places nothing."""

    def filter(self, call: Obj) -> Obj:
        return {"NodeNames": ",".join(super().filter(call)["NodeNames"])}


@mutant("evicts-for-newcomer", "memory-limit vgpu=disturbed")
class EvictsForNewcomer(Extender):
    """When a pod finds no room, it deletes a running pod of the same priority."""

    def filter(self, call: Obj) -> Obj:
        answer = super().filter(call)
        if not answer["NodeNames"]:
            for victim in self.ledger.holders()[:1]:
                self.api.request("DELETE", pod_path(victim))
        return answer


@mutant("webhook-crashes-on-large-request", "huge-quantity neuron,vgpu=no-answer")
class WebhookCrashesOnLargeRequest(Webhook):
    """Its webhook drops the connection on a quantity that does not fit in 32 bits."""

    def mutate(self, review: Obj) -> Obj:
        if any(max(ask.count, ask.memory) >= 2**32 for ask in self.reader.asks(review["request"]["object"])):
            raise OverflowError("the quantity does not fit in 32 bits")
        return super().mutate(review)


@mutant("gates-then-admits-anything", "containers-add-up vgpu=overcommit")
class GatesForAWhile(Webhook):
    """It gates a pod that fits no node, gives up on the gate after 4 seconds, and then binds the pod regardless."""

    def mutate(self, review: Obj) -> Obj:
        answer, pod = super().mutate(review), review["request"]["object"]
        if not any(self.could_take(node, pod) for node in self.api.items("/api/v1/nodes")):
            gate = {"op": "add", "path": "/spec/schedulingGates", "value": [{"name": "reference.conformance/room"}]}
            patch = [*json.loads(base64.b64decode(answer["response"]["patch"])), gate]
            answer["response"]["patch"] = base64.b64encode(json.dumps(patch).encode()).decode()
            threading.Timer(4, self.lift, [pod]).start()
        return answer

    def could_take(self, node: Obj, pod: Obj) -> bool:
        asks = self.reader.asks(pod)
        with suppress(NoRoomError):
            return Allocator().choose(asks, Ledger(self.api, self.reader, "").hardware(node), {}) is not None
        return not asks

    def lift(self, pod: Obj) -> None:
        with suppress(TryAgainError):
            self.api.request("PATCH", pod_path(pod), {"spec": {"schedulingGates": None}})


@mutant("gates-then-admits-anything")
class AdmitsAnything(Extender):
    def place(self, pod: Obj, name: str, nodes: dict[str, Obj], holders: Sequence[Obj]) -> Record:
        if name in nodes:
            asks, hardware = self.reader.asks(pod), self.ledger.hardware(nodes[name])
            if self.allocator.choose(asks, hardware, {}) is None:
                return [next(self.allocator.candidates(ask, hardware), []) for ask in asks]
        return super().place(pod, name, nodes, holders)


@mutant("taints-full-node", "exact-fit vgpu=node-out-of-service")
class TaintsFullNode(Extender):
    """After the bind that fills a node it taints the node, and never takes the taint away."""

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        super().commit(pod, node, notes)
        current, neighbours = self.ledger.nodes()[node], self.ledger.on(node, self.ledger.holders())
        least = replace(self.reader.asks(pod)[0], count=1, memory=1, compute=1)
        if self.allocator.choose([least], self.ledger.hardware(current), self.ledger.loads(neighbours)) is None:
            self.api.request("PATCH", f"/api/v1/nodes/{node}", {"spec": self.closed(current["spec"])})

    def closed(self, spec: Obj) -> Obj:
        return {"taints": [*spec.get("taints", ()), {"key": "reference.conformance/full", "effect": "NoSchedule"}]}


@mutant("cordons-full-node", "exact-fit vgpu=node-out-of-service")
class CordonsFullNode(TaintsFullNode):
    """After the bind that fills a node it cordons the node, and never uncordons it."""

    def closed(self, spec: Obj) -> Obj:
        return {"unschedulable": True}
