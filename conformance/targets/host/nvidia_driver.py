"""Puts into a node's root what NVIDIA's driver puts on a node."""

from pathlib import Path

from conformance.node.nvml import library, procfs
from conformance.node.nvml.devices import DRIVER_VERSION
from conformance.node.silicon import Silicon
from conformance.targets.host.node_root import NodeRoot

_LIBRARY, _SOCKET = Path("/run/nvidia/lib"), Path("/run/nvidia/driver.sock")
_DRIVER_ROOT = "/run/nvidia/driver"
"""Where NVIDIA's GPU operator installs it."""
VARIABLES = library.variables(_LIBRARY, _SOCKET)


def install(root: NodeRoot, silicon: Silicon, socket: Path) -> None:
    root.bind(library.folder(), _LIBRARY)
    root.bind(socket, _SOCKET, writable=True)
    root.link(f"{_DRIVER_ROOT}/usr/lib64/{library.NAME}", _LIBRARY / library.NAME)
    # Whoever writes a CDI file looks for these, to have them mounted. Nobody opens them.
    root.write({f"{_DRIVER_ROOT}/usr/{name}": "" for name in ("bin/nvidia-smi", f"lib64/libcuda.so.{DRIVER_VERSION}")})
    for node in procfs.device_nodes(silicon.hardware):
        root.bind(Path("/dev/null"), node, writable=True)
    root.write({f"/run/proc/driver/{name}": text for name, text in procfs.files(silicon).items()})
    root.write({"/run/proc/devices": procfs.MAJORS, **procfs.numa_files(silicon)})
    for name in ("/proc/driver", "/proc/devices"):
        root.bind(root.inside(f"/run{name}"), name)
