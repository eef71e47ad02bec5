"""The releases of the Kubernetes and etcd projects themselves, each checked against its published SHA-256."""

import hashlib
import os
import re
import shutil
import sys
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import requests
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError, UsageError
from conformance.process import host

_KUBERNETES = ("CONFORMANCE_KUBERNETES_MIRROR", "https://dl.k8s.io/release")
_ETCD = ("CONFORMANCE_ETCD_MIRROR", "https://github.com/etcd-io/etcd/releases/download")
_CHUNK_BYTES = 2**20


class _TransferError(HarnessError):
    """Another try may go better."""


_retried = retry(
    retry=retry_if_exception_type(_TransferError), stop=stop_after_attempt(3), wait=wait_exponential(0.1), reraise=True
)


def newest_patch(minor: str) -> str:
    url = f"{_root(*_KUBERNETES)}/stable-{minor}.txt"
    if not (match := re.fullmatch(rf"v({re.escape(minor)}\.\d+)", said := _text(url).strip())):
        raise HarnessError(f"{_shown(url)}: expected a version such as v{minor}.0, not {said!r:.60}")
    return match[1]


def kubernetes(version: str, programs: Sequence[str], prefix: Path) -> None:
    root = f"{_root(*_KUBERNETES)}/v{version}/bin/linux/{host.architecture()}"
    print(f"Fetching Kubernetes {version} from {_shown(root)} into {prefix}", file=sys.stderr)
    for name in programs:
        _download(f"{root}/{name}", _checksum(f"{root}/{name}.sha256", name), prefix / "bin" / name)
        (prefix / "bin" / name).chmod(0o755)


def etcd(version: str, prefix: Path) -> None:
    root, stem = f"{_root(*_ETCD)}/v{version}", f"etcd-v{version}-linux-{host.architecture()}"
    archive, program = prefix / "bin" / f"{stem}.tar.gz", prefix / "bin" / "etcd"
    print(f"Fetching etcd {version} from {_shown(root)} into {prefix}", file=sys.stderr)
    _download(f"{root}/{archive.name}", _checksum(f"{root}/SHA256SUMS", archive.name), archive)
    try:
        with tarfile.open(archive) as members, program.open("wb") as file:
            if (content := members.extractfile(f"{stem}/etcd")) is None:
                raise KeyError(f"{stem}/etcd")
            shutil.copyfileobj(content, file)
    except (tarfile.TarError, KeyError) as error:
        raise HarnessError(f"{_shown(root)}/{archive.name}: it is no release of etcd: {error}") from error
    archive.unlink()
    program.chmod(0o755)


def _root(variable: str, usual: str) -> str:
    return (os.environ.get(variable) or usual).rstrip("/")


def _shown(url: str) -> str:
    """A mirror's address may hold a password."""
    return re.sub(r"(?<=://)[^/]*@", "", url)


def _checksum(url: str, name: str) -> str:
    """From a file that has one sum alone, or a sum and a name on each line."""
    pattern = rf"^([0-9a-fA-F]{{64}})(?: +\*?{re.escape(name)})?\s*$"
    if not (match := re.search(pattern, _text(url), re.MULTILINE)):
        raise HarnessError(f"{_shown(url)}: it has no SHA-256 for {name}")
    return match[1].lower()


@_retried
def _text(url: str) -> str:
    with _response(url) as response:
        return response.text


@_retried
def _download(url: str, checksum: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with _response(url) as response, path.open("wb") as file:
        for chunk in response.iter_content(_CHUNK_BYTES):
            digest.update(chunk)
            file.write(chunk)
    if digest.hexdigest() != checksum:
        raise HarnessError(f"{_shown(url)}: its SHA-256 is {digest.hexdigest()}, and the release says {checksum}")


@contextmanager
def _response(url: str) -> Iterator[requests.Response]:
    cure = "--kubernetes also takes a folder of programs"
    try:
        with requests.get(url, stream=True, timeout=Seconds.DOWNLOAD_SILENCE) as response:
            if response.status_code == 404:
                raise UsageError(f"--kubernetes: conda-forge lacks this release, and there is no {_shown(url)}; {cure}")
            response.raise_for_status()
            yield response
    except requests.RequestException as error:
        raise _TransferError(_shown(f"cannot fetch {url}, as the first run must: {error}; {cure}")) from error
