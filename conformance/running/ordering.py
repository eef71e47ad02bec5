"""The order in which trials start, so that those which only wait overlap those which work."""

from collections.abc import Sequence
from pathlib import Path

from conformance.catalogue import finding, manifest
from conformance.files import families
from conformance.model import history as h
from conformance.model.acts import Mark
from conformance.report.model import Trial

_WAITING_SHARE = 0.6
"""The trials that wait are spread over this much of the run, so that the last of them is over before its end."""


def in_running_order(trials: Sequence[Trial]) -> list[Trial]:
    catalogue = manifest.numbered()
    outlines = {trial: catalogue.outline(trial.case, trial.family) for trial in trials}
    waiting = [trial for trial in trials if Mark(outcome=h.Expect.LASTS) in outlines[trial]]
    # A long one would leave the other workers idle at the end: a sweep, which has no outline, or one on MIG, which
    # waits for the kubelet to count each slice.
    working = sorted(
        (trial for trial in trials if trial not in waiting),
        key=lambda trial: (
            trial.attempt,
            bool(outlines[trial]),
            "placements" not in families.family(trial.family).geometry.traits,
        ),
    )
    places = {trial: number / len(working) for number, trial in enumerate(working)}
    places |= {trial: _WAITING_SHARE * number / len(waiting) for number, trial in enumerate(waiting)}
    return sorted(trials, key=places.__getitem__)


def in_catalogue_order(trials: Sequence[Trial], case_files: Sequence[Path]) -> list[Trial]:
    """As a run plans them, and as its report lists them."""
    places = [(case.name, family) for case in finding.catalogue(case_files) for family in case.families]
    order = {place: number for number, place in enumerate(places)}
    return sorted(trials, key=lambda trial: (trial.attempt, order.get((trial.case, trial.family), len(order))))
