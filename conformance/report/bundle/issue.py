"""`issue.md`, the draft of a report for the target's maintainers."""

import re
from collections.abc import Iterator

from conformance.files.documents import read_bytes
from conformance.model import history as h
from conformance.model.acts import steps_in
from conformance.model.verdict import Verdict
from conformance.report.bundle import excerpts
from conformance.report.bundle.manual_steps import manual_steps
from conformance.report.bundle.reproducer import SCRIPT, reproducer_of
from conformance.report.causes import Causes
from conformance.report.folder import Run
from conformance.report.grouping import grouped
from conformance.report.model import Report, Result
from conformance.report.render import markdown as md
from conformance.report.render import wording
from conformance.report.secrets import SECRET, masked

_MOST_COMMANDS = 8000
"""Characters. GitHub takes 65,536 in an issue."""


def render(run: Run, causes: Causes | None) -> str:
    report = run.report
    parts = [f"# {md.text(f'{report.target.project} {report.target.version}:')} {_subject(report, causes)}"]
    parts.append("Found with accelerator-conformance, on real Kubernetes with emulated devices.")
    parts += _traces(report, causes)
    parts += [part for result in report.results for part in _account(run, result)]
    facts = wording.setup(report)
    for family in dict.fromkeys(result.family for result in report.results if result.family in report.families):
        facts[f"Parts for {family}"] = ", ".join(map(" ".join, report.families[family].components.items()))
    parts += ["## Versions", md.table(["What", "Which"], [list(map(md.text, fact)) for fact in facts.items()])]
    settings = {
        name: value if isinstance(value, str) else " ".join(value) for name, value in report.target.settings.items()
    }
    if lines := [f"{name}={value}".rstrip() for name, value in settings.items() if value]:
        parts += ["## Settings", md.block("\n".join(lines))]
    for name, text in values_files(report).items():
        parts += [f"## Helm values ({name})", md.block(text, "yaml")]
    parts += [f"> Warning: {md.text(warning)}" for warning in report.target.warnings]
    return "\n\n".join(parts) + "\n"


def heading(report: Report, result: Result) -> list[str]:
    """What a reproducer says of itself."""
    return [
        f"{result.title} on {report.target.project} {report.target.version}, Kubernetes {report.kubernetes}",
        f"Node: {report.hardware.get(result.hardware, result.hardware)}",
        f"Expected: {result.requirement}",
        f"Got: {result.message.partition(chr(10))[0] or result.verdict}",
    ]


def values_files(report: Report) -> dict[str, str]:
    return {f"values{f'-{n}' * (n > 1)}.yaml": text for n, text in enumerate(report.target.values, 1)}


def _subject(report: Report, causes: Causes | None) -> str:
    groups = grouped(report.results, causes)
    if len(groups) == 1 and groups[0].cause:
        return md.with_code(groups[0].title)
    first, others = report.results[0], len(report.results) - 1
    title = f"{first.title} and {others} more" if others else first.title
    return md.text(f"{groups[0].harms[0]} in {title}" if len(groups) == 1 else title)


def _traces(report: Report, causes: Causes | None) -> Iterator[str]:
    for group in grouped(report.results, causes):
        if causes and (cause := group.cause):
            links = ", ".join(md.link(wording.short_link(address), address) for address in cause.upstream or ())
            yield f"## Cause ({causes.credit}): {md.with_code(cause.title)}"
            yield f"**Trace:** {md.with_code(cause.trace)}"
            if cause.steps:
                yield f"**By hand:** {md.with_code(cause.steps)}"
            yield f"**Already upstream:** {links or wording.no_upstream(cause)}."
            if cause.fixed_in:
                yield f"**Fixed in:** {md.text(cause.fixed_in)}."


def _account(run: Run, result: Result) -> Iterator[str]:
    yield f"## {wording.outcome(result)}: {md.text(result.title)}"
    if harms := wording.harms(result):
        yield f"**Harm:** {harms}."
    yield f"**Expected:** {md.text(result.requirement)}"
    if result.message:
        yield from ["**Got:**", md.block("\n".join([result.message, *wording.remarks(result)]))]
    yield from (f"{md.link(s.report, s.report)}: {wording.upstream(result, s)}." for s in result.symptoms)
    if result.evidence:
        history = run.history(result.evidence)
        yield from _steps(run.report, result, history)
        yield from _commands(run, result)
        yield from _logs(run, result, history)
    variables = dict.fromkeys(re.findall(r'"\$\{?(\w+)', result.command))
    files = values_files(run.report)
    # A values file from which something is withheld would give another set-up.
    attached = {f"VALUES{name[6:-5].replace('-', '_')}": name for name, text in files.items() if SECRET not in text}
    attached |= {"OUT": "."}
    lines = [f"{v}={attached[v]}" if v in attached else f': "${{{v}:?set this for your machine}}"' for v in variables]
    yield from ["**To repeat it with the suite:**", md.block("\n".join([*lines, result.command]), "sh")]


def _steps(report: Report, result: Result, history: h.History) -> Iterator[str]:
    until = max((v.at for v in result.violations if result.verdict is Verdict.FAIL), default=float("inf"))
    steps = [act for act in steps_in(history) if act.at <= until]
    manual = {act for act in manual_steps(history) if act.at <= until}
    yield f"**Steps,** on a node with {md.text(report.hardware.get(result.hardware, result.hardware))}:"
    yield md.block("\n".join(f"{act.at:5.1f} s {'!' if act in manual else ' '} {act}" for act in steps))
    if manual:
        yield "A step with `!` needs one of the suite's faults or a change of hardware; kubectl cannot take it."
    else:
        yield "No step needs a fault."


def _commands(run: Run, result: Result) -> Iterator[str]:
    if (reproducer := reproducer_of(run, result)) is None:
        yield (
            "**Missing:** the manifests and the kubectl commands, as the run's folder has no record of what was "
            "submitted. Repeat the case with the command below, and bundle that run."
        )
        return
    images = md.text(", ".join(reproducer.images))
    yield (
        f"**With kubectl alone:** run {md.text(f'sh {result.evidence}/{SCRIPT}')} from the attached zip. The manifests "
        f"beside it are as submitted. On your own cluster, replace their image ({images}) with any that has `sh`."
    )
    if len(reproducer.commands) <= _MOST_COMMANDS:
        yield md.block(reproducer.commands, "sh")


def _logs(run: Run, result: Result, history: h.History) -> Iterator[str]:
    blamed = {uid for violation in result.violations for uid in violation.pods}
    pods = [event.name for event in history if isinstance(event, h.PodCreated) and event.uid in blamed]
    logs = [log for log in run.logs(result.evidence) if excerpts.is_targets(log.name)]
    for log in logs if result.violations else ():
        # Masked while it is whole: an excerpt could begin in the middle of a key.
        text = masked(read_bytes(log).decode(errors="replace"))
        if text.strip():
            part = excerpts.excerpt(text, pods)
            yield from [f"**Log:** {md.text(log.name)}, {part.where}:", md.block(part.text)]
    if logs:
        yield f"The history and the logs are in {md.text(result.evidence)} of the attached zip."
    else:
        yield f"**Missing:** the target's logs. The history is in {md.text(result.evidence)} of the attached zip."
