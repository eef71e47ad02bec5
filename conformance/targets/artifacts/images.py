"""Takes programs out of a container image, with no container engine, and keeps them in the cache."""

import hashlib
import json
import re
import sys
import tarfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from io import BufferedReader
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any, cast

from conformance.backends import binaries
from conformance.backends.binaries import cache
from conformance.model.deadlines import Seconds
from conformance.model.errors import UsageError
from conformance.process import host
from conformance.process.tools import ToolError, output_of
from conformance.targets.artifacts import layers

_PLATFORM = f"linux/{host.architecture()}"
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_Opener = Callable[[str], IO[bytes]]
_Wanted = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Extracted:
    programs: list[Path | None]
    """None for one that the image lacks."""
    digest: str
    """The registry's digest of the image, or the image ID of a saved one."""


@dataclass(frozen=True)
class _Image:
    id: str
    layers: list[layers.Layer]


def is_saved(image: str, path: Path) -> bool:
    """Whether a setting means a file or folder, which would be at `path`, and not a reference."""
    spelled_so = image.startswith(("/", ".", "~")) or image.endswith((".tar", ".tgz", ".tar.gz"))
    return spelled_so or path.is_file() or (path / "index.json").is_file()


def programs_from(image: str, paths: _Wanted) -> Extracted:
    """`image` is a reference, or the absolute path of a saved image. Each program is the first of its `paths` in it."""
    try:
        return _from_saved(Path(image), paths) if image.startswith("/") else _from_registry(image, paths)
    except (ToolError, UsageError) as error:
        raise UsageError(f"{image}: {error}") from error


def _from_saved(path: Path, paths: _Wanted) -> Extracted:
    with _opened(path) as image:
        # An ID is only what the archive says of itself, so the cache goes by what it holds.
        content = hashlib.sha256("".join(map(_hash, image.layers)).encode()).hexdigest()
        return Extracted(_cached(f"sha256:{content}", paths, lambda _: nullcontext(image)), image.id)


def _from_registry(reference: str, paths: _Wanted) -> Extracted:
    name, _, digest = reference.partition("@")
    if not _DIGEST.fullmatch(digest):
        # A tag is looked up each time: a verdict on last week's `latest` would be a wrong one.
        digest = output_of([binaries.tool("crane"), "digest", "--", reference], seconds=Seconds.IMAGE_DIGEST).strip()

    def pulled(scratch: Path) -> AbstractContextManager[_Image]:
        print(f"Fetching {name}@{digest}", file=sys.stderr)
        pull = ["pull", "--format=oci", f"--platform={_PLATFORM}", "--", f"{name}@{digest}", str(scratch / "layout")]
        output_of([binaries.tool("crane"), *pull], seconds=Seconds.IMAGE_PULL)
        return _opened(scratch / "layout")

    return Extracted(_cached(digest, paths, pulled), digest)


def _cached(digest: str, paths: _Wanted, get: Callable[[Path], AbstractContextManager[_Image]]) -> list[Path | None]:
    wanted = hashlib.sha256(json.dumps([_PLATFORM, *paths]).encode()).hexdigest()[:8]
    numbers = [str(index) for index in range(len(paths))]

    def fill(prefix: Path) -> None:
        (prefix / "bin").mkdir(parents=True)
        with TemporaryDirectory(dir=prefix) as scratch, get(Path(scratch)) as image:
            _extract(image, paths, prefix / "bin")

    folder = cache.filled(f"images/{digest.removeprefix('sha256:')}-{wanted}", numbers, fill)
    return [next((folder / number).iterdir(), None) for number in numbers]


def _extract(image: _Image, paths: _Wanted, folder: Path) -> None:
    tree = layers.Overlay(image.layers)
    for index, places in enumerate(paths):
        (folder / str(index)).mkdir()
        for path in places:
            if file := tree.regular_file(path):
                # A program that is several in one goes by the name under which it is run.
                program = folder / str(index) / PurePosixPath(path).name
                with program.open("wb") as destination:
                    layers.copy(file, destination)
                program.chmod(0o755)
                break


@contextmanager
def _opened(path: Path) -> Iterator[_Image]:
    """An OCI layout, as a folder or an archive, or what `docker save` writes."""
    try:
        if path.is_dir():
            yield _oci(lambda name: (path / name).open("rb"))
        elif not tarfile.is_tarfile(path):
            raise UsageError("not a saved image: it is no tar archive")
        else:
            with tarfile.open(path) as archive:
                members = {member.name.removeprefix("./"): member for member in archive}

                def member(name: str) -> IO[bytes]:
                    if name not in members or (content := archive.extractfile(members[name])) is None:
                        raise FileNotFoundError(0, "", name)
                    return content

                yield _docker(member) if "manifest.json" in members else _oci(member)
    except (FileNotFoundError, PermissionError) as error:
        lack = "lacks" if isinstance(error, FileNotFoundError) else "may not be read at"
        raise UsageError(f"not a whole saved image or OCI layout: it {lack} {Path(error.filename).name}") from error
    except (tarfile.TarError, EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"cannot read the image: {str(error).splitlines()[0]}") from error


def _docker(read: _Opener) -> _Image:
    entry = _only(_json(read, "manifest.json"))
    return _image(read, entry["Config"], entry["Layers"])


def _oci(read: _Opener) -> _Image:
    manifest = _only(_manifests(read, _json(read, "index.json")))
    return _image(read, _blob(manifest["config"]), [_blob(layer) for layer in manifest["layers"]])


def _manifests(read: _Opener, index: Any, depth: int = 4) -> list[Any]:
    if "manifests" not in index or not depth:
        return [index]
    ours = {
        _blob(entry)
        for entry in index["manifests"]
        if "platform" not in entry or _platform_of(entry["platform"]) == _PLATFORM
    }
    return [manifest for blob in ours for manifest in _manifests(read, _json(read, blob), depth - 1)]


def _only(images: Sequence[Any]) -> Any:
    if len(images) != 1:
        raise UsageError(f"it holds {len(images)} images for {_PLATFORM}; save exactly one")
    return images[0]


def _image(read: _Opener, config: str, layer_names: Sequence[str]) -> _Image:
    described = _json(read, config)
    if described.get("architecture") and _platform_of(described) != _PLATFORM:
        raise UsageError(f"the image is for {_platform_of(described)}, and this machine is {_PLATFORM}")
    return _Image(f"sha256:{_hash(partial(read, config))}", [partial(read, name) for name in layer_names])


def _platform_of(described: Any) -> str:
    return f"{described.get('os')}/{described.get('architecture')}"


def _blob(descriptor: Any) -> str:
    if not re.fullmatch(r"sha(256|512):[0-9a-f]+", digest := descriptor["digest"]):
        raise ValueError(f"{digest!r} is not a digest")
    return "blobs/" + str(digest).replace(":", "/")


def _json(read: _Opener, name: str) -> Any:
    with read(name) as content:
        return json.load(content)


def _hash(layer: layers.Layer) -> str:
    with layer() as content:
        return hashlib.file_digest(cast(BufferedReader, content), "sha256").hexdigest()
