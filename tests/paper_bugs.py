"""Bugs as predicates over steps, each with a scenario of up to 80 steps that runs into it."""

import random
from dataclasses import replace

from paper_hunts import Bug, recipe_of, scenario

from conformance.model.share import Container, Vgpu
from conformance.model.verdict import Breach
from conformance.scenarios.dimensions import traits_of
from conformance.scenarios.steps import AddNodes, Drain, End, Fault, Heal, Idle, Quota, Submit, shares_of

SMALL = (Vgpu(1000),)
_NOISE = (("shapes", "names"), ("endings", "arrivals"), ("faults", "writes", "nodes"), ("names", "faults", "endings"))


def among_noise(seed, *steps):
    """The last step comes last, and the others anywhere, which is harder than what a dimension offers."""
    noise = list(scenario(recipe_of(*_NOISE[seed % len(_NOISE)], number=seed)))[: 80 - len(steps)]
    places = sorted(random.Random(seed).sample(range(len(noise)), len(steps) - 1))
    for place, step in reversed(list(zip(places, steps, strict=False))):
        noise.insert(place, step)
    return (*noise, steps[-1])


def _has(step, trait):
    return trait in traits_of([step])


def _asks(step, memory):
    return isinstance(step, Submit) and any(share.memory == memory for share in shares_of(step))


def _wraps(steps):
    return [steps[-1].name] if _asks(steps[-1], 2**32) else None


def _leaks_when_evicted(steps):
    """The pod that starves is not the one to blame."""
    if not _asks(steps[-1], 777):
        return None
    for place, pod in enumerate(steps):
        if _asks(pod, 555) and End(pod.name, "evict", namespace=pod.namespace) in steps[place:]:
            return [steps[-1].name]
    return None


def _charges_one_container(steps):
    pod = steps[-1]
    if isinstance(pod, Submit) and len(shares_of(pod)) > 1 and Quota(3000, pod.namespace) in steps:
        return [pod.name]
    return None


def _needs_three_strangers(steps):
    return [] if _asks(steps[-1], 333) and all(any(_asks(s, size) for s in steps) for size in (111, 222)) else None


def _forgets_a_dead_plugin(steps):
    """A pod waits only while every node is out of service, so taking one fault away hides the bug."""
    if steps[-1] != Idle():
        return None
    nodes, out, waiting = 1, {}, []
    for step in steps:
        match step:
            case AddNodes(more):
                nodes += more
            case Fault(kind, node=node, lasts=True):
                out.setdefault(node % nodes, kind)
            case Heal() if out:
                del out[next(iter(out))]
            case Submit(name, waits=True) if len(out) == nodes:
                waiting.append(name)
    return waiting[:1] if waiting and "plugin-down" in out.values() else None


def _live(steps):
    live = {}
    for step in steps:
        if isinstance(step, Submit):
            live[step.namespace, step.name] = step
        elif isinstance(step, End):
            live.pop((step.namespace, step.name), None)
        elif isinstance(step, Drain):
            live.clear()
    return list(live.values())


def _leaked(steps):
    return any(_has(step, "bind-reply-lost") for step in steps)


def _starves_the_last_pod(steps):
    """The leak shows only once the node is full, be it by the scenario's pods or by the probe's."""
    return [steps[-1].name] if isinstance(steps[-1], Submit) and _leaked(steps) and len(_live(steps)) >= 10 else None


WRAPS = Bug(_wraps)
EVICTED = Bug(_leaks_when_evicted, Breach.STARVED)
QUOTA = Bug(_charges_one_container)
STRANGERS = Bug(_needs_three_strangers)
EXPIRY = Bug(_forgets_a_dead_plugin, Breach.UNUSABLE_DEVICE)
LEAK = Bug(_starves_the_last_pod, Breach.STARVED, in_probe=_leaked)


def wraps(seed):
    parts = (Container(role="init"), Vgpu(2**32, compute=30), Vgpu(1000))
    return among_noise(seed, Submit("x" * 64, parts, namespace="job", burst=True))


def evicted(seed):
    pod = Submit("z" * 180, (Vgpu(555),), namespace="team-b", lingers=True)
    return among_noise(seed, pod, End(pod.name, "evict", namespace="team-b"), Submit("victim", (Vgpu(777),)))


def over_quota(seed):
    pod = Submit("job-10", (Vgpu(2000), Container(), Vgpu(2000, compute=10)), namespace="team-a")
    return among_noise(seed, Quota(3000, "team-a"), pod)


def strangers(seed):
    return among_noise(seed, *(Submit(f"stranger-{size}", (Vgpu(size),)) for size in (111, 222, 333)))


def expiry(seed):
    """As `Idling` opens: the wait comes early."""
    slow = Submit("slow", SMALL, lingers=True)
    kinds = random.Random(seed).sample(["plugin-down", "cordon"], 2)
    faults = [Fault(kind, node=node, lasts=True) for node, kind in enumerate(kinds)]
    holders = [Submit(f"holder-{number}", SMALL) for number in range(seed % 4 * 10)]
    return (AddNodes(), slow, End("slow"), *holders, *faults, Submit("waiter", SMALL, waits=True), Idle())


def leak(seed):
    pods = [Submit(f"holder-{number}", SMALL) for number in range(10)]
    quiet = [replace(step, fault=None) if _has(step, "bind-reply-lost") else step for step in wraps(seed)[:60]]
    culprit = seed % 9
    pods[culprit] = replace(pods[culprit], fault="bind-reply-lost")
    return (*quiet, Drain(), *pods)
