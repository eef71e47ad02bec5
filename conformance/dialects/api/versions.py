"""Which release a program is."""

import re
import subprocess
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from conformance.kube.api import Access
from conformance.model.builds import Build
from conformance.model.deadlines import Seconds
from conformance.model.errors import UsageError

Version = tuple[int, int, int]
"""Major, minor and patch."""


def parse_version(text: str) -> Version | None:
    """The first version in a text, without its suffix. To pick behaviour by a build's name, use `protocol_of`."""
    match = re.search(r"(?<![\w.])v?(\d+)\.(\d+)(?:\.(\d+))?", text)
    version = (int(match[1]), int(match[2]), int(match[3] or 0)) if match else None
    # An unversioned build calls itself 0.0.0.
    return version if version and any(version) else None


@cache
def said_by(program: str, *arguments: str) -> str:
    """What a program prints about itself. Some load a kubeconfig first, so it gets one that leads nowhere."""
    with tempfile.TemporaryDirectory() as home:
        nowhere = Access("http://cluster.invalid", Path("/dev/null"), "none").write_kubeconfig(Path(home, "config"))
        env = {"HOME": home, "KUBECONFIG": str(nowhere)}
        try:
            done = subprocess.run(
                [program, *arguments],
                cwd=home,
                env=env,
                capture_output=True,
                timeout=Seconds.VERSION_GUESS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired):
            return ""
    return (done.stdout or done.stderr).decode(errors="replace")


def protocol_of(name: str, settings: Mapping[str, object], newest: Version) -> tuple[str, tuple[str, ...]]:
    """The release whose behaviour the build `name` has, and any warning. For `resolve`, to set `protocol` with.

    A build between releases must have that setting, unless it is no older than the `newest` that the dialect knows.
    """
    build, given = Build.named(name), str(settings.get("protocol") or "")
    base = build.base.number if build.base else None
    if given:
        if not (chosen := Build.named(given).release):
            raise UsageError(f"settings.protocol: {given!r} is no release, such as {_spelled(newest)}")
        if base and (chosen.number != base if build.release else chosen.number < base):
            rename = "; give the build a name of its own with --set version=COMMIT" if build.release else ""
            relation = "the release" if build.release else "no older than"
            raise UsageError(f"settings.protocol: {given} cannot be, as {name} is {relation} {_spelled(base)}{rename}")
        base = chosen.number
    elif not build.release:
        # Whether v2.11.0-dev is before or after v2.11.0, it is after v2.10.
        hinted = parse_version(name)
        base = base or (hinted if hinted and hinted[:2] > newest[:2] else None)
    if base is None or not (given or build.release or base[:2] >= newest[:2]):
        add = "" if "protocol" in settings else 'add the setting `protocol: {default: ""}` to this file, and '
        raise UsageError(
            f"settings.version: {name} is no release, and its name does not say how it behaves; {add}pass "
            f"--set protocol=RELEASE with the release that it leads up to, or {_spelled(newest)} for any later build"
        )
    if base[:2] > newest[:2]:
        base = newest
    elif build.release:
        return _spelled(base), ()
    warning = f"{name} is not a release that this suite knows; it gets the protocol of {_spelled(base)}"
    return given or _spelled(base), (warning,)


def protocol_in(settings: Mapping[str, object]) -> Version | None:
    """The release to behave as in a trial, once `resolve` has checked the settings."""
    return parse_version(str(settings.get("protocol") or settings.get("version", "")))


def _spelled(version: Version) -> str:
    return "v" + ".".join(map(str, version))
