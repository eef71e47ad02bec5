"""A target's own device plugin on one node, over our driver library, and kept up as its DaemonSet would keep it."""

import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from conformance.backends.protocol import CdiRuntime, Machine
from conformance.model import history as h
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError
from conformance.node import cdi
from conformance.node.checkpoint import Checkpoint
from conformance.node.nvml import library
from conformance.node.nvml.server import NvmlSocket
from conformance.node.silicon import Silicon
from conformance.process.child import Child, panicked
from conformance.process.logs import read_log
from conformance.process.ports import free_port
from conformance.process.waiting import poll
from conformance.proxy.writes import Interception, InterceptionKind, Write
from conformance.targets.host import in_cluster, nvidia_driver
from conformance.targets.host.node_root import NodeRoot, nvml_socket
from conformance.targets.host.plugin_signs import DevicesListed, Sign, SlicesPublished, WordsLogged
from conformance.targets.installation import Site
from conformance.targets.spec.placeholders import fill, fill_all
from conformance.targets.spec.target import Target

_KUBECONFIG = "/run/kubeconfig"
_MOUNT_FAILED = 32


class RealPlugin:
    real = True

    def __init__(
        self,
        target: Target,
        site: Site,
        machine: Machine,
        silicon: Silicon,
        files: Mapping[str, str],
        on_error: Callable[[Exception], None],
    ) -> None:
        """`files` are the dialect's, for its root."""
        assert target.file.device_plugin is not None
        self.name = f"device-plugin-{machine.name}"
        self.lists_once = target.file.device_plugin.restart_after_changes
        self.serves_claims = target.file.device_plugin.serves_claims
        self._section, self._target, self._site = target.file.device_plugin, target, site
        self._machine, self._silicon, self._files, self._on_error = machine, silicon, files, on_error
        self._root = NodeRoot(machine.driver_socket.with_name("root"))
        self._checkpoint = Checkpoint(machine.kubelet_dir)
        self._log = site.logs / f"{self.name}.log"
        self._signs, self._ready = list(self._signs_of_readiness()), False
        self._sidecar: Child | None = None
        self._env: dict[str, str] = {}
        self._driver: NvmlSocket | None = None
        self._child: Child | None = None
        self._exits, self._due = 0, float("inf")
        self._lock = threading.RLock()

    @property
    def settled(self) -> bool:
        return self._ready

    def start(self) -> None:
        # A DaemonSet's pod starts only under a running kubelet.
        seconds = self._site.deadlines.kubernetes
        poll(lambda: self._checkpoint.kubelet_listens, seconds=seconds, what=f"the kubelet of {self._machine.name}")
        socket, root = nvml_socket(self._machine), self._root
        self._driver = NvmlSocket(socket, self._silicon, self._on_error)
        root.boot(self._silicon.boot_id)
        nvidia_driver.install(root, self._silicon, socket)
        root.bind(self._machine.kubelet_dir, "/var/lib/kubelet", writable=True)
        if isinstance(self._machine, CdiRuntime):
            self._machine.read_cdi(root.inside("/run/cdi"), self._run_hook)
        self._site.proxy.traffic.plugins[self.name] = self._machine.name
        self._launch()

    def stop(self, *, grace: float = 0) -> None:
        with self._lock:
            child, self._child, self._due = self._child, None, float("inf")
            self._kill_sidecar()
        if child and grace:
            child.stop(grace)
        elif child:
            child.kill()
        if self._driver:
            self._driver.close()

    def restart(self) -> None:
        """Kills it without warning, and returns once the next one is up or has had its time."""
        record = self._site.proxy.traffic.record
        record(h.FaultBegan(h.Disruption.NODE_CHANGE, self._machine.name))
        with self._lock:
            if self._child is None:
                return
            self._child.kill()
        time.sleep(Seconds.CONTAINER_BACKOFF[0])
        self._launch_again()
        with suppress(HarnessError):
            poll(lambda: self._look() or not self._child, seconds=self._site.deadlines.decide, what=self.name)
        time.sleep(self._site.deadlines.notice)
        record(h.FaultEnded(h.Disruption.NODE_CHANGE, self._machine.name))

    def expect_news(self) -> None:
        with self._lock:
            self._ready = False
            for sign in self._signs:
                sign.reset()

    def kubelet_restarted(self) -> None:
        self.expect_news()

    def healthy_counts(self) -> dict[str, int]:
        # One that has a `ready_log` may list its devices at any time, or have none.
        return self._checkpoint.healthy_counts() if self.settled and not self._section.ready_log else {}

    @contextmanager
    def failing_one_allocation(self) -> Iterator[None]:
        def records_grant(write: Write) -> bool:
            return write.component == self.name and write.resource == "pods"

        if self._section.allocate_needs == "driver":
            with self._silicon.failing_one_open():
                yield
            return
        fault = Interception(f"refuse a write of {self.name}", records_grant, InterceptionKind.REFUSE)
        self._site.proxy.traffic.faults.append(fault)
        yield
        self._site.proxy.disarm(fault)

    def holding_allocations(self) -> AbstractContextManager[None]:
        return self._child.paused() if self._child else nullcontext()

    def supervise(self) -> h.Crashed | None:
        with self._lock:
            dead = next((each for each in (self._child, self._sidecar) if each and each.died is not None), None)
            if dead is None:
                self._look()
            elif time.monotonic() >= self._due:
                self._launch_again()
            elif self._due == float("inf"):
                return self._exited(dead, dead.died or 0)
        return None

    def log_end(self) -> str:
        return f"the log of {self.name} ends:\n{self._child.tail()}" if self._child else ""

    def _signs_of_readiness(self) -> Iterator[Sign]:
        if words := self._section.ready_log:
            yield WordsLogged(words, lambda: read_log(self._log) if self._log.exists() else "")
        if self.serves_claims:
            yield SlicesPublished(self._site.cluster.api, self._machine.name)
        elif not words:
            yield DevicesListed(self._checkpoint, self._silicon)

    def _look(self) -> bool:
        """A signal from the sidecar would end a plugin that is not yet ready for one."""
        with self._lock:
            if self._child and not self._ready and all(sign.shown() for sign in self._signs):
                if self._section.sidecar and not self._sidecar:
                    self._sidecar = self._run(f"{self.name}-sidecar", self._added(self._section.sidecar))
                self._ready = True
            return self._ready

    def _kill_sidecar(self) -> None:
        sidecar, self._sidecar = self._sidecar, None
        if sidecar:
            sidecar.kill()

    def _exited(self, child: Child, status: int) -> h.Crashed | None:
        """Plugins give up on purpose when something around them is amiss, and rely on their next start."""
        log = child.output()
        if function := library.missing_function(log):
            raise HarnessError(f"{self.name} called {function}, which the suite's NVML library lacks")
        if status < 0 or panicked(log):
            return h.Crashed(self.name, status, child.tail())
        pause = Seconds.CONTAINER_BACKOFF[min(self._exits, len(Seconds.CONTAINER_BACKOFF) - 1)]
        self._exits, self._due = self._exits + 1, time.monotonic() + pause
        self._site.proxy.traffic.record(h.Note(f"{self.name} exited with status {status}, and restarts in {pause} s"))
        return None

    def _launch_again(self) -> None:
        with self._lock:
            if self._child:
                self._child.kill()
                self._kill_sidecar()
                self.expect_news()
                self._launch()

    def _launch(self) -> None:
        section, root = self._section, self._root
        access = self._site.proxy.access_for(self.name, account=self._target.accounts.get("device-plugin", ""))
        in_cluster.write_account(access, root.inside(in_cluster.ACCOUNT))
        access.write_kubeconfig(root.inside(_KUBECONFIG))
        root.bind(access.ca)
        root.write({name: fill(text, self._value) for name, text in section.files.items()})
        root.write(self._files)
        self._env = {
            **in_cluster.variables(access),
            **nvidia_driver.VARIABLES,
            "KUBECONFIG": _KUBECONFIG,
            "HOME": "/tmp",
            "TMPDIR": "/tmp",
            "NODE_NAME": self._machine.name,
            **{name: fill(text, self._value) for name, text in section.env.items()},
        }
        command = self._added(section.command)
        if section.sidecar:
            root.link(self._own_name, Path(shutil.which(command[0]) or command[0]))
            command[0] = self._own_name
        self._child, self._due = self._run(self.name, command), float("inf")

    @property
    def _own_name(self) -> str:
        """The nodes share one list of processes."""
        return f"/run/{self._machine.name}/device-plugin"

    def _added(self, words: Sequence[str]) -> list[str]:
        command = fill_all(words, self._value)
        self._root.add_program(command[0])
        return command

    def _run(self, name: str, command: Sequence[str]) -> Child:
        root, log = self._root, self._log.with_stem(name)
        return Child(name, root.wrapped(command), home=root.inside("/tmp"), log=log, env=self._env)

    def _run_hook(self, hook: cdi.Hook) -> None:
        """A real runtime only logs the failure of a hook that runs after a container has stopped."""
        command = self._root.wrapped(["env", "--ignore-environment", *hook.env, hook.path, *hook.args[1:]])
        with (self._site.logs / f"cdi-hooks-{self._machine.name}.log").open("ab") as log:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=Seconds.PLUGIN_COMMAND, check=False
            )
        if done.returncode == _MOUNT_FAILED:
            self._on_error(HarnessError(f"cannot make the root for a CDI hook of {self.name}"))

    def _value(self, placeholder: str) -> str | list[str]:
        if placeholder.startswith("port."):
            return str(free_port(self._site.cluster.host))
        known = {"node.name": self._machine.name, "kubeconfig": _KUBECONFIG, "host": self._site.cluster.host}
        known["plugin.program"] = self._own_name
        return known.get(placeholder) or self._target.value(placeholder)
