"""From a history to a verdict."""

from dataclasses import replace

from conformance.audit import excuses
from conformance.audit.findings import Finding, Inconclusive
from conformance.audit.rules import RULES, Rule
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.errors import CannotStageError
from conformance.model.verdict import Breach, Judgement, Verdict, Violation

_RULES_ON = {kind: [rule for rule in RULES if kind in rule.on] for kind in h.Event.__subclasses__()}


def judge(history: h.History) -> Judgement:
    """By the rules of the catalogue that the history names."""
    state, findings, trouble = _audit(history)
    violations = _distinct([finding for finding in findings if isinstance(finding, Violation)])
    ours = excuses.of_our_guesses(violations, state)
    theirs = tuple(v for v in violations if v not in ours and (not trouble or excuses.outlasts_trouble(v)))
    # In catalogue 1, any trouble of ours voided the whole trial.
    if theirs and (state.catalogue > 1 or not (trouble or ours)):
        return Judgement(Verdict.FAIL, "\n".join(violation.message for violation in theirs[:3]), theirs)
    if trouble:
        return Judgement(Verdict.ERROR, trouble.message)
    if ours:
        return Judgement(Verdict.ERROR, f"our device plugin had to guess the pod, and then {ours[0].message}")
    if state.trial and state.trial.by_hand and state.case_began:
        return Judgement(
            Verdict.UNSUPPORTED, "no violation, but a lab by hand has no probe", reason=CannotStageError.code
        )
    if declined := next((event for event in history if isinstance(event, h.Declined)), None):
        return Judgement(Verdict.UNSUPPORTED, declined.reason, reason=declined.code)
    if inconclusive := next((finding for finding in findings if isinstance(finding, Inconclusive)), None):
        if inconclusive.case_does_not_fit and state.trial and state.trial.own_setup:
            reason = f"this set-up cannot stage the case: {inconclusive.message}"
            return Judgement(Verdict.UNSUPPORTED, reason, reason=CannotStageError.code)
        return Judgement(Verdict.ERROR, inconclusive.message)
    if not any(isinstance(event, h.Finished) for event in history):
        return Judgement(Verdict.ERROR, "the trial did not run to its end")
    if not any(isinstance(event, h.Expected) for event in history):
        return Judgement(Verdict.ERROR, "the trial expected nothing")
    return Judgement(Verdict.PASS)


def _audit(history: h.History) -> tuple[State, list[Finding], h.Trouble | None]:
    """Applies the rules up to our first trouble, after which nothing can be believed."""
    state, findings, trouble = State(), list[Finding](), None

    def apply(rule: Rule, subject: h.Event | h.History) -> None:
        for finding in rule.check(subject, state) if rule.in_force(state) else ():
            if isinstance(finding, Violation) and any((uid, rule.name) in state.unjudged for uid in finding.pods):
                continue
            if isinstance(finding, Violation) and state.catalogue > 1:
                findings.append(replace(finding, rule=rule.name))
            else:
                findings.append(finding)

    sound = []
    for event in history:
        if trouble := excuses.trouble_in(event, state):
            break
        sound.append(event)
        state.apply(event)
        for rule in _RULES_ON[type(event)]:
            apply(rule, event)
    for rule in RULES:
        if not rule.on:
            apply(rule, sound)
    return state, findings, trouble


def _distinct(violations: list[Violation]) -> tuple[Violation, ...]:
    """One violation for each kind and pod. A bad placement is dropped where the harm that it did was seen too."""
    first: dict[tuple[Breach, tuple[str, ...]], Violation] = {}
    for violation in sorted(violations, key=lambda violation: violation.at):
        first.setdefault((violation.kind, violation.pods), violation)
    harmed = {uid for kind, uids in first if kind is not Breach.PLACED_WITHOUT_ROOM for uid in uids}
    return tuple(v for v in first.values() if v.kind is not Breach.PLACED_WITHOUT_ROOM or v.pods[0] not in harmed)
