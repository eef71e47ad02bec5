"""Whether what a report says of its target and its set-up can be true, and is good enough for a certificate."""

import math
import re
from collections.abc import Iterator

from conformance.catalogue.manifest import Catalogue
from conformance.model.deadlines import MAX_EXPIRY, MAX_PERIOD, Deadlines
from conformance.report.model import Report

MAX_TIMEOUT_SCALE = 3.0
_FIXED_VERSION = re.compile(r"v?\d+(\.\d+)*([-+][\w.+-]+)?|[0-9a-f]{7,64}")
_MOVING_WORD = re.compile(
    r"(?<![a-z])(main|master|head|latest|dev|devel|nightly|snapshot|dirty)(?![a-z])", re.IGNORECASE
)


def objections(report: Report, catalogue: Catalogue) -> Iterator[str]:
    yield from _to_the_target(report, catalogue)
    yield from _to_the_deadlines(report, catalogue)
    yield from _to_the_components(report, catalogue)
    if report.hardware.keys() != {result.hardware for result in report.results}:
        yield "its list of hardware is not that of its results"
    for name, said in report.hardware.items():
        if said != catalogue.hardware.get(name, said):
            yield f"it describes {name} as {said}, and the catalogue has {catalogue.hardware[name]}"


def _to_the_target(report: Report, catalogue: Catalogue) -> Iterator[str]:
    target = report.target
    # A target of several projects has the version of each.
    versions = target.version.split(" over ")
    if not all(map(_FIXED_VERSION.fullmatch, versions)) or _MOVING_WORD.search(target.version):
        yield f"the target's version is {target.version!r}, which names no fixed release or commit"
    shipped = catalogue.targets.get(target.name)
    if target.control or (shipped and shipped.control):
        yield "the target is a control, which is never certified"
    # A vendor's copy of a file that we ship has the same name, and claims of its own.
    if shipped and "--target" not in report.given:
        if target.claimed_by != shipped.claimed_by:
            yield f"the features of the target {target.name} are claimed by the {shipped.claimed_by}"
        given = target.settings.get("version")
        if given and isinstance(given, str) and given.removeprefix("v") not in [v.removeprefix("v") for v in versions]:
            yield f"the target's version is {target.version!r}, but its setting `version` is {given!r}"


def _to_the_deadlines(report: Report, catalogue: Catalogue) -> Iterator[str]:
    target, scale = report.target, report.timeout_scale
    # Below 1, a pod is watched too briefly for a pass to mean what it should.
    if not 1 <= scale <= MAX_TIMEOUT_SCALE:
        yield f"--timeout-scale is {scale:g}, and must be from 1 to {MAX_TIMEOUT_SCALE:g}"
    if not all(0 <= seconds <= MAX_PERIOD for seconds in (target.period, target.release_delay)):
        yield f"the target's period and release delay must each be from 0 to {MAX_PERIOD:g} s"
    if not 0 <= target.expiry <= MAX_EXPIRY:
        yield f"the target's expiry must be from 0 to {MAX_EXPIRY:g} s"
    stretched = Deadlines(**catalogue.deadlines).stretched(
        scale=scale, period=target.period, release_delay=target.release_delay, expiry=target.expiry
    )
    for name in catalogue.deadlines:
        said, due = getattr(report.deadlines, name), getattr(stretched, name)
        if not math.isclose(said, due):
            yield f"the deadline `{name}` is {said:g} s, but the scale and the periods give {due:g} s"


def _to_the_components(report: Report, catalogue: Catalogue) -> Iterator[str]:
    for family, summary in report.families.items():
        parts = summary.components
        for name in catalogue.never_real:
            if parts.get(name) == "real":
                yield f"{family}: it calls the {name} real, which no run of catalogue {catalogue.number} has"
        if (parts.get("Kubernetes"), parts.get("scheduler"), parts.get("devices")) != ("real", "real", "emulated"):
            yield f"{family}: in every run, Kubernetes and the scheduler are real and the devices are emulated"
