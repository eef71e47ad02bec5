"""What a case holds."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from conformance.audit.room import Request, Room
from conformance.faults.garbling import GarbledNode, GarbledPod
from conformance.files import bundled
from conformance.harness.machines import AcceleratorNode
from conformance.harness.manifests import PodOptions, named
from conformance.harness.operations import Operations
from conformance.harness.tenancy import MAX_PODS_A_NODE
from conformance.kube.api import annotations
from conformance.lab.fault_methods import TargetFaults
from conformance.lab.nodes import Node
from conformance.lab.pods import Deployment, Pod
from conformance.model import history as h
from conformance.model.acts import Verb
from conformance.model.batch import Gang, Queue
from conformance.model.errors import CannotStageError, HarnessError, UnsupportedError
from conformance.model.hardware import Hardware
from conformance.model.share import Container, Share, Vgpu


class Lab:
    """One node with the case's hardware, and the target freshly installed. It puts the harness in a case's words."""

    def __init__(self, ops: Operations, *, seed: int, shape: tuple[Container, ...] = ()) -> None:
        self.random = random.Random(seed)
        """Seeded by `--seed`."""
        self.target = TargetFaults(ops)
        """The faults that can befall the target."""
        self._installed, self._machines, self._workloads = ops.target, ops.machines, ops.workloads
        self._expect, self._waiter, self._recorder = ops.expect, ops.waiter, ops.recorder
        self._ops, self._shape = ops, shape
        self._submitted: list[Pod] = []
        self._numbers: Counter[str] = Counter()

    @property
    def node(self) -> Node:
        """The first node."""
        return self.nodes[0]

    @property
    def nodes(self) -> list[Node]:
        """Every node with devices, in the order in which they joined."""
        return [
            self._node(node) for name, node in self._machines.nodes.items() if name in self._installed.observer.silicon
        ]

    @property
    def hardware(self) -> Hardware:
        """What the target may give out of the first node, as it is now."""
        return self._machines.hardware

    def memory(self, percent: float) -> int:
        """The MiB in that much of the first node's smallest card, in whole units of the target's."""
        unit = self._installed.spec.measures.memory_unit
        return max(1, int(self.hardware.memory * percent / 100) // unit) * unit

    def needs(self, condition: object, what: str) -> None:
        """Ends the trial as `unsupported` unless the hardware has `what`, which is so if the condition is true."""
        if not condition:
            raise CannotStageError(f"the case needs {what}, which {self.hardware.name} does not have")

    def needs_measure(self, measure: Literal["compute", "slots"]) -> None:
        """Ends the trial as `unsupported`, and as not required, if the target's shares have no such measure."""
        if not getattr(self._installed.spec.measures, measure):
            raise UnsupportedError(f"the shares of {self._installed.spec.file.name} have no {measure}")

    @property
    def unit(self) -> Share:
        """An ordinary share of this hardware: what a pod asks for if the case does not say."""
        return self._installed.unit(self.hardware)

    @property
    def whole(self) -> Share:
        """All of a vGPU card, where the dialect can ask for that. Any other family's `unit` is shared with nobody."""
        return self.first_of(Vgpu(self.memory(100)))

    @property
    def reserved_slots(self) -> int:
        """How many slots count towards a queue's total, on a node that no pod can use. Most dialects have none."""
        return self._machines.reserved_slots

    def first_of(self, *shares: Share) -> Share:
        """The first of these that is of this family and that the dialect can express, or else `unit`."""
        return next((s for s in shares if self.can_ask(s)), self.unit)

    def can_ask(self, share: Share) -> bool:
        """Whether the target's dialect can express a share."""
        return self._installed.can_ask(share, self.hardware)

    def has_room(self, *parts: Share | Container) -> bool:
        """Whether such a pod must fit now."""
        state, request = self._ops.state, Request(self._containers(parts))

        def nodes_with_room() -> list[str] | None:
            return None if state.stale_taint else Room(state, must=True).nodes(request)

        while (nodes := self._recorder.read(nodes_with_room)) is None:
            self._waiter.for_untainted_nodes()
        return bool(nodes)

    def room_for(self, share: Share) -> int:
        """How many pods of this share must fit now, if they are in no queue."""
        self._waiter.for_untainted_nodes()
        state, request = self._ops.state, Request((Container(share),))
        return self._recorder.read(lambda: Room(state, must=True).count(request, MAX_PODS_A_NODE * len(state.hardware)))

    def add_node(self, hardware: str | None = None) -> Node:
        """A further node, by default of the first one's kind."""
        return self.add_nodes(1, hardware)[0]

    def add_nodes(self, count: int, hardware: str | None = None) -> list[Node]:
        """Further nodes, which boot side by side."""
        added = self._machines.add([bundled.hardware(hardware) if hardware else self._machines.usual] * count)
        self._expect.in_service()
        return list(map(self._node, added))

    def add_garbled_node(self, how: Literal["garbled", "empty", "truncated"] = "garbled") -> None:
        """A node without devices, on which each annotation that the target keeps on a node is nonsense of that sort."""
        GarbledNode(self._ops).inject(how)

    def garbled_annotations(self) -> dict[str, str]:
        """For a pod: nonsense in each annotation that the target keeps on one. A sample pod runs to show which."""
        sample = self.run(name=self._next_name("sample"))
        live = annotations(sample.manifest)
        sample.delete()
        return GarbledPod(self._ops).inject(live)

    def submit(self, *parts: Share | Container, name: str = "", **options: Any) -> Pod:
        """Creates a pod with a container for each part, by default one `unit`. `PodOptions` has the options."""
        name = name or self._next_name("pod")
        uid = self._workloads.submit(name, self._containers(parts), PodOptions(**options))
        self._submitted.append(Pod(name, uid, self._ops))
        return self._submitted[-1]

    def run(self, *parts: Share | Container, name: str = "", **options: Any) -> Pod:
        """Submits a pod, and expects it to run."""
        pod = self.submit(*parts, name=name, **options)
        self.expect_running(pod)
        return pod

    def run_several(self, count: int, share: Share, *, name: str = "pod", **options: Any) -> list[Pod]:
        """Runs so many pods of one share, one after the other. Each is named `name` and a number."""
        return [self.run(share, name=self._next_name(name), **options) for _ in range(count)]

    def submit_gang(self, gang: Gang, share: Share, *, members: int | None = None, **options: Any) -> list[Pod]:
        """Creates so many members, by default all that it lacks of its size, as a job's controller would."""
        lacking = gang.size - sum(not pod.state.over or pod.succeeded for pod in self.members(gang))
        names = [self._next_name(gang.name) for _ in range(lacking if members is None else members)]
        return [self.submit(share, name=name, gang=gang, **options) for name in names]

    def members(self, gang: Gang) -> list[Pod]:
        """Every member that it has had, the oldest first."""
        return [pod for pod in self._submitted if not pod.denial and pod.state.terms and pod.state.terms.gang == gang]

    def set_queues(self, *queues: Queue) -> None:
        """Creates or changes them. A trial's queues and batch pods should all count in one share."""
        with self._ops.act(Verb.SET_QUEUES, names=tuple(queue.name for queue in queues)):
            self._workloads.tenancy.set_queues({queue.name: queue for queue in queues})

    def delete_queue(self, name: str) -> None:
        """For one that has no pods and no children. A target may refuse to delete any other."""
        with self._ops.act(Verb.DELETE_QUEUE, name):
            self._workloads.tenancy.set_queues({name: None})

    def run_bystander(self, **options: Any) -> Pod:
        """Runs a pod that asks for no device."""
        return self.run(Container(), name="bystander", **options)

    def fill(self, share: Share | None = None, **options: Any) -> list[Pod]:
        """Runs pods of one share, one after the other, for as long as another must fit."""
        share = share or self.unit
        holders = []
        while self.has_room(share):
            holders.append(self.submit(share, name=self._next_name("holder"), **options))
            with self._ops.expecting(Verb.EXPECT_RUNNING, holders[-1].uid):
                self._expect.runs(holders[-1].uid)
        self._expect.await_status([holder.uid for holder in holders])
        return holders

    def fill_and_queue(self, share: Share | None = None) -> tuple[list[Pod], Pod]:
        """Fills the nodes, and expects one pod more to wait. Returns the holders and that pod."""
        holders = self.fill(share)
        waiter = self.submit(share or self.unit, name="waiter")
        self.expect_waiting(waiter)
        return holders, waiter

    def deploy(self, share: Share | None = None, *, name: str = "app") -> Deployment:
        """A Deployment of one replica."""
        self._workloads.deploy(name, self._containers([share or self.unit]))
        return Deployment(name, self._ops)

    @contextmanager
    def quota(self, memory: int, *, namespace: str = "") -> Iterator[None]:
        """Within the block, the pods of a namespace may hold that many MiB of vGPU memory together."""
        self._workloads.set_quota(memory, namespace)
        yield
        self._workloads.set_quota(None, namespace)

    def expect_running(self, *workloads: Pod | Deployment, unaided: bool = False) -> None:
        """Each runs. Unless `unaided`, the lab makes a neutral cluster event every second meanwhile."""
        for workload in workloads:
            with self._ops.act(Verb.EXPECT_RUNNING, names=(workload.name,)):
                uid = workload.uid if isinstance(workload, Pod) else workload.current()
                self._expect.runs(uid, requeue=not unaided)
                self._expect.await_status([uid])

    def expect_waiting(self, *pods: Pod) -> None:
        """Each is refused for want of room. The case must later see it run, or delete it."""
        self._ops.expect_kept_out(h.Expect.WAITS, *(pod.uid for pod in pods))

    def expect_refused(self, pod: Pod) -> None:
        """A pod that cannot run as things are: it waits, or admission turns it away."""
        self._ops.expect_kept_out(h.Expect.REFUSED, pod.uid)

    def expect_answered(self, pod: Pod) -> None:
        """The target places the pod, refuses it or turns it away; which of these is its own choice."""
        self._ops.expect_kept_out(h.Expect.ANSWERED, pod.uid)

    def expect_placed(self, pod: Pod) -> None:
        """The pod is bound to a node, whatever the kubelet then makes of it."""
        with self._ops.expecting(Verb.EXPECT_PLACED, pod.uid):
            self._expect.placed(pod.uid)

    def expect_turns(self, first: Share, second: Share) -> None:
        """Two shares that do not fit together: the second waits, and runs once the first has finished."""
        holder = self.run(first, name="holder")
        waiter = self.submit(second, name="waiter")
        self.expect_waiting(waiter)
        holder.finish()
        self.expect_running(waiter)

    def expect_progress(self) -> None:
        """The target does all that the rules on gangs, preemption and queues make it do, as things stand."""
        with self._ops.act(Verb.EXPECT_PROGRESS):
            self._expect.progress()

    def expect_gang_running(self, gang: Gang) -> None:
        """At least its minimum runs."""
        with self._ops.act(Verb.EXPECT_GANG_RUNNING, gang.name):
            self._expect.gang(self._last_member(gang), h.Expect.GANG_RUNS)

    def expect_gang_waiting(self, gang: Gang) -> None:
        """It holds nothing, at the latest after the target's timeout. The case must later see it run, or delete it."""
        with self._ops.act(Verb.EXPECT_GANG_WAITING, gang.name):
            self._expect.gang(self._last_member(gang), h.Expect.GANG_WAITS)

    def expect_eviction(self, preemptor: Pod) -> None:
        """The target evicts for this pod. `Pod.evicted` says whom."""
        with self._ops.act(Verb.EXPECT_EVICTION, preemptor.name):
            self._expect.evicts(preemptor.uid)

    def settle(self) -> list[Pod]:
        """Every pod that must fit runs, in any order. Returns those that are left waiting."""
        with self._ops.act(Verb.EXPECT_SETTLED):
            waiting = self._expect.settled([pod.uid for pod in self._submitted])
            self._expect.await_status([pod.uid for pod in self._submitted if pod.running])
            return [pod for pod in self._submitted if pod.uid in waiting]

    def expect_lasting(self) -> None:
        """Things stay as they are for twice the target's longest timer: what runs runs on, and what waits waits on."""
        with self._ops.act(Verb.EXPECT_LASTING):
            self._expect.lasts()

    def expect_undisturbed(self, *pods: Pod) -> None:
        """Each still runs, in the containers that it started with."""
        with self._ops.act(Verb.EXPECT_UNDISTURBED):
            self._expect.undisturbed([pod.uid for pod in pods])

    def expect_true_record(self, pod: Pod) -> None:
        """The target's record of a running pod names what the pod has, and leaves no device pending."""
        with self._ops.act(Verb.EXPECT_RECORD, pod.name):
            self._expect.true_record(pod.uid)

    def expect_annotations(self, pod: Pod, expected: Mapping[str, str]) -> None:
        """The pod has these annotations, among others."""
        with self._ops.act(Verb.EXPECT_ANNOTATIONS, pod.name):
            self._expect.annotations_kept(pod.uid, expected)

    def expect_true_slice_count(self) -> None:
        """Each node comes to advertise as many MIG slices as it has, where the protocol has such a count."""
        with self._ops.act(Verb.EXPECT_SLICE_COUNT):
            self._expect.true_slice_count()

    def await_removal(self, pod: Pod) -> None:
        """Waits until the object of a deleted pod is gone, which the target's finalizer may delay."""
        self._expect.removed(pod.uid)

    def await_notice(self) -> None:
        """Gives the target its time to hear of a change. For a check at admission, which is never tried again."""
        self._waiter.sleep(self._waiter.deadlines.notice)

    def staged(self) -> None:
        """Marks that the situation of the case's `source` is in place. No earlier failure counts as its symptom."""
        self._recorder.record(h.Staged())

    def note(self, text: str) -> None:
        """Adds a line to the trial's report."""
        self._recorder.record(h.Note(text))

    def _containers(self, parts: Sequence[Share | Container]) -> tuple[Container, ...]:
        """Under `--workload`, each pod that asks for a device has the workload's shape."""
        containers = named(parts or [self.unit])
        return named(self._shape) if self._shape and any(each.share for each in containers) else containers

    def _last_member(self, gang: Gang) -> str:
        denied = [pod for pod in self._submitted if pod.denial and pod.name.startswith(f"{gang.name}-")]
        if not (members := self.members(gang) + denied):
            raise HarnessError(f"gang {gang.name} has no members")
        return members[-1].uid

    def _node(self, node: AcceleratorNode) -> Node:
        return Node(self._ops, node.name)

    def _next_name(self, stem: str) -> str:
        self._numbers[stem] += 1
        return f"{stem}-{self._numbers[stem] - 1}"


def operations_of(lab: Lab) -> Operations:
    """For the player, to which a finding's file hands the lab of its case."""
    return lab._ops
