"""The programs that a run needs, from conda-forge, the official releases or a folder of the user's."""

import os
import re
import shutil
from functools import partial
from pathlib import Path

from conformance.backends.binaries import cache, conda_forge, official
from conformance.files.cache import cache_dir
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError, UsageError
from conformance.process.tools import ToolError, output_of

__all__ = ["GO_SETTINGS", "KUBERNETES_PROGRAMS", "OLDEST_MINOR", "cache_dir", "kubernetes", "minor_of", "tool"]

_SERVERS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet")
KUBERNETES_PROGRAMS = ("etcd", *_SERVERS)
GO_SETTINGS = {"GOGC": "300", "GOMAXPROCS": "1"}
"""Dozens of these programs share a few cores and mostly wait, so idle threads and frequent collections are waste."""
OLDEST_MINOR = 29
_PACKAGES = {"helm": "kubernetes-helm", "kind": "kubernetes-kind", "kubectl": "kubernetes-client", "crane": "crane"}
_VERSION = re.compile(r"v?(1\.(\d+)(\.\d+)?)")
_ETCD = {29: ("etcd", "3.5.24"), 34: ("etcd", "3.6.5"), 35: ("etcd>=3.5.24", "3.6.8")}
"""From each minor version on: what will do from conda-forge, and else the release that kubeadm installs.

Up to 1.34 the suite runs on conda-forge's 3.4. After that it asks for kubeadm's minimum.
"""


def kubernetes(version: str) -> dict[str, Path]:
    """The programs of a local cluster. `version` is such as `1.34`, or a folder of them, which may lack etcd."""
    if match := _VERSION.fullmatch(version):
        if int(match[2]) < OLDEST_MINOR:
            raise UsageError(f"--kubernetes {version}: the oldest version that works is 1.{OLDEST_MINOR}")
        folder = _release(match[1]) if match[3] else _newest_release(match[1])
    elif Path(version).is_dir():
        folder = Path(version).resolve()
    else:
        raise UsageError(f"--kubernetes {version}: expected a version such as 1.34, or a folder of programs")
    programs = {name: folder / name for name in KUBERNETES_PROGRAMS}
    missing = [name for name, program in programs.items() if not os.access(program, os.X_OK)]
    if missing == ["etcd"] and not programs["etcd"].exists():
        return programs | {"etcd": _etcd(int(match[2]) if match else minor_of(programs["kubelet"]))}
    if missing:
        cure = "; what is there needs `chmod +x`" if any(programs[name].exists() for name in missing) else ""
        raise UsageError(f"--kubernetes {version}: {folder} lacks {', '.join(missing)}{cure}")
    return programs


def tool(name: str) -> Path:
    """helm, kind, kubectl or crane: the one on PATH, or else conda-forge's."""
    if found := shutil.which(name):
        return Path(found).absolute()

    def fill(prefix: Path) -> None:
        if not (records := conda_forge.find(_PACKAGES[name])):
            raise UsageError(f"conda-forge has no {_PACKAGES[name]} for this machine; put {name} on PATH")
        conda_forge.install(records, prefix)

    return cache.filled(name, [name], fill) / name


def minor_of(program: Path) -> int | None:
    """What one of Kubernetes' programs says of itself, if it runs and has a version."""
    try:
        said = re.search(r"v1\.(\d+)", output_of([program, "--version"], seconds=Seconds.PROGRAM_QUERY))
    except ToolError:
        return None
    return int(said[1]) if said else None


def _newest_release(minor: str) -> Path:
    """A link from the minor version to the patch that it first meant, so that both names share one download."""
    name = f"kubernetes-{minor}"
    if folder := cache.found(name, _SERVERS):
        return folder
    try:
        records = conda_forge.find(f"kubernetes-server={minor}")
        version = conda_forge.version_in(records, "kubernetes-server") if records else official.newest_patch(minor)
    except HarnessError:
        # Offline, any patch at hand is better than none.
        patches = (path.name.removeprefix(f"{name}.") for path in cache_dir().glob(f"{name}.*"))
        for patch in sorted(map(int, filter(str.isdecimal, patches)), reverse=True):
            if folder := cache.found(f"{name}.{patch}", _SERVERS):
                return folder
        raise
    folder = _release(version, records)
    cache.link(name, folder.parent, _SERVERS)
    return folder


def _release(version: str, records: conda_forge.Records | None = None) -> Path:
    fill = partial(_fill, f"kubernetes-server=={version}", partial(official.kubernetes, version, _SERVERS), records)
    return cache.filled(f"kubernetes-{version}", _SERVERS, fill)


def _etcd(minor: int | None) -> Path:
    since = max((first for first in _ETCD if minor is None or first <= minor), default=min(_ETCD))
    spec, release = _ETCD[since]
    fill = partial(_fill, spec, partial(official.etcd, release), None)
    return cache.filled(f"etcd-for-1.{since}", ["etcd"], fill) / "etcd"


def _fill(spec: str, otherwise: cache.Fill, records: conda_forge.Records | None, prefix: Path) -> None:
    """conda-forge comes first. `records` are what it has, if it was asked already."""
    if records := conda_forge.find(spec) if records is None else records:
        conda_forge.install(records, prefix)
    else:
        otherwise(prefix)
