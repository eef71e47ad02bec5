"""`--workload`: the shapes of the user's own pods, in shares."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn, cast

from conformance.devices.shapes import shape_of
from conformance.devices.shares import names_no_size, with_default
from conformance.dialects.api import Api, Context, Dialect, quantity
from conformance.dialects.api.registry import find_dialect
from conformance.files import bundled
from conformance.files.families import family as family_named
from conformance.files.workloads import WrittenContainer, WrittenPod, read_pods
from conformance.model.errors import CannotExpressError, HarnessError, UsageError
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Selection, Share
from conformance.model.workload import Workload
from conformance.targets.spec.target import Target

MOST_SHAPES, MOST_CONTAINERS, MOST_RESOURCES = 20, 16, 8
_COMMON = ("reference", "neuron", "volcano", "gpushare", "kai")
"""A file that was written for one of these serves for any target."""


def read(
    paths: Sequence[Path], target: Target, obstacle: Callable[[Workload], str | None] = lambda _: None
) -> tuple[list[Workload], list[str]]:
    """Each shape once, under the name of the first pod that has it, and warnings of all that is not run as written.

    `obstacle` says why this run cannot judge a shape.
    """
    reader, shapes, warnings = ShareReader(target), _Shapes(target, obstacle), list[str]()
    for path in paths:
        plain, reasons, found = [], [], False
        for pod in read_pods(path):
            where, named = f"{path}: {pod.label}", f"--workload {path.name}: {pod.label}"
            containers = reader.containers(pod, where)
            left_out = _left_out(pod, reader)
            if any(each.share for each in containers):
                found = True
                workload = shapes.add(pod.name, containers, where)
                if reason := shapes.obstacles[workload.name]:
                    warnings.append(f"{named} is not honoured: {reason}")
                    continue
                if shapes.pods[workload.name] > 1:
                    warnings.append(f"{named} has the shape of {workload.name}, and is run under that name")
                warnings += [f"{named} is run, but a part of it is not honoured: {each}" for each in left_out]
            elif left_out:
                reasons.append(f"{where}: {'; '.join(left_out)}")
                warnings.append(f"{named} is not honoured: {'; '.join(left_out)}")
            else:
                plain.append(pod.label)
        if not found:
            lines = [f"{path}: resources.limits: no pod asks for a device in a way that the suite reads", *reasons]
            raise UsageError("\n".join(lines) if reasons else f"{path}: resources.limits: no pod asks for a device")
        if plain:
            names = ", ".join(dict.fromkeys(plain))
            warnings.append(f"--workload {path.name}: not run, as no request for a device was found in them: {names}")
    return list(shapes.by_containers.values()), list(dict.fromkeys(warnings))


def _left_out(pod: WrittenPod, reader: "ShareReader") -> list[str]:
    """What it asks for that is in none of its shares, and why."""
    reasons = []
    if pod.in_text:
        reasons.append("it asks for a resource inside a string, which could not be read as a pod")
    if pod.claims:
        reasons.append("it has a DRA claim, and claims cannot be read yet")
    for container in pod.containers:
        reasons += [f"the amount of {name} is a variable; put a number in its place" for name in container.variables]
        reasons += [f"{name} is no part of a share that the suite knows" for name in reader.unread(container)]
    if notes := reader.vendors_annotations(pod):
        reasons.append(f"these annotations are not read: {', '.join(notes)}")
    return list(dict.fromkeys(reasons))


class _Shapes:
    def __init__(self, target: Target, obstacle: Callable[[Workload], str | None]) -> None:
        self._by_shape = {family_named(name).geometry.shape: name for name in reversed(target.families)}
        self.by_containers: dict[tuple[Container, ...], Workload] = {}
        self.obstacles: dict[str, str | None] = {}
        self.pods = Counter[str]()
        """How many have had each shape, by its name."""
        self._obstacle, self._names = obstacle, Counter[str]()

    def add(self, name: str, containers: tuple[Container, ...], where: str) -> Workload:
        families = sorted({self._by_shape.get(c.share.shape, c.share.family) for c in containers if c.share})
        if len(families) > 1:
            raise UsageError(f"{where}: it asks for {' and '.join(families)}; a node has one family")
        if len(containers) > MOST_CONTAINERS:
            raise UsageError(f"{where}: it has more containers than the limit of {MOST_CONTAINERS}")
        if (workload := self.by_containers.get(containers)) is None:
            if len(self.by_containers) == MOST_SHAPES:
                raise UsageError(f"{where}: there are more shapes of pod than the limit of {MOST_SHAPES}")
            self._names[name] += 1
            name += f"--{self._names[name]}" if self._names[name] > 1 else ""
            workload = self.by_containers[containers] = Workload(name, families[0], containers)
            self.obstacles[name] = self._obstacle(workload)
        self.pods[workload.name] += 1
        return workload


class NoClusterError(HarnessError):
    """A dialect has turned to the API before there is a cluster."""


class _NoApi:
    def __getattr__(self, name: str) -> NoReturn:
        raise NoClusterError(f"the dialect called api.{name} while the user's pods were read, with no cluster")


def without_cluster(target: Target) -> Context:
    """A dialect writes limits from its settings alone."""
    return Context(api=cast(Api, _NoApi()), settings=target.settings, pods_on=lambda _: [], guessed=lambda _: None)


class ShareReader:
    """Finds the share for which a dialect would write a container's limits."""

    def __init__(self, target: Target, *, on: Sequence[Hardware] = ()) -> None:
        """With nodes, it reads as the target would there. The same limits may mean a vGPU or a MIG slice."""
        context = without_cluster(target)
        self._families = [on[0].family] if on else target.families
        self._own = [target.dialect(family)(context) for family in self._families]
        self._dialects = [*(find_dialect(name, Path())(context) for name in _COMMON if not on), *self._own]
        self._nodes = on or [*target.own_hardware, *map(bundled.hardware, bundled.hardware_names())]
        self._known: dict[tuple[tuple[str, int], ...], tuple[Share | None, list[str]]] = {}

    def containers(self, pod: WrittenPod, where: str) -> tuple[Container, ...]:
        """With the shares that its limits and its annotations ask for."""
        # What is left of a share without its variable amount would be another share.
        shares = [None if each.variables else self.share(each) for each in pod.containers]
        try:
            annotated = next(filter(None, (each.annotated_share(pod.annotations) for each in self._dialects)), None)
        except UsageError as error:
            raise UsageError(f"{where}: annotations: {error}") from error
        if annotated:
            (name, share), numbered = annotated, list(enumerate(pod.containers))
            places = [n for n, each in numbered if (each.name == name if name else each.role == "main")]
            # An operator names the container that it supplies.
            places = places or [n for n, each in numbered if not each.name]
            if not places:
                raise UsageError(f"{where}: annotations: they ask for a share for a container that the pod lacks")
            if shares[places[0]]:
                raise UsageError(f"{where}: annotations: they ask for a share, and so do the container's limits")
            shares[places[0]] = share
        return tuple(Container(share, role=each.role) for share, each in zip(shares, pod.containers, strict=True))

    def share(self, container: WrittenContainer) -> Share | None:
        return self._reading(container)[0]

    def unread(self, container: WrittenContainer) -> list[str]:
        """The resources that are no part of its share."""
        return self._reading(container)[1]

    def vendors_annotations(self, pod: WrittenPod) -> list[str]:
        """The keys that may bear on its devices, as they select cards or share a domain with its resources."""
        if not (keys := [name for each in pod.containers for name, amount in each.resources.items() if amount]):
            return []
        for dialect in self._dialects:
            with suppress(CannotExpressError):
                keys += dialect.select(Selection(models=("any",)))
        domains = {key.partition("/")[0] for key in keys}
        return [key for key in pod.annotations if key.partition("/")[0] in domains]

    def _reading(self, container: WrittenContainer) -> tuple[Share | None, list[str]]:
        written = {name: amount for name, amount in container.resources.items() if amount}
        if len(written) > MOST_RESOURCES:
            raise UsageError(f"{container.where}: it has more extended resources than the limit of {MOST_RESOURCES}")
        if (key := tuple(written.items())) not in self._known:
            self._known[key] = self._best(written, container.where) if written else (None, [])
        return self._known[key]

    def _best(self, written: Mapping[str, int], where: str) -> tuple[Share | None, list[str]]:
        readings = [
            (share, limits.keys() & written.keys(), dialect in self._own and hardware.family in self._families)
            for share, hardware in _candidates(sorted(set(written.values())), self._nodes)
            for dialect in self._dialects
            if (limits := _limits(dialect, share, hardware))
            and _agree(limits, written, share, _limits(dialect, replace(share, count=2), hardware))
        ]
        # The target's own reading wins a tie: to a time-slicing plugin, `nvidia.com/gpu: 1` is a slot and no card.
        share, read, _ = max(readings, key=lambda each: (len(each[1]), each[2]), default=(None, set(), False))
        if clash := sorted({name for _, names, _ in readings for name in names} - read):
            raise UsageError(f"{where}: {clash[0]} and {min(read)} cannot be in one share")
        default = next(filter(None, (dialect.default_share() for dialect in self._own)), None)
        return share and with_default(share, default), sorted(written.keys() - read)


