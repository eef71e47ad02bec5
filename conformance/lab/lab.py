"""What a case holds."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from string import ascii_lowercase
from typing import Any

from conformance.audit.remainder import units
from conformance.files import bundled
from conformance.harness import manifests
from conformance.harness.manifests import PodOptions
from conformance.kube.api import ApiError, Obj
from conformance.lab.expectations import Expectations
from conformance.lab.nodes import Node
from conformance.lab.pods import Deployment, Pod
from conformance.lab.rig import Rig
from conformance.lab.target_faults import TargetFaults
from conformance.model import history as h
from conformance.model.errors import CannotExpressError, CannotStageError
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Share
from conformance.targets.choice import installation_for
from conformance.targets.installation import Site
from conformance.targets.spec.loading import prerequisite_files
from conformance.targets.wiring import apply_prerequisites

MAX_NODES = 26
MAX_PODS_A_NODE = 100
"""Below the kubelet's own limit of 110, past which a pod would wait for a reason that is not the target's."""
_GARBLE = '{"x":[,;:-1,;\\'


class Lab(Expectations):
    """One node with the case's hardware, and the target freshly installed."""

    def __init__(self, rig: Rig, hardware: str, seed: int) -> None:
        super().__init__(rig)
        self.random = random.Random(seed)
        """Seeded by `--seed`."""
        self.target = TargetFaults(rig, self._prepare_installation)
        self._hardware_name = hardware
        self._first_hardware = self._hardware_of(hardware, "node-a")
        self._numbers: Counter[str] = Counter()

    @property
    def node(self) -> Node:
        """The first node."""
        return self._rig.nodes["node-a"]

    @property
    def hardware(self) -> Hardware:
        """The first node's, as it is now."""
        return self.node.hardware if self._rig.nodes else self._first_hardware

    @property
    def unit(self) -> Share:
        """An ordinary share of this hardware: what a pod asks for if the case does not say."""
        ordinary = units(self.hardware)
        return next(filter(self.can_ask, ordinary), ordinary[0])

    def first_of(self, *shares: Share) -> Share:
        """The first of these that is of this family and that the dialect can express, or else `unit`."""
        return next((s for s in shares if s.family == self.hardware.family and self.can_ask(s)), self.unit)

    def can_ask(self, share: Share) -> bool:
        """Whether the target's dialect can express a share."""
        try:
            self._rig.dialect.limits(share, self.hardware)
        except CannotExpressError:
            return False
        return True

    def has_room(self, *parts: Share | Container) -> bool:
        """Whether such a pod must fit now."""
        with self._rig.recorder.changed:
            return bool(self._rig.state.room_for(manifests.named(parts or [self.unit]), must=True))

    def add_node(self, hardware: str | None = None) -> Node:
        """A further node, by default of the first one's kind."""
        rig = self._rig
        if len(rig.nodes) >= MAX_NODES:
            raise CannotStageError(f"a trial has at most {MAX_NODES} nodes")
        name = f"node-{ascii_lowercase[len(rig.nodes)]}"
        with rig.recorder.step(f"add {name} ({hardware or self._hardware_name})"):
            return Node(rig, name, self._hardware_of(hardware or self._hardware_name, name))

    def add_garbled_node(self) -> None:
        """A node without devices, on which each annotation that the target reads is nonsense."""
        rig = self._rig
        garbled = self._garbled(rig.dialect.node_records)
        with rig.recorder.step("add a node with garbled annotations"):
            machine = rig.bench.cluster.machine("garbled", {}, rig.observer, rig.logs)
            machine.power_on()
            machine.open_for_pods()

            def untainted() -> bool:
                nodes = (node for node in rig.bench.nodes.all() if node["metadata"]["name"] == "garbled")
                return any(not node["spec"].get("taints") for node in nodes)

            rig.waiter.for_kubernetes(untainted, "the garbled node to be Ready")
            rig.api.patch("/api/v1/nodes/garbled", {"metadata": {"annotations": garbled}})
            self.await_notice()

    def garbled_annotations(self) -> dict[str, str]:
        """For a pod: nonsense in each annotation that the target reads."""
        return self._garbled(self._rig.dialect.pod_records)

    def submit(self, *parts: Share | Container, name: str = "", **options: Any) -> Pod:
        """Creates a pod with a container for each part, by default one `unit`. `PodOptions` has the options."""
        rig = self._rig
        name = name or self._next_name("pod")
        pod, asks = self._prepare_pod(name, parts, PodOptions(**options))
        with rig.recorder.step(f"submit pod {name} for {asks}"):
            # This also waits out the restart of a component that a fault has killed.
            rig.check()
            try:
                uid = rig.api.create(pod)["metadata"]["uid"]
            except ApiError as error:
                if "webhook" not in error.message:
                    raise
                self._submitted.append(Pod(rig, name, "", denial=error.message))
                return self._submitted[-1]
            rig.waiter.for_kubernetes(lambda: uid in rig.state.pods, f"our watch to show pod {name}")
            self._submitted.append(Pod(rig, name, uid))
            return self._submitted[-1]

    def run(self, *parts: Share | Container, name: str = "", **options: Any) -> Pod:
        """Submits a pod, and expects it to run."""
        pod = self.submit(*parts, name=name, **options)
        self.expect_running(pod)
        return pod

    def fill(self, share: Share | None = None, **options: Any) -> list[Pod]:
        """Runs pods of one share, one after the other, for as long as another must fit."""
        share = share or self.unit
        holders = []
        while self.has_room(share):
            holders.append(self.start(share, self._next_name("holder"), **options))
        self._await_status(*holders)
        return holders

    def fill_and_queue(self, share: Share | None = None) -> tuple[list[Pod], Pod]:
        """Fills the nodes, and expects one pod more to wait. Returns the holders and that pod."""
        holders = self.fill(share)
        waiter = self.submit(share or self.unit, name="waiter")
        self.expect_waiting(waiter)
        return holders, waiter

    def expect_turns(self, first: Share, second: Share) -> None:
        """Two shares that do not fit together: the second waits, and runs once the first has finished."""
        holder = self.run(first, name="holder")
        waiter = self.submit(second, name="waiter")
        self.expect_waiting(waiter)
        holder.finish()
        self.expect_running(waiter)

    def run_bystander(self, **options: Any) -> Pod:
        """Runs a pod that asks for no device."""
        return self.run(Container(), name="bystander", **options)

    def await_notice(self) -> None:
        """Gives the target its time to hear of a change. For a check at admission, which is never tried again."""
        self._rig.waiter.sleep(self._rig.deadlines.notice)

    def deploy(self, share: Share | None = None, *, name: str = "app") -> Deployment:
        pod, asks = self._prepare_pod(name, (share,) if share else (), PodOptions(restarts=True))
        with self._rig.recorder.step(f"deploy {name} for {asks}"):
            self._rig.api.create(manifests.deployment(pod))
            return Deployment(self._rig, name)

    def await_removal(self, pod: Pod) -> None:
        """Waits until the object of a deleted pod is gone, which the target's finalizer may delay."""
        rig, since = self._rig, self._rig.recorder.now()
        gone = rig.waiter.until(lambda: pod.state.seen.gone, rig.deadlines.decide)
        if not gone and not pod.manifest["metadata"].get("finalizers"):
            return rig.waiter.for_kubernetes(lambda: pod.state.seen.gone, f"pod {pod.name} to be removed")
        detail = f"pod {pod.name} has ended, but {pod.manifest['metadata'].get('finalizers')} still keeps its object"
        return self._conclude(h.Expect.ACCEPTED, pod.uid, gone, since, detail)

    @contextmanager
    def quota(self, memory: int) -> Iterator[None]:
        """Within the block, the trial's pods may hold that many MiB of vGPU memory together."""
        rig = self._rig
        if (hard := rig.dialect.quota(memory)) is None:
            raise CannotExpressError("this dialect has no quota on vGPU memory")
        spec = {"hard": {name: str(amount) for name, amount in hard.items()}}
        metadata = {"name": "quota", "namespace": rig.name}
        quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": spec}
        with rig.recorder.step(f"set a quota of {memory} MiB"):
            rig.api.create(quota)
            self.await_notice()
            rig.recorder.record(h.QuotaSet(memory))
        yield
        with rig.recorder.step("lift the quota"):
            rig.recorder.record(h.QuotaSet(None))
            rig.api.delete(rig.api.path_of(quota))
            self.await_notice()

    def note(self, text: str) -> None:
        """Adds a line to the trial's report."""
        self._rig.recorder.record(h.Note(text))

    # The rest is the lab's own, and no part of the public API.

    def start(self, share: Share, name: str, **options: Any) -> Pod:
        """As `run`, without the wait for the kubelet's report."""
        pod = self.submit(share, name=name, **options)
        with self._rig.recorder.step(f"expect {name} to run"):
            self._runs(pod, nudge=True)
        return pod

    def record_line(self, line: str) -> None:
        self._rig.recorder.record(h.Scripted(line))

    def set_up(self) -> None:
        rig = self._rig
        for obj in rig.manifests.namespace(rig.name):
            rig.api.apply(obj)
        self._prepare_installation()
        # A node side may need the target's CRDs.
        apply_prerequisites(rig.api, prerequisite_files(rig.target), rig.deadlines.start)
        self.add_node()
        with rig.recorder.step(f"install {rig.target.file.name}"):
            rig.installation.install()
        rig.report_nodes()
        rig.stir()
        rig.recorder.record(h.CaseBegan())

    def _prepare_installation(self) -> None:
        rig = self._rig
        sample, _ = rig.manifests.pod("sample", manifests.named([self.unit]), PodOptions(), rig.dialect, self.hardware)
        site = Site(
            rig.bench.cluster, rig.bench.proxy, rig.deadlines, rig.home / self._next_name("target"), rig.logs, sample
        )
        rig.installation = installation_for(rig.target, site)

    def _prepare_pod(self, name: str, parts: tuple[Share | Container, ...], options: PodOptions) -> tuple[Obj, str]:
        rig = self._rig
        if sum(pod.ended_at is None for pod in list(rig.state.pods.values())) >= MAX_PODS_A_NODE * len(rig.nodes):
            raise CannotStageError(f"a trial has at most {MAX_PODS_A_NODE} live pods for each node")
        containers = rig.observer.workloads[name] = manifests.named(parts or [self.unit])
        pod, needs = rig.manifests.pod(name, containers, options, rig.dialect, self.hardware)
        if (namespace := pod["metadata"]["namespace"]) not in rig.namespaces:
            rig.namespaces.append(namespace)
            needs = [*rig.manifests.namespace(namespace), *needs]
        for obj in needs:
            rig.api.apply(obj)
        return pod, " and ".join(str(each.share) for each in containers if each.share) or "no device"

    def _hardware_of(self, name: str, node: str) -> Hardware:
        return self._rig.dialect.configure(bundled.hardware(name, node))

    def _next_name(self, stem: str) -> str:
        self._numbers[stem] += 1
        return f"{stem}-{self._numbers[stem] - 1}"

    def _garbled(self, keys: tuple[str, ...]) -> dict[str, str]:
        if not keys:
            raise CannotExpressError("this dialect names no annotation that holds state")
        return dict.fromkeys(keys, _GARBLE)
