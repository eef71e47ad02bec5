"""Reads what HAMi's Helm chart, from v2.4 to v2.10, configures."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from conformance.dialects.api import Obj, Resolution, UsageError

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
_NAMES = "the suite's pods and nodes use the usual resource names"
_SCALING = "the emulated device plugin advertises each card as it is"
_DEFAULTS = "the cases take a request to mean what it says"
# A scheduler configured otherwise would disagree with our pods or nodes, and fail for our reason. So each is put back.
_FIXED_KEYS: dict[tuple[str, str], tuple[str | int, str]] = {
    ("nvidia", "resourceCountName"): ("nvidia.com/gpu", _NAMES),
    ("nvidia", "resourceMemoryName"): ("nvidia.com/gpumem", _NAMES),
    ("nvidia", "resourceMemoryPercentageName"): ("nvidia.com/gpumem-percentage", _NAMES),
    ("nvidia", "resourceCoreName"): ("nvidia.com/gpucores", _NAMES),
    ("nvidia", "deviceMemoryScaling"): (1, _SCALING),
    ("nvidia", "deviceCoreScaling"): (1, _SCALING),
    ("nvidia", "preConfiguredDeviceMemory"): (0, _SCALING),
    ("nvidia", "defaultMemory"): (0, _DEFAULTS),
    ("nvidia", "defaultCores"): (0, _DEFAULTS),
    ("nvidia", "defaultGPUNum"): (1, _DEFAULTS),
    ("nvidia", "memoryFactor"): (1, _DEFAULTS),
    ("awsneuron", "resourceCountName"): ("aws.amazon.com/neuron", _NAMES),
    ("awsneuron", "resourceCoreName"): ("aws.amazon.com/neuroncore", _NAMES),
}
_FIXED_FLAGS = {
    "resource-name": ("nvidia.com/gpu", _NAMES),
    "resource-mem": ("nvidia.com/gpumem", _NAMES),
    "resource-mem-percentage": ("nvidia.com/gpumem-percentage", _NAMES),
    "resource-cores": ("nvidia.com/gpucores", _NAMES),
    "default-mem": ("0", _DEFAULTS),
    "default-cores": ("0", _DEFAULTS),
    "default-gpu": ("1", _DEFAULTS),
    "node-label-selector": ("", "the emulated nodes do not have your labels"),
}
_MIG = "HAMi's MIG mode is not tested"
_PLUGIN_FLAGS = {
    "device-memory-scaling": ("1", _SCALING),
    "device-cores-scaling": ("1", _SCALING),
    "mig-strategy": ("none", _MIG),
}


def settings_from_chart(objects: Sequence[Obj]) -> Resolution:
    extender = _flags_of(objects, "scheduler")
    if extender is None:
        raise UsageError("--chart: no container runs HAMi's `scheduler`; is this HAMi's chart?")
    plugin = dict(_flags_of(objects, "nvidia-device-plugin") or ())
    warnings: list[str] = []
    settings: dict[str, str | list[str]] = {"flags": _host_flags(extender, warnings)}
    if name := dict(extender).get("scheduler-name"):
        settings["scheduler_name"] = name

    split: object = plugin.get("device-split-count")
    for text in _files(objects, _DEVICE_CONFIG):
        config = _device_config(text)
        split = config.get("nvidia", {}).get("deviceSplitCount", split)
        settings["device_config"] = yaml.safe_dump(config, sort_keys=False) if _put_back(config, warnings) else text
    if split is not None:
        if not str(split).isdecimal() or int(str(split)) < 1:
            raise UsageError(f"--values: devicePlugin.deviceSplitCount: expected a whole number above 0, not {split!r}")
        settings["split_count"] = str(split)

    hooks = [hook for each in _of_kind(objects, "MutatingWebhookConfiguration") for hook in each.get("webhooks") or ()]
    if hooks:
        settings["webhook_policy"] = str(hooks[0].get("failurePolicy") or "Fail")
    else:
        warnings.append("the chart's webhook is disabled, which is not honoured: the suite's pods are routed by it")

    for flag, (usual, reason) in _PLUGIN_FLAGS.items():
        if plugin.get(flag, usual) != usual:
            warnings.append(f"the device plugin's --{flag}={plugin[flag]} is not honoured: {reason}")
    warnings += [f"operatingmode mig of node {node} is not honoured: {_MIG}" for node in _mig_nodes(objects)]
    return Resolution(settings=settings, warnings=tuple(warnings))


def _of_kind(objects: Sequence[Obj], *kinds: str) -> list[Obj]:
    return [each for each in objects if each.get("kind") in kinds]


def _files(objects: Sequence[Obj], name: str) -> list[str]:
    return [each["data"][name] for each in _of_kind(objects, "ConfigMap") if name in (each.get("data") or {})]


def _flags_of(objects: Sequence[Obj], program: str) -> list[tuple[str, str | None]] | None:
    """The name and value of each flag of the container that runs `program`."""
    for workload in _of_kind(objects, "Deployment", "DaemonSet"):
        for container in workload["spec"]["template"]["spec"]["containers"]:
            words = [str(word) for key in ("command", "args") for word in container.get(key) or ()]
            if words and words[0].rpartition("/")[2] == program:
                return list(_parse(words[1:]))
    return None


def _parse(words: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        if word.startswith("-"):
            name, equals, value = word.lstrip("-").partition("=")
            yield name, value if equals else None if following.startswith("-") else following


def _host_flags(flags: Sequence[tuple[str, str | None]], warnings: list[str]) -> list[str]:
    kept = []
    for name, value in flags:
        usual, reason = _FIXED_FLAGS.get(name, (value, ""))
        if value != usual:
            warnings.append(f"the scheduler's --{name}={value} is not honoured: {reason}")
        if name not in _WIRING and (usual or not reason):
            kept.append(("-" if len(name) == 1 else "--") + name + ("" if usual is None else f"={usual}"))
    return kept


def _device_config(text: str) -> dict[str, Any]:
    try:
        config = yaml.load(text, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"--chart: its {_DEVICE_CONFIG} is not valid YAML: {error}") from error
    if not isinstance(config, dict) or not all(isinstance(config.get(vendor, {}), dict) for vendor, _ in _FIXED_KEYS):
        raise UsageError(f"--chart: its {_DEVICE_CONFIG} must map each vendor, such as nvidia, to its settings")
    return config


def _put_back(config: dict[str, Any], warnings: list[str]) -> bool:
    """Whether anything had to be."""
    changed = False
    for (vendor, key), (usual, reason) in _FIXED_KEYS.items():
        if (value := config.get(vendor, {}).get(key)) not in (usual, None):
            warnings.append(f"{vendor}.{key}: {value} in {_DEVICE_CONFIG} is not honoured: {reason}")
            config[vendor][key] = usual
            changed = True
    return changed


def _mig_nodes(objects: Sequence[Obj]) -> Iterator[str]:
    for text in _files(objects, "config.json"):
        try:
            nodes = json.loads(text).get("nodeconfig", ())
            yield from (node.get("name", "") for node in nodes if node.get("operatingmode") == "mig")
        except (ValueError, AttributeError, TypeError):
            continue  # Only the real device plugin reads this file, so a broken one changes nothing here.
