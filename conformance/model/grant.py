"""What a container is promised or given."""

from dataclasses import KW_ONLY, dataclass, field


@dataclass(frozen=True, order=True)
class Part:
    """A piece of one device."""

    device: str
    _: KW_ONLY
    units: tuple[int, ...] = ()
    """The Neuron cores or MIG memory slices, counted within the device."""
    memory: int = 0
    """MiB of a vGPU card. Zero is no limit."""
    compute: int = 0
    profile: str = ""
    slice: str = field(default="", compare=False)
    """The driver's id of a MIG slice, where the target makes real ones."""

    def __str__(self) -> str:
        if self.profile:
            return f"{self.profile} at {self.units[0] if self.units else '?'} of {self.device}"
        if self.units:
            return f"{self.device} (core{'s' * (len(self.units) > 1)} {', '.join(map(str, self.units))})"
        if not (self.memory or self.compute):
            return f"{self.device} with no limits"
        memory = f"{self.memory} MiB" if self.memory else "unlimited memory"
        return f"{memory} and {self.compute}% of {self.device}"


Grant = tuple[Part, ...]


@dataclass(frozen=True)
class Promise:
    """The target's own record of a pod: a grant for each container that asks for one."""

    grants: tuple[Grant, ...]
    pending: bool = field(default=False, kw_only=True)
    """Whether the record says that a device has yet to be handed over."""
    containers: tuple[str, ...] = field(default=(), kw_only=True)
    """The name of the container for which each grant is recorded. Empty where the record does not tell them apart."""


def describe(grant: Grant) -> str:
    return ", ".join(map(str, grant)) or "nothing"
