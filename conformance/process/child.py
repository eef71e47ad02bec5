"""A child process that cannot outlive us."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from conformance.model.errors import HarnessError
from conformance.process import inotify
from conformance.process.logs import KEPT_BYTES, Cap, read_log

# The parent-death signal fires when the *thread* that started the child ends, so one lasting thread starts them all.
_STARTER = ThreadPoolExecutor(1, thread_name_prefix="starter")
_PANICS = ("panic: ", "fatal error: ")
_INHERITED = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "LANG")


def any_has_ended() -> bool:
    """Whether a child has exited since the last `check` of it. One call for all, as each gives up Python's lock."""
    return os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


class Child:
    """Runs in `home`, which is also its HOME and TMPDIR, and sees none of the user's credentials or proxies."""

    def __init__(
        self, name: str, command: Sequence[str | Path], *, home: Path, log: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self.name = name
        self.log = log
        self._stopped = False
        home.mkdir(parents=True, exist_ok=True)
        log.parent.mkdir(parents=True, exist_ok=True)
        inherited = {key: os.environ[key] for key in _INHERITED if key in os.environ}
        with log.open("ab") as output:
            self._log_start = output.tell()
            try:
                self._process = _STARTER.submit(
                    subprocess.Popen[bytes],
                    ["setpriv", "--pdeathsig", "KILL", *map(str, command)],
                    cwd=home,
                    env={**inherited, "HOME": str(home), "TMPDIR": str(home), "TZ": "UTC", **(env or {})},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    # Not a session: Linux shares the CPU by session, which would starve the worker that serves it.
                    process_group=0,
                ).result()
            except OSError as error:
                raise HarnessError(f"cannot start {name}: {error}") from error
        self._cap = Cap(log, self._log_start)

    @property
    def died(self) -> int | None:
        """The exit status, if it ended without being told to."""
        return None if self._stopped else self._process.poll()

    def check(self) -> None:
        if (status := self.died) is not None:
            tail = self.tail()
            said = f"{self.name} exited with status {status}; its log ends:\n{tail}\n{inotify.exhaustion(tail)}"
            raise HarnessError(said.rstrip("\n"))

    def stop(self, grace: float) -> None:
        """SIGTERM, and SIGKILL once the grace is over."""
        self._stopped = True
        self._signal(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self.kill()

    def kill(self) -> None:
        self._stopped = True
        self._signal(signal.SIGKILL)
        self._process.wait()
        self._cap.close()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(signal.SIGCONT)

    def _signal(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def output(self) -> str:
        """Its own part of the log, which earlier processes may share. Of a flood, only its start and its end."""
        return read_log(self.log, self._log_start)

    def tail(self) -> str:
        return log_tail(read_log(self.log, max(0, self.log.stat().st_size - KEPT_BYTES)))


def panicked(log: str) -> bool:
    """Whether a Go or a Python program says that it met what it was not written for."""
    return any(line.startswith((*_PANICS, "Traceback (most recent call last)")) for line in log.splitlines())


def log_tail(log: str, lines: int = 12) -> str:
    """The end of a log. Go prints the cause of a panic above a long stack, so that is where its end begins."""
    every = log.splitlines()
    panics = [number for number, line in enumerate(every) if line.startswith(_PANICS)]
    shown = every[panics[-1] :][:lines] if panics else every[-lines:]
    return "\n".join(f"  {line[:300]}" for line in shown) or "  (empty)"
