"""Any number and order of plain and device containers, as init, sidecar or main."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from conformance.devices.shares import halves
from conformance.model.share import Container, Role
from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.steps import Step, Submit, containers_of, shares_of

_ROLES: tuple[Role, ...] = ("main", "main", "init", "sidecar")


def with_containers(submit: Submit, containers: Sequence[Container]) -> Submit:
    parts = (each.share if each.share and each.role == "main" else each for each in containers)
    return replace(submit, parts=tuple(parts))


class Shapes(Dimension):
    name = "shapes"

    def offer(self, draw: Draw) -> Iterator[Step]:
        yield self.vary(draw.pod(), draw)
        # Each container fits what is left. Together they need a further device, or just do not.
        most, over = draw.chance.choice(draw.scene.edges())
        for share in (over, most) if draw.happens(0.7) else ():
            if pair := halves(share):
                role: Role = "sidecar" if draw.happens(1 / 3) else "main"
                yield with_containers(draw.plain(), [Container(pair[0], role=role), Container(pair[1])])
        yield from draw.at_the_edge()

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        first = shares_of(submit)[0]
        if not first.count:
            return submit
        # Neuron's protocol has one list for a pod, of devices or of cores.
        alike = [share for share in draw.scene.ordinary() if type(share) is type(first)]
        for _ in range(draw.chance.choice((1, 1, 2, 3)) if len(submit.parts) < 3 else 0):
            containers = list(containers_of(submit))
            share = draw.chance.choice([None, None, first, first, *draw.chance.sample(alike, min(1, len(alike)))])
            containers.insert(
                draw.chance.randint(0, len(containers)), Container(share, role=draw.chance.choice(_ROLES))
            )
            if share and containers[0].role != "main" and draw.happens(0.1):
                containers = [each if each.role != "main" else Container() for each in containers]
            longer = with_containers(submit, containers)
            submit = longer if shares_of(longer) and draw.scene.allows(longer) else submit
        return submit

    def traits(self, step: Step) -> Iterator[str]:
        containers = containers_of(step) if isinstance(step, Submit) else ()
        for each in containers:
            if each.role != "main" or not each.share:
                yield f"{'device' if each.share else 'plain'} {each.role} container"
        if sum(each.role == "main" and bool(each.share) for each in containers) > 1:
            yield "several device containers"

    def simpler(self, step: Step) -> Iterator[Step]:
        if not isinstance(step, Submit) or len(containers := containers_of(step)) == 1:
            return
        for share in dict.fromkeys(shares_of(step)):
            yield replace(step, parts=(share,))
        for index, each in enumerate(containers):
            before, after = containers[:index], containers[index + 1 :]
            lesser = [(), *([(replace(each, role="main"),)] if each.role != "main" else [])]
            for rest in ((*before, *middle, *after) for middle in lesser):
                if any(other.role == "main" for other in rest) and any(other.share for other in rest):
                    yield with_containers(step, rest)
