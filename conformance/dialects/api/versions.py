"""Which release a program is."""

import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from conformance.kube.api import Access

Version = tuple[int, int, int]
"""Major, minor and patch."""


def parse_version(text: str) -> Version | None:
    """The first version in a text. An unversioned build calls itself 0.0.0."""
    match = re.search(r"(?<![\w.])v?(\d+)\.(\d+)(?:\.(\d+))?", text)
    version = (int(match[1]), int(match[2]), int(match[3] or 0)) if match else None
    return version if version and any(version) else None


@cache
def said_by(program: str, *arguments: str) -> str:
    """What a program prints about itself. Some load a kubeconfig first, so it gets one that leads nowhere."""
    with tempfile.TemporaryDirectory() as home:
        nowhere = Access("http://cluster.invalid", Path("/dev/null"), "none").write_kubeconfig(Path(home, "config"))
        env = {"HOME": home, "KUBECONFIG": str(nowhere)}
        try:
            done = subprocess.run(
                [program, *arguments], cwd=home, env=env, capture_output=True, timeout=20, check=False
            )
        except (OSError, subprocess.TimeoutExpired):
            return ""
    return (done.stdout or done.stderr).decode(errors="replace")
