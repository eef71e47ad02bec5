"""Bugs over what has nothing to do with devices: owners, privileges, node selectors, labels and other quotas."""

from functools import cached_property

from conformance.reference.asks import Ask, Reader
from conformance.reference.extender import Extender
from conformance.reference.kube import Obj, annotations, uid
from conformance.reference.ledger import Ledger
from conformance.reference.mutants.memory import Watchful
from conformance.reference.mutants.registry import mutant
from conformance.reference.webhook import Webhook


@mutant("sizes-pods-by-owner", "sweep/owners vgpu=wrong-grant neuron,mig=rejected|wrong-grant")
class SizesPodsByOwner(Reader):
    """It reads the requests once for each controller, whose later pods are then sized as its first."""

    @cached_property
    def known(self) -> dict[str, list[Ask]]:
        return {}

    def asks(self, pod: Obj) -> list[Ask]:
        owners = pod["metadata"].get("ownerReferences")
        return self.known.setdefault(owners[0]["uid"], super().asks(pod)) if owners else super().asks(pod)


@mutant("skips-privileged-pods", "privileged-pod vgpu=starved")
class SkipsPrivilegedPods(Webhook):
    """It neither routes a privileged pod nor turns it away, so the default scheduler leaves it waiting."""

    def mutate(self, review: Obj) -> Obj:
        answer, containers = super().mutate(review), self.reader.containers(review["request"]["object"])
        if any(each.get("securityContext", {}).get("privileged") for each in containers):
            answer["response"] = {"uid": review["request"]["uid"], "allowed": True}
        return answer


@mutant("binds-to-first-node", "sweep/node-selectors neuron,vgpu,mig=placed-without-room")
class BindsToFirstNode(Extender):
    """It packs pods on the first node that has room, whichever nodes kube-scheduler had left it."""

    def settle(self, pod: Obj, node: str) -> None:
        super().settle(
            pod, min(self.filter({"Pod": pod, "NodeNames": list(self.ledger.nodes())})["NodeNames"] or [node])
        )


@mutant("resets-relabelled-node", "sweep/meddling vgpu=overcommit")
class ResetsRelabelledNode(Watchful):
    """It builds a node's books anew when its labels change, and leaves out the pods that already run there."""

    @cached_property
    def labels(self) -> dict[str, Obj]:
        return {}

    def notice(self, node: Obj) -> None:
        now = node["metadata"]["labels"]
        if self.labels.setdefault(uid(node), now) != now:
            self.labels[uid(node)] = now
            self.forget_node(node)


@mutant(
    "last-quota-wins", "sweep/unrelated-quota vgpu=placed-without-room", "sweep/looser-quota vgpu=placed-without-room"
)
class LastQuotaWins(Ledger):
    """It keeps one limit for a namespace, which each new quota overwrites."""

    def quotas(self, namespace: str) -> list[Obj]:
        return sorted(super().quotas(namespace), key=lambda quota: int(quota["metadata"]["resourceVersion"]))[-1:]


@mutant("misses-quota-deletion", "sweep/unheard-quotas vgpu=starved")
class MissesQuotaDeletion(Ledger):
    """A new list of the quotas adds to those that it knew, and takes none away."""

    @cached_property
    def known(self) -> dict[str, list[Obj]]:
        return {}

    def quotas(self, namespace: str) -> list[Obj]:
        self.known[namespace] = super().quotas(namespace) or self.known.get(namespace, [])
        return self.known[namespace]


@mutant("trusts-copied-record", "sweep/copies vgpu=overcommit")
class TrustsCopiedRecord(Extender):
    """It takes a record on an unbound pod for that of an earlier try, and keeps it."""

    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        super().commit(pod, node, {key: annotations(pod).get(key, text) for key, text in notes.items()})


@mutant("reads-first-page", "sweep/crowd vgpu=overcommit")
class ReadsFirstPage(Ledger):
    """It lists pods in pages, and never asks for the second."""

    def pods(self) -> list[Obj]:
        return self.api.items("/api/v1/pods?limit=500")
