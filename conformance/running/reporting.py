"""Gathers a run's results, and keeps its report on disk current."""

import os
import platform
import time
from collections.abc import Collection
from datetime import UTC, datetime
from importlib.metadata import version

from conformance.catalogue import manifest
from conformance.files.output import Output
from conformance.model.hardware import Family
from conformance.report.certify.status import summarize
from conformance.report.model import Host, Provenance, Report, Result, TargetSummary
from conformance.report.render import publishing
from conformance.report.results import combined
from conformance.running import own_hardware
from conformance.running.plan import Plan, Trial
from conformance.running.redaction import Redactor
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

    def extend(self, plan: Plan) -> None:
        """Goes on with further trials in the same report."""
        self.plan = plan
        self.planned += plan.trials

    def leave_out(self, trials: Collection[Trial]) -> None:
        self.planned = [trial for trial in self.planned if trial not in trials]

    def add(self, trial: Trial, result: Result) -> None:
        self.results[trial] = result
        # Hundreds of these come within seconds, and nothing is lost with them.
        if result.reason != "not-claimed":
            self.write(page=time.monotonic() >= self._page_due)

    def write(self, *, page: bool = True) -> None:
        """After each trial, so that a run that is killed leaves what it had."""
        for trial in self.results.keys() - self._redacted.keys():
            self._redacted[trial] = self._redactor.record(self.results[trial])
        results = combined([self._redacted[trial] for trial in self.planned if trial in self._redacted])
        head = self._redactor.record(self.report().model_copy(update={"results": []}))
        report = head.model_copy(update={"results": results})
        publishing.write_report(self._output, report)
        if page:
            began = time.monotonic()
            publishing.write_page(self._output, report)
            self._page_due = began + (time.monotonic() - began) / _PAGE_SHARE

    def report(self) -> Report:
        plan, target = self.plan, self._target()
        results = combined([self.results[trial] for trial in self.planned if trial in self.results])
        families = [family for family in plan.target.families if any(trial.family == family for trial in self.planned)]
        names = sorted({result.hardware for result in results})
        return Report(
            complete=all(trial in self.results for trial in self.planned),
            planned=len(self.planned),
            shard=plan.shard,
            suite_version=self._suite_version,
            catalogue_version=self._catalogue.version,
            command=plan.command,
            began=self._began,
            seconds=round(time.monotonic() - self._clock, 1),
            target=target,
            cluster=plan.cluster,
            kubernetes=self.kubernetes,
            hosts=[_host(plan.jobs)],
            hardware={name: own_hardware.described(name, plan.hardware) for name in names},
            seed=plan.seed,
            timeout_scale=plan.timeout_scale,
            deadlines=plan.deadlines,
            families={
                f: summarize(f, results, self._catalogue, target, components_of(plan.target, f)) for f in families
            },
            results=results,
        )

    def _target(self) -> TargetSummary:
        target = self.plan.target
        # Some targets are Kubernetes itself.
        release = self.kubernetes if target.version == "kubernetes" else target.version
        return TargetSummary(
            name=target.file.name,
            **target.file.identity.model_dump() | {"version": release},
            control=target.file.control,
            claimed_by=target.file.claimed_by,
            features={family: target.features(family) for family in target.families},
            period=target.file.period,
            release_delay=target.file.release_delay,
            expiry=target.expiry,
            chart=target.chart and self._redactor.argument("--chart", target.chart),
            values=self._redactor.values,
            settings=target.settings,
            artifacts=target.artifacts,
            warnings=list(target.warnings),
        )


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
        cpus=len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
        memory_gib=round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        python=platform.python_version(),
        jobs=jobs,
    )