def _candidates(amounts: Sequence[int], nodes: Sequence[Hardware]) -> Iterable[tuple[Share, Hardware]]:
    """Every share that can be made of these numbers. Where two would do, an amount is the likelier."""
    unlike: dict[object, Hardware] = {}
    for node in nodes:
        unlike.setdefault((node.family, node.profiles), node)
    ordered = sorted(unlike.values(), key=lambda node: not node.has("amounts"))
    return ((share, node) for node in ordered for share in shape_of(node).made_of(amounts))


def _limits(dialect: Dialect, share: Share, hardware: Hardware) -> dict[str, int]:
    if hardware.family in dialect.families or share.shape in dialect.shapes:
        with suppress(CannotExpressError):
            amounts = {name: quantity(str(amount)) for name, amount in dialect.limits(share, hardware).items()}
            return {name: amount for name, amount in amounts.items() if amount}
    return {}


def _agree(limits: Mapping[str, int], written: Mapping[str, int], share: Share, of_two: Mapping[str, int]) -> bool:
    """A container may leave out a count of one. Nor need it say "100%", as a dialect does to overrule a default."""
    sizeless = names_no_size(share) and share.compute != 100
    said = [written[name] == amount for name, amount in limits.items() if name in written]
    unsaid = {(amount, of_two.get(name)) for name, amount in limits.items() if name not in written}
    return bool(said) and all(said) and unsaid <= {(1, 2), *[(100, 100)] * sizeless}
