"""A target as pods, from manifests or a Helm chart."""

import threading
from collections.abc import Iterator
from contextlib import suppress

from conformance.backends.protocol import Containers, Machine
from conformance.kube.api import ApiError, Obj, pod_path
from conformance.model import history as h
from conformance.model.abilities import Ability
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotStageError, HarnessError
from conformance.model.phrases import KubernetesSays
from conformance.process.waiting import poll
from conformance.targets import wiring
from conformance.targets.installation import Site
from conformance.targets.pods.admission import GATE, Admission, Fitting, owner_kind
from conformance.targets.pods.fleet import Fleet, ended, gated, runs
from conformance.targets.pods.packaging import Package
from conformance.targets.pods.releases import HelmRelease, Manifests, Release
from conformance.targets.spec.loading import prerequisite_files
from conformance.targets.spec.schema import SERVICE_URL
from conformance.targets.spec.target import Target

NODE_LABEL = "conformance/accelerator"
_UNREACHABLE = (0, 502, 503, 504)


class Pods:
    def __init__(self, target: Target, site: Site, containers: Containers) -> None:
        assert target.file.pods is not None
        self._target, self._section, self._site, self._containers = target, target.file.pods, site, containers
        self._api, self._seconds = site.cluster.api, site.deadlines.start
        self._fleet = Fleet(self._api, containers, site.logs, self._seconds)
        self._fitting = Fitting(site.proxy, {}, {})
        self._admission: Admission | None = None
        self._release: Release | None = None
        self._objects: list[Obj] = []
        self._prerequisites: list[Obj] = []
        self._nodes: dict[str, Obj] = {}
        self._untouched: Obj | str = ""
        self._up = False
        self._lock = threading.RLock()

    @staticmethod
    def abilities(target: Target) -> set[Ability]:
        """Only a running target shows whether its pods have controllers, and whether they elect a leader."""
        has_extender = target.file.pods and target.file.pods.extender
        return {Ability.KILL, Ability.STANDBY, *([Ability.EXTENDER] if has_extender else [])}

    def install(self) -> None:
        package = self._package()
        if self._section.helm:
            self._release = HelmRelease(package, self._api, self._containers.kubeconfig, self._seconds)
        else:
            self._release = Manifests(package, self._api, self._seconds)
        self._fitting.replacements = package.replacements()
        self._fitting.loaded = {i: self._containers.load_image(i) for i in package.images(self._release.rendered())}
        self._admission = Admission(self._site.cluster, self._fitting)
        self._admission.register(self._seconds)
        self._prerequisites = wiring.apply_prerequisites(self._api, prerequisite_files(self._target), self._seconds)
        self._untouched = wiring.dry_run(self._api, self._site.sample_pod)
        self._objects = self._release.install()
        self.revive()

    def uninstall(self) -> None:
        namespaces = self._release.namespaces if self._release else []
        self._record_stops(self._fleet.live())
        self._remove_objects()

        def left() -> list[str]:
            ending = [pod["metadata"] for pod in self._fleet.pods() if "deletionTimestamp" in pod["metadata"]]
            spaces = [name for name in namespaces if self._api.find(f"/api/v1/namespaces/{name}")]
            return [f"pod {metadata['name']}" for metadata in ending] + [f"namespace {name}" for name in spaces]

        poll(lambda: not left(), seconds=self._seconds, what=lambda: f"the end of {', '.join(left())}", every=0.2)

    def node_up(self, machine: Machine) -> None:
        node = self._api.patch(f"/api/v1/nodes/{machine.name}", {"metadata": {"labels": {NODE_LABEL: "true"}}})
        self._nodes[machine.name] = node
        self._fleet.off.discard(machine.name)
        if self._up:
            self._await_ready()

    def node_down(self, machine: Machine) -> None:
        self._nodes.pop(machine.name, None)
        self._fleet.off.add(machine.name)
        self._fleet.excuse(run for run in runs(self._fleet.pods()) if run.node == machine.name)

    def kill(self) -> None:
        pods = [pod for pod in self._fleet.pods(fresh=True) if not ended(pod)]
        if bare := [pod["metadata"]["name"] for pod in pods if not owner_kind(pod)]:
            raise CannotStageError(f"pod {bare[0]} has no controller, so nothing would start it again")
        self._up = False
        self._fitting.held = lambda pod: True
        self._record_stops(pods)
        self._fleet.destroy(pods)

    def revive(self) -> None:
        self._up = True
        self._fitting.held = lambda pod: False
        self._await_ready()

    def restart(self, component: str) -> None:
        with self._lock:
            self._fleet.kill_containers([run for run in runs(self._fleet.live()) if run.component == component])
            self._await_ready()

    def start_standby(self) -> None:
        leader = self._leader()
        deployment = next(obj for obj in self._objects if obj["kind"] == "Deployment" and _selects(obj, leader))
        replicas = max(2, deployment["spec"].get("replicas", 1))
        self._api.patch(self._api.path_of(deployment), {"spec": {"replicas": replicas}})

        def doubled() -> bool:
            return sum(_selects(deployment, pod) for pod in self._fleet.live()) >= replicas

        poll(doubled, seconds=self._seconds, what=f"a second pod of {deployment['metadata']['name']}")
        self._await_ready()

    def has_standby(self) -> bool:
        owners = self._leader()["metadata"]["ownerReferences"]
        return sum(pod["metadata"].get("ownerReferences") == owners for pod in self._fleet.live()) > 1

    def kill_leader(self) -> None:
        leader = self._leader()
        owners = leader["metadata"]["ownerReferences"]
        # Its replacement could win the election, and then the standby would not be tested.
        self._fitting.held = lambda pod: pod["metadata"].get("ownerReferences") == owners
        self._record_stops([leader])
        self._fleet.destroy([leader])
        self._await_ready()

    def call_extender(self, verb: str, arguments: Obj) -> bool:
        extender = self._section.extender
        assert extender is not None
        path, body = wiring.extender_call(extender, verb, arguments)
        if path and (trouble := self._ask_extender("POST", path, body)):
            raise HarnessError(f"cannot call {extender.url}: {trouble}")
        return bool(path)

    def crashed(self) -> h.Crashed | None:
        with self._lock:
            return self._fleet.crashed() if self._up else None

    def log_ends(self) -> str:
        return self._fleet.log_ends()

    def close(self) -> None:
        try:
            self._remove_objects()
            self._fleet.destroy(self._fleet.pods(fresh=True))
            self._fleet.delete_leases()
        finally:
            admission, self._admission = self._admission, None
            if admission:
                admission.close()

    def _record_stops(self, pods: list[Obj]) -> None:
        for run in runs(pods):
            self._site.proxy.traffic.record(h.Stopped(run.component))

    def _package(self) -> Package:
        authority = self._site.cluster.authority
        services = [obj["metadata"] for obj in Package(self._target).manifests() if obj["kind"] == "Service"]
        names = [f"{service['name']}.{service.get('namespace', 'default')}.svc" for service in services]
        serving = authority.issue_cert("localhost", "127.0.0.1", *names)
        late = {
            "pods.image": self._containers.built_image,
            "pods.kube_scheduler": self._containers.kube_scheduler_image,
            "pods.ca_bundle": wiring.ca_bundle(authority),
            "tls.cert_pem": serving.cert_chain_pems[0].bytes().decode(),
            "tls.key_pem": serving.private_key_pem.bytes().decode(),
        }
        return Package(self._target, late)

    def _remove_objects(self) -> None:
        """Returns once the garbage collector has got as far as the pods."""
        self._up = False
        release, self._release = self._release, None
        if release is None:
            return
        self._fitting.held = lambda pod: False
        self._fleet.save_logs(self._fleet.pods(fresh=True))
        release.uninstall()
        while self._prerequisites:
            self._api.delete(self._api.path_of(self._prerequisites.pop()))
        with suppress(HarnessError):
            poll(
                lambda: not self._fleet.live(), seconds=Seconds.BENEFIT_OF_DOUBT, what="the target's pods to be deleted"
            )

    def _leader(self) -> Obj:
        deployments = [obj for obj in self._objects if obj["kind"] == "Deployment"]

        def leaders() -> list[Obj]:
            deployed = (pod for pod in self._fleet.live() if any(_selects(each, pod) for each in deployments))
            return [pod for pod in deployed if self._fleet.leases_of(pod)]

        with suppress(HarnessError):
            poll(leaders, seconds=Seconds.BENEFIT_OF_DOUBT, what="a leader", every=0.2)
        if not (found := leaders()):
            raise CannotStageError("a standby needs a Deployment whose pods elect a leader with a Lease")
        return found[0]

    def _await_ready(self) -> None:
        def ready() -> bool:
            self._site.cluster.check()
            self._open_gates()
            return next(self._awaited(), None) is None

        def why_not() -> str:
            return f"{next(self._awaited(), 'the target')}\n{self.log_ends()}"

        def calling() -> bool:
            callers = self._site.proxy.traffic.callers
            return all(any(run.component in callers for run in runs([pod])) for pod in self._fleet.live())

        poll(ready, seconds=self._seconds, what=why_not, every=0.1)
        with suppress(HarnessError):
            poll(calling, seconds=Seconds.BENEFIT_OF_DOUBT, what="each pod to call the API")
        self._fleet.watch()

    def _open_gates(self) -> None:
        for pod in self._fleet.pods():
            if gated(pod) and not self._fitting.held(pod):
                others = [gate for gate in pod["spec"]["schedulingGates"] if gate != GATE]
                self._api.patch(pod_path(pod), {"spec": {"schedulingGates": others}})

    def _awaited(self) -> Iterator[str]:
        """What the target still lacks, the cheapest to find out first."""
        pods = self._fleet.live()
        for pod in pods:
            # A standby may never be Ready.
            if hindrance := self._fleet.hindrance(pod, probes=False):
                yield f"pod {pod['metadata']['name']}: {hindrance}"
        ready = [pod for pod in pods if not self._fleet.hindrance(pod, probes=True)]
        for obj in self._objects:
            if obj["kind"] in ("Deployment", "StatefulSet", "DaemonSet"):
                yield from self._absent(obj, [pod for pod in ready if _selects(obj, pod)])
        yield from self._fleet.awaited_leases()
        if self._section.extender and (trouble := self._ask_extender("GET", "", None)):
            yield f"the extender to answer at {self._section.extender.url}: {trouble}"
        if self._target.file.routes_pods:
            if lack := wiring.awaited_webhook(self._api, self._site.sample_pod, self._untouched):
                yield lack
        elif KubernetesSays.WEBHOOK_FAILED in str(said := wiring.dry_run(self._api, self._site.sample_pod)):
            yield f"the webhook to answer: {said}"

    def _absent(self, workload: Obj, ready: list[Obj]) -> Iterator[str]:
        name, template = f"{workload['kind']} {workload['metadata']['name']}", workload["spec"]["template"]["spec"]
        if workload["kind"] != "DaemonSet":
            if len(ready) < min(1, workload["spec"].get("replicas", 1)):
                yield f"a Ready pod of {name}"
        # Where it has an affinity, only its controller knows which nodes it wants.
        elif not (template.get("affinity") or {}).get("nodeAffinity"):
            for node, seen in self._nodes.items():
                wanted = (template.get("nodeSelector") or {}).items() <= seen["metadata"]["labels"].items()
                if wanted and node not in [pod["spec"]["nodeName"] for pod in ready]:
                    yield f"a Ready pod of {name} on {node}"

    def _ask_extender(self, method: str, verb: str, body: Obj | None) -> str:
        """Returns why it cannot be reached. Whatever it answers is its own business."""
        assert self._section.extender is not None
        url = SERVICE_URL.fullmatch(self._section.extender.url)
        assert url is not None
        service = f"/api/v1/namespaces/{url['namespace']}/services/{url['scheme']}:{url['name']}:{url['port']}"
        try:
            self._api.text(method, f"{service}/proxy{(url['path'] or '').rstrip('/')}/{verb}", body)
        except ApiError as error:
            if error.status in _UNREACHABLE or error.message == f'services "{url["name"]}" not found':
                return error.message
        return ""


def _selects(workload: Obj, pod: Obj) -> bool:
    same_place = workload["metadata"]["namespace"] == pod["metadata"]["namespace"]
    labels = workload["spec"]["template"]["metadata"]["labels"]
    return bool(same_place and labels.items() <= pod["metadata"]["labels"].items())
