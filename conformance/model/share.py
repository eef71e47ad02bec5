"""What a container asks for."""

from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar, Literal

from conformance.model.hardware import Family


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True)
class NeuronDevices:
    """Whole Neuron devices, with all their cores."""

    family: ClassVar[Family] = "neuron"
    count: int = 1
    kind: Literal["devices"] = field(default="devices", repr=False, kw_only=True)

    def __str__(self) -> str:
        return _counted(self.count, "Neuron device")


@dataclass(frozen=True)
class NeuronCores:
    """Neuron cores, numbered across the node."""

    family: ClassVar[Family] = "neuron"
    count: int = 1
    kind: Literal["cores"] = field(default="cores", repr=False, kw_only=True)

    def __str__(self) -> str:
        return _counted(self.count, "Neuron core")


@dataclass(frozen=True)
class Vgpu:
    """The same part of each of `count` cards. With no memory and no percentage it is the whole card."""

    family: ClassVar[Family] = "vgpu"
    memory: int | None = None
    """MiB."""
    _: KW_ONLY
    compute: int = 0
    """Percent of the card. Zero leaves it to the target."""
    count: int = 1
    percent: int | None = None
    """Memory as a percentage of the card."""
    spelled: str | None = None
    """The memory as it is written in the pod, such as `8Ki`."""
    kind: Literal["vgpu"] = field(default="vgpu", repr=False)

    def memory_on(self, card_memory: int) -> int:
        """The MiB that this takes of a card. Zero is no limit, and so the whole card."""
        return self.memory or card_memory * (self.percent or 100) // 100

    def __str__(self) -> str:
        memory = f"{self.memory} MiB" if self.memory is not None else f"{self.percent or 100}% of the memory"
        compute = f" and {self.compute}% of the compute" if self.compute else ""
        return f"{memory}{compute} of {_counted(self.count, 'card')}"


@dataclass(frozen=True)
class Mig:
    """MIG slices of one profile."""

    family: ClassVar[Family] = "mig"
    profile: str
    count: int = field(default=1, kw_only=True)
    kind: Literal["mig"] = field(default="mig", repr=False, kw_only=True)

    def __str__(self) -> str:
        return _counted(self.count, f"{self.profile} slice")


Share = NeuronDevices | NeuronCores | Vgpu | Mig
Role = Literal["main", "init", "sidecar"]


@dataclass(frozen=True)
class Container:
    """One container of a pod. An init container ends by itself; the others run until they are told."""

    share: Share | None = None
    _: KW_ONLY
    role: Role = "main"
    name: str = ""
