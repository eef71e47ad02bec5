"""Prints `docs/cases.md`. A test fails if the page differs from this."""

from collections import defaultdict
from itertools import groupby

from conformance.catalogue.finding import catalogue
from conformance.model.case import Case
from conformance.model.features import FEATURES
from conformance.targets.spec.loading import choices, load_target

_REFERENCES = ("reference", "reference-plugin")
_HEAD = """\
# Cases

<!-- Made by `python scripts/cases_page.py > docs/cases.md`. Edit the cases, not this page. -->

There are {ids} cases in {variants} variants, which make {trials} trials over the bundled families. A variant with no
feature is `core` and is required of every target of its families. One with features is `extended`, and is
required of the targets that claim them all.
Each ends with the refill probe and the audit ([how it works](how-it-works.md)). The last column names the
mutants that show the variant able to fail; `conformance list mutants` describes their bugs, and with
`--target reference-plugin` those of a device plugin."""


def page() -> str:
    cases = catalogue()
    provers = defaultdict(list)
    for mutant in (each for name in _REFERENCES for each in choices(load_target(name, {}), "mutant")):
        for proof in mutant["proofs"]:
            provers[proof["case"]].append(f"`{mutant['name']}`")
    trials = sum(len(case.families) for case in cases)
    lines = [_HEAD.format(ids=len({case.id for case in cases}), variants=len(cases), trials=trials)]
    for topic, group in groupby(cases, lambda case: case.topic):
        lines += ["", f"## {topic.capitalize()}", "", "| case | requirement | families | feature | source | mutant |"]
        lines += ["|---|---|---|---|---|---|", *(_row(case, list(dict.fromkeys(provers[case.name]))) for case in group)]
    lines += ["", "## Features", "", "| feature | a target that claims it says |", "|---|---|"]
    lines += [f"| `{name}` | {meaning} |" for name, meaning in FEATURES.items()]
    return "\n".join(lines) + "\n"


def _row(case: Case, mutants: list[str]) -> str:
    sources = [f"[{source.rpartition('/')[2]}]({link})" for source, link in zip(case.sources, case.links, strict=True)]
    cells = [f"`{case.name}`", case.requirement, ", ".join(case.families), ", ".join(case.features)]
    return f"| {' | '.join([*cells, ', '.join(sources), ', '.join(mutants)])} |"


if __name__ == "__main__":
    print(page(), end="")
