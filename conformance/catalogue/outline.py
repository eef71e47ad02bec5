"""A trial's outline: the steps, faults and outcomes that every passing history of it shows, in order.

What a target may choose is left out: the sizes of shares, how many pods fill a node, and the probe.
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import reduce
from itertools import takewhile

from conformance.model import history as h
from conformance.model.acts import EXPECTATIONS, Act, Mark, Verb

_FILL = [Mark(act=Verb.SUBMIT, name="holder-N"), Mark(outcome=h.Expect.RUNS, name="holder")]
_LONGEST_LOOP = 6


def outline_of(histories: Sequence[h.History]) -> tuple[Mark, ...]:
    """What these passing histories of one trial have in common."""
    each = []
    for shown in (list(_marks(history)) for history in histories):
        # What follows these depends on the seed, or on how many pods fit.
        end = next((n for n, mark in enumerate(shown, 1) if mark.act in (Verb.PLAY, Verb.EXPECT_SETTLED)), None)
        each.append(_without_later_fills(_without_loops(shown[:end])))
    return tuple(reduce(_common, each))


def first_missing(outline: Sequence[Mark], history: h.History) -> Mark | None:
    remaining = _marks(history)
    return next((mark for mark in outline if mark not in remaining), None)


def _marks(whole: h.History) -> Iterator[Mark]:
    """What a history shows up to its probe."""
    history = list(takewhile(lambda event: not isinstance(event, h.ProbeBegan), whole))
    names = {event.uid: event.name for event in history if isinstance(event, h.PodCreated)}
    placed = {names.get(event.uid) for event in history if isinstance(event, h.PodSeen) and event.node}
    step, began = None, False
    for event in history:
        match event:
            case h.CaseBegan():
                began = True
            case Act(Verb.PLAY):
                yield Mark(act=Verb.PLAY)
            case Act(verb, name) if verb.sentence:
                step = verb
                # A pod that admission turned away needs no deleting.
                needless = verb in (Verb.DELETE, Verb.FORCE_DELETE) and name not in placed
                if verb in (Verb.ADD_NODES, Verb.EXPECT_SETTLED) or (began and not (needless or verb in EXPECTATIONS)):
                    yield Mark.of(event)
            case h.Expected(h.Expect.REFUSED | h.Expect.ANSWERED as what):
                # The pod may never have existed.
                yield Mark(outcome=what)
            case h.Expected(h.Expect.PROGRESS):
                # The lab does not wait for it where the target was quicker.
                pass
            case h.Expected(what, uid) if step is not Verb.EXPECT_SETTLED and what is not h.Expect.ACCEPTED:
                # The rest of a name is a number, or a Deployment's random suffix.
                yield Mark(outcome=what, name=names.get(uid, "").partition("-")[0])
            # Whether a step changes a node depends on who ships the device plugin.
            case h.FaultBegan(fault) if fault is not h.Disruption.NODE_CHANGE:
                yield Mark(begins=fault)
            case h.FaultEnded(fault) if fault is not h.Disruption.NODE_CHANGE:
                yield Mark(ends=fault)


def _without_loops(shown: Sequence[Mark]) -> list[Mark]:
    """Keeps one round of whatever repeats."""
    kept: list[Mark] = []
    for mark in shown:
        kept.append(mark)
        for size in range(1, _LONGEST_LOOP + 1):
            if kept[-size:] == kept[-2 * size : -size]:
                del kept[-size:]
                break
    return kept


def _without_later_fills(shown: Sequence[Mark]) -> list[Mark]:
    """Once any pod has been submitted, there may be no room for a fill to take."""
    kept: list[Mark] = []
    for mark in shown:
        kept.append(mark)
        if kept[-2:] == _FILL and any(earlier.act is Verb.SUBMIT for earlier in kept[:-2]):
            del kept[-2:]
    return kept


def _common(one: list[Mark], other: list[Mark]) -> list[Mark]:
    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    return [mark for start, _, size in blocks for mark in one[start : start + size]]
