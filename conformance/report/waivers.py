"""What the known-failures file makes of a result."""

from conformance.model.verdict import Verdict
from conformance.report.model import Result


def is_known(result: Result) -> bool:
    """A known case that fails in a new way is a new failure."""
    waived = {waiver.kind for waiver in result.waivers}
    return result.verdict is Verdict.FAIL and bool(waived) and waived.issuperset(result.kinds)


def is_unexpected_pass(result: Result) -> bool:
    return result.verdict is Verdict.PASS and not all(waiver.flaky for waiver in result.waivers)
