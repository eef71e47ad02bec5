"""One report from the shards of a run."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from conformance.catalogue import manifest
from conformance.devices.families import in_order
from conformance.model.errors import UsageError
from conformance.report.certify.status import summarize
from conformance.report.folder import Run
from conformance.report.model import Report


def merge(runs: Sequence[Run]) -> Report:
    if len(runs) == 1 and runs[0].report.shard is None:
        return runs[0].report
    _check_alike(runs)
    _check_parts(runs)
    reports = sorted((run.report for run in runs), key=lambda report: report.shard.index if report.shard else 0)
    first = next((report for report in reports if _had_cluster(report)), reports[0])
    catalogue = manifest.require(first.catalogue_version, str(runs[0].path))
    position = {name: index for index, name in enumerate(catalogue.cases)}
    order = in_order(result.family for report in reports for result in report.results)
    results = sorted(
        (result for report in reports for result in report.results),
        key=lambda result: (position.get(result.name, len(position)), result.name, order.index(result.family)),
    )
    components = {family: summary.components for report in reports for family, summary in report.families.items()}
    families = in_order(components)
    merged = {
        "shard": None,
        "planned": sum(report.planned for report in reports),
        "command": re.sub(r" --shard[ =]\d+/\d+", "", first.command),
        "began": min(report.began for report in reports),
        "seconds": round(sum(report.seconds for report in reports), 1),
        "hosts": list(dict.fromkeys(host for report in reports for host in report.hosts)),
        "hardware": dict(sorted(entry for report in reports for entry in report.hardware.items())),
        "families": {f: summarize(f, results, catalogue, first.target, components[f]) for f in families},
        "results": results,
    }
    return first.model_copy(update=merged)


def _had_cluster(report: Report) -> bool:
    """Until one starts, a report has the version of Kubernetes that was asked for and not the exact one."""
    return any(attempt.folder for result in report.results for attempt in result.attempts)


def _setup(report: Report) -> dict[str, Any]:
    alike = {"suite_version", "catalogue_version", "cluster", "seed", "timeout_scale"}
    setup = {f"target.{name}": value for name, value in report.target.model_dump().items()}
    if _had_cluster(report):
        alike.add("kubernetes")
    elif report.target.version == report.kubernetes:
        del setup["target.version"]
    return setup | report.model_dump(include=alike)


def _check_alike(runs: Sequence[Run]) -> None:
    seen: dict[str, tuple[Run, Any]] = {}
    for run in runs:
        for field, value in _setup(run.report).items():
            other, expected = seen.setdefault(field, (run, value))
            if value != expected:
                raise UsageError(f"{other.path} and {run.path} differ in {field}: {expected!r:.300} and {value!r:.300}")


def _check_parts(runs: Sequence[Run]) -> None:
    shards = [run.report.shard for run in runs if run.report.shard]
    holders: dict[int, Run] = {}
    for run in runs:
        shard = run.report.shard
        if shard is None:
            raise UsageError(f"{run.path}: this is a whole run and not a shard; only runs made with --shard are joined")
        if (shard.count, shard.selection) != (shards[0].count, shards[0].selection):
            raise UsageError(
                f"{runs[0].path} and {run.path} are parts of different runs: "
                "give each shard the same N, and the same choice of cases and repeats"
            )
        if shard.index in holders:
            raise UsageError(f"{holders[shard.index].path} and {run.path} overlap: both are shard {shard}")
        if not run.report.complete:
            raise UsageError(f"{run.path}: shard {shard} was cut short; finish it with `run --resume {run.path}`")
        holders[shard.index] = run
    count = shards[0].count
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in holders]:
        raise UsageError(f"a part is missing: shard {', '.join(missing)}")
    titles = Counter(result.title for run in runs for result in run.report.results)
    if twice := [title for title, times in titles.items() if times > 1]:
        raise UsageError(f"the shards overlap: {twice[0]} is in more than one")
