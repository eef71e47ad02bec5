"""Our own admission webhook, which fits a target's pods to the lab whoever makes them: Helm, a hook or an operator."""

import base64
import copy
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from conformance.backends.protocol import HARNESS_LABEL, Cluster
from conformance.kube.api import Obj
from conformance.process.waiting import poll
from conformance.targets import wiring

if TYPE_CHECKING:
    from conformance.proxy.proxy import Proxy

TARGET_LABEL = "conformance/target"
GATE = {"name": "conformance.test/down"}
_PATH = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/conformance-harness"
_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
_CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
_CLUSTERS_OWN = ("coredns", "kube-proxy", "kindnet", "local-path-provisioner-service-account")


def owner_kind(pod: Obj) -> str:
    return next((owner["kind"] for owner in pod["metadata"].get("ownerReferences", ())), "")


def component(pod: Obj, container: str) -> str:
    """A container's name at the proxy and in the report. A node agent's has its node's, as a host process's does."""
    if owner_kind(pod) != "DaemonSet":
        return container
    required = pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return f"{container}-{required['nodeSelectorTerms'][0]['matchFields'][0]['values'][0]}"


@dataclass
class Fitting:
    """What is changed in each pod of the target."""

    proxy: "Proxy"
    replacements: Mapping[str, str]
    """Images, by the name of a container."""
    loaded: Mapping[str, str]
    """The name that each of the host's images has on the nodes."""
    held: Callable[[Obj], bool] = lambda pod: False
    """Whether a new pod must stay down."""

    def fit(self, original: Obj, namespace: str) -> Obj:
        pod = copy.deepcopy(original)
        spec = pod["spec"]
        if spec.get("serviceAccountName") in _CLUSTERS_OWN or "kubernetes.io/config.mirror" in _notes(pod):
            return original
        pod["metadata"].setdefault("labels", {})[TARGET_LABEL] = "true"
        if owner_kind(pod) != "DaemonSet" and not spec.get("nodeName"):
            # The workers come and go with the trials, and a case decides for itself what goes down with one.
            spec.setdefault("nodeSelector", {})[_CONTROL_PLANE] = ""
            spec.setdefault("tolerations", []).append({"key": _CONTROL_PLANE, "operator": "Exists"})
        if self.held(pod):
            spec.setdefault("schedulingGates", []).append(GATE)
        for number, container in enumerate([*spec.get("initContainers", ()), *spec["containers"]]):
            image = self.replacements.get(container["name"], container.get("image", ""))
            if image in self.loaded:
                container |= {"image": self.loaded[image], "imagePullPolicy": "IfNotPresent"}
            self._redirect(pod, container, namespace, f"conformance-api-{number}")
        return pod

    def _redirect(self, pod: Obj, container: Obj, namespace: str, name: str) -> None:
        """Its in-cluster settings come to name the proxy, with a token that has its service account's rights."""
        mount = next((each for each in container.get("volumeMounts", ()) if each["mountPath"] == _ACCOUNT), None)
        if mount is None:
            return
        account = f"system:serviceaccount:{namespace}:{pod['spec']['serviceAccountName']}"
        _notes(pod)[name] = self.proxy.access_for(component(pod, container["name"]), account=account).token
        fields = {"token": f"metadata.annotations['{name}']", "namespace": "metadata.namespace"}
        sources = [
            {"downwardAPI": {"items": [{"path": path, "fieldRef": {"fieldPath": at}} for path, at in fields.items()]}},
            {"configMap": {"name": "kube-root-ca.crt"}},
        ]
        pod["spec"]["volumes"].append({"name": name, "projected": {"sources": sources}})
        mount["name"] = name
        address = {"KUBERNETES_SERVICE_HOST": self.proxy.host, "KUBERNETES_SERVICE_PORT": str(self.proxy.port)}
        own = [entry for entry in container.get("env", ()) if entry["name"] not in address]
        container["env"] = [*({"name": key, "value": value} for key, value in address.items()), *own]


def _notes(pod: Obj) -> Obj:
    notes: Obj = pod["metadata"].setdefault("annotations", {})
    return notes


def _answer(review: Obj, fitting: Fitting) -> Obj:
    request = review["request"]
    pod = fitting.fit(request["object"], request["namespace"])
    patch = [{"op": "replace", "path": f"/{part}", "value": pod[part]} for part in ("metadata", "spec")]
    response = {"uid": request["uid"], "allowed": True, "patchType": "JSONPatch"}
    response["patch"] = base64.b64encode(json.dumps(patch).encode()).decode()
    return {"apiVersion": review["apiVersion"], "kind": "AdmissionReview", "response": response}


class Admission:
    def __init__(self, cluster: Cluster, fitting: Fitting) -> None:
        self._cluster = cluster
        self._url = fitting.proxy.serve_webhook(lambda review: _answer(review, fitting))

    def register(self, seconds: float) -> None:
        cluster, url = self._cluster, self._url
        hook = {
            "name": "harness.conformance.test",
            "clientConfig": {"url": url, "caBundle": wiring.ca_bundle(cluster.authority)},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
            "namespaceSelector": {"matchExpressions": [{"key": "conformance/trial", "operator": "DoesNotExist"}]},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
        }
        metadata = {"name": _PATH.rpartition("/")[2], "labels": {HARNESS_LABEL: "true"}}
        kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration"}
        cluster.api.apply({**kind, "metadata": metadata, "webhooks": [hook]})
        spec = {"automountServiceAccountToken": False, "containers": [{"name": "sample", "image": "sample"}]}
        sample = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "sample"}, "spec": spec}

        def in_force() -> bool:
            admitted = wiring.dry_run(cluster.api, sample)
            return isinstance(admitted, dict) and TARGET_LABEL in (admitted["labels"] or ())

        poll(in_force, seconds=seconds, what=f"the API server to reach {url}; does a firewall keep containers out?")

    def close(self) -> None:
        self._cluster.api.delete(_PATH)
