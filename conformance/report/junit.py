"""A report as JUnit XML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.model.verdict import Verdict
from conformance.report.model import Report
from conformance.report.terminal import explanation
from conformance.report.text import printable

_TAGS = {Verdict.FAIL: "failure", Verdict.ERROR: "error", Verdict.UNSUPPORTED: "skipped"}


def render(report: Report) -> str:
    root = Element("testsuites")
    name = printable(f"{report.target.name} {report.target.version}")
    suite = SubElement(root, "testsuite", name=name, time=f"{report.seconds:.1f}", timestamp=report.began.isoformat())
    for result in report.results:
        entry = SubElement(suite, "testcase", classname=result.case, name=result.title, time=f"{result.seconds:.1f}")
        if tag := _TAGS.get(result.verdict):
            kind = result.violations[0].kind if result.violations else result.reason or tag
            summary = printable(result.message).partition("\n")[0]
            SubElement(entry, tag, type=str(kind), message=summary).text = explanation(result).plain
    if not report.complete:
        entry = SubElement(suite, "testcase", classname="run", name="the run is complete")
        SubElement(entry, "error", message="the run was cut short")
    suite.set("tests", str(len(suite)))
    for tag, counter in (("failure", "failures"), ("error", "errors"), ("skipped", "skipped")):
        suite.set(counter, str(len(suite.findall(f"*/{tag}"))))
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=True) + "\n"
