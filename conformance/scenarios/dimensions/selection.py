"""Pods that allow or bar models and cards, or want one NUMA node."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

from conformance.devices.shares import on_cards
from conformance.files import families
from conformance.model.hardware import Family
from conformance.model.share import Selection, Vgpu
from conformance.scenarios.dimensions.base import Dimension, Draw
from conformance.scenarios.dimensions.shapes import with_containers
from conformance.scenarios.steps import Step, Submit, containers_of, shares_of


def _selecting(submit: Submit, cards: Selection | None) -> Submit:
    containers = [replace(each, share=each.share and on_cards(each.share, cards)) for each in containers_of(submit)]
    return with_containers(submit, containers)


def combined(ids: tuple[str, ...], model: tuple[str, ...]) -> list[Selection]:
    """Two lists at once, both of which hold."""
    return [
        Selection(ids=ids, barred_ids=ids[:1]),
        Selection(models=model, barred_ids=ids[:1]),
        Selection(models=model, ids=ids),
        Selection(barred_models=model, ids=ids),
        Selection(barred_models=model, barred_ids=ids[-1:]),
    ]


def _selection_of(step: Step) -> Selection | None:
    shares = shares_of(step) if isinstance(step, Submit) else ()
    return next((share.cards for share in shares), None)


class Selections(Dimension):
    name = "selection"
    hardware = "mixed"

    def applies(self, family: Family, features: Sequence[str]) -> bool:
        by_amounts = "amounts" in families.family(family).geometry.traits
        return by_amounts and any(feature.startswith("selection") for feature in features)

    def offer(self, draw: Draw) -> Iterator[Step]:
        """Pods of one selection until they have no room, and one more."""
        pod = self.vary(
            draw.plain(Vgpu(draw.scene.hardware.memory // 3, compute=draw.chance.choice((0, 40, 60)))), draw
        )
        for _ in range(8):
            last = not draw.scene.has_room(*pod.parts)
            yield replace(pod, name=draw.name())
            if last:
                return

    def vary(self, submit: Submit, draw: Draw) -> Submit:
        cards = [(card.id, node.model_of(card.id)) for node in draw.scene.nodes for card in node.devices]
        if not cards:
            return submit
        ids = tuple(card for card, _ in draw.chance.sample(cards, draw.chance.randint(1, len(cards))))
        model = (draw.chance.choice(cards)[1],)
        by_model = [Selection(models=model), Selection(barred_models=model)]
        by_id = [Selection(ids=ids), Selection(barred_ids=ids)]
        choices = [_selecting(submit, each) for each in (*by_model, *by_id, *combined(ids, model))]
        (first, *rest), numa = containers_of(submit), Selection(same_numa=True)
        if first.share:
            pair = with_containers(submit, [replace(first, share=replace(first.share, count=2)), *rest])
            choices.append(_selecting(pair, numa))
        return draw.chance.choice([each for each in choices if draw.scene.allows(each)] or [submit])

    def traits(self, step: Step) -> Iterator[str]:
        if cards := _selection_of(step):
            said = (field.name for field in fields(cards) if getattr(cards, field.name))
            yield from (f"selection of {name.replace('_', ' ')}" for name in said)

    def simpler(self, step: Step) -> Iterator[Step]:
        if isinstance(step, Submit) and (cards := _selection_of(step)):
            yield _selecting(step, None)
            lists = [field.name for field in fields(cards) if getattr(cards, field.name)]
            if len(lists) > 1:
                yield from (_selecting(step, Selection(**{name: getattr(cards, name)})) for name in lists)
