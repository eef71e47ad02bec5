"""Makes up a scenario as it is played, so that its values can come from the room that is left."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, cycle

from conformance.files import families
from conformance.model.hardware import Family
from conformance.model.workload import Workload
from conformance.scenarios.dimensions import DIMENSIONS, traits_of
from conformance.scenarios.dimensions.base import Draw
from conformance.scenarios.scene import Scene
from conformance.scenarios.steps import Drain, End, Step

_STEPS = 80


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """All that decides a scenario, but for the target's own choices."""

    seed: int
    number: int
    family: Family
    hardware: str
    dimensions: tuple[str, ...]
    """The first one leads."""
    turn: int = 0
    """Which of that one's `turns` it is."""
    workload: Workload | None = None
    """Most pods have its shape."""
    avoided: tuple[frozenset[str], ...] = ()
    """The traits of known bugs. No step completes one of these sets."""


def recipes(
    seed: int, features: Mapping[Family, Sequence[str]], workloads: Sequence[Workload] = (), only: Collection[str] = ()
) -> Iterator[Recipe]:
    """Each dimension leads in turn on each family, with a few others: with all on, the commonest bug hides the rest."""
    chance = random.Random(seed)
    usable = {f: [name for name, each in DIMENSIONS.items() if each.applies(f, features[f])] for f in features}
    leads = [
        (family, name, turn)
        for family, names in usable.items()
        for name in names
        for turn in range(DIMENSIONS[name].turns)
        if name in (only or names)
    ]
    chance.shuffle(leads)
    # It waits the longest, and its findings take the longest to shrink.
    leads.sort(key=lambda lead: lead[1] != "idling")
    for number, (family, lead, turn) in zip(count(1), cycle(leads)):
        fellows = (name for name in usable[family] if DIMENSIONS[name].batch == DIMENSIONS[lead].batch)
        others = [name for name in fellows if name not in (lead, "idling")]
        chosen = (lead, *chance.sample(others, min(len(others), chance.choice((0, 1, 1, 2, 3)))))
        hardware = DIMENSIONS[lead].hardware or chance.choice(families.family(family).scenario_nodes)
        own = [each for each in workloads if each.family == family]
        workload = own[(number + number // len(leads)) % len(own)] if own else None
        yield Recipe(
            seed=seed, number=number, family=family, hardware=hardware, dimensions=chosen, turn=turn, workload=workload
        )


def generate(recipe: Recipe, scene: Scene) -> Iterator[Step]:
    played: list[Step] = []
    # Every scenario has many pods.
    avoided = [traits - {"many pods"} for traits in recipe.avoided]
    for _, step in zip(range(_STEPS), _unguarded(recipe, scene), strict=False):
        if scene.allows(step) and not any(known and known <= traits_of([*played, step]) for known in avoided):
            played.append(step)
            yield step


def _unguarded(recipe: Recipe, scene: Scene) -> Iterator[Step]:
    chosen = [dimension for name, dimension in DIMENSIONS.items() if name in recipe.dimensions]
    shape = recipe.workload.containers if recipe.workload else ()
    draw = Draw(scene, random.Random(f"{recipe.seed}/{recipe.number}"), chosen, shape, recipe.turn)
    for dimension in chosen:
        yield from dimension.opening(draw)
    while True:
        yield from _make_room(draw)
        name = recipe.dimensions[0] if draw.happens(0.4) else draw.chance.choice(recipe.dimensions)
        yield from DIMENSIONS[name].offer(draw)


def _make_room(draw: Draw) -> Iterator[Step]:
    """Pods end together, as each end waits a second for the kubelet. Some stay, as the next ones' neighbours."""
    scene = draw.scene
    # Batch pods compete only in a full cluster.
    if (draw.seat or scene.has_room(scene.unit())) and len(scene.live) < 12 and draw.happens(0.8):
        return
    if draw.happens(0.4):
        yield Drain()
    else:
        leavers = [pod for pod in scene.live if draw.happens(0.7)]
        yield from (End(pod.name, namespace=pod.namespace) for pod in leavers)
