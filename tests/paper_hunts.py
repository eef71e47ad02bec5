"""A hunt with no cluster: scenarios are played on the audit's books, and a predicate stands for the target's bug."""

import heapq
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import count

from conformance.audit.room import Request, Room
from conformance.audit.state import State
from conformance.devices.fit import placements
from conformance.files import bundled
from conformance.harness.manifests import named
from conformance.model import history as h
from conformance.model.features import FEATURES
from conformance.model.resources import DEVICE_MEMORY, vector
from conformance.model.share import Devices, Mig, NeuronDevices, Vgpu
from conformance.model.verdict import Breach, Verdict, Violation
from conformance.report.model import Result
from conformance.scenarios.scene import Scene
from conformance.scenarios.steps import AddNodes, Drain, End, Idle, Quota, Submit
from conformance.search.generating import Recipe, generate
from conformance.search.jobs import Outcome

IDLE_SECONDS = 150


class Books:
    """A faultless target that no fault disturbs. A pod that does not fit is forgotten."""

    def __init__(self, hardware, features=tuple(FEATURES)):
        self._hardware, self._state, self._uids = hardware, State(), map(str, count())
        first = bundled.hardware(hardware, "a")
        about = {"case": "paper", "revision": 1, "target": "theirs", "version": "1", "kubernetes": "v1.34.3"}
        self._state.apply(h.TrialBegan(catalogue=2, family=first.family, features=features, **about))
        self.play(AddNodes())
        units = {"vgpu": Vgpu(first.memory * 4 // 10), "neuron": NeuronDevices(1), "gpu": Devices(1)}
        unit = units.get(first.family) or Mig(first.profiles[0].name)
        self.scene = Scene(self._state, lambda: unit, lambda _: True)

    def play(self, step):
        state = self._state
        match step:
            case AddNodes(more):
                for node in "abcdefgh"[len(state.nodes) :][:more]:
                    state.apply(h.Inventory(node, bundled.hardware(self._hardware, node)))
                    state.apply(h.NodeSeen(node))
            case Quota(memory, namespace):
                state.apply(h.QuotaSet(vector(DEVICE_MEMORY, memory), namespace))
            case Submit():
                self._place(step)
            case End() | Drain():
                for pod in self.scene.live:
                    if step == Drain() or (pod.namespace, pod.name) == (step.namespace, step.name):
                        state.apply(h.PodSeen(pod.uid, gone=True))
        return step

    def _place(self, step):
        state, uid, containers = self._state, next(self._uids), named(step.parts)
        for node in Room(state, must=True).nodes(Request(containers, step.namespace))[:1]:
            state.apply(h.PodCreated(uid, step.name, containers, step.namespace))
            state.apply(h.PodSeen(uid, node=node))
            for each in (each for each in containers if each.share):
                held = state.held_on(node, at_most=True)
                grant = next(placements(each.share, state.hardware[node], held, must=True), ())
                state.apply(h.ContainerStarted(f"{uid}/{each.name}", uid, each.name, node, tuple(grant)))


def recipe_of(*dimensions, number=1, hardware="2xt4"):
    family = bundled.hardware(hardware, "a").family
    return Recipe(seed=0, number=number, family=family, hardware=hardware, dimensions=dimensions)


@cache
def scenario(recipe):
    books = Books(recipe.hardware)
    return tuple(map(books.play, generate(recipe, books.scene)))


@dataclass(frozen=True)
class Bug:
    strikes: Callable
    """Given the steps so far, returns the names of the violation's pods if there is one now, and else None."""
    kind: Breach = Breach.OVERCOMMIT
    in_probe: Callable = lambda _: False


def outcome_of(job, steps, *bugs):
    about = {"case": job.case.id, "variant": "default", "family": job.recipe.family, "requirement": "", "level": "core"}
    result = Result(verdict=Verdict.PASS, seconds=0, hardware=job.recipe.hardware, **about)

    def failure(bug, **found):
        violations = [Violation(bug.kind, 0, "it struck")]
        return Outcome(result=result.model_copy(update={"verdict": Verdict.FAIL, "violations": violations}), **found)

    for end in range(1, len(steps) + 1):
        for bug in bugs:
            if (pods := bug.strikes(steps[:end])) is not None:
                return failure(bug, steps=steps[:end], suspects=frozenset(pods))
    for bug in bugs:
        if job.probe and bug.in_probe(steps):
            return failure(bug, steps=steps, probed=True)
    return Outcome(result=result, steps=steps)


@dataclass
class Cost:
    seconds: float = 0.0
    """On the simulated clock, until the last finding was shrunk."""
    replays: int = 0
    """Those begun in order to shrink."""
    depth: int = 0
    """The longest chain of them in which each began after the one before had ended."""


def hunt(search, scenarios, *bugs, workers=8, seed=0, seconds=float("inf")):
    """Explores the scenarios and no others, and works until nothing is left to do or the time is up."""
    chance, scenarios, order = random.Random(seed), list(scenarios), count()
    running, now, depth, cost = [], 0.0, 0, Cost()
    while True:
        # Exploring goes on for real, and keeps a quarter of the workers from shrinking.
        free = workers if scenarios else workers - (workers + 2) // 4
        while len(running) < free and (job := search.next_job(explore=bool(scenarios))):
            outcome = outcome_of(job, tuple(scenarios.pop(0)) if job.steps is None else job.steps, *bugs)
            outcome = replace(outcome, placements=1)
            probed = outcome.probed or (job.probe and not outcome.kind)
            takes = (8 + len(outcome.steps) / 2 + 6 * probed) * chance.uniform(0.7, 1.4)
            takes += IDLE_SECONDS * outcome.steps.count(Idle())
            cost.replays += job.steps is not None and all(job.steps != f.outcome.steps for f in search.findings)
            heapq.heappush(running, (now + takes, next(order), depth + (job.steps is not None), job, outcome))
        if not running or running[0][0] > seconds:
            return cost
        now, _, reached, job, outcome = heapq.heappop(running)
        depth = max(depth, reached)
        if search.unshrunk:
            cost.seconds, cost.depth = now, depth
        dropped = search.finished(job, outcome)
        # A dropped job's outcome still comes, and sooner.
        running = sorted((min(end, now + 2) if each[2] in dropped else end, *each) for end, *each in running)
        assert next(order) < 20_000, "the hunt does not end"
