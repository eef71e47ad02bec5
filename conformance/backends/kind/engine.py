"""The host's Docker engine: its images, and the containers that kind makes in it."""

import gzip
import hashlib
import json
import shutil
import sys
import tarfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError
from conformance.process.tools import ToolError, output_of

WORKERS = ("worker", "worker2")
_CLUSTER_LABEL = "io.x-k8s.kind.cluster"
_GZIP = b"\x1f\x8b"


def docker(*arguments: str | Path, seconds: float = Seconds.ENGINE_COMMAND) -> str:
    try:
        return output_of(["docker", *arguments], seconds=seconds)
    except ToolError as error:
        raise HarnessError(f"docker {arguments[0]} failed: {error}") from error


def obstacle() -> str | None:
    """Why kind cannot run here, and how to mend it."""
    instead = "The default, --cluster local, needs no engine."
    if not shutil.which("docker"):
        return f"--cluster kind needs Docker Engine, and there is no docker on PATH. {instead}"
    try:
        info = json.loads(output_of(["docker", "info", "--format={{json .}}"], seconds=Seconds.ENGINE_INFO))
        if info.get("ServerErrors"):
            raise ToolError(f"docker said: {info['ServerErrors'][0]}")
    except (ToolError, ValueError) as error:
        return f"--cluster kind needs a running Docker engine, and none answers ({error}). {instead}"
    if "Docker Desktop" in info.get("OperatingSystem", "") or "name=rootless" in (info.get("SecurityOptions") or ()):
        return (
            "--cluster kind shares sockets and a network with its nodes, which Docker Desktop and rootless Docker "
            f"do not allow; use Docker Engine. {instead}"
        )
    return None


def is_saved(image: str) -> bool:
    """Whether this is the path of an archive or of an OCI folder."""
    return Path(image).is_file() or Path(image, "index.json").is_file()


def ensure_image(image: str) -> None:
    """Pulls it, with the host's login, unless the engine has it or it is the path of a saved image."""
    if is_saved(image):
        return
    with suppress(HarnessError):
        docker("image", "inspect", "--format={{.Id}}", "--", image)
        return
    print(f"Pulling {image}", file=sys.stderr, flush=True)
    try:
        output_of(["docker", "pull", "--quiet", "--", image], seconds=Seconds.ENGINE_TRANSFER)
    except ToolError as error:
        raise HarnessError(
            f"the image {image} is not in the engine, and cannot be pulled: {error}\n"
            "Check its name, and run `docker login` if its registry is private."
        ) from error


def digest(image: str) -> str:
    """What identifies the content of an image that is at hand, whatever its tag points to later."""
    if not is_saved(image):
        return docker("image", "inspect", "--format={{.Id}}", "--", image).strip()
    with (Path(image, "index.json") if Path(image).is_dir() else Path(image)).open("rb") as content:
        return f"sha256:{hashlib.file_digest(content, 'sha256').hexdigest()}"


def save_image(image: str, archive: Path) -> None:
    """As a plain tar file, which is all that containerd imports."""
    if not is_saved(image):
        ensure_image(image)
        docker("save", "--output", archive, "--", image, seconds=Seconds.ENGINE_TRANSFER)
    elif Path(image).is_dir():
        with tarfile.open(archive, "w") as tar:
            for entry in Path(image).iterdir():
                tar.add(entry, entry.name)
    else:
        with Path(image).open("rb") as raw, archive.open("wb") as plain:
            shutil.copyfileobj(gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw, plain)


def build_image(tag: str, dockerfile: Path, context: Path, arguments: Mapping[str, str]) -> None:
    flags = [f"--build-arg={name}={value}" for name, value in arguments.items()]
    docker(
        "build", "--force-rm", f"--tag={tag}", f"--file={dockerfile}", *flags, context, seconds=Seconds.ENGINE_TRANSFER
    )


def clusters(prefix: str) -> list[str]:
    """Each of our clusters has a network of its own name, which kind makes before any node."""
    return sorted(name for name in docker("network", "ls", "--format={{.Name}}").split() if name.startswith(prefix))


def remove_cluster(name: str) -> None:
    """Removes whatever there is of it, however far its creation or its deletion had got."""
    if nodes := docker("ps", "--all", "--quiet", f"--filter=label={_CLUSTER_LABEL}={name}").split():
        docker("rm", "--force", "--volumes", *nodes)
    if name in clusters(name):
        docker("network", "rm", name)
