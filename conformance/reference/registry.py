"""How a mutant is declared."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

C = TypeVar("C", bound=type)


@dataclass
class Mutant:
    name: str
    bug: str
    proofs: tuple[str, ...]
    parts: list[type] = field(default_factory=list)

    def describe(self) -> dict[str, object]:
        proofs = [proof for line in self.proofs for proof in _expand(line)]
        cases = list(dict.fromkeys(proof["case"].partition("/")[0] for proof in proofs))
        return {"name": self.name, "description": self.bug, "cases": cases, "proofs": proofs}


class Mutants(dict[str, Mutant]):
    """Those of one program, by name."""

    def mutant(self, name: str, *proofs: str) -> Callable[[C], C]:
        """Registers a subclass of one part of the program. Its docstring states the bug.

        A proof names a case that it must fail, and the kind of violation on each family:
        `restart-when-full vgpu=overcommit neuron,mig=rejected`. Where a race decides the kind, `overcommit|rejected`
        allows either. A bug that spans several parts gives the same name to each, and its proofs to the first.
        """

        def register(part: C) -> C:
            self.setdefault(name, Mutant(name, part.__doc__ or "", proofs)).parts.append(part)
            return part

        return register

    def part(self, name: str, right: C) -> C:
        """The class that a mutant has in the place of this one. With no name, that is the class itself."""
        wrong = [part for part in self[name].parts if issubclass(part, right)] if name else []
        return cast(C, wrong[0]) if wrong else right


def _expand(line: str) -> Iterator[dict[str, Any]]:
    case, *outcomes = line.split()
    for outcome in outcomes:
        families, kinds = outcome.split("=")
        kind, *others = kinds.split("|")
        for family in families.split(","):
            yield {"case": case, "family": family, "kind": kind} | ({"other_kinds": others} if others else {})
