"""`summary.md`, for the summary of a CI job."""

from conformance.report.model import Report, Result
from conformance.report.render import markdown as md
from conformance.report.render import wording

# GitHub drops a summary of more than 1 MiB.
_MOST_DETAILS, _MESSAGE_CHARACTERS = 50, 3000


def render(report: Report) -> str:
    parts = [f"## {md.text(report.target.label)}: {wording.counts(report.results)}"]
    if extent := wording.extent(report):
        parts.append(f"**{extent.capitalize()}.**")
    parts.append(md.text(f"Kubernetes {report.kubernetes}, {report.cluster} back end, {report.seconds:.0f} s."))
    parts += [f"> Warning: {md.text(warning)}" for warning in report.target.warnings]
    families = [
        [
            family,
            md.text(summary.conclusion),
            wording.counts(result for result in report.results if result.family == family),
            wording.seconds(summary.time_to_start),
            wording.seconds(summary.time_to_reuse),
        ]
        for family, summary in report.families.items()
    ]
    parts.append(md.table(["Family", "Conclusion", "Results", "Time to start", "Time to reuse"], families))
    noted = wording.needs_attention(report)
    parts += [part for result in noted[:_MOST_DETAILS] for part in _details(result)]
    if len(noted) > _MOST_DETAILS:
        parts.append(f"{len(noted) - _MOST_DETAILS} more are in `report.html`.")
    return "\n\n".join(parts) + "\n"


def _details(result: Result) -> list[str]:
    parts = [f"### {wording.outcome(result)}: {md.text(result.title)}", f"Requirement: {md.text(result.requirement)}"]
    if said := "\n".join(filter(None, [result.message[:_MESSAGE_CHARACTERS], *wording.remarks(result)])):
        parts.append(md.block(said))
    parts += [f"{md.link(s.report, s.report)}: {wording.upstream(result, s)}." for s in result.symptoms]
    return [*parts, md.block(result.command, "sh")]
