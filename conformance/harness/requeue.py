"""Neutral events that end the waiting which is Kubernetes' own, so that it is not charged to a target."""

from collections.abc import Callable

from conformance.dialects.api import Dialect
from conformance.harness.observer import Observer
from conformance.harness.recorder import Recorder
from conformance.kube.api import Api, Obj, annotate, condition
from conformance.model import history as h

STORAGE_CLASS = {
    "apiVersion": "storage.k8s.io/v1",
    "kind": "StorageClass",
    "metadata": {"name": "conformance-nudge"},
    "provisioner": "conformance.test/none",
    "volumeBindingMode": "WaitForFirstConsumer",
}
_NODE = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "passing"}, "spec": {"unschedulable": True}}
_STAMP = "conformance/nudged"
_NODE_STATES = (
    "untolerated taint {node.kubernetes.io/",
    "untolerated taint {example.com/",
    "node(s) were unschedulable",
)


class Requeuer:
    def __init__(self, api: Api, recorder: Recorder, observer: Observer, dialect: Callable[[], Dialect]) -> None:
        self._api, self._recorder, self._observer, self._dialect = api, recorder, observer, dialect

    def requeue(self) -> None:
        """Makes kube-scheduler try its parked pods again."""
        self._recorder.record(h.Nudged())
        # kube-scheduler tries a refused pod again only on a cluster event. These touch no pod or node of the trial's.
        for obj in (STORAGE_CLASS, *self._dialect().neutral_objects()):
            _pass(self._api, obj)
        for pod in self._observer.waiting_pods():
            _wake_if_parked_by_a_node(self._api, pod, stamp=str(self._recorder.now()))


def _pass(api: Api, obj: Obj) -> None:
    api.delete(api.path_of(api.apply(obj)))


def pass_a_node(api: Api) -> None:
    _pass(api, _NODE)


def touch_node(api: Api, name: str, *, stamp: str) -> None:
    """Stands for the kubelet's five-minute report, by which a scheduler that has been up a while has met each node."""
    api.patch(f"/api/v1/nodes/{name}", {"metadata": {"annotations": {_STAMP: stamp}}})


def wake_replica_sets(api: Api, namespace: str, selector: str, *, stamp: str) -> None:
    sets = f"/apis/apps/v1/namespaces/{namespace}/replicasets"
    for each in api.items(sets, labelSelector=selector):
        api.patch(f"{sets}/{each['metadata']['name']}", {"metadata": {"annotations": {_STAMP: stamp}}})


def _wake_if_parked_by_a_node(api: Api, pod: Obj, *, stamp: str) -> None:
    """For a pod that kube-scheduler itself kept from a node that was down or closed, and the target never saw there.

    On 1.29 and 1.31 the node's return does not wake a pod whose resources the node does not advertise, and no other
    event does. Only a change of the pod ends those five minutes.
    """
    if any(words in condition(pod, "PodScheduled").get("message", "") for words in _NODE_STATES):
        annotate(api, pod, {_STAMP: stamp})
