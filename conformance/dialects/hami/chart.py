"""Reads what HAMi's Helm chart, from v2.4 to v2.10, configures."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from conformance.dialects.api import Obj, Resolution, Settings, UsageError, aws, nvidia
from conformance.dialects.hami.config import FLAGS, checked, vendors_in

_DEVICE_CONFIG = "device-config.yaml"
# These say where the process listens, reads and writes, which is for the target file to say.
_WIRING = (
    "http_bind",
    "metrics-bind-address",
    "cert_file",
    "key_file",
    "device-config-file",
    "scheduler-name",
    "leader-elect",
    "leader-elect-resource-name",
    "leader-elect-resource-namespace",
    "profiling",
    "kubeconfig",
    "log_dir",
    "log_file",
)
_OTHER_NAME = "the suite's pods and nodes use the usual name"
# A scheduler configured otherwise would disagree with our pods or nodes, and fail for our reason. So each is put back.
_FIXED: dict[tuple[str, str], tuple[str | int, str]] = {
    ("nvidia", "memoryFactor"): (1, "the suite's pods ask in MiB"),
    ("awsneuron", "resourceCountName"): (aws.DEVICE, _OTHER_NAME),
    ("awsneuron", "resourceCoreName"): (aws.CORE, _OTHER_NAME),
}
_NAMES = dict(zip(FLAGS, nvidia.VGPU_RESOURCES, strict=False))
_PLUGIN_FLAGS = {
    "device-split-count": "deviceSplitCount",
    "device-memory-scaling": "deviceMemoryScaling",
    "device-cores-scaling": "deviceCoreScaling",
}
"""v2.4.0 has flags where later releases have these keys."""
_NAMESPACE_NAME = "kubernetes.io/metadata.name"
_RBAC = ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding")


@dataclass(frozen=True)
class _Program:
    """The container that runs one of HAMi's programs."""

    workload: Obj
    container: Obj

    @property
    def pod(self) -> Obj:
        return dict(self.workload["spec"]["template"]["spec"])

    @property
    def flags(self) -> list[tuple[str, str | None]]:
        return list(_parse(_words(self.container)[1:]))

    @property
    def variables(self) -> list[str]:
        plain = (each for each in self.container.get("env") or () if "value" in each)
        return [f"{each['name']}={each['value']}" for each in plain]


def settings_from_chart(objects: Sequence[Obj], declared: Settings) -> Resolution:
    """`declared` are the target file's settings. One that it lacks would reach no program, so it is not made."""
    extender, plugin = _running(objects, "scheduler"), _running(objects, "nvidia-device-plugin")
    if extender is None:
        raise UsageError("--chart: no container runs HAMi's `scheduler`; is this HAMi's chart?")
    warnings: list[str] = []
    renames = "resources" in declared
    settings: dict[str, str | list[str]] = {"flags": _host_flags(extender.flags, warnings, renames=renames)}
    if name := dict(extender.flags).get("scheduler-name"):
        settings["scheduler_name"] = name

    text = next(iter(_files(objects, _DEVICE_CONFIG)), str(declared.get("device_config", "")))
    config = vendors_in(text)
    of_plugin = dict(plugin.flags) if plugin else {}
    section = config.setdefault("nvidia", {})
    section |= {key: _number(of_plugin[flag]) for flag, key in _PLUGIN_FLAGS.items() if flag in of_plugin}
    _put_back(config, warnings, renames=renames)
    settings["device_config"] = text if config == vendors_in(text) else json.dumps(config, indent=1)
    if "deviceSplitCount" in section:
        settings["split_count"] = str(section["deviceSplitCount"])
    nodes = [text for text in _files(objects, "config.json") if "nodeconfig" in text]
    settings["node_config"] = next(iter(nodes), "")
    replicas = str(extender.workload["spec"].get("replicas") or 1)
    optional: dict[str, str | list[str]] = {"env": extender.variables, "replicas": replicas}
    settings |= {name: value for name, value in optional.items() if name in declared}

    hooks = [hook for each in _of_kind(objects, "MutatingWebhookConfiguration") for hook in each.get("webhooks") or ()]
    if hooks:
        settings["webhook_policy"] = str(hooks[0].get("failurePolicy") or "Fail")
    else:
        warnings.append("the chart's webhook is disabled, which is not honoured: the suite's pods are routed by it")
    if (strategy := of_plugin.get("mig-strategy", "none")) != "none":
        warnings.append(f"the device plugin's --mig-strategy={strategy} is not honoured: only dynamic MIG is tested")

    rbac, hook = _rbac(objects), hooks[0] if hooks else {}
    namespaces, pods = (_selector(hook, field, warnings) for field in ("namespaceSelector", "objectSelector"))
    programs = {"components": extender, "kube-scheduler": _running(objects, "kube-scheduler"), "device-plugin": plugin}
    return Resolution(
        settings=settings,
        warnings=tuple(warnings),
        node_labels={key: str(value) for key, value in ((plugin and plugin.pod.get("nodeSelector")) or {}).items()},
        namespace_selector=namespaces,
        object_selector=pods,
        rbac=rbac,
        accounts={name: user for name, program in programs.items() if program and (user := _user(program, rbac))},
    )


