"""The evidence for some results of a run, as a zip to attach to an upstream issue."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace

from conformance.files.documents import read_bytes
from conformance.report import causes as causes_file
from conformance.report.bundle import issue
from conformance.report.bundle.reproducer import SCRIPT, reproducer_of
from conformance.report.companions import companions
from conformance.report.folder import Run
from conformance.report.model import Result
from conformance.report.render import html
from conformance.report.secrets import masked

MARK = b"conformance-bundle 1"
"""The zip's comment, which names the format and its version."""


def bundle(run: Run, results: Sequence[Result]) -> bytes:
    causes = causes_file.read_causes(run)
    narrowed = replace(run, report=run.report.model_copy(update={"results": list(results)}))
    files = {
        "issue.md": issue.render(narrowed, causes),
        "report.json": run.report.as_json(),
        "report.html": html.render(narrowed, causes),
        **issue.values_files(run.report),
        **{name: content.decode(errors="replace") for name, content in companions([run], run.report).items()},
    }
    for result in (result for result in results if result.evidence):
        trial = result.evidence
        # Whatever else someone has put into the folder, such as a kubeconfig, stays out.
        for file in [run.history_file(trial), *run.logs(trial)]:
            files[f"{trial}/{file.name}"] = read_bytes(file).decode(errors="replace")
        if reproducer := reproducer_of(run, result):
            files[f"{trial}/{SCRIPT}"] = reproducer.script(issue.heading(run.report, result))
            files |= {f"{trial}/{path}": text for path, text in reproducer.manifests.items()}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = MARK
        for name, text in files.items():
            archive.writestr(name, masked(text).encode(errors="backslashreplace"))
    return content.getvalue()
