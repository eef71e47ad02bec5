"""HAMi's configuration, read from the very texts and flags that its scheduler and its plugin are given."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, NonNegativeInt, PositiveFloat, StrictInt, ValidationError

from conformance.dialects.api import NODE_NAMES, USUAL_SPLIT, Hardware, Obj, Settings, UsageError, nvidia, parse_yaml

M = TypeVar("M", bound=BaseModel)
Split = Annotated[StrictInt, Field(gt=0, lt=1000)]
Scaling = Annotated[PositiveFloat, Field(le=1000)]
FLAGS = {
    "resource-name": "resourceCountName",
    "resource-mem": "resourceMemoryName",
    "resource-mem-percentage": "resourceMemoryPercentageName",
    "resource-cores": "resourceCoreName",
    "default-mem": "defaultMemory",
    "default-cores": "defaultCores",
}
"""v2.4.0 has flags where later releases have these keys."""
_EXAMPLE_NODES = ("your-node-name", "m5-cloudinfra-online02")
"""The chart's own entries, which are for no node of the user's."""


class Allowed(BaseModel, frozen=True):
    models: list[str] = []
    profiles: list[str] = []


class Nvidia(BaseModel, frozen=True):
    """The section `nvidia` of device-config.yaml."""

    count: str = Field(nvidia.VGPU_RESOURCES[0], alias="resourceCountName", pattern="./.")
    memory: str = Field(nvidia.VGPU_RESOURCES[1], alias="resourceMemoryName", pattern="./.")
    percentage: str = Field(nvidia.VGPU_RESOURCES[2], alias="resourceMemoryPercentageName", pattern="./.")
    cores: str = Field(nvidia.VGPU_RESOURCES[3], alias="resourceCoreName", pattern="./.")
    default_memory: NonNegativeInt = Field(0, alias="defaultMemory")
    default_cores: NonNegativeInt = Field(0, alias="defaultCores")
    split: Split = Field(USUAL_SPLIT, alias="deviceSplitCount")
    memory_scaling: Scaling = Field(1, alias="deviceMemoryScaling")
    core_scaling: Scaling = Field(1, alias="deviceCoreScaling")
    runtime_class: str = Field("", alias="runtimeClassName")
    mig_allowlist: list[Allowed] = Field([], alias="migProfileAllowlist")

    @property
    def resources(self) -> tuple[str, str, str, str]:
        return self.count, self.memory, self.percentage, self.cores


class Filter(BaseModel, frozen=True):
    uuid: list[str] = []
    index: list[NonNegativeInt] = []


class NodeEntry(BaseModel, frozen=True, extra="allow"):
    """One of `nodeconfig` in the plugin's config.json."""

    name: str = ""
    operatingmode: str = ""
    devicesplitcount: Split | None = None
    devicememoryscaling: Scaling | None = None
    devicecorescaling: Scaling | None = None
    filterdevices: Filter = Filter()


class _NodeFile(BaseModel):
    nodeconfig: list[NodeEntry] = []


@dataclass(frozen=True)
class Config:
    nvidia: Nvidia
    entries: Sequence[NodeEntry]
    split: int

    def entry(self, node: str, family: str) -> NodeEntry:
        """An entry is for the emulated node of its name. Those for the user's own nodes go to ours in turn."""
        in_mode = [entry for entry in self.entries if (entry.operatingmode == "mig") == (family == "mig")]
        named = {entry.name: entry for entry in in_mode if entry.name in NODE_NAMES}
        others = [entry for entry in in_mode if entry.name not in NODE_NAMES]
        named |= dict(zip((name for name in NODE_NAMES if name not in named), others, strict=False))
        return named.get(node, NodeEntry())

    def with_split(self, hardware: Hardware, node: str) -> Hardware:
        """Hardware with a lower split count of its own is what its case is about, and keeps it."""
        split = self.entry(node, hardware.family).devicesplitcount or self.split
        if hardware.family != "vgpu" or split == USUAL_SPLIT:
            return hardware
        return replace(hardware, split=split if hardware.split == USUAL_SPLIT else min(split, hardware.split))

    def offered(self, hardware: Hardware, node: str) -> Hardware:
        """As its plugin registers the cards."""
        entry = self.entry(node, hardware.family)
        kept = tuple(card for card in hardware.devices if card.index not in entry.filterdevices.index)
        hardware = replace(hardware, devices=kept)
        if hardware.family == "mig":
            return hardware
        memory = entry.devicememoryscaling or self.nvidia.memory_scaling
        compute = int(100 * (entry.devicecorescaling or self.nvidia.core_scaling))
        return replace(hardware, compute=compute).with_memory(lambda size: int(size * memory))

    def node_file(self, hardware: Hardware, node: str) -> str:
        entry = self.entry(node, hardware.family).model_dump(exclude_unset=True)
        mode = {"operatingmode": "mig"} if hardware.family == "mig" else {"devicesplitcount": hardware.split}
        return json.dumps({"nodeconfig": [{**entry, "name": node, **mode}]})

    def allowed_profiles(self, hardware: Hardware) -> list[str]:
        name = nvidia.product_name(hardware.model)
        lists = (each for each in self.nvidia.mig_allowlist if any(model in name for model in each.models))
        return next(lists, Allowed()).profiles


def read_config(settings: Settings) -> Config:
    """Raises UsageError for a value that HAMi would choke on, or that says nothing that it could do."""
    texts = (str(settings.get(name, "")) for name in ("device_config", "node_config", "split_count"))
    return _read(*texts, tuple(settings.get("flags", ())))


@cache
def _read(device_config: str, node_config: str, split_count: str, flags: tuple[str, ...]) -> Config:
    given = dict(flag.lstrip("-").partition("=")[::2] for flag in flags)
    from_flags = {key: given[flag] for flag, key in FLAGS.items() if flag in given}
    section = checked(
        Nvidia, {**vendors_in(device_config).get("nvidia", {}), **from_flags}, "settings.device_config: nvidia."
    )
    try:
        nodes = json.loads(node_config or "{}")
    except ValueError as error:
        raise UsageError(f"settings.node_config: it is not valid JSON: {error}") from error
    entries = checked(_NodeFile, nodes, "settings.node_config: ").nodeconfig
    if split_count and not (split_count.isdecimal() and 0 < int(split_count) < 1000):
        raise UsageError(f"settings.split_count: expected a whole number from 1 to 999, not {split_count!r}")
    split = int(split_count or section.split)
    return Config(section, [entry for entry in entries if entry.name not in _EXAMPLE_NODES], split)


def vendors_in(device_config: str) -> dict[str, Obj]:
    """The sections of device-config.yaml. A key with no value is left out, as it is to HAMi."""
    sections = parse_yaml(device_config, "settings.device_config") or {}
    known = ("nvidia", "awsneuron")
    if not isinstance(sections, dict) or not all(isinstance(sections.get(name) or {}, dict) for name in known):
        raise UsageError("settings.device_config: it must map each vendor, such as nvidia, to its settings")
    return sections | {name: _filled(sections[name] or {}) for name in known if name in sections}


def _filled(section: Mapping[str, Any]) -> Obj:
    return {key: value for key, value in section.items() if value is not None}


def checked(model: type[M], data: object, where: str) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        cause = first["msg"].replace("Input should", "should")
        raise UsageError(f"{where}{field}: {cause}, not {first['input']!r:.80}") from error
