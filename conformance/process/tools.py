"""Runs a command-line tool, such as helm or crane, to its end."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path


class ToolError(Exception):
    """In the tool's own words. The caller knows whose mistake it is."""


def output_of(command: Sequence[str | Path], *, seconds: float, env: Mapping[str, str] | None = None) -> str:
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ToolError(f"{name} did not finish in {seconds:.0f} s") from None
    except OSError as error:
        raise ToolError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode:
        said = "\n  ".join([line for line in done.stderr.splitlines() if line.strip()][-8:])
        raise ToolError(f"{name} said: {said}" if said else f"{name} exited with status {done.returncode}")
    return done.stdout
