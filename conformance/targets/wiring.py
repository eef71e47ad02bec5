"""The Kubernetes configuration that ties a target's processes into a cluster."""

import base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from trustme import CA

from conformance.files.documents import read_manifests
from conformance.kube.api import Api, ApiError, Obj, condition
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError, UsageError
from conformance.process.waiting import poll
from conformance.targets.spec.placeholders import Lookup, fill, fill_all
from conformance.targets.spec.schema import Extender, ExtenderCalls, OtherWebhook, Webhook
from conformance.targets.spec.target import Target

_OF_TRIALS = {"key": "conformance/trial", "operator": "Exists"}
_OF_USERS = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system"]}
WEBHOOK_PATH = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/conformance-target"


def scheduler_configuration(name: str, extender: Extender | None, lookup: Lookup, *, elect: bool) -> Obj:
    # A leader that a busy machine keeps from renewing its lease exits.
    election = {
        "resourceName": name,
        "leaseDuration": f"{Seconds.SCHEDULER_LEASE}s",
        "renewDeadline": f"{Seconds.SCHEDULER_LEASE_RENEWAL}s",
        "retryPeriod": "500ms",
    }
    return {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": lookup("kubeconfig")},
        "leaderElection": {"leaderElect": elect, **election},
        # The default of ten seconds would be waiting of Kubernetes' own, charged to the target's deadline.
        "podMaxBackoffSeconds": Seconds.SCHEDULER_BACKOFF,
        "profiles": [{"schedulerName": name}],
        "extenders": [_extender(extender, lookup)] if extender else [],
    }


def _extender(extender: Extender, lookup: Lookup) -> Obj:
    url, ignored = fill(extender.url, lookup), extender.ignored_by_scheduler
    return {
        "urlPrefix": url,
        "enableHTTPS": url.startswith("https:"),
        "tlsConfig": {"insecure": True},
        "filterVerb": extender.filter_verb,
        "bindVerb": extender.bind_verb,
        "prioritizeVerb": extender.prioritize_verb,
        "weight": 1,
        "httpTimeout": f"{Seconds.EXTENDER_CALL}s",
        "nodeCacheCapable": extender.node_cache_capable,
        "managedResources": [
            {"name": name, "ignoredByScheduler": ignored} for name in fill_all(extender.managed_resources, lookup)
        ],
    }


def extender_call(extender: ExtenderCalls, verb: str, arguments: Obj) -> tuple[str, Obj]:
    """The path and the body that kube-scheduler would send. The path is empty if the extender takes no such call."""
    path = {"filter": extender.filter_verb, "bind": extender.bind_verb}[verb]
    unwanted = "Nodes" if extender.node_cache_capable else "NodeNames"
    return path, {key: value for key, value in arguments.items() if key != unwanted}


def ca_bundle(authority: CA) -> str:
    return base64.b64encode(authority.cert_pem.bytes()).decode()


def labels_meeting(selector: Obj) -> dict[str, str]:
    """Those that a user would give an object, so that the selector takes it."""
    labels = {}
    for term in selector.get("matchExpressions", ()):
        if term["operator"] in ("In", "Exists"):
            labels[term["key"]] = [*term.get("values", ()), "true"][0]
    return labels | dict(selector.get("matchLabels", {}))


def webhook_configuration(webhook: Webhook, target: Target, lookup: Lookup, authority: CA, *, live: bool) -> Obj:
    terms = [*target.namespace_selector.get("matchExpressions", ()), _OF_USERS if live else _OF_TRIALS]
    hook = {
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
        "namespaceSelector": {**target.namespace_selector, "matchExpressions": terms},
        "objectSelector": target.object_selector,
        "failurePolicy": fill(webhook.failure_policy, lookup),
        "admissionReviewVersions": webhook.review_versions,
    }
    return _configuration("Mutating", WEBHOOK_PATH.rpartition("/")[2], fill(webhook.url, lookup), authority, hook)


def other_webhook_configuration(webhook: OtherWebhook, lookup: Lookup, authority: CA, *, live: bool) -> Obj:
    resource, _, group = webhook.resource.partition(".")
    rule = {"apiGroups": [group], "apiVersions": ["*"], "operations": webhook.operations, "resources": [resource]}
    hook = {
        "rules": [rule],
        "namespaceSelector": {"matchExpressions": [_OF_USERS if live else _OF_TRIALS]},
        "failurePolicy": webhook.failure_policy,
        "admissionReviewVersions": ["v1"],
    }
    kind = "Validating" if webhook.validating else "Mutating"
    return _configuration(kind, webhook.name, fill(webhook.url, lookup), authority, hook)


def _configuration(kind: str, name: str, url: str, authority: CA, hook: Obj) -> Obj:
    client = {"url": url, "caBundle": ca_bundle(authority)}
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": f"{kind}WebhookConfiguration",
        "metadata": {"name": name},
        "webhooks": [{"name": "target.conformance.test", "clientConfig": client, "sideEffects": "None", **hook}],
    }


def awaited_webhook(api: Api, pod: Obj, untouched: Obj | str) -> str:
    """Empty once the webhook is in force. `untouched` is the pod's dry run from before the install."""
    admitted = dry_run(api, pod)
    if isinstance(admitted, dict) and admitted != untouched:
        return ""
    outcome = admitted if isinstance(admitted, str) else "the pod came back unchanged"
    return f"the webhook to change a pod that asks for a share: {outcome}"


def dry_run(api: Api, pod: Obj) -> Obj | str:
    """What admission would make of a pod, or why it would turn it away."""
    try:
        admitted = api.create(pod, dryRun="All")
    except ApiError as error:
        if not error.status:
            raise
        return error.message
    labelled = {key: admitted["metadata"].get(key) for key in ("labels", "annotations")}
    # The name of the service account's volume is random.
    return {**labelled, **admitted["spec"], "volumes": None}


@cache
def _objects_in(file: Path) -> list[Obj]:
    """CRDs can run to megabytes, which take seconds to parse, and every trial needs them."""
    return [obj for obj in read_manifests(file) if obj]


def apply_prerequisites(api: Api, files: Sequence[Path], seconds: float) -> list[Obj]:
    """Returns the objects that an uninstall takes away. As with Helm, those are not the CRDs."""
    try:
        objects = [obj for file in files for obj in _objects_in(file)]
        return [api.apply(obj) for obj in apply_definitions(api, objects, seconds)]
    except (UsageError, KeyError, TypeError) as error:
        raise HarnessError(f"a prerequisite is not a Kubernetes manifest: {error}") from error


def apply_definitions(api: Api, objects: Sequence[Obj], seconds: float) -> list[Obj]:
    """Makes the CRDs among the objects, and returns the others."""
    definitions = [obj for obj in objects if obj["kind"] == "CustomResourceDefinition"]
    there = api.names(api.collection_of(definitions[0])) if definitions else set()
    missing = [obj for obj in definitions if obj["metadata"]["name"] not in there]
    for definition in missing:
        api.create(definition)

    def served() -> bool:
        return all(condition(api.get(api.path_of(obj)), "Established").get("status") == "True" for obj in missing)

    poll(served, seconds=seconds, what="the target's CRDs")
    return [obj for obj in objects if obj not in definitions]
