"""Bugs in what survives a restart, a reinstall or an upgrade."""

import json
from collections.abc import Sequence
from functools import cached_property

from conformance.reference import neuron, records
from conformance.reference.allocator import Loads, with_uses
from conformance.reference.asks import GPU, Reader
from conformance.reference.kube import Api, Obj, annotations, uid
from conformance.reference.ledger import Ledger
from conformance.reference.mutants.memory import Forgetful, Watchful
from conformance.reference.mutants.registry import mutant
from conformance.reference.webhook import Webhook


@mutant("trusts-node-annotations", "reinstall-cleanup/pod-ended neuron starved", "release-while-down neuron starved")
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


@mutant("starts-empty", "restart-when-full vgpu overcommit", "reinstall-cleanup/pod-kept vgpu overcommit")
class StartsEmpty(Forgetful):
    """It does not count the pods that were bound before its start."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.forgotten.update(uid(pod) for pod in self.holders() if self.skips(pod))

    def skips(self, pod: Obj) -> bool:
        return True


@mutant("rebuild-skips-terminating", "restart-with-terminating-pod vgpu overcommit")
class RebuildSkipsTerminating(StartsEmpty):
    """When it rebuilds its state, it skips the pods that are being deleted."""

    def skips(self, pod: Obj) -> bool:
        return "deletionTimestamp" in pod["metadata"]


@mutant("meets-node-on-change", "restart-when-full vgpu starved")
class MeetsNodeOnChange(Ledger):
    """It skips the nodes that it lists at its start, and knows each only once its Node object has changed."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.listed = list(super().nodes().values())

    def nodes(self) -> dict[str, Obj]:
        return {name: node for name, node in super().nodes().items() if node not in self.listed}


@mutant("standby-does-not-follow", "leader-failover vgpu overcommit")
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


@mutant("ignores-older-records", "upgrade vgpu overcommit")
class IgnoresOlderRecords(Ledger):
    """It skips the records that another release wrote."""

    def record(self, pod: Obj) -> records.Record:
        return super().record(pod) if json.loads(annotations(pod)[records.RECORD])["release"] == self.release else []


@mutant("resets-node-with-plugin", "plugin-restart vgpu overcommit")
class ResetsNodeWithPlugin(Watchful):
    """When a node's plugin goes away, it drops the node together with the pods that run there."""

    def notice(self, node: Obj) -> None:
        if node["status"].get("allocatable", {}).get(GPU) == "0":
            self.forget_node(node)


@mutant("takes-restart-for-reboot", "kubelet-restart vgpu overcommit")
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


@mutant("webhook-fails-open", "node-reboot/target-down vgpu starved")
class WebhookFailsOpen(Webhook):
    """It registers its webhook to be ignored on failure, so a pod that is made during an outage slips past it."""

    def mutate(self, review: Obj) -> Obj:
        path = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
        for registration in self.api.items(path):
            if any(hook["failurePolicy"] == "Fail" for hook in registration["webhooks"]):
                hooks = [{**hook, "failurePolicy": "Ignore"} for hook in registration["webhooks"]]
                self.api.request("PATCH", f"{path}/{registration['metadata']['name']}", {"webhooks": hooks})
        return super().mutate(review)
