"""The user's shell, or their command, inside a worker's namespaces."""

import os
import pty
import shlex
import shutil
import socket
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.harness.trial import Harness
from conformance.harness.waiter import SettledError
from conformance.kube.api import Api
from conformance.model.errors import HarnessError, UnsupportedError, UsageError
from conformance.report.text import printable
from conformance.running.live.commands import Commands

_NOT_FOUND = 127


def attend(commands: Commands, harness: Harness, api: Api, kubectl: Path, command: Sequence[str]) -> int:
    """Answers `lab` until the command, by default a shell, has ended. Returns its exit status."""
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        home = Path(folder)
        variables = _furnish(home, api, harness.workloads.namespace(""), kubectl)
        listener.bind(variables["CONFORMANCE_LAB"])
        listener.listen()
        listener.settimeout(0.1)
        # It is not waited for at an interrupt: the end of the worker takes it along.
        running, watching = ThreadPoolExecutor(1).submit(_run, command, variables), True
        while not running.done():
            with suppress(TimeoutError), listener.accept()[0] as connection:
                _answer(connection, commands)
            try:
                if watching:
                    harness.target.check()
            except (SettledError, HarnessError) as error:
                watching = False
                print(f"conformance: {printable(str(error))}\r", file=sys.stderr)
        return running.result()


def _furnish(home: Path, api: Api, namespace: str, kubectl: Path) -> dict[str, str]:
    """kubectl reads and writes nothing of the user's."""
    (home / "kubectl").symlink_to(kubectl)
    client = shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("client.py"))])
    (home / "lab").write_text(f'#!/bin/sh\nexec {client} "$@"\n')
    (home / "lab").chmod(0o700)
    return {
        "PATH": f"{home}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "KUBECONFIG": str(api.access.write_kubeconfig(home / "kubeconfig", namespace=namespace)),
        "KUBECACHEDIR": str(home / "cache"),
        "KUBERC": "off",
        "NO_PROXY": "*",
        "CONFORMANCE_LAB": str(home / "lab.sock"),
        # By this a bundle's script knows that kubectl still points at the lab.
        "CONFORMANCE_LAB_CLUSTER": api.get("/api/v1/namespaces/kube-system")["metadata"]["uid"],
    }


def _run(command: Sequence[str], variables: dict[str, str]) -> int:
    shell = os.environ.get("SHELL") or "sh"
    if command or not sys.stdin.isatty():
        try:
            status = subprocess.run(command or [shell], env=os.environ | variables, check=False).returncode
        except OSError as error:
            print(f"conformance: cannot run {printable((command or [shell])[0])}: {error.strerror}", file=sys.stderr)
            return _NOT_FOUND
        return 128 - status if status < 0 else status
    # A terminal of its own: a shell in another PID namespace could not hand the user's back.
    columns, rows = shutil.get_terminal_size()
    script = f'stty rows {rows} columns {columns}; exec env "$@"'
    pty.spawn(["sh", "-c", script, "sh", *(f"{name}={value}" for name, value in variables.items()), shell])
    return 0


def _answer(connection: socket.socket, commands: Commands) -> None:
    words = " ".join(connection.makefile(encoding="utf-8").read(4096).split())
    try:
        status, said = 0, commands.perform(words)
    except (UsageError, UnsupportedError) as error:
        status, said = 2, f"lab: {error}"
    except (HarnessError, SettledError) as error:
        status, said = 3, f"lab: {error}"
    with suppress(OSError):
        connection.sendall(f"{status}\n{printable(said)}{chr(10) * bool(said)}".encode())
