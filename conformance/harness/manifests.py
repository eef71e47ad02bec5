"""The objects that a trial creates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from conformance.dialects.api import BatchDialect, Dialect
from conformance.kube.api import Obj
from conformance.kube.resources import as_quantities
from conformance.model.batch import PRIORITIES, Gang, Terms
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotExpressError, HarnessError
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Measures, Share
from conformance.node.containers import BEHAVIOUR, Behaviour

TRIAL_LABEL, WORKLOAD_LABEL = "conformance/trial", "conformance/workload"


@dataclass(frozen=True, kw_only=True)
class PodOptions:
    restarts: bool = False
    """The kubelet restarts its containers."""
    lingers: bool = False
    """Once deleted, it keeps running until `finish`."""
    inadmissible: bool = False
    """The kubelet rejects it, for a reason that has nothing to do with devices."""
    lacks_config: bool = False
    """The kubelet admits it, and starts it only after `supply_config`: it has a volume of a missing Secret."""
    own_namespace: bool = False
    namespace: str = ""
    """A word for a namespace that other pods of the case may share."""
    annotations: Mapping[str, str] = field(default_factory=dict)
    burstable: bool = False
    """It requests a little CPU. Any other pod's class of service is BestEffort."""
    privileged: bool = False
    """Its containers with a share are privileged. A target may turn such a pod away."""
    owner: str = ""
    """A word for a controller that other pods of its namespace may share. It makes and replaces no pod."""
    node: str = ""
    """Its node selector names this node. A batch pod cannot have one."""
    priority: int | None = None
    """From 0, which an ordinary pod has, to 3. A pod with this or any option below is a batch pod."""
    queue: str = ""
    gang: Gang | None = None
    protected: bool = False
    """It is marked as never to be preempted."""

    @property
    def terms(self) -> Terms | None:
        if self.priority is None and not (self.queue or self.gang or self.protected):
            return None
        if self.node:
            raise HarnessError("node: a pod with a priority, a queue or a gang cannot select a node")
        if (self.priority or 0) not in PRIORITIES:
            raise HarnessError(f"priority: expected {PRIORITIES[0]} to {PRIORITIES[-1]}, not {self.priority}")
        return Terms(gang=self.gang, priority=self.priority or 0, queue=self.queue, protected=self.protected)


def priority_class(priority: int) -> Obj:
    """A pod with no class has 0 in Kubernetes and 50 in KAI, for which 100 means that it cannot be preempted."""
    metadata = {"name": f"conformance-{priority}"}
    return {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": metadata, "value": 50 + priority}


def empty(kind: str, name: str, namespace: str) -> Obj:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}}


def controlled_by(obj: Obj) -> Obj:
    names = {key: obj["metadata"][key] for key in ("name", "uid")}
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], **names, "controller": True}


