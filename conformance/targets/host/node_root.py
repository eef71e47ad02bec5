"""A root of its own for a node's software, whose fixed paths must reach the node and never the host."""

import os
import shlex
import shutil
import site
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from conformance.backends.protocol import Machine
from conformance.files.bundled import PACKAGE

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache")
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")


class NodeRoot:
    """What the software writes stays in `path`. Of the host it sees only the system's programs, and cannot write."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._binds: dict[Path, tuple[Path, bool]] = {}
        for folder in ("tmp", "run/cdi", "var"):
            (path / folder).mkdir(parents=True, exist_ok=True)
        self.link("/var/run", Path("../run"))
        for name in map(Path, _SYSTEM):
            if name.is_symlink():
                self.link(name, name.readlink())
            elif name.exists():
                self.bind(name)
        for name in map(Path, (*_DEVICES, "/proc")):
            self.bind(name, writable=True)

    def inside(self, name: str | Path) -> Path:
        return self.path / str(name).lstrip("/")

    def boot(self, boot_id: str) -> None:
        """Shows the node's boot id in place of the host's. With a new one, /run and /tmp are empty again."""
        file = self.inside("/run/boot_id")
        if file.exists() and file.read_text().strip() != boot_id:
            for folder in ("/run", "/tmp"):
                shutil.rmtree(self.inside(folder))
                self.inside(folder).mkdir()
            self.inside("/run/cdi").mkdir()
        file.write_text(f"{boot_id}\n")
        self.bind(file, "/proc/sys/kernel/random/boot_id")

    def write(self, files: Mapping[str, str]) -> None:
        for name, content in files.items():
            self.inside(name).parent.mkdir(parents=True, exist_ok=True)
            self.inside(name).write_text(content)

    def bind(self, source: Path, at: str | Path = "", *, writable: bool = False) -> None:
        self._binds[Path(at or source)] = source, writable

    def add_program(self, program: str) -> None:
        """The suite's own Python comes with its packages."""
        needed = [shutil.which(program) or program]
        if program == sys.executable:
            added = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
            needed = [sys.prefix, sys.base_prefix, site.getusersitepackages(), str(PACKAGE), *added]
        for path in sorted(Path(name).absolute() for name in needed):
            if path.exists() and not any(path.is_relative_to(seen) for seen in [*self._binds, *map(Path, _SYSTEM)]):
                self.bind(path)

    def wrapped(self, command: Sequence[str]) -> list[str]:
        """A new user namespace clears pdeathsig, so that is set again."""
        steps = []
        for at, (source, writable) in self._binds.items():
            # The driver's socket is gone while the plugin is down, and the runtime's hooks run then too.
            if not source.exists():
                continue
            place = self.inside(at)
            if not place.exists() and Path("/proc") not in at.parents:
                (place if source.is_dir() else place.parent).mkdir(parents=True, exist_ok=True)
                place.touch()
            steps.append(["mount", "-n", "--rbind", str(source), str(place)])
            # What the root holds anyway needs no protection.
            if not (writable or source.is_relative_to(self.path)):
                steps.append(["mount", "-n", "-o", "remount,bind,ro", str(place)])
        steps.append(["exec", "setpriv", "--pdeathsig", "KILL", "unshare", f"--root={self.path}", "--wd=/", *command])
        return ["unshare", "--map-root-user", "--mount", "sh", "-ec", "\n".join(map(shlex.join, steps))]

    def link(self, name: str | Path, to: Path) -> None:
        self.inside(name).parent.mkdir(parents=True, exist_ok=True)
        self.inside(name).unlink(missing_ok=True)
        self.inside(name).symlink_to(to)


def nvml_socket(machine: Machine) -> Path:
    return machine.driver_socket.with_name("nvml.sock")
