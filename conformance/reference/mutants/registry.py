"""The list of mutants."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

C = TypeVar("C", bound=type)


@dataclass
class Mutant:
    name: str
    bug: str
    proofs: tuple[str, ...]
    parts: list[type] = field(default_factory=list)

    def describe(self) -> dict[str, object]:
        proofs = [dict(zip(("case", "family", "kind"), proof.split(), strict=True)) for proof in self.proofs]
        cases = list(dict.fromkeys(proof["case"].partition("/")[0] for proof in proofs))
        return {"name": self.name, "description": self.bug, "cases": cases, "proofs": proofs}


MUTANTS: dict[str, Mutant] = {}


def mutant(name: str, *proofs: str) -> Callable[[C], C]:
    """Registers a subclass of one part of the reference. Its docstring states the bug.

    A proof is `CASE[/VARIANT] FAMILY KIND`: a trial that it must fail, and the kind of violation.
    A bug that spans two parts gives the same name to both, and its proofs to the first.
    """

    def register(part: C) -> C:
        MUTANTS.setdefault(name, Mutant(name, part.__doc__ or "", proofs)).parts.append(part)
        return part

    return register
