"""The evidence for some results of a run, as a zip to attach to an upstream issue."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace

from conformance.files.documents import read_bytes
from conformance.model.verdict import Verdict
from conformance.report.folder import HISTORY, Run
from conformance.report.model import Report, Result
from conformance.report.render import html, narrative, wording
from conformance.report.render import markdown as md
from conformance.report.secrets import masked

MARK = b"conformance-bundle 1"
"""The zip's comment, which names the format and its version."""


def bundle(run: Run, results: Sequence[Result]) -> bytes:
    narrowed = replace(run, report=run.report.model_copy(update={"results": list(results)}))
    files = {
        "issue.md": issue(narrowed),
        "report.json": run.report.as_json(),
        "report.html": html.render(narrowed),
        **_values(run.report),
    }
    for trial in filter(None, (result.evidence for result in results)):
        # Whatever else someone has put into the folder, such as a kubeconfig, stays out.
        for file in [run.path / trial / HISTORY, *run.logs(trial)]:
            files[f"{trial}/{file.name}"] = read_bytes(file).decode(errors="replace")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = MARK
        for name, text in files.items():
            archive.writestr(name, masked(text).encode(errors="backslashreplace"))
    return content.getvalue()


def issue(run: Run) -> str:
    report = run.report
    first, others = report.results[0], len(report.results) - 1
    title = f"{report.target.project} {report.target.version}: {first.title}" + f" and {others} more" * bool(others)
    parts = [f"# {md.text(title)}", "Found with accelerator-conformance, on real Kubernetes with emulated devices."]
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
    for name, text in _values(report).items():
        parts += [f"## Helm values ({name})", md.block(text, "yaml")]
    parts += [f"> Warning: {md.text(warning)}" for warning in report.target.warnings]
    return "\n\n".join(parts) + "\n"


def _account(run: Run, result: Result) -> list[str]:
    parts = [f"## {wording.outcome(result)}: {md.text(result.title)}", f"**Expected:** {md.text(result.requirement)}"]
    if result.message:
        parts += ["**What happened:**", md.block("\n".join([result.message, *wording.remarks(result)]))]
    parts += [f"{md.link(s.report, s.report)}: {wording.upstream(result, s)}." for s in result.symptoms]
    if result.evidence:
        until = result.violations[-1].at if result.verdict is Verdict.FAIL and result.violations else float("inf")
        steps = narrative.steps(run.history(result.evidence), until)
        hardware = run.report.hardware.get(result.hardware, result.hardware)
        parts += [f"**Steps,** on a node with {md.text(hardware)}:"]
        parts += [md.block("\n".join(f"{at:5.1f} s  {text}" for at, text in steps))]
        parts += [f"The history and the logs are in {md.text(result.evidence)} of the attached zip."]
    variables = list(dict.fromkeys(re.findall(r'"\$(\w+)"', result.command)))
    values = {f"VALUES{name[6:-5].replace('-', '_')}": name for name in _values(run.report)}
    lines = [f"{v}={values[v]}" if v in values else f': "${{{v}:?set this for your machine}}"' for v in variables]
    return [*parts, "**To repeat it:**", md.block("\n".join([*lines, result.command]), "sh")]


def _values(report: Report) -> dict[str, str]:
    return {f"values{f'-{n}' * (n > 1)}.yaml": text for n, text in enumerate(report.target.values, 1)}
