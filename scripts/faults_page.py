"""The rows of the page of faults, from their classes."""

import inspect
from collections.abc import Iterator

from conformance.faults import FAULTS
from conformance.faults.injector import Injector, NodeInjector
from conformance.model.abilities import Ability

_WORDS = {"node": "NODE", "device": "DEVICE", "name": "POD", "amount": "COUNT", "kind": "KIND"}
_STEPS = {"pod": "Submit", "write": "Submit`, `End"}


def _ability(ability: Ability) -> str:
    return f"`{ability.name.lower().replace('_', '-')}`"


def _row(fault: type[Injector]) -> tuple[str, ...]:
    subject = "node" if issubclass(fault, NodeInjector) else "lab.target"
    uses = [f"`{subject}.{method}`" for method in (fault.method, fault.at_once) if method]
    uses += [f"`{_STEPS.get(fault.group, 'Fault')}`"] if fault.group else []
    verbs = [verb for verb in (fault.begins, fault.ends) if verb]
    by_hand = (" ".join(["kubectl", *verb.kubectl]) if verb.kubectl else verb.sentence for verb in verbs)
    return (
        f"`{fault.name}`",
        inspect.cleandoc(fault.__doc__ or "").partition("\n\n")[0],
        ", ".join(uses),
        ", ".join(map(_ability, fault.needs)),
        "; ".join(excuse.value for excuse in (fault.disruption.excuses if fault.disruption else ())),
        ", then ".join(f"`{words.format_map(_WORDS)}`" for words in by_hand),
    )


def faults() -> Iterator[tuple[str, ...]]:
    return map(_row, FAULTS.values())


def abilities() -> Iterator[tuple[str, ...]]:
    needed = {ability for fault in FAULTS.values() for ability in fault.needs}
    return ((_ability(ability), ability.value) for ability in Ability if ability in needed)
