"""From a history to a verdict."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from conformance.audit import excuses
from conformance.audit.findings import Inconclusive, Observation
from conformance.audit.rules import RULES, Rule
from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.errors import CannotStageError
from conformance.model.verdict import Breach, Judgement, Verdict, Violation

_BY_NAME = {rule.name: rule for rule in RULES}
_RULES_ON = {kind: [rule for rule in RULES if kind in rule.on] for each in RULES for kind in each.on}


def judge(history: h.History) -> Judgement:
    return Audit(history).judgement()


class Audit:
    """Applies the rules to each event that it is fed, up to our first trouble, after which nothing can be believed."""

    def __init__(self, events: Iterable[h.Event] = ()) -> None:
        self.state = State()
        self.trouble: h.Trouble | None = None
        self._findings: list[Observation] = []
        self._first: dict[type[h.Event], h.Event] = {}
        self._gathered: dict[Rule, list[h.Event]] = defaultdict(list)
        self._deferred: dict[Rule, list[Observation]] = {}
        """What each deferred rule found, if none of its events has come since."""
        for event in events:
            self.feed(event)

    def feed(self, event: h.Event) -> None:
        self.trouble = self.trouble or excuses.trouble_in(event, self.state)
        if self.trouble:
            return
        self._first.setdefault(type(event), event)
        self.state.apply(event)
        checks = {}
        for rule in _RULES_ON.get(type(event), ()):
            if rule.deferred:
                self._gathered[rule].append(event)
                self._deferred.pop(rule, None)
            elif rule.in_force(self.state):
                checks[rule.check] = rule
        found = [finding for rule in checks.values() for finding in self._check(rule, event)]
        self._findings += sorted(found, key=lambda finding: RULES.index(_BY_NAME[finding.rule]))

    def findings(self) -> list[Observation]:
        deferred = [rule for rule in RULES if rule.deferred and rule.in_force(self.state)]
        for rule in deferred:
            if rule not in self._deferred:
                self._deferred[rule] = self._check(rule, self._gathered[rule])
        return [*self._findings, *(finding for rule in deferred for finding in self._deferred[rule])]

    def judgement(self, *, without: Collection[Observation] = ()) -> Judgement:
        """The verdict, if the history ended here."""
        trial, trouble = self.state.trial, self.trouble
        findings = [finding for finding in self.findings() if finding not in without]
        violations = _distinct([finding for finding in findings if isinstance(finding, Violation)])
        ours = excuses.of_our_guesses(violations, self.state)
        if theirs := tuple(v for v in violations if v not in ours and (not trouble or excuses.outlasts_trouble(v))):
            return Judgement(Verdict.FAIL, "\n".join(violation.message for violation in theirs[:3]), theirs)
        if trouble:
            return Judgement(Verdict.ERROR, trouble.message)
        if ours:
            return Judgement(Verdict.ERROR, f"our device plugin had to guess the pod, and then {ours[0].message}")
        if trial and trial.by_hand and self.state.case_began:
            reason = "no violation, but a lab by hand has no probe"
            return Judgement(Verdict.UNSUPPORTED, reason, reason=CannotStageError.code)
        if isinstance(declined := self._first.get(h.Declined), h.Declined):
            return Judgement(Verdict.UNSUPPORTED, declined.reason, reason=declined.code)
        if inconclusive := next((finding for finding in findings if isinstance(finding, Inconclusive)), None):
            if inconclusive.case_does_not_fit and trial and trial.own_setup:
                reason = f"this set-up cannot stage the case: {inconclusive.message}"
                return Judgement(Verdict.UNSUPPORTED, reason, reason=CannotStageError.code)
            return Judgement(Verdict.ERROR, inconclusive.message)
        if h.Finished not in self._first:
            return Judgement(Verdict.ERROR, "the trial did not run to its end")
        if h.Expected not in self._first:
            return Judgement(Verdict.ERROR, "the trial expected nothing")
        return Judgement(Verdict.PASS)

    def _check(self, rule: Rule, subject: h.Event | h.History) -> list[Observation]:
        """A check that serves several rules names the one that each finding breaks."""
        named = (replace(finding, rule=finding.rule or rule.name) for finding in rule.check(subject, self.state))
        return [finding for finding in named if _BY_NAME[finding.rule].in_force(self.state) and self._judged(finding)]

    def _judged(self, finding: Observation) -> bool:
        pods = finding.pods if isinstance(finding, Violation) else ()
        return not any((uid, finding.rule) in self.state.unjudged for uid in pods)


def _distinct(violations: list[Violation]) -> tuple[Violation, ...]:
    """One violation for each kind and pod. A bad placement is dropped where the harm that it did was seen too."""
    first: dict[tuple[Breach, tuple[str, ...]], Violation] = {}
    for violation in sorted(violations, key=lambda violation: violation.at):
        first.setdefault((violation.kind, violation.pods), violation)
    harmed = {uid for kind, uids in first if kind is not Breach.PLACED_WITHOUT_ROOM for uid in uids}
    return tuple(v for v in first.values() if v.kind is not Breach.PLACED_WITHOUT_ROOM or v.pods[0] not in harmed)
