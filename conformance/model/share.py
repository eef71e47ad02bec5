"""What a container asks for."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import ClassVar, Literal

from conformance.model.hardware import Family, Hardware, ShapeName
from conformance.model.resources import Resources


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which cards a pod accepts. All its containers that ask for a share must have the same one."""

    models: tuple[str, ...] = ()
    """As the hardware names them. If there are any, each card must be of one of them."""
    barred_models: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    """If there are any, each card must be one of them."""
    barred_ids: tuple[str, ...] = ()
    same_numa: bool = False
    """The cards of one container are all on one NUMA node."""

    def __str__(self) -> str:
        lists = {"only": (*self.models, *self.ids), "not": (*self.barred_models, *self.barred_ids)}
        said = [f"{word} {' or '.join(names)}" for word, names in lists.items() if names]
        return ", ".join([*said, *["on one NUMA node"] * self.same_numa]) or "any card"


class _Share:
    """What any share can be asked for. One that has no such measure gives none."""

    shape: ClassVar[ShapeName]
    memory: int | None = None
    compute: int = 0
    percent: int | None = None
    spelled: str | None = None
    cards: Selection | None = None
    profile: str = ""

    def is_for(self, hardware: Hardware) -> bool:
        """Whether that hardware's family has shares of this shape."""
        return self.shape == hardware.geometry.shape


@dataclass(frozen=True)
class Devices(_Share):
    """Whole devices, or with time slicing one replica of each."""

    family: ClassVar[Family] = "gpu"
    shape = "counts"
    count: int = 1
    kind: Literal["counted"] = field(default="counted", repr=False, kw_only=True)

    def __str__(self) -> str:
        return _counted(self.count, "device")


@dataclass(frozen=True)
class NeuronDevices(_Share):
    """Whole Neuron devices, with all their cores."""

    family: ClassVar[Family] = "neuron"
    shape = "cores"
    count: int = 1
    kind: Literal["devices"] = field(default="devices", repr=False, kw_only=True)

    def __str__(self) -> str:
        return _counted(self.count, "Neuron device")


@dataclass(frozen=True)
class NeuronCores(_Share):
    """Neuron cores, numbered across the node."""

    family: ClassVar[Family] = "neuron"
    shape = "cores"
    count: int = 1
    kind: Literal["cores"] = field(default="cores", repr=False, kw_only=True)

    def __str__(self) -> str:
        return _counted(self.count, "Neuron core")


@dataclass(frozen=True)
class Vgpu(_Share):
    """The same part of each of `count` cards. With no memory and no percentage it is the whole card."""

    family: ClassVar[Family] = "vgpu"
    shape = "amounts"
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
    cards: Selection | None = None
    """The cards that will do, by default any."""
    kind: Literal["vgpu"] = field(default="vgpu", repr=False)

    def memory_on(self, card_memory: int) -> int:
        """The MiB that this takes of a card. Zero is no limit, and so the whole card."""
        return self.memory or card_memory * (self.percent or 100) // 100

    def __str__(self) -> str:
        percent = 100 if self.percent is None else self.percent
        memory = f"{self.memory} MiB" if self.memory is not None else f"{percent}% of the memory"
        compute = f" and {self.compute}% of the compute" if self.compute else ""
        return f"{memory}{compute} of {_counted(self.count, 'card')}" + (f" ({self.cards})" if self.cards else "")


@dataclass(frozen=True)
class Mig(_Share):
    """MIG slices of one profile."""

    family: ClassVar[Family] = "mig"
    shape = "profiles"
    profile: str = field()
    count: int = field(default=1, kw_only=True)
    kind: Literal["mig"] = field(default="mig", repr=False, kw_only=True)

    def __str__(self) -> str:
        return _counted(self.count, f"{self.profile} slice")


Share = Devices | NeuronDevices | NeuronCores | Vgpu | Mig
Role = Literal["main", "init", "sidecar"]


@dataclass(frozen=True)
class Container:
    """One container of a pod. An init container ends by itself; the others run until they are told."""

    share: Share | None = None
    _: KW_ONLY
    role: Role = "main"
    name: str = ""
    requests: Resources = ()
    """Besides its share, such as `(("cpu", 500), ("memory", 64))`: thousandths of a core, and MiB."""


@dataclass(frozen=True)
class Measures:
    """How a target measures its vGPU shares."""

    memory_unit: int = 1
    compute: bool = True
    slots: bool = True
    drains: bool = False

    def as_asked(self, container: Container) -> Container:
        """What a user would ask this target for: whole units of memory, and no compute unless that is measured."""
        if not isinstance(share := container.share, Vgpu):
            return container
        memory = share.memory and -(-share.memory // self.memory_unit) * self.memory_unit
        return replace(container, share=replace(share, memory=memory, compute=share.compute if self.compute else 0))

    def as_offered(self, hardware: Hardware) -> Hardware:
        """What the target can give out of it. Without slots, only a card's memory limits how many share it."""
        if hardware.geometry.shape != "amounts":
            return hardware
        whole = hardware.with_memory(lambda memory: memory - memory % self.memory_unit)
        largest = max((whole.memory_of(card.id) for card in whole.devices), default=1)
        return whole if self.slots else replace(whole, split=largest // self.memory_unit)
