"""Every way for a pod to end, at every stage of its life."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, get_args

from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.steps import End, Ending, Heal, Step, Submit

Stage = Literal["running", "new", "waiting", "mid-bind", "terminating", "crashing", "finished", "rejected"]
WAYS: tuple[Ending, ...] = ("delete", "finish", "fail", "force", "evict")


def life(pod: Submit, stage: Stage, how: Ending, draw: Draw) -> Iterator[Step]:
    """Brings a pod to that stage and ends it there. While it holds its share, nobody else may get that."""
    pod = replace(pod, namespace=draw.name("tenant")) if how == "namespace" else pod
    end = End(pod.name, how, namespace=pod.namespace)
    if stage == "waiting":
        yield from draw.fill()
    yield {
        "new": replace(pod, burst=True),
        "waiting": replace(pod, waits=True),
        "mid-bind": replace(pod, fault="bind-held"),
        "terminating": replace(pod, lingers=True),
        "crashing": replace(pod, restarts=True),
        "rejected": replace(pod, fault="kubelet-rejects"),
    }.get(stage, pod)
    first: dict[Stage, Ending] = {"terminating": "delete", "crashing": "crash", "finished": "finish"}
    if stage in first:
        yield replace(end, how=first[stage])
        yield from draw.at_the_edge()
    yield end
    if stage == "mid-bind":
        yield Heal()
    if stage == "terminating":
        yield replace(end, how="finish")
    yield from draw.at_the_edge()


class Endings(Dimension):
    name = "endings"

    def offer(self, draw: Draw) -> Iterator[Step]:
        # The controller of namespaces takes five seconds to begin.
        how = "namespace" if draw.happens(0.05) else draw.chance.choice(WAYS)
        yield from life(draw.pod(), draw.chance.choice(("running", *get_args(Stage))), how, draw)

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, End) and step.how != "delete":
            yield f"ended by {step.how}"
        if isinstance(step, Submit):
            yield from (
                mark for mark, on in {"slow termination": step.lingers, "restarts": step.restarts}.items() if on
            )

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, End):
            yield replace(step, how="delete")
        if isinstance(step, Submit):
            yield from (replace(step, lingers=False), replace(step, restarts=False))