def stranger(name: str, namespace: str) -> Obj:
    spec = {"schedulerName": "nobody", "containers": [{"name": "none", "image": "none"}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def quota(name: str, namespace: str, hard: Mapping[str, object]) -> Obj:
    metadata, spec = {"name": name, "namespace": namespace}, {"hard": {key: str(n) for key, n in hard.items()}}
    return {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": spec}


def named(parts: Sequence[Share | Container]) -> tuple[Container, ...]:
    """Containers with names, in the order in which they start."""
    containers = [part if isinstance(part, Container) else Container(part) for part in parts]
    containers.sort(key=lambda container: container.role == "main")
    return tuple(replace(each, name=each.name or f"{each.role}-{index}") for index, each in enumerate(containers))


def as_written(container: Container, measures: Measures) -> Container:
    if container.share and container.share.spelled and measures.memory_unit != 1:
        raise CannotExpressError("the target does not count in MiB, so a suffix would mean something else to it")
    return measures.as_asked(container)


def _selecting(containers: Sequence[Container], dialect: Dialect) -> Mapping[str, str]:
    selections = {each.share.cards for each in containers if each.share}
    if len(selections) > 1:
        raise CannotExpressError("a selection is for a whole pod, so all its containers must have the same one")
    return next((dialect.select(selection) for selection in selections if selection), {})


@dataclass(frozen=True)
class Manifests:
    trial: str
    image: str
    scheduler_name: str
    measures: Measures = field(default_factory=Measures)
    namespace_labels: Mapping[str, str] = field(default_factory=dict)
    pod_labels: Mapping[str, str] = field(default_factory=dict)
    batch: BatchDialect | None = None

    def namespace_name(self, word: str) -> str:
        return f"{self.trial}-{word}" if word else self.trial

    def namespace(self, word: str) -> list[Obj]:
        name, labels = self.namespace_name(word), {**self.namespace_labels, TRIAL_LABEL: self.trial}
        # Making the account ourselves saves waiting for its controller.
        return [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}},
            {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": name}},
        ]

    def pod(
        self, name: str, containers: Sequence[Container], options: PodOptions, dialect: Dialect, hardware: Hardware
    ) -> tuple[Obj, Sequence[Obj]]:
        """A pod, and the objects that must exist before it."""
        for share in (each.share for each in containers if each.share and not each.share.is_for(hardware)):
            raise CannotExpressError(f"the family {hardware.family} has no such share as {share}")
        containers = [as_written(each, self.measures) for each in containers]
        written = [(each.role, self._container(each, options, dialect, hardware)) for each in containers]
        pod: Obj = {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {
                "name": name,
                "namespace": self.namespace_name(options.namespace),
                "labels": {**self.pod_labels, TRIAL_LABEL: self.trial},
                "annotations": {**_selecting(containers, dialect), **options.annotations},
            },
            "spec": {
                "schedulerName": self.scheduler_name,
                "restartPolicy": "Always" if options.restarts else "Never",
                "terminationGracePeriodSeconds": Seconds.LINGERING_POD_GRACE if options.lingers else Seconds.POD_GRACE,
                "automountServiceAccountToken": False,
                "enableServiceLinks": False,
                "initContainers": [container for role, container in written if role != "main"],
                "containers": [container for role, container in written if role == "main"],
            },
        }
        if options.inadmissible:
            pod["spec"]["securityContext"] = {"sysctls": [{"name": "kernel.msgmax", "value": "65536"}]}
        if options.lacks_config:
            pod["spec"]["volumes"] = [{"name": "config", "secret": {"secretName": name}}]
            pod["spec"]["containers"][0]["volumeMounts"] = [{"name": "config", "mountPath": "/config"}]
        if options.node:
            pod["spec"]["nodeSelector"] = {"kubernetes.io/hostname": options.node}
        needs = list(dialect.mutate_pod(pod, containers, hardware))
        if options.burstable:
            pod["spec"]["containers"][0]["resources"].setdefault("requests", {}).setdefault("cpu", "1m")
        if options.priority:
            needs.append(priority_class(options.priority))
            pod["spec"]["priorityClassName"] = needs[-1]["metadata"]["name"]
        return pod, [*needs, *(self.batch or BatchDialect(dialect)).enroll(pod, options.terms, hardware)]

    def _container(self, container: Container, options: PodOptions, dialect: Dialect, hardware: Hardware) -> Obj:
        lingers = options.lingers and container.role == "main"
        behaviour: Behaviour = "exit" if container.role == "init" else "linger" if lingers else "serve"
        limits = dialect.limits(container.share, hardware) if container.share else {}
        requests = {"requests": as_quantities(container.requests)} if container.requests else {}
        return {
            "name": container.name,
            "image": self.image,
            "imagePullPolicy": "IfNotPresent",
            "command": ["sh", "-c", _WORKLOAD],
            "env": [{"name": BEHAVIOUR, "value": behaviour}],
            "resources": {"limits": {resource: str(amount) for resource, amount in limits.items()}, **requests},
            **({"restartPolicy": "Always"} if container.role == "sidecar" else {}),
            **({"securityContext": {"privileged": True}} if options.privileged and container.share else {}),
        }


# What a real runtime runs. Ours reads the variable and acts alike.
_WORKLOAD = f"""\
[ "${BEHAVIOUR}" = exit ] && exit 0
[ "${BEHAVIOUR}" = linger ] || trap 'exit 143' TERM
trap 'exit 0' USR1
trap 'exit 1' USR2
while :; do sleep 3600 & wait; done
"""


def deployment(pod: Obj) -> Obj:
    """One replica of the pod, which is evicted as soon as its node is found dead."""
    metadata = pod["metadata"]
    tolerations = [
        {"key": f"node.kubernetes.io/{taint}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 0}
        for taint in ("not-ready", "unreachable")
    ]
    template = {
        "metadata": {"labels": metadata["labels"], "annotations": metadata["annotations"]},
        "spec": {**pod["spec"], "tolerations": tolerations},
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": metadata["name"], "namespace": metadata["namespace"]},
        "spec": {
            "selector": {"matchLabels": {WORKLOAD_LABEL: metadata["labels"][WORKLOAD_LABEL]}},
            "template": template,
        },
    }
