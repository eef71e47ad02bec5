"""Gathers a run's results, and keeps its report on disk current."""

import platform
import time
from collections.abc import Collection
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count

from conformance.catalogue import manifest
from conformance.devices.families import SHIPPED
from conformance.files.families import family as family_named
from conformance.files.histories import load_history
from conformance.files.output import Output
from conformance.model import history as h
from conformance.model.hardware import Family
from conformance.process import host
from conformance.report.certify.status import summarize
from conformance.report.folder import HISTORY
from conformance.report.model import Host, Provenance, Report, Result, TargetSummary, Trial
from conformance.report.render import publishing
from conformance.report.results import combined
from conformance.running import own_hardware
from conformance.running.ordering import in_catalogue_order
from conformance.running.plan import Plan
from conformance.running.redaction import Redactor
from conformance.running.results import command_for
from conformance.targets.spec.target import Target

_PAGE_SHARE = 0.02
"""The most of a run's time that goes into keeping report.html current."""


class Reporter:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.kubernetes = plan.kubernetes
        self.planned = list(plan.trials)
        self.results: dict[Trial, Result] = {}
        self._redactor, self._output = Redactor(plan), Output(plan.out)
        self._began, self._clock = datetime.now(UTC).replace(microsecond=0), time.monotonic()
        self._redacted: dict[Trial, Result] = {}
        self._page_due = 0.0
        self._suite_version, self._catalogue = version("accelerator-conformance"), manifest.numbered()
        if earlier := plan.earlier:
            self.results = _by_trial(plan, earlier)
            self.planned = in_catalogue_order([*self.results, *plan.trials], plan.case_files)
            self._began, self._clock = earlier.began, self._clock - earlier.seconds
            self.kubernetes = earlier.kubernetes

    def extend(self, plan: Plan) -> None:
        """Goes on with further trials in the same report."""
        self.plan = plan
        self.planned += plan.trials

    def leave_out(self, trials: Collection[Trial]) -> None:
        self.planned = [trial for trial in self.planned if trial not in trials]

    def add(self, trial: Trial, result: Result) -> None:
        self.results[trial] = self._redactor.without_secrets(result)
        # Hundreds of these come within seconds, and nothing is lost with them.
        if result.reason != "not-claimed":
            self.write(page=time.monotonic() >= self._page_due)

    def write(self, *, page: bool = True) -> None:
        """After each trial, so that a run that is killed leaves what it had."""
        for trial in self.results.keys() - self._redacted.keys():
            self._redacted[trial] = self._redactor.record(self.results[trial])
        results = combined([self._redacted[trial] for trial in self.planned if trial in self._redacted])
        head = self._redactor.record(self.report().model_copy(update={"results": []}))
        command = self.plan.earlier.command if self.plan.earlier else head.command
        report = head.model_copy(update={"results": results, "command": command})
        publishing.write_report(self._output, report)
        if page:
            began = time.monotonic()
            publishing.write_page(self._output, report)
            self._page_due = began + (time.monotonic() - began) / _PAGE_SHARE

    def history(self, result: Result) -> h.History:
        """That of its first attempt, which has none if no cluster started."""
        folder = result.attempts[0].folder
        return load_history(self.plan.out / folder / HISTORY) if folder else ()

    def report(self) -> Report:
        plan, target = self.plan, target_summary(self.plan, self.kubernetes)
        results = combined([self.results[trial] for trial in self.planned if trial in self.results])
        families = [family for family in plan.target.families if any(trial.family == family for trial in self.planned)]
        names = sorted({result.hardware for result in results})
        pending, earlier = [trial for trial in self.planned if trial not in self.results], plan.earlier
        return Report(
            complete=not pending,
            pending=pending,
            planned=len(self.planned),
            shard=plan.shard,
            suite_version=self._suite_version,
            catalogue_version=self._catalogue.version,
            command=plan.command,
            given=plan.given,
            setup_id=plan.setup_id,
            began=self._began,
            seconds=round(time.monotonic() - self._clock, 1),
            target=target,
            cluster=plan.cluster,
            kubernetes=self.kubernetes,
            hosts=list(dict.fromkeys([*(earlier.hosts if earlier else ()), _host(plan.jobs)])),
            hardware={name: own_hardware.described(name, plan.hardware) for name in names},
            seed=plan.seed,
            timeout_scale=plan.timeout_scale,
            deadlines=plan.deadlines,
            families={
                f: summarize(f, results, self._catalogue, target, components_of(plan.target, f)) for f in families
            },
            results=results,
        )


def target_summary(plan: Plan, kubernetes: str) -> TargetSummary:
    target, shown = plan.target, plan.disclosure
    # Some targets are Kubernetes itself.
    release = kubernetes if target.version == "kubernetes" else target.version
    return TargetSummary(
        name=target.file.name,
        **target.file.identity.model_dump() | {"version": release},
        control=target.file.control,
        claimed_by=target.file.claimed_by,
        features={family: target.features(family) for family in target.families},
        traits={name: sorted(family_named(name).geometry.traits) for name in target.families if name not in SHIPPED},
        period=target.file.period,
        release_delay=target.file.release_delay,
        expiry=target.expiry,
        chart="$CHART" if "CHART" in plan.local_paths else shown.chart,
        values=shown.values,
        settings=shown.settings,
        artifacts=target.artifacts,
        warnings=[*target.notes, *target.warnings],
        not_honoured=len(target.warnings),
    )


def _by_trial(plan: Plan, earlier: Report) -> dict[Trial, Result]:
    """A result describes its first worst attempt, which is also the one that combining them takes again."""
    results, pending = {}, set(earlier.pending)
    for result in earlier.results:
        trials = (result.trial.model_copy(update={"attempt": number}) for number in count(1))
        for attempt, trial in zip(result.attempts, (each for each in trials if each not in pending), strict=False):
            own = {"verdict": attempt.verdict, "attempts": [attempt], "command": command_for(plan, trial)}
            results[trial] = result.model_copy(update=own)
    return results


def components_of(target: Target, family: Family) -> dict[str, Provenance]:
    """Which parts of a trial are the real ones."""
    components: dict[str, Provenance] = {"Kubernetes": "real", "scheduler": "real"}
    if target.real_plugin(family):
        components["device plugin"] = "real"
    elif (node_side := target.dialect(family).node_side) != "none":
        components["device plugin"] = node_side
    components["devices"] = "emulated"
    return components


def _host(jobs: int) -> Host:
    return Host(
        system=f"{platform.system()} {platform.release()}",
        architecture=platform.machine(),
        cpus=host.cpus(),
        memory_gib=round(host.memory_gib()),
        python=platform.python_version(),
        jobs=jobs,
    )
