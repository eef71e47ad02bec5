"""The causes file beside a report. The docstrings become the descriptions of its JSON Schema."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from conformance.files.documents import Document, only_version, read_document
from conformance.files.families import StoredFamily
from conformance.model.errors import UsageError, suggestion
from conformance.model.verdict import Breach, Harm, Verdict
from conformance.report.folder import Run
from conformance.report.model import Report, Result

FILE = "causes.yaml"
SCHEMA_VERSION = 1


def _web_address(text: str) -> str:
    if not re.fullmatch(r"https?://\S+", text):
        raise ValueError(f"should be an address that starts with https://, not {text!r:.80}")
    return text


Words = Annotated[str, Field(min_length=1)]


class Failure(Document):
    """The violations of one result that a cause explains."""

    case: str
    """With its variant, as in `node-reboot/target-down`."""
    family: StoredFamily
    kinds: Annotated[list[Breach], Field(min_length=1)]

    def is_of(self, result: Result) -> bool:
        return result.family == self.family and self.case in (result.name, f"{result.case}/{result.variant}")


class Cause(Document):
    """One bug."""

    id: Words
    """The same for the same bug in each release of the target."""
    title: Words
    """What goes wrong, in one line."""
    trace: Words
    """Where in the source, and why. Backticks mark code."""
    project: str = ""
    """Whose bug it is, if the target is made of several projects."""
    steps: str = ""
    """How to see it by hand."""
    harms: list[Harm] = []
    """Those that the trace shows, beyond the ones of its violations."""
    upstream: list[Annotated[str, AfterValidator(_web_address)]] | None = None
    """Its reports and fixes. An empty list says that a search found none; leave it out if there was no search."""
    fixed_in: str = ""
    """A release or a commit that is known to have the fix."""
    failures: list[Failure] = []
    command: str = ""
    """Shows the bug, if no failure of this report does."""


class Causes(Document):
    """The bugs behind the failures of one report."""

    schema_version: Annotated[int, only_version(SCHEMA_VERSION)]
    target: str
    """The report's target and version, as in `hami v2.10.0`."""
    labelled_by: Literal["model", "person"]
    """Who traced the causes. The pages say so."""
    causes: list[Cause] = []

    @property
    def credit(self) -> str:
        return "model-labelled" if self.labelled_by == "model" else "labelled by a person"


def read_causes(run: Run) -> Causes | None:
    """None if the run has no such file."""
    path = run.path / FILE
    if not path.exists():
        return None
    causes = read_document(path, Causes)
    if mistakes := list(_mistakes(causes, run.report)):
        raise UsageError("\n".join(f"{path}: {mistake}" for mistake in mistakes))
    return causes


def _mistakes(causes: Causes, report: Report) -> Iterator[str]:
    if causes.target != report.target.label:
        yield f"target: it is {causes.target!r}, and the report beside it is about {report.target.label!r}"
        return
    for index, cause in enumerate(causes.causes):
        if any(earlier.id == cause.id for earlier in causes.causes[:index]):
            yield f"causes[{index}].id: {cause.id!r} is there twice; give one cause all its failures"
        if not cause.failures and not (cause.command and cause.harms):
            yield f"causes[{index}].failures: is required, unless the cause has a `command` and `harms`"
        for position, failure in enumerate(cause.failures):
            yield from (f"causes[{index}].failures[{position}].{each}" for each in _mismatches(failure, report))


def _mismatches(failure: Failure, report: Report) -> Iterator[str]:
    results = list(filter(failure.is_of, report.results))
    failed = [result for result in results if result.verdict is Verdict.FAIL]
    if not results:
        hint = suggestion(failure.case, {result.name for result in report.results if result.family == failure.family})
        yield f"case: the report has no {failure.case!r} on {failure.family}; {hint}"
    elif not failed:
        yield f"case: {results[0].title} did not fail; its verdict is {results[0].verdict}"
    else:
        seen = list(dict.fromkeys(kind for result in failed for kind in result.kinds))
        if absent := [kind for kind in failure.kinds if kind not in seen]:
            yield f"kinds: {failed[0].title} failed with {', '.join(seen)}, and not with {', '.join(absent)}"
