"""A kind cluster: a control plane, which also runs a target's pods, and the workers that carry the devices."""

import base64
import hashlib
import shlex
import socket
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from pathlib import Path

import pytest_kind
from filelock import FileLock
from trustme import CA

from conformance.backends.kind import engine
from conformance.backends.kind.machine import KindMachine, remove_node
from conformance.backends.kind.node import CTR, KindNode
from conformance.backends.kind.worker import KindWorker, mounts
from conformance.backends.protocol import HARNESS_LABEL
from conformance.files.bundled import FIXTURES
from conformance.files.documents import read_manifests
from conformance.files.syntax import yaml_data
from conformance.kube.api import Access, Api, condition
from conformance.kube.mirror import Mirror
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotStageError, HarnessError
from conformance.node.containers import ContainerListener
from conformance.process.child import log_tail
from conformance.process.waiting import poll

_ARCHIVES = "/var/lib/conformance-images"


class KindCluster:
    def __init__(
        self,
        name: str,
        home: Path,
        *,
        programs: Mapping[str, Path],
        node_image: str,
        workload_image: str,
        built_image: str,
        feature_gates: Sequence[str],
        keep: bool,
        creation_lock: Path,
        seconds: float,
    ) -> None:
        self.programs, self.feature_gates = programs, tuple(feature_gates)
        self.containers, self.built_image = self, built_image
        self.kubeconfig = home / "kubeconfig"
        self._name, self._home, self._keep, self._seconds = name, home, keep, seconds
        self._control_plane = KindNode(f"{name}-control-plane", seconds)
        self._workers: list[KindWorker] = []
        self._machines: dict[str, KindMachine] = {}
        self._loaded: dict[str, str] = {}
        (home / "images").mkdir(parents=True)
        try:
            # kind gives a node 30 s to boot, which it can miss if another cluster's nodes boot beside it.
            with FileLock(creation_lock):
                self._create(node_image)
            self.api = Api(self._access())
            self.authority = self._authority()
            self.host = self._gateway()
            self._take_workers()
            self.pods = Mirror(self.api, "/api/v1/pods")
            self.workload_image = self.load_image(workload_image)
            self.kube_scheduler_image = self._await_control_plane()
            self._loaded[self.kube_scheduler_image] = self.kube_scheduler_image
        except BaseException:
            self.close()
            raise

    def machine(
        self, name: str, labels: Mapping[str, str], listener: ContainerListener, logs: Path, *, reserved: bool = False
    ) -> KindMachine:
        taken = [machine.worker for machine in self._machines.values() if not machine.removed]
        worker = next((worker for worker in self._workers if worker not in taken), None)
        if worker is None:
            raise CannotStageError(f"a kind cluster has {len(engine.WORKERS)} workers, and this case needs more nodes")
        self._machines[name] = KindMachine(
            name,
            labels=labels,
            worker=worker,
            api=self.api,
            authority=self.authority,
            listener=listener,
            log=logs / f"kubelet-{name}.log",
            seconds=self._seconds,
            reserved=reserved,
        )
        return self._machines[name]

    def reset(self) -> None:
        while self._machines:
            self._machines.popitem()[1].remove()

    def check(self) -> None:
        self.pods.check()
        for worker in self._workers:
            worker.check()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        if not self._keep:
            engine.remove_cluster(self._name)
        elif hasattr(self, "api"):
            # Our webhook ends with this process, and would then turn every pod away.
            with suppress(HarnessError):
                webhooks = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
                self.api.delete(webhooks, labelSelector=HARNESS_LABEL)

    def load_image(self, image: str) -> str:
        if image not in self._loaded:
            archive = self._home / "images" / "image.tar"
            engine.save_image(image, archive)
            # An archive keeps a tag, but not a digest, and a user's own archive may have any name or none.
            alias = f"conformance.invalid/image:{hashlib.sha256(image.encode()).hexdigest()[:12]}"
            naming = [f"--index-name={alias}"] if engine.is_saved(image) or "@" in image else []
            nodes = [self._control_plane, *(worker.node for worker in self._workers)]
            script = f'{CTR} images import --digests "$@" {_ARCHIVES}/{archive.name}'
            with ThreadPoolExecutor() as pool:
                list(pool.map(lambda node: node.run(script, *naming, seconds=Seconds.IMAGE_IMPORT), nodes))
            archive.unlink()
            self._loaded[image] = alias if naming else image
        return self._loaded[image]

    def signal(self, node: str, name: str, container_ids: Sequence[str]) -> None:
        machine = self._machines.get(node)
        host = machine.worker.node if machine else self._control_plane
        if host.running:
            host.signal(name, container_ids)

    def _create(self, node_image: str) -> None:
        archives = {"hostPath": str(self._home / "images"), "containerPath": _ARCHIVES, "readOnly": True}
        configuration = read_manifests(FIXTURES / "kind" / "cluster.yaml")[0]
        configuration["featureGates"] = dict.fromkeys(self.feature_gates, True)
        configuration["nodes"] = [
            {"role": "control-plane", "extraMounts": [archives]},
            *({"role": "worker", "extraMounts": [archives, *mounts(self._home / name)]} for name in engine.WORKERS),
        ]
        config, log, kind = (self._home / name for name in ("cluster.yaml", "kind.log", "kind"))
        config.write_text(yaml_data.dump(configuration))
        # pytest-kind gives kind no environment, keeps none of its words, and would let it outlive us. On a network
        # that two clusters shared, workers that were off at the same time could swap their addresses.
        settings = ["KIND_EXPERIMENTAL_PROVIDER=docker", f"KIND_EXPERIMENTAL_DOCKER_NETWORK={self._name}"]
        command = ["env", *settings, "setpriv", "--pdeathsig", "KILL", str(self.programs["kind"])]
        kind.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@" 2>>{shlex.quote(str(log))}\n')
        kind.chmod(0o700)
        # It makes a folder in the working directory.
        with chdir(self._home):
            cluster = pytest_kind.KindCluster(self._name, self.kubeconfig, node_image, kind, self.programs["kubectl"])
        try:
            cluster.create(config)
        except (subprocess.CalledProcessError, OSError) as error:
            said = log.read_text(errors="replace") if log.exists() else str(error)
            cause, _, detail = said.split("ERROR: ", 1)[-1].partition("\n")
            ending = f"\n{log_tail(detail)}" if detail.strip() else ""
            raise HarnessError(f"kind could not create a cluster: {cause}{ending}") from error

    def _access(self) -> Access:
        config = read_manifests(self.kubeconfig)[0]
        fields = config["clusters"][0]["cluster"] | config["users"][0]["user"]
        ca, cert, key = (self._home / name for name in ("certificate-authority", "client-certificate", "client-key"))
        for path in (ca, cert, key):
            path.write_bytes(base64.b64decode(fields[f"{path.name}-data"]))
        return Access(fields["server"], ca, cert=cert, key=key)

    def _authority(self) -> CA:
        """The cluster's own, so that every pod already trusts the proxy."""
        key = self._control_plane.run("cat /etc/kubernetes/pki/ca.key")
        return CA.from_pem(self.api.access.ca.read_bytes(), key.encode())

    def _gateway(self) -> str:
        template = "--format={{range .NetworkSettings.Networks}}{{.Gateway}}{{end}}"
        gateway = engine.docker("inspect", template, self._control_plane.container).strip()
        try:
            socket.create_server((gateway, 0)).close()
        except OSError as error:
            raise HarnessError(
                f"the nodes' gateway {gateway} is no address of this machine: --cluster kind needs a Docker engine "
                "that runs here, and not in a virtual machine or another container"
            ) from error
        return gateway

    def _take_workers(self) -> None:
        def take(suffix: str) -> KindWorker:
            name = f"{self._name}-{suffix}"

            def networks() -> list[str]:
                return list((self.api.find(f"/api/v1/nodes/{name}") or {}).get("spec", {}).get("podCIDRs", ()))

            poll(networks, seconds=self._seconds, what=f"{name} to join", every=0.2)
            return KindWorker(KindNode(name, self._seconds), self._home / suffix, networks(), self._seconds)

        with ThreadPoolExecutor() as pool:
            self._workers = list(pool.map(take, engine.WORKERS))
        for worker in self._workers:
            remove_node(self.api, worker.node.container)

    def _await_control_plane(self) -> str:
        """Returns the image of its kube-scheduler."""

        def unready() -> list[str]:
            pods = {pod["metadata"]["name"]: pod for pod in self.api.items("/api/v1/namespaces/kube-system/pods")}
            absent = [name for name in ("kube-scheduler", "coredns") if not any(p.startswith(name) for p in pods)]
            return absent + [name for name, pod in pods.items() if condition(pod, "Ready").get("status") != "True"]

        poll(lambda: not unready(), seconds=2 * self._seconds, what=lambda: ", ".join(unready()), every=0.5)
        scheduler = self.api.get(f"/api/v1/namespaces/kube-system/pods/kube-scheduler-{self._control_plane.container}")
        return str(scheduler["spec"]["containers"][0]["image"])
