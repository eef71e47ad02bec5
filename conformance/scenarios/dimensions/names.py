"""Names that are reused, alike across namespaces, a part of one another, or long."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.steps import End, Step, Submit

NAMES = ("job", "job-1", "job-10", "a.b", "0", "x" * 63, "x" * 64, "y" * 63 + ".a", "z" * 180)
"""A label's value has at most 63 characters. The kubelet's folder for a pod's logs leaves a name about 200."""
_NAMESPACES = ("", "job", "job-1")


class Names(Dimension):
    name = "names"

    def offer(self, draw: Draw) -> Iterator[Step]:
        first = replace(draw.pod(), name=draw.chance.choice(NAMES))
        yield first
        other = draw.chance.choice([each for each in _NAMESPACES if each != first.namespace])
        yield replace(draw.pod(), name=first.name, namespace=other)
        yield End(first.name, draw.chance.choice(("delete", "force", "finish")), namespace=first.namespace)
        if draw.happens(0.5):
            yield from draw.at_the_edge()
        yield replace(draw.pod(), name=first.name, namespace=first.namespace)
        yield from draw.at_the_edge()

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        namespace = submit.namespace or draw.chance.choice(_NAMESPACES)
        return replace(submit, name=draw.chance.choice(NAMES), namespace=namespace)

    def traits(self, step: Step) -> Iterator[str]:
        if isinstance(step, Submit) and step.name in NAMES:
            yield "long name" if len(step.name) > 60 else "common name"

    def joint_traits(self, steps: Sequence[Step]) -> Iterator[str]:
        names = [step.name for step in steps if isinstance(step, Submit)]
        if len(set(names)) < len(names):
            yield "name used twice"

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Submit | End):
            if step.name in NAMES:
                yield replace(step, name=f"pod-{zlib.crc32(f'{step.namespace}/{step.name}'.encode()) % 9000 + 1000}")
            yield replace(step, namespace="")
