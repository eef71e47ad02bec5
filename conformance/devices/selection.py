"""Which cards a pod's selection admits."""

from conformance.model.hardware import Device, Hardware
from conformance.model.share import Selection


def admits(selection: Selection, card: Device, hardware: Hardware, *, must: bool) -> bool:
    """A target *must* take a card that suits however the selection is read, and *may* take one that suits somehow.

    It may match a model by a part of its name, and may let a list of allowed models hide that of the barred ones.
    """
    if card.id in selection.barred_ids or card.id not in (selection.ids or [card.id]):
        return False
    model = hardware.model_of(card.id)

    def resembles(names: tuple[str, ...]) -> bool:
        return any(name.lower() in model.lower() for name in names)

    if must:
        return model in (selection.models or [model]) and not resembles(selection.barred_models)
    return resembles(selection.models) if selection.models else model not in selection.barred_models
