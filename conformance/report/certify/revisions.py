"""Tells a verdict that an earlier catalogue's audit reached from one that was edited."""

from conformance.audit.excuses import of_our_guesses
from conformance.audit.findings import Inconclusive
from conformance.audit.judge import Audit
from conformance.audit.rules import RULES
from conformance.model import history as h
from conformance.model.verdict import Judgement, Verdict, Violation


def explains(audit: Audit, history: h.History, reported: Judgement, catalogue: int) -> bool:
    """Whether the report differs from today's audit only by what has been revised since its catalogue."""
    violations = tuple(finding for finding in audit.findings() if isinstance(finding, Violation))
    if (
        reported.verdict is Verdict.ERROR
        and catalogue == 1
        and (audit.trouble or of_our_guesses(violations, audit.state))
    ):
        # Any trouble of ours voided the whole trial then.
        return not reported.violations
    unmet = any(isinstance(event, h.Expected) and not event.met for event in history)
    revised = {rule.name for rule in RULES if rule.revised > catalogue}
    # Where the lab missed what it expected and today's audit blames the target, every catalogue did.
    new = [f for f in audit.findings() if f.rule in revised and (isinstance(f, Inconclusive) or not unmet)]
    rest = audit.judgement(without=new)
    withdrawn = not rest.violations and any(violation.rule in revised for violation in reported.violations)
    # Catalogue 3 changed only the room of a batch pod that has a quota or selects a node.
    untouched = catalogue == 2 and not (audit.state.quotas or any(pod.only_on for pod in audit.state.pods.values()))
    if untouched or not (new or withdrawn):
        return False
    kinds, kept = ({violation.kind for violation in each.violations} for each in (reported, rest))
    if unmet and reported.verdict is Verdict.FAIL:
        return bool(kinds) and kinds >= kept
    return not unmet and (reported.verdict, kinds) == (rest.verdict, kept)
