"""One running process of a target, with its placeholders filled in."""

import json
import ssl
import urllib.error
import urllib.request
from collections import defaultdict
from functools import partial
from http.client import HTTPException

from conformance.backends.protocol import Machine
from conformance.files.bundled import PACKAGE
from conformance.kube.api import Obj
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError
from conformance.node.nvml import library
from conformance.process.child import Child
from conformance.process.ports import free_port, listening
from conformance.targets.host import in_cluster
from conformance.targets.host.node_root import nvml_socket
from conformance.targets.installation import Site
from conformance.targets.spec.placeholders import fill, fill_all
from conformance.targets.spec.schema import Component
from conformance.targets.spec.target import Target


class Replica:
    """One copy of the target. Its components share their ports' names and a certificate."""

    def __init__(self, target: Target, site: Site, suffix: str) -> None:
        self.target, self.site, self.suffix = target, site, suffix
        self.elects = False
        """Only beside a standby: a lone replica would have to sit its own lease out after each restart."""
        host = site.cluster.host
        self.ports: dict[str, int] = defaultdict(partial(free_port, host))
        serving = site.cluster.authority.issue_cert(host, "localhost")
        pems = {"tls.cert": serving.cert_chain_pems[0], "tls.key": serving.private_key_pem}
        self._values = {"host": host, "package": str(PACKAGE), "tls.ca": str(site.cluster.api.access.ca)}
        site.home.mkdir(parents=True, exist_ok=True)
        for name, pem in pems.items():
            pem.write_to_path(site.home / f"{name}{suffix}")
            self._values |= {name: str(site.home / f"{name}{suffix}"), f"{name}_pem": pem.bytes().decode()}

    @property
    def hostname(self) -> str:
        """Neither is the start of the other, as a holder's identity is matched by its start."""
        return "replica-b" if self.suffix else "replica-a"

    @property
    def follows_lease(self) -> bool:
        return any(fill_all(each.election_flags, self.value) for each in self.target.file.components)

    def value(self, placeholder: str) -> str | list[str]:
        if placeholder.startswith("port."):
            return str(self.ports[placeholder])
        if placeholder == "elect":
            return str(self.elects).lower()
        return self._values.get(placeholder) or self.target.value(placeholder)


class Instance:
    child: Child

    def __init__(self, component: Component, replica: Replica, machine: Machine | None) -> None:
        self.replica, self.machine = replica, machine
        self.name = f"{component.name}-{machine.name}" if machine else component.name + replica.suffix
        self._component, self._site = component, replica.site
        self._home = self._site.home / self.name
        role = "kube-scheduler" if component.name == "kube-scheduler" else "components"
        self._access = self._site.proxy.access_for(self.name, account=replica.target.accounts.get(role, ""))
        kubeconfig = self._access.write_kubeconfig(self._home / "kubeconfig")
        self._values = {"dir": str(self._home), "kubeconfig": str(kubeconfig)}
        if machine:
            sockets = {"node.driver": str(machine.driver_socket), "node.kubelet": str(machine.kubelet_dir)}
            self._values |= {"node.name": machine.name, **sockets}

    def value(self, placeholder: str) -> str | list[str]:
        # Every node has its own copy of a port, as it would have its own address.
        if self.machine and placeholder.startswith("port."):
            placeholder += f"@{self.machine.name}"
        return self._values.get(placeholder) or self.replica.value(placeholder)

    @property
    def holds_lease(self) -> bool:
        """Whether it may, while a standby runs."""
        return not self.machine and (self._component.name == "kube-scheduler" or bool(self.replica.target.file.leases))

    @property
    def takes_part_in_election(self) -> bool:
        return self.holds_lease or self.replica.follows_lease

    @property
    def _words(self) -> str:
        """What it must log to be ready. A standby does no work, and so may never."""
        return "" if self.replica.suffix else fill(self._component.ready_log, self.value)

    def write(self, name: str, content: str) -> None:
        (self._home / name).parent.mkdir(parents=True, exist_ok=True)
        (self._home / name).write_text(content)

    def start(self) -> None:
        component = self._component
        for name, content in component.files.items():
            self.write(name, fill(content, self.value))
        env = {"KUBECONFIG": self._values["kubeconfig"], **{k: fill(v, self.value) for k, v in component.env.items()}}
        if component.nvml and self.machine and self.replica.target.real_plugin_families:
            env = library.variables(library.folder(), nvml_socket(self.machine)) | env
        self._site.proxy.traffic.callers.discard(self.name)
        command = fill_all(component.command, self.value)
        if self.replica.elects and self.replica.follows_lease and not self.machine:
            command += fill_all(component.election_flags, self.value)
            command = in_cluster.with_hostname(command, self.replica.hostname)
        if component.own_etc:
            (self._home / "etc").mkdir(exist_ok=True)
            command = in_cluster.with_etc(command, self._home / "etc")
        if component.in_cluster:
            command = in_cluster.wrapped(command, self._access, self._home / "serviceaccount")
            env = in_cluster.variables(self._access) | env
        self.child = Child(self.name, command, home=self._home, log=self._site.logs / f"{self.name}.log", env=env)

    def ready(self) -> bool:
        self.child.check()
        if self._words and self._words not in self.child.output():
            return False
        sign = fill(self._component.ready, self.value)
        if not sign:
            return self.name in self._site.proxy.traffic.callers
        if "://" in sign:
            return answers(sign)
        host, _, port = sign.rpartition(":")
        if not port.isdigit():
            raise HarnessError(f"{self.replica.target.path}: ready: {sign!r} is neither HOST:PORT nor a URL")
        return listening(host or self._site.cluster.host, int(port))

    @property
    def metrics(self) -> str:
        return fill(self._component.metrics, self.value)

    def awaited(self) -> str:
        sign = fill(self._component.ready, self.value)
        signs = f"answer at {sign}" if sign else "call the API"
        if self._words:
            signs += f" and log {self._words!r}"
        return f"{self.name} to {signs}; its log ends:\n{self.child.tail()}"


def post(url: str, body: Obj) -> None:
    """Calls an extender. Whatever it answers is its own business; not reaching it is ours."""
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    try:
        _open(request, seconds=Seconds.EXTENDER_CALL)
    except urllib.error.HTTPError:
        pass
    except OSError as error:
        raise HarnessError(f"cannot call {url}: {error}") from error


def answers(url: str) -> bool:
    try:
        _open(urllib.request.Request(url), seconds=Seconds.READINESS_CALL)
    except (OSError, HTTPException):
        return False
    return True


def _open(request: urllib.request.Request, *, seconds: float) -> None:
    # A target may serve a certificate of its own making, and we send it nothing secret.
    unverified = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
    handlers = (urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=unverified))
    urllib.request.build_opener(*handlers).open(request, timeout=seconds).close()
