"""A finding as a case file, which `run --cases` repeats and `hunt --known` reads."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from textwrap import fill

from pydantic import TypeAdapter, ValidationError

from conformance.files import families
from conformance.model.errors import UsageError
from conformance.model.verdict import Breach
from conformance.scenarios.dimensions import traits_of
from conformance.scenarios.printing import source
from conformance.scenarios.steps import Step
from conformance.search.reading import VALUES, assigned
from conformance.search.search import Cause, Finding

FORMAT = 1


def file_name(case_id: str) -> str:
    return f"test_{case_id.replace('-', '_')}.py"


def requirement(finding: Finding) -> str:
    traits = sorted(traits_of(finding.outcome.steps))
    return f"No `{finding.outcome.kind}` violation comes of: {', '.join(traits) or 'ordinary pods'}."


def reliability(finding: Finding) -> str:
    if not finding.replays:
        return "time ran out before it was replayed" + (
            "" if finding.replays_begun else ", and it may not be shrunk yet"
        )
    return f"{sum(finding.replays)} of {len(finding.replays)} replays failed"


def render(finding: Finding) -> str:
    """No text of the target's goes in: this file is going to be run."""
    recipe, outcome, case_id = finding.recipe, finding.outcome, finding.outcome.result.case
    steps = "".join(f"    {source(step)},\n" for step in outcome.steps)
    names = [*sorted(["Lab", *(name for name in VALUES if f"{name}(" in steps)]), "case", "play", "steps"]
    features = f", feature={source(outcome.features)}" if outcome.features else ""
    where = "in the refill probe that follows these steps" if outcome.probed else "at the last of these steps"
    about = fill(f"Found by `conformance hunt`. The violation came {where}; {reliability(finding)}.", 114)
    return f'''\
"""{about}"""

from conformance import {", ".join(names)}

FINDING = {{"format": {FORMAT}, "family": "{recipe.family}", "kind": "{outcome.kind}", "hardware": "{recipe.hardware}"}}
STEPS = [
{steps}]


@case("{case_id}", on="{recipe.hardware}", adapts_to="cluster"{features})
def {file_name(case_id).removesuffix(".py")}(lab: Lab) -> None:
    """{requirement(finding)}"""
    play(lab, *STEPS)
'''


def known_files(folder: Path) -> list[Path]:
    """`folder` holds findings, or is that of a hunt."""
    return sorted([*folder.glob("test_*.py"), *folder.glob("findings/test_*.py")])


def read_known(folder: Path) -> Iterator[Cause]:
    if not folder.is_dir():
        raise UsageError(f"--known {folder}: there is no such folder")
    for file in known_files(folder):
        names = assigned(file, "FINDING", "STEPS")
        about, steps = names.get("FINDING"), names.get("STEPS")
        if not isinstance(about, dict):
            raise UsageError(
                f"{file}: FINDING: is missing, so this is no finding of a hunt; keep other cases elsewhere"
            )
        for key, valid in (("format", [FORMAT]), ("family", list(families.known())), ("kind", list(Breach))):
            if about.get(key) not in valid:
                raise UsageError(f"{file}: FINDING.{key}: {about.get(key)!r} is none of {', '.join(map(str, valid))}")
        if not isinstance(steps, list | tuple) or not all(isinstance(step, Step) for step in steps):
            raise UsageError(f"{file}: STEPS: expected a list of steps")
        checked = [_checked(step, f"{file}: STEPS[{place}]") for place, step in enumerate(steps)]
        if not isinstance(hardware := about.get("hardware", ""), str):
            raise UsageError(f"{file}: FINDING.hardware: expected the name of a node, and not {hardware!r}")
        yield Cause(file.name, about["family"], Breach(about["kind"]), traits_of(checked), hardware=hardware)


def _checked(step: Step, where: str) -> Step:
    """A dataclass takes any value, and such a file may have been edited."""
    try:
        checked: Step = TypeAdapter(type(step)).validate_python(asdict(step))
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{where}.{first['loc'][0]}: {first['input']!r}: {first['msg']}") from error
    return checked
