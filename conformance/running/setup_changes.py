"""How the set-up of a plan differs from the one that a report records."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from conformance.backends import binaries
from conformance.catalogue.finding import case_files
from conformance.files.bundled import CASES, FIXTURES
from conformance.report.model import Report, TargetSummary
from conformance.running.options import Options
from conformance.running.plan import Plan
from conformance.running.redaction import Redactor
from conformance.running.reporting import target_summary
from conformance.running.withholding import digest
from conformance.targets.spec.target import Target

_SET = "--set "


def digests(options: Options, target: Target) -> dict[str, str]:
    """Of what the user gave, by its option. Those of files do not depend on where the files are."""
    own_file = not target.path.is_relative_to(FIXTURES)
    texts = {
        "--target": target.file.model_dump_json(exclude={"identity"}, exclude_defaults=True) * own_file,
        "--hardware": "".join(map(repr, target.own_hardware)),
        "--workload": "".join(map(_hash, options.workload)),
        "--family": "".join(map(_hash, options.family_files)),
        "--cases": "".join(_hash(file) for file in case_files(options.cases) if file.parent != CASES.resolve()),
        "--node-image": options.node_image,
        "--workload-image": options.workload_image,
    }
    settings = {key: text for key, text in options.set if target.file.setting(key).type == "text"}
    given = {option: digest(text) for option, text in texts.items() if text}
    return given | {_SET + key: digest(text) for key, text in settings.items()}


def changes(report: Report, plan: Plan, *, same_build: bool) -> Iterator[str]:
    """Unless it must be the `same_build`, the programs, the chart, the version and the user's cases may be new."""
    then, now = report.target, Redactor(plan).record(target_summary(plan, report.kubernetes))
    facts = {
        "--cluster": (report.cluster, plan.cluster),
        "--kubernetes": _kubernetes(report, plan),
        "--seed": (report.seed, plan.seed),
    }
    if same_build:
        facts |= {"the version": (then.version, now.version), "the deadlines": (report.deadlines, plan.deadlines)}
        programs = {**then.artifacts, **now.artifacts}
        facts |= {f"the digest of {name}": (then.artifacts.get(name), now.artifacts.get(name)) for name in programs}
    yield from (f"{name}: it was {old}, and is {new}" for name, (old, new) in facts.items() if old != new)
    yield from _of_files(report, now, plan, same_build=same_build)
    yield from _of_settings(report, now, plan, same_build=same_build)


def _kubernetes(report: Report, plan: Plan) -> tuple[object, object]:
    """A report has the exact version once a cluster has started, and until then the option."""
    old, new = (text.removeprefix("v").split(".") for text in (report.kubernetes, plan.kubernetes))
    if Path(plan.kubernetes).is_dir() and (kubelet := plan.programs.get("kubelet")):
        new = ["1", str(binaries.minor_of(kubelet))]
    unknown = plan.choice.node_image or old[0] != "1" or new[0] != "1"
    return (None, None) if unknown or old[: len(new)] == new[: len(old)] else (report.kubernetes, ".".join(new))


def _of_files(report: Report, now: TargetSummary, plan: Plan, *, same_build: bool) -> Iterator[str]:
    then, given = report.target, report.given
    pairs: dict[str, tuple[object, object]] = {"--chart": (bool(then.chart), bool(now.chart))}
    if report.setup_id:
        options = (option for option in {**given, **plan.given} if not option.startswith(_SET))
        pairs |= {option: (given.get(option), plan.given.get(option)) for option in options}
        pairs["--values"] = (_first_lines(then), _first_lines(now))
    else:
        # Such a report has no digests, so it shows only whether there was a file.
        pairs |= {option: (option in given, option in plan.given) for option in ("--hardware", "--workload")}
        pairs["--values"] = (len(then.values), len(now.values))
    for option, (old, new) in pairs.items():
        if old != new and (same_build or option != "--cases"):
            yield f"{option}: {'it has changed' if old and new else 'it is missing' if old else 'that run had none'}"


def _first_lines(target: TargetSummary) -> list[str]:
    """The digest of each values file."""
    return [text.partition("\n")[0] for text in target.values]


def _of_settings(report: Report, now: TargetSummary, plan: Plan, *, same_build: bool) -> Iterator[str]:
    file, given, then = plan.target.file, report.given, report.target.settings
    typed = (option.removeprefix(_SET) for option in {**given, **plan.given} if option.startswith(_SET))
    for key in dict.fromkeys([*then, *now.settings, *typed]):
        old, new, option = then.get(key, ""), now.settings.get(key, ""), _SET + key
        if file.names_the_build(key) and not same_build:
            # With no program for a device plugin, our stand-in runs.
            differs = file.setting(key).type == "program" and bool(old) != bool(new)
        elif not report.setup_id:
            differs = key in then and old not in (new, plan.target.settings.get(key)) and not ("$" in str(old) and new)
        elif key not in now.settings or (option in given and option in plan.given):
            differs = given.get(option) != plan.given.get(option)
        else:
            # What nobody typed follows from the build and the chart.
            differs = old != new and (same_build or option in given or option in plan.given)
        if differs:
            said = f"it was {_told(old)}, and is {_told(new)}" if old != new else "it has changed, or is missing"
            yield f"{option}: {said}"


def _told(value: str | list[str]) -> str:
    return f"{value if isinstance(value, str) else ' '.join(value)!r:.200}" if value else "empty"


def _hash(path: Path) -> str:
    """A pipe has been read by now."""
    return hashlib.sha256(path.read_bytes() if path.is_file() else b"").hexdigest()
