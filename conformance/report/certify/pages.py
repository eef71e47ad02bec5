"""Whether the pages beside a report are the ones that it gives."""

import hashlib
import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from conformance.files.documents import read_text
from conformance.model.errors import UsageError
from conformance.report.causes import Causes
from conformance.report.folder import Run
from conformance.report.render import html, junit, summary

_RELEASED_STYLES = {"ab0c8bd7d2c0fa72ed4cf2fcc42afab4"}
"""The hashes of earlier releases' style sheets. Any other could hide a word, or add one."""
_STYLE = re.compile(r"<style>[^<]*</style>")
# Logs are no evidence, and may be removed from a report that is filed.
_LOGS = re.compile(
    r"^<details><summary>[^<\s]+\.log</summary><pre>[^<]*</pre></details>\n"
    r'|^<p class="soft">Whole logs: <a href="trials(?:/[^"<\s]*|\.tar\.xz)">trials/[^<\s]*</a></p>\n',
    re.MULTILINE,
)


def objections(run: Run, causes: Causes | None) -> Iterator[str]:
    """A page may be missing, since `merge` makes it again."""
    makers: dict[str, Callable[[str], str]] = {
        "report.html": lambda filed: html.render_like(filed, run, causes),
        "summary.md": lambda _: summary.render(run.report),
        "junit.xml": lambda _: junit.render(run.report),
    }
    for name, make in makers.items():
        if not (run.path / name).is_file():
            continue
        try:
            filed = read_text(run.path / name).replace("\r\n", "\n")
            due = make(filed)
        except UsageError as error:
            yield str(error)
            continue
        if name == "report.html":
            filed, due = _LOGS.sub("", _restyled(filed, due)), _LOGS.sub("", due)
        for said, given in zip_longest(filed.splitlines(), due.splitlines(), fillvalue=""):
            if said != given:
                cure = "`conformance merge DIR --out DIR` writes the pages again"
                yield f"{name}: it has {said.strip()!r:.160} where the report gives {given.strip()!r:.160}; {cure}"
                break


def _restyled(filed: str, due: str) -> str:
    theirs, ours = _STYLE.search(filed), _STYLE.search(due)
    if theirs and ours and hashlib.sha256(theirs[0].encode()).hexdigest()[:32] in _RELEASED_STYLES:
        return filed.replace(theirs[0], ours[0], 1)
    return filed