def node_selector(flags: Sequence[str]) -> dict[str, str]:
    """The labels of the nodes that a scheduler with these flags manages."""
    lists = [value for name, value in _parse(flags) if name == "node-label-selector" and value]
    return dict(pair.partition("=")[::2] for pairs in lists for pair in pairs.split(","))


class _Term(BaseModel):
    key: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: list[str] = []


class _Selector(BaseModel):
    labels: dict[str, str] | None = Field(None, alias="matchLabels")
    terms: list[_Term] | None = Field(None, alias="matchExpressions")


def _selector(hook: Obj, field: str, warnings: list[str]) -> Obj:
    """Without a demand for a namespace by its name, which no label can meet."""
    selector = checked(_Selector, hook.get(field) or {}, f"the webhook's {field}.")
    terms = [_Term(key=key, operator="In", values=[value]) for key, value in (selector.labels or {}).items()]
    terms += selector.terms or ()
    named = [term for term in terms if term.key == _NAMESPACE_NAME and term.operator == "In"]
    warnings += [f"the webhook's {field} on {term.key} is not honoured: a trial names its namespaces" for term in named]
    return {"matchExpressions": [term.model_dump() for term in terms if term not in named]}


def _of_kind(objects: Sequence[Obj], *kinds: str) -> list[Obj]:
    return [each for each in objects if each.get("kind") in kinds]


def _files(objects: Sequence[Obj], name: str) -> list[str]:
    return [each["data"][name] for each in _of_kind(objects, "ConfigMap") if name in (each.get("data") or {})]


def _running(objects: Sequence[Obj], program: str) -> _Program | None:
    for workload in _of_kind(objects, "Deployment", "DaemonSet"):
        for container in workload["spec"]["template"]["spec"]["containers"]:
            if (words := _words(container)) and words[0].rpartition("/")[2] == program:
                return _Program(workload, container)
    return None


def _words(container: Obj) -> list[str]:
    return [str(word) for key in ("command", "args") for word in container.get(key) or ()]


def _parse(words: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        if word.startswith("-"):
            name, equals, value = word.lstrip("-").partition("=")
            yield name, value if equals else None if following.startswith("-") else following


def _number(text: str | None) -> object:
    try:
        return json.loads(text or "")
    except ValueError:
        return text


def _host_flags(flags: Sequence[tuple[str, str | None]], warnings: list[str], *, renames: bool) -> list[str]:
    kept = []
    for name, value in flags:
        usual = value if renames else _NAMES.get(name, value)
        if value != usual:
            warnings.append(f"the scheduler's --{name}={value} is not honoured: {_OTHER_NAME}")
        if name not in _WIRING:
            kept.append(("-" if len(name) == 1 else "--") + name + ("" if usual is None else f"={usual}"))
    return kept


def _put_back(config: dict[str, Obj], warnings: list[str], *, renames: bool) -> None:
    names = {} if renames else {("nvidia", FLAGS[flag]): (name, _OTHER_NAME) for flag, name in _NAMES.items()}
    for (vendor, key), (usual, reason) in {**names, **_FIXED}.items():
        if (value := config.get(vendor, {}).get(key)) not in (usual, None):
            warnings.append(f"{vendor}.{key}: {value} in {_DEVICE_CONFIG} is not honoured: {reason}")
            config[vendor][key] = usual


def _rbac(objects: Sequence[Obj]) -> tuple[Obj, ...]:
    """Without those of Helm's hooks, and in the namespace in which the suite keeps the target's leases."""
    return tuple(
        each | {"metadata": {"name": metadata["name"], **({} if "Cluster" in kind else {"namespace": "kube-system"})}}
        for each in _of_kind(objects, *_RBAC)
        for kind, metadata in [(each["kind"], each["metadata"])]
        if "helm.sh/hook" not in (metadata.get("annotations") or {})
    )


def _user(program: _Program, rbac: Sequence[Obj]) -> str:
    """Empty if the chart gives the program's account no rights, since somebody else then does."""
    name = program.pod.get("serviceAccountName")
    subjects = (subject for each in rbac for subject in each.get("subjects") or () if subject.get("name") == name)
    return next((f"system:serviceaccount:{subject.get('namespace')}:{name}" for subject in subjects), "")
