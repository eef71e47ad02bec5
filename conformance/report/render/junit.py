"""A report as JUnit XML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.model.verdict import Verdict
from conformance.report.model import Report, Result
from conformance.report.render import wording
from conformance.report.render.terminal import explanation
from conformance.report.text import printable
from conformance.report.waivers import is_known, is_unexpected_pass

_TAGS = {Verdict.FAIL: "failure", Verdict.ERROR: "error", Verdict.UNSUPPORTED: "skipped"}


def render(report: Report) -> str:
    root = Element("testsuites")
    name = printable(report.target.label)
    suite = SubElement(root, "testsuite", name=name, time=f"{report.seconds:.1f}", timestamp=report.began.isoformat())
    for result in report.results:
        names = {"classname": printable(result.case), "name": printable(result.title)}
        entry = SubElement(suite, "testcase", names, time=f"{result.seconds:.1f}")
        if tag := _tag(result):
            kind = result.violations[0].kind if result.violations else result.reason or tag
            summary = printable(result.message or wording.outcome(result)).partition("\n")[0]
            SubElement(entry, tag, type=printable(kind), message=summary).text = explanation(result, str).plain
    if not report.complete:
        entry = SubElement(suite, "testcase", classname="run", name="the run is complete")
        SubElement(entry, "error", message="the run was cut short")
    suite.set("tests", str(len(suite)))
    for tag, counter in (("failure", "failures"), ("error", "errors"), ("skipped", "skipped")):
        suite.set(counter, str(len(suite.findall(f"*/{tag}"))))
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def _tag(result: Result) -> str | None:
    """Red exactly where the exit status is."""
    if is_known(result):
        return "error" if any(attempt.verdict is Verdict.ERROR for attempt in result.attempts) else "skipped"
    return "failure" if is_unexpected_pass(result) else _TAGS.get(result.verdict)
