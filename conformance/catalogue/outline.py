"""A trial's outline: the steps, faults and outcomes that every passing history of it shows, in order.

What a target may choose is left out: the sizes of shares, how many pods fill a node, and the probe.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import reduce
from itertools import takewhile

from conformance.model import history as h

_SCRIPTED = "steps that the case makes up"
_SETTLE = "expect as many pods to run as fit"
_FILL = ["submit pod holder-N", "outcome runs holder"]
_LONGEST_LOOP = 6
_NUMBER = re.compile(r"\d+")
_CARD = re.compile(r"GPU-\S+")
"""Its id is a UUID under a real device plugin."""
_ASKS = re.compile(r"^((?:submit pod|deploy) \S+) for .*", re.DOTALL)


def marks(history: h.History) -> list[str]:
    """What a history shows up to its probe, in the words of an outline."""
    return list(_marks(list(takewhile(lambda event: not isinstance(event, h.ProbeBegan), history))))


def outline_of(histories: Sequence[h.History]) -> tuple[str, ...]:
    """What these passing histories of one trial have in common."""
    each = []
    for shown in map(marks, histories):
        # What follows these depends on the seed, or on how many pods fit.
        end = next((number for number, mark in enumerate(shown, 1) if mark in (_SCRIPTED, _SETTLE)), None)
        each.append(_without_later_fills(_without_loops(shown[:end])))
    return tuple(reduce(_common, each))


def first_missing(outline: Sequence[str], history: h.History) -> str | None:
    remaining = iter(marks(history))
    # The outlines of catalogue 1 name their cards.
    return next((mark for mark in outline if _CARD.sub("a card", mark) not in remaining), None)


def _marks(history: h.History) -> Iterator[str]:
    names = {event.uid: event.name for event in history if isinstance(event, h.PodCreated)}
    placed = {names.get(event.uid) for event in history if isinstance(event, h.PodSeen) and event.node}
    step, began = "", False
    for event in history:
        match event:
            case h.CaseBegan():
                began = True
            case h.Step(step) if step.startswith("add node-") or step == _SETTLE:
                yield step
            case h.Step(step) if step.startswith("delete pod ") and step.split()[2] not in placed:
                # A pod that admission turned away needs no deleting.
                pass
            case h.Step(step) if began and not step.startswith("expect "):
                yield _NUMBER.sub("N", _CARD.sub("a card", _ASKS.sub(r"\1", step)))
            case h.Scripted():
                yield _SCRIPTED
            case h.Expected(h.Expect.REFUSED | h.Expect.ANSWERED as what):
                # The pod may never have existed.
                yield f"outcome {what}"
            case h.Expected(h.Expect.PROGRESS):
                # The lab does not wait for it where the target was quicker.
                pass
            case h.Expected(what, uid) if step != _SETTLE and what is not h.Expect.ACCEPTED:
                # The rest of a name is a number, or a Deployment's random suffix.
                yield f"outcome {what} {names.get(uid, '').partition('-')[0]}".rstrip()
            # Whether a step changes a node depends on who ships the device plugin.
            case h.FaultBegan(fault) if fault is not h.Fault.NODE_CHANGE:
                yield f"fault {fault} begins"
            case h.FaultEnded(fault) if fault is not h.Fault.NODE_CHANGE:
                yield f"fault {fault} ends"


def _without_loops(shown: Sequence[str]) -> list[str]:
    """Keeps one round of whatever repeats."""
    kept: list[str] = []
    for mark in shown:
        kept.append(mark)
        for size in range(1, _LONGEST_LOOP + 1):
            if kept[-size:] == kept[-2 * size : -size]:
                del kept[-size:]
                break
    return kept


def _without_later_fills(shown: Sequence[str]) -> list[str]:
    """Once any pod has been submitted, there may be no room for a fill to take."""
    kept: list[str] = []
    for mark in shown:
        kept.append(mark)
        if kept[-2:] == _FILL and any(earlier.startswith("submit pod") for earlier in kept[:-2]):
            del kept[-2:]
    return kept


def _common(one: list[str], other: list[str]) -> list[str]:
    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    return [mark for start, _, size in blocks for mark in one[start : start + size]]
