"""Packages from conda-forge. rattler is imported late: a warm run has no use for it."""

import asyncio
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeAlias

from conformance.backends.binaries import cache
from conformance.model.errors import HarnessError

if TYPE_CHECKING:
    from rattler import RepoDataRecord

Records: TypeAlias = Sequence["RepoDataRecord"]


def find(spec: str) -> Records:
    """A package and all that it needs, or nothing if there is none for this machine."""
    from rattler import Gateway, VirtualPackage, exceptions, solve

    with cache.writing() as folder, TemporaryDirectory(dir=folder, prefix=".index-") as index:
        try:
            gateway = Gateway(cache_dir=Path(index), show_progress=True)
            return asyncio.run(
                solve(["conda-forge"], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect())
            )
        except exceptions.SolverError:
            return []
        except Exception as error:  # Each step of the library has an error class of its own, with no common base.
            raise HarnessError(f"cannot fetch {spec} from conda-forge, as the first run must: {error}") from error


def install(records: Records, prefix: Path) -> None:
    import rattler

    downloads = prefix / ".downloads"
    print(f"Fetching {prefix.name} from conda-forge into {prefix}", file=sys.stderr)
    try:
        asyncio.run(rattler.install(list(records), prefix, cache_dir=downloads / "packages", show_progress=True))
    except Exception as error:
        raise HarnessError(f"cannot fetch {prefix.name} from conda-forge into {prefix}: {error}") from error
    finally:
        shutil.rmtree(downloads, ignore_errors=True)


def version_in(records: Records, package: str) -> str:
    return next(str(record.version) for record in records if record.name.normalized == package)
