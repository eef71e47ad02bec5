"""`--hardware`: the user's own nodes, and what each case takes of them."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from conformance.devices.fit import pod_fits
from conformance.files import bundled
from conformance.files.bundled import MOST_DEVICES
from conformance.files.families import family as family_named
from conformance.files.hardware import read_hardware
from conformance.files.paths import names_a_file
from conformance.model.acts import describe_asks
from conformance.model.case import Case
from conformance.model.errors import CannotStageError, UsageError
from conformance.model.hardware import Family, Hardware
from conformance.model.workload import Workload

MOST_NODES, LEAST_MEMORY = 8, 4096
_CUT = re.compile(r"([0-9]+) of (.+)")
_AND = " + "


def read(given: Sequence[str], families: Sequence[Family]) -> list[Hardware]:
    """The node with the smallest cards comes first, so that a share that is sized by it fits on every node."""
    if len(given) > MOST_NODES:
        raise UsageError(f"--hardware: {len(given)} nodes are more than the limit of {MOST_NODES}")
    nodes = [node for text in given for node in _in_modes(_checked(_named(text), text), families, text)]
    for node in nodes:
        if any(other.name == node.name and other != node for other in nodes):
            raise UsageError(f"--hardware: two files that differ are both named {node.name}; rename one")
    return sorted(nodes, key=lambda node: node.memory)


def nodes_for(case: Case, family: Family, own: Sequence[Hardware], workload: Workload | None = None) -> list[Hardware]:
    """Those that a trial starts with."""
    usual, nodes = bundled.hardware(case.families[family]), [node for node in own if node.family == family]
    if not nodes:
        return [large_enough(usual, workload) if workload else usual]
    nodes = _adapted(case, usual, nodes)
    if workload and not any(pod_fits(workload.containers, node, [], must=True) for node in nodes):
        raise CannotStageError(f"{workload.name} ({describe_asks(workload.containers)}) does not fit on {nodes[0]}")
    return nodes


def large_enough(usual: Hardware, workload: Workload) -> Hardware:
    """The usual hardware, or else the bundled node with the fewest and smallest devices that holds the workload."""
    kinds = [
        kind
        for kind in map(bundled.hardware, [*bundled.shipped_hardware(), *family_named(usual.family).hardware])
        if kind.family == usual.family
    ]
    cards = [kind for kind in kinds if not kind.has("sets") and len(kind.devices) == 1 and kind.split == usual.split]
    nodes = [*cards, *(bundled.hardware(f"{count}x{card.name}") for card in cards for count in (2, 4, 8))] or kinds
    for node in [usual, *sorted(nodes, key=lambda node: (len(node.devices), node.memory))]:
        if pod_fits(workload.containers, node, [], must=True):
            return node
    asks = describe_asks(workload.containers)
    raise CannotStageError(f"{workload.name} ({asks}) fits on no bundled node; name yours with --hardware")


def _adapted(case: Case, usual: Hardware, nodes: list[Hardware]) -> list[Hardware]:
    first = nodes[0]
    if case.adapts_to is None:
        raise CannotStageError(f"the case is written for {usual.name}, and gives no `adapts_to`")
    if len(first.devices) < min(2, len(usual.devices)):
        raise CannotStageError(f"the case needs a node with several devices, and {first.name} has one")
    return {"cluster": nodes, "node": [first], "device": [_cut(first, usual)]}[case.adapts_to]


def name_for(case: Case, family: Family, own: Sequence[Hardware], workload: Workload | None = None) -> str:
    """What a report calls a trial's hardware."""
    try:
        return _AND.join(node.name for node in nodes_for(case, family, own, workload))
    except CannotStageError:
        return next((node.name for node in own if node.family == family), case.families[family])


def described(name: str, own: Sequence[Hardware]) -> str:
    """The hardware of a name from `name_for`, in a report's words."""
    known = {node.name: node for node in own}
    if name not in known and (cut := _CUT.fullmatch(name)):
        return f"the {cut[1]} largest of {known[cut[2]]}, split as the case says"
    names = [name] if name in known else name.split(_AND)
    return "; ".join(str(known.get(each) or bundled.hardware(each)) for each in names)


def _named(text: str) -> Hardware:
    names = bundled.hardware_names()
    if text not in names and os.path.isfile(text):  # noqa: PTH113 - it never raises
        # Reports go by the name, so a file must not pass for a card of the catalogue.
        return read_hardware(Path(text), re.sub(r"[^\w.-]", "-", Path(text).name), "node")
    if names_a_file(text):
        raise UsageError(f"--hardware {text}: there is no such file")
    try:
        return bundled.hardware(text if text in names else text.lower().replace("\u00d7", "x"))
    except UsageError as error:
        raise UsageError(f"--hardware {text}: {error}") from error


def _checked(node: Hardware, text: str) -> Hardware:
    if len(node.devices) > MOST_DEVICES:
        raise UsageError(f"{text}: devices: {len(node.devices)} is more than the limit of {MOST_DEVICES}")
    if node.geometry.shape in ("amounts", "profiles") and node.memory < LEAST_MEMORY:
        raise UsageError(f"{text}: memory: it is in MiB, and the cases need {LEAST_MEMORY} or more, not {node.memory}")
    return node


def _in_modes(node: Hardware, families: Sequence[Family], text: str) -> list[Hardware]:
    """A card may also be run as another family's, such as with MIG off."""
    modes = [node, *(each.adopted(node) for each in map(family_named, families) if node.family in each.adopts)]
    if not (chosen := [each for each in modes if each.family in (families or [each.family])]):
        raise UsageError(f"--hardware {text}: it is of the family {node.family}, which --family leaves out")
    return chosen


def _cut(node: Hardware, usual: Hardware) -> Hardware:
    """Its largest devices, as many as the case is written for and with the case's split count."""
    cards = sorted(node.devices, key=lambda card: -node.memory_of(card.id))[: len(usual.devices)]
    model, memory = node.model_of(cards[-1].id), node.memory_of(cards[-1].id)
    kinds = [(node.model_of(card.id), node.memory_of(card.id)) for card in cards]
    own = [("", 0) if kind == (model, memory) else kind for kind in kinds]
    devices = tuple(replace(card, model=kind[0], memory=kind[1]) for card, kind in zip(cards, own, strict=True))
    groups = tuple(size for size in node.groups if size <= len(cards))
    name = f"{len(cards)} of {node.name}"
    cut = replace(node, name=name, model=model, memory=memory, devices=devices, groups=groups, split=usual.split)
    return cut.with_devices(len(cards), "node")
