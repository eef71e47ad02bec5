"""The phrases that every kind of report shares."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict

from conformance.catalogue import manifest
from conformance.model.verdict import Verdict
from conformance.report.causes import Cause
from conformance.report.harms import harms_of
from conformance.report.model import Report, Result, Symptom
from conformance.report.waivers import is_known, is_unexpected_pass

_CAUSES = {
    "confirmed": "the cause that the case stages is confirmed upstream",
    "inferred": "the cause that the case stages is inferred by this suite, and not confirmed upstream",
}


def outcome(result: Result) -> str:
    """The verdict, how often it was reached, and whether it was foreseen."""
    same = sum(attempt.verdict is result.verdict for attempt in result.attempts)
    often = f" {same}/{len(result.attempts)}" * (len(result.attempts) > 1 and result.verdict is not Verdict.UNSUPPORTED)
    asides = {
        "known": is_known(result),
        "unexpected": is_unexpected_pass(result),
        "provisional": result.provisional,
        "with a caveat": bool(result.caveats),
    }
    said = ", ".join(aside for aside, holds in asides.items() if holds)
    return f"{result.verdict}{often} ({said})" if said else f"{result.verdict}{often}"


def counts(results: Iterable[Result]) -> str:
    results = list(results)
    seen = Counter(result.verdict for result in results)
    known, unexpected = sum(map(is_known, results)), sum(map(is_unexpected_pass, results))
    asides = {
        Verdict.FAIL: f" ({known} known)" * bool(known),
        Verdict.PASS: f" ({unexpected} unexpected)" * bool(unexpected),
    }
    return ", ".join(f"{seen[v]} {v}{asides.get(v, '')}" for v in Verdict if seen[v]) or "no result"


def harms(result: Result) -> str:
    return "; ".join(harms_of(result))


def short_link(address: str) -> str:
    """As GitHub shows its own."""
    if issue := re.fullmatch(r"https://github\.com/[^/]+/([^/]+)/(?:issues|pull)/(\d+)", address):
        return f"{issue[1]}#{issue[2]}"
    commit = re.fullmatch(r"https://github\.com/[^/]+/[^/]+/commit/([0-9a-f]+)", address)
    return commit[1][:8] if commit else address


def no_upstream(cause: Cause) -> str:
    return "not searched" if cause.upstream is None else "none found"


def extent(report: Report) -> str:
    """Empty for a whole run."""
    done = sum(len(result.attempts) for result in report.results)
    parts = [f"shard {report.shard}"] * bool(report.shard)
    parts += [f"incomplete: {done} of {report.planned} trials finished"] * (not report.complete)
    return "; ".join(parts)


def seconds(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f} s"


def needs_attention(report: Report) -> list[Result]:
    """What turns a run red comes first, and the known failures last."""
    chosen = [r for r in report.results if r.verdict in (Verdict.FAIL, Verdict.ERROR) or is_unexpected_pass(r)]
    return sorted(chosen, key=lambda result: (is_known(result), result.verdict is Verdict.ERROR))


def remarks(result: Result) -> list[str]:
    """What there is to say of a result, beside its message."""
    lines = [f"caveat: {caveat}" for caveat in result.caveats]
    if result.provisional:
        lines.append("the case is provisional, so it is not required")
    if len(result.attempts) > 1:
        seen = Counter(attempt.verdict for attempt in result.attempts)
        lines.append("; ".join(f"{v} in {seen[v]} of {len(result.attempts)} attempts" for v in Verdict if seen[v]))
    links = " ".join(dict.fromkeys(waiver.link for waiver in result.waivers if waiver.link))
    listed = ", ".join(waiver.kind for waiver in result.waivers)
    if is_known(result):
        lines.append(f"a known failure {links}".strip())
    elif is_unexpected_pass(result):
        lines.append(f"it is listed as failing with {listed}; remove the entry, or mark it flaky {links}".strip())
    elif result.waivers and result.verdict is Verdict.FAIL:
        lines.append(f"a new failure: it is known to fail with {listed}, and failed with {', '.join(result.kinds)}")
    return lines


def upstream(result: Result, symptom: Symptom) -> str:
    if symptom.appeared:
        said = "the symptom appeared"
    elif symptom.failed_earlier:
        said = "the case failed before it reached the report's situation"
    elif result.verdict is Verdict.FAIL and symptom.description:
        said = f"the symptom did not appear, but the case failed with {', '.join(result.kinds)}"
    elif result.verdict is Verdict.FAIL:
        said = "the case failed, and no symptom is on file to compare"
    else:
        said = "the symptom did not appear" if result.verdict is Verdict.PASS else f"not judged ({result.verdict})"
    return f"{said}; {_CAUSES[result.cause]}" if result.cause else said


def setup(report: Report) -> dict[str, str]:
    """What was tested, and how."""
    target = report.target
    hosts = (f"{h.system} {h.architecture}, {h.cpus} CPUs, {h.memory_gib} GiB, {h.jobs} jobs" for h in report.hosts)
    deadlines = asdict(report.deadlines)
    if catalogue := manifest.find(report.catalogue_version):
        deadlines = {name: deadlines[name] for name in catalogue.deadlines}
    facts = {
        "Target": f"{target.project} {target.version} ({target.organization})",
        **{f"Digest of {name}": digest for name, digest in target.artifacts.items()},
        "Chart": target.chart,
        "Features claimed by": "the vendor" if target.claimed_by == "vendor" else "this suite's reading of the target",
        "Kubernetes": f"{report.kubernetes}, {report.cluster} back end",
        "Suite": f"accelerator-conformance {report.suite_version}, catalogue {report.catalogue_version}",
        "Began": f"{report.began:%Y-%m-%d %H:%M %Z}, and took {report.seconds:.0f} s",
        "Host": "; ".join(hosts),
        "Deadlines": ", ".join(f"{name} {value:g} s" for name, value in deadlines.items()),
        "Seed": str(report.seed),
    }
    return {name: value for name, value in facts.items() if value}
