"""What a violation means to someone who runs pods."""

from dataclasses import dataclass

from conformance.model.verdict import Breach, Harm, Verdict, Violation
from conformance.report.model import Result

OF_KIND = {
    Breach.OVERCOMMIT: Harm.SHARED,
    Breach.DISTURBED: Harm.KILLED,
    Breach.SLICE_LOST: Harm.DEVICE_LOST,
    Breach.CRASHED: Harm.CRASH,
    Breach.WRONG_GRANT: Harm.WRONG_DEVICE,
    Breach.ILLEGAL_LAYOUT: Harm.WRONG_DEVICE,
    Breach.UNUSABLE_DEVICE: Harm.WRONG_DEVICE,
    Breach.REJECTED: Harm.FAILED_START,
    Breach.WRONG_CAPACITY: Harm.CAPACITY_LOST,
    Breach.NODE_OUT_OF_SERVICE: Harm.CAPACITY_LOST,
    Breach.PARTIAL_GANG: Harm.CAPACITY_LOST,
    Breach.STARVED: Harm.STRANDED,
    Breach.NO_ANSWER: Harm.STRANDED,
    Breach.PLACED_WITHOUT_ROOM: Harm.LIMIT_IGNORED,
    Breach.BROKEN_PROMISE: Harm.WRONG_RECORD,
    Breach.ASSERTION: Harm.OWN_CHECK,
}


@dataclass(frozen=True)
class Damage:
    """What the violations of one kind and rule did in one result."""

    harm: Harm
    kind: Breach
    rule: str = ""


def harm_of(violation: Violation) -> Harm:
    return violation.harm or OF_KIND[violation.kind]


def damages(result: Result) -> list[Damage]:
    """Of an attempt other than the one that the result describes, only the kinds are stored."""
    if result.verdict is not Verdict.FAIL:
        return []
    own = [Damage(harm_of(violation), violation.kind, violation.rule) for violation in result.violations]
    others = [Damage(OF_KIND[kind], kind) for kind in result.kinds if all(damage.kind is not kind for damage in own)]
    return list(dict.fromkeys([*own, *others]))


def harms_of(result: Result) -> list[Harm]:
    found = {damage.harm for damage in damages(result)}
    return [harm for harm in Harm if harm in found]
