"""`--workload`: the shapes of the user's own pods, in shares."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import cast

from conformance.dialects.api import Api, Context, Dialect, quantity
from conformance.dialects.api.registry import find_dialect
from conformance.files import bundled
from conformance.files.workloads import WrittenContainer, read_pods
from conformance.model.errors import CannotExpressError, UsageError
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Mig, NeuronCores, NeuronDevices, Share, Vgpu
from conformance.model.workload import Workload
from conformance.targets.spec.target import Target

MOST_SHAPES, MOST_CONTAINERS, MOST_RESOURCES = 20, 16, 8
_COMMON = ("reference", "neuron", "volcano", "gpushare")
"""A file that was written for one of these serves for any target."""


def read(paths: Sequence[Path], target: Target) -> tuple[list[Workload], list[str]]:
    """Each shape once, under the name of the first pod that has it, and warnings of what is left out."""
    reader, shapes, names = ShareReader(target), dict[tuple[Container, ...], Workload](), Counter[str]()
    for path in paths:
        found = False
        for pod in read_pods(path):
            containers = tuple(Container(reader.share(each), role=each.role) for each in pod.containers)
            if not (families := sorted({each.share.family for each in containers if each.share})):
                continue
            if len(families) > 1:
                raise UsageError(f"{path}: {pod.name}: it asks for {' and '.join(families)}; a node has one family")
            if len(containers) > MOST_CONTAINERS:
                raise UsageError(f"{path}: {pod.name}: it has more containers than the limit of {MOST_CONTAINERS}")
            found = True
            if containers not in shapes:
                names[pod.name] += 1
                name = pod.name + (f"--{names[pod.name]}" if names[pod.name] > 1 else "")
                shapes[containers] = Workload(name, families[0], containers)
            if len(shapes) > MOST_SHAPES:
                raise UsageError(f"{path}: there are more shapes of pod than the limit of {MOST_SHAPES}")
        if not found:
            others = f", only for {', '.join(reader.unread)}" if reader.unread else ""
            raise UsageError(f"{path}: resources.limits: no pod asks for a device that the suite knows{others}")
    warnings = [f"--workload: {name} is not honoured: it is no part of a share" for name in reader.unread]
    return list(shapes.values()), warnings


class ShareReader:
    """Finds the share for which a dialect would write a container's limits."""

    def __init__(self, target: Target, *, on: Sequence[Hardware] = ()) -> None:
        """With nodes, it reads as the target would there. The same limits may mean a vGPU or a MIG slice."""
        # A dialect writes limits from its settings alone, so it is given no cluster.
        context = Context(api=cast(Api, None), settings=target.settings, pods_on=lambda _: [], guessed=lambda _: None)
        self._own = [target.dialect(family)(context) for family in ([on[0].family] if on else target.families)]
        self._dialects = [*(find_dialect(name, Path())(context) for name in _COMMON if not on), *self._own]
        self._nodes = on or [*target.own_hardware, *map(bundled.hardware, bundled.shipped_hardware())]
        self._known: dict[tuple[tuple[str, int], ...], Share | None] = {}
        self.unread: dict[str, None] = {}

    def share(self, container: WrittenContainer) -> Share | None:
        written = {name: amount for name, amount in container.resources.items() if amount}
        if len(written) > MOST_RESOURCES:
            raise UsageError(f"{container.where}: it has more extended resources than the limit of {MOST_RESOURCES}")
        if (key := tuple(written.items())) not in self._known:
            self._known[key] = self._best(written, container.where) if written else None
        return self._known[key]

    def _best(self, written: Mapping[str, int], where: str) -> Share | None:
        readings = [
            (share, limits.keys() & written.keys())
            for share, hardware in _candidates(sorted(set(written.values())), self._nodes)
            for dialect in self._dialects
            if (limits := _limits(dialect, share, hardware))
            and _agree(limits, written, share, _limits(dialect, replace(share, count=2), hardware))
        ]
        share, read = max(readings, key=lambda reading: len(reading[1]), default=(None, set()))
        if clash := sorted({name for _, names in readings for name in names} - read):
            raise UsageError(f"{where}: {clash[0]} and {min(read)} cannot be in one share")
        self.unread |= dict.fromkeys(sorted(written.keys() - read))
        default = next(filter(None, (dialect.default_share() for dialect in self._own)), None)
        if isinstance(share, Vgpu) and isinstance(default, Vgpu) and share.memory is None and share.percent is None:
            return replace(share, memory=default.memory, compute=share.compute or default.compute)
        return share


def _candidates(amounts: Sequence[int], nodes: Sequence[Hardware]) -> Iterator[tuple[Share, Hardware]]:
    """Every share that can be made of these numbers, the plainest first."""
    first = {node.family: node for node in reversed(nodes)}
    sizes = [
        (None, None),
        *((each * unit, None) for unit in (1, 1024) for each in amounts),
        *((None, n) for n in amounts),
    ]
    if "vgpu" in first:
        for count, (memory, percent), compute in product([1, *amounts], sizes, [0, *amounts]):
            yield Vgpu(memory, percent=percent, compute=compute, count=count), first["vgpu"]
    profiles = {profile.name: node for node in reversed(nodes) for profile in node.profiles}
    for count in amounts:
        if "neuron" in first:
            yield from ((kind(count), first["neuron"]) for kind in (NeuronDevices, NeuronCores))
        yield from ((Mig(profile, count=count), node) for profile, node in profiles.items())


def _limits(dialect: Dialect, share: Share, hardware: Hardware) -> dict[str, int]:
    if share.family in dialect.families:
        with suppress(CannotExpressError):
            amounts = {name: quantity(str(amount)) for name, amount in dialect.limits(share, hardware).items()}
            return {name: amount for name, amount in amounts.items() if amount}
    return {}


def _agree(limits: Mapping[str, int], written: Mapping[str, int], share: Share, of_two: Mapping[str, int]) -> bool:
    """A container may leave out a count of one. Nor need it say "100%", as a dialect does to overrule a default."""
    sizeless = isinstance(share, Vgpu) and share.memory is None and share.percent is None and share.compute != 100
    said = [written[name] == amount for name, amount in limits.items() if name in written]
    unsaid = {(amount, of_two.get(name)) for name, amount in limits.items() if name not in written}
    return bool(said) and all(said) and unsaid <= {(1, 2), *[(100, 100)] * sizeless}
