"""Bugs in what survives a restart, a reinstall or an upgrade."""

import json
from collections.abc import Sequence
from functools import cached_property

from conformance.reference import neuron, records
from conformance.reference.allocator import Loads, with_uses
from conformance.reference.asks import Reader
from conformance.reference.extender import Extender
from conformance.reference.kube import Api, Obj, annotations, uid
from conformance.reference.ledger import Ledger
from conformance.reference.mutants.memory import Forgetful, Trusting, Watchful
from conformance.reference.mutants.registry import mutant
from conformance.reference.webhook import Webhook

_CHECKPOINT = "reference.conformance/checkpoint"


@mutant(
    "trusts-node-annotations",
    "reinstall-cleanup/pod-ended neuron=starved",
    "release-while-down neuron=starved",
    "node-reboot/target-down neuron=starved",
)
class TrustsNodeAnnotations(Ledger):
    """At its start it takes the node's usage map for the truth, although no pod may be left to free those devices."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.stale: list[records.Use] = []
        for node in self.nodes().values():
            flags = annotations(node).get(neuron.DEVICE_MAP, "").split(",")
            self.stale += [records.Use(f"neuron{index}", (0, 1)) for index, flag in enumerate(flags) if flag == "true"]

    def loads(self, holders: Sequence[Obj]) -> Loads:
        return with_uses(super().loads(holders), self.stale)


@mutant(
    "restores-checkpoint", "reinstall-cleanup/pod-ended vgpu,mig,gpu=starved", "release-while-down vgpu,mig,gpu=starved"
)
class RestoresCheckpoint(Ledger):
    """It restores its bookings from a checkpoint, and never hears of the pods that went away while it was down."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        live = {uid(pod) for pod in super().holders() if "deletionTimestamp" not in pod["metadata"]}
        saved = [pod for node in self.nodes().values() for pod in json.loads(annotations(node).get(_CHECKPOINT, "[]"))]
        self.stale = [pod for pod in saved if uid(pod) not in live]

    def holders(self) -> list[Obj]:
        return [*super().holders(), *self.stale]


@mutant("restores-checkpoint")
class SavesCheckpoint(Extender):
    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        super().commit(pod, node, notes)
        holders = self.ledger.on(node, self.ledger.holders())
        self.api.annotate(f"/api/v1/nodes/{node}", {_CHECKPOINT: json.dumps(holders)})


@mutant(
    "starts-empty",
    "restart-when-full vgpu=overcommit neuron,mig,gpu=rejected",
    "restart-when-full/two-cards vgpu=overcommit",
    "reinstall-cleanup/pod-kept vgpu=overcommit neuron,mig,gpu=rejected",
    "sweep/faults vgpu=overcommit neuron=rejected|overcommit mig=rejected",
)
class StartsEmpty(Forgetful):
    """It does not count the pods that were bound before its start."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.forgotten.update(uid(pod) for pod in self.holders() if self.skips(pod))

    def skips(self, pod: Obj) -> bool:
        return True


@mutant("rebuild-skips-terminating", "restart-with-terminating-pod vgpu=overcommit neuron,mig,gpu=rejected")
class RebuildSkipsTerminating(StartsEmpty):
    """When it rebuilds its state, it skips the pods that are being deleted."""

    def skips(self, pod: Obj) -> bool:
        return "deletionTimestamp" in pod["metadata"]


@mutant("meets-node-on-change", "restart-when-full vgpu=starved")
class MeetsNodeOnChange(Ledger):
    """It skips the nodes that it lists at its start, and knows each only once its Node object has changed."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.listed = list(super().nodes().values())

    def nodes(self) -> dict[str, Obj]:
        return {name: node for name, node in super().nodes().items() if node not in self.listed}


@mutant("standby-does-not-follow", "leader-failover vgpu=overcommit neuron,mig,gpu=rejected")
class StandbyDoesNotFollow(Forgetful):
    """It knows the pods of its start and those that it placed itself, and not those that another replica placed."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.known = set(map(uid, self.pods()))

    def check_quota(self, pod: Obj, record: records.Record, holders: Sequence[Obj]) -> None:
        self.known.add(uid(pod))
        super().check_quota(pod, record, holders)

    def holds(self, pod: Obj) -> bool:
        return super().holds(pod) and uid(pod) in self.known


@mutant("ignores-older-records", "upgrade vgpu=overcommit neuron,mig,gpu=rejected")
class IgnoresOlderRecords(Trusting):
    """It skips the records that another release wrote."""

    def record(self, pod: Obj) -> records.Record:
        return super().record(pod) if json.loads(annotations(pod)[records.RECORD])["release"] == self.release else []


@mutant("resets-node-with-plugin", "plugin-restart vgpu=overcommit neuron,mig,gpu=rejected")
class ResetsNodeWithPlugin(Watchful):
    """When a node's plugin goes away, it drops the node together with the pods that run there."""

    def notice(self, node: Obj) -> None:
        if {count for name, count in node["status"].get("allocatable", {}).items() if "/" in name} == {"0"}:
            self.forget_node(node)


@mutant("takes-restart-for-reboot", "kubelet-restart vgpu=overcommit neuron,mig,gpu=rejected")
class TakesRestartForReboot(Watchful):
    """It takes a kubelet's start for a reboot, which no container would have survived."""

    @cached_property
    def starts(self) -> dict[str, set[str]]:
        return {}

    def notice(self, node: Obj) -> None:
        name = node["metadata"]["name"]
        events = self.api.items(f"/api/v1/events?fieldSelector=reason=Starting,involvedObject.name={name}")
        if self.starts.setdefault(name, set(map(uid, events))) != set(map(uid, events)):
            self.starts[name] = set(map(uid, events))
            self.forget_node(node)


@mutant("webhook-fails-open", "node-reboot/target-down vgpu=starved mig,gpu=starved|rejected")
class WebhookFailsOpen(Webhook):
    """It registers its webhook to be ignored on failure, so a pod that is made during an outage slips past it."""

    def mutate(self, review: Obj) -> Obj:
        path = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
        for registration in self.api.items(path):
            if any(hook["failurePolicy"] == "Fail" for hook in registration["webhooks"]):
                hooks = [{**hook, "failurePolicy": "Ignore"} for hook in registration["webhooks"]]
                self.api.request("PATCH", f"{path}/{registration['metadata']['name']}", {"webhooks": hooks})
        return super().mutate(review)
