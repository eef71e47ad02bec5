"""Programs from conda-forge, kept in a user cache so that later runs work offline."""

import asyncio
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from conformance.files.paths import expanded
from conformance.model.errors import HarnessError, UsageError

KUBERNETES_PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet")
GO_SETTINGS = {"GOGC": "300", "GOMAXPROCS": "1"}
"""Dozens of these programs share a few cores and mostly wait, so idle threads and frequent collections are waste."""
OLDEST_MINOR = 29
_PACKAGES = {"helm": "kubernetes-helm", "kind": "kubernetes-kind", "kubectl": "kubernetes-client", "crane": "crane"}


def cache_dir() -> Path:
    return Path(
        expanded(os.environ.get("CONFORMANCE_CACHE", "")) or user_cache_path("accelerator-conformance")
    ).resolve()


def kubernetes(version: str) -> dict[str, Path]:
    """The programs of a local cluster. `version` is such as `1.34`, or a folder that holds them."""
    if match := re.fullmatch(r"v?(1\.(\d+)(\.\d+)?)", version):
        if int(match[2]) < OLDEST_MINOR:
            raise UsageError(f"--kubernetes {version}: the oldest version that works is 1.{OLDEST_MINOR}")
        folder = _environment(f"kubernetes-{match[1]}", [f"kubernetes-server={match[1]}", "etcd"], KUBERNETES_PROGRAMS)
    elif Path(version).is_dir():
        folder = Path(version).resolve()
    else:
        raise UsageError(f"--kubernetes {version}: expected a version such as 1.34, or a folder of programs")
    if missing := [name for name in KUBERNETES_PROGRAMS if not os.access(folder / name, os.X_OK)]:
        raise UsageError(f"--kubernetes {version}: {folder} lacks {', '.join(missing)}")
    return {name: folder / name for name in KUBERNETES_PROGRAMS}


def tool(name: str) -> Path:
    """helm, kind, kubectl or crane: the one on PATH, or else conda-forge's."""
    found = shutil.which(name)
    return Path(found).absolute() if found else _environment(name, [_PACKAGES[name]], [name]) / name


def _environment(name: str, specs: list[str], programs: Sequence[str]) -> Path:
    prefix = cache_dir() / name
    # Written last, so that whatever an interrupted download left is thrown away.
    complete = prefix / ".complete"

    def whole() -> bool:
        return complete.exists() and all((prefix / "bin" / program).exists() for program in programs)

    if not whole():
        try:
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(prefix.parent / f"{name}.lock"):
                if not whole():
                    complete.unlink(missing_ok=True)
                    shutil.rmtree(prefix, ignore_errors=True)
                    print(f"Fetching {' and '.join(specs)} from conda-forge into {prefix}", file=sys.stderr)
                    asyncio.run(_install(specs, prefix))
                    complete.touch()
        except OSError as error:
            raise HarnessError(f"cannot fill the cache {prefix}: {error}; CONFORMANCE_CACHE moves it") from error
    return prefix / "bin"


async def _install(specs: list[str], prefix: Path) -> None:
    # Imported here: a warm run has no use for it.
    from rattler import Gateway, VirtualPackage, exceptions, install, solve

    downloads = prefix / ".downloads"
    try:
        gateway = Gateway(cache_dir=downloads / "index", show_progress=True)
        records = await solve(["conda-forge"], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, cache_dir=downloads / "packages", show_progress=True)
    except exceptions.SolverError as error:
        raise UsageError(f"conda-forge has no {specs[0]} for this machine: {str(error).strip()}") from error
    except Exception as error:  # Each step of the library has an error class of its own, with no common base.
        raise HarnessError(f"cannot fetch {specs[0]} from conda-forge, as the first run must: {error}") from error
    finally:
        shutil.rmtree(downloads, ignore_errors=True)
