"""The objects that batch pods live by: priority classes, queues, and whatever stands for a gang."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from conformance.audit.batch import demands
from conformance.devices.fit import pods_that_fit
from conformance.devices.shapes import queue_limits
from conformance.devices.shares import on_cards
from conformance.harness.installed import InstalledTarget
from conformance.harness.manifests import priority_class
from conformance.harness.waiter import Waiter
from conformance.kube.api import Api, ApiError, Obj
from conformance.model import history as h
from conformance.model.acts import Verb
from conformance.model.batch import PRIORITIES, Queue
from conformance.model.errors import CannotExpressError, HarnessError
from conformance.model.features import BATCH_FEATURES
from conformance.model.share import Container, Share
from conformance.process.waiting import poll

MAX_PODS_A_NODE = 100
"""Below the kubelet's own limit of 110, past which a pod would wait for a reason that is not the target's."""


class Tenancy:
    def __init__(self, api: Api, target: InstalledTarget, waiter: Waiter, noted: Callable[[Verb, Obj], Obj]) -> None:
        self.paths: set[str] = set()
        """Those of every object that has to go with the trial."""
        self._api, self._target, self._waiter, self._noted = api, target, waiter, noted
        self._recorder, self._state = waiter.recorder, waiter.recorder.state
        self._objects: dict[str, Obj] = {}
        self._queues: dict[str, Queue] = {}
        self._share: Share | None = None
        self._disbanded: set[tuple[str, int]] = set()

    def prepare(self) -> None:
        """Before the install, so that the target and the API server know the classes by the first pod."""
        if self._state.trial and BATCH_FEATURES & set(self._state.trial.features):
            for priority in PRIORITIES[1:]:
                self._api.apply(priority_class(priority))

    def count_in(self, share: Share) -> None:
        """The first share of a queue or a batch pod is the one in which the cluster's size is told."""
        if share.cards:
            if self._target.batch.admits_by_quota:
                raise CannotExpressError("it admits by a quota, which cannot tell one card of a node from another")
            share = on_cards(share, None)
        self._share = self._share or replace(share, count=1)

    def set_queues(self, changes: dict[str, Queue | None]) -> None:
        """Returns once the target has had time to hear of it. The looser of two limits holds until then."""
        queues = {name: queue for name, queue in (self._queues | changes).items() if queue}
        check_tree(list(queues.values()))
        for each in queues.values():
            self.count_in(each.share)
        hardware = self._state.first_hardware
        assert hardware is not None
        limits = {name: queue_limits(queue, hardware) if queue else None for name, queue in changes.items()}
        for name, new in limits.items():
            if new:
                self._recorder.record(h.QueueSet(name, new.or_looser(self._state.queue(name))))
        self._queues = queues
        self.reconcile()
        self._waiter.sleep(self._waiter.deadlines.notice)
        for name, new in limits.items():
            if self._state.queue(name) != new:
                self._recorder.record(h.QueueSet(name, new))

    def reconcile(self) -> None:
        """Does what an administrator and a job's controller would have done by now."""
        if self._target.spec.file.batch or self._queues:
            self._apply_queues()
            self._disband_gangs()

    def _apply_queues(self) -> None:
        nodes = self._recorder.read(lambda: list(self._state.hardware.values()))
        share = self._share or self._target.unit(nodes[0])
        holds = sum(pods_that_fit((Container(share),), n, [], must=True, most=MAX_PODS_A_NODE) for n in nodes)
        names = TopologicalSorter({name: [queue.parent] for name, queue in self._queues.items()}).static_order()
        queues = [self._queues[name] for name in names if name in self._queues]
        written = self._target.batch.queue_objects(queues, Queue("", share, guarantee=holds), nodes[0])
        wanted = {self._api.path_of(obj): obj for obj in written}
        for path in reversed([path for path in self._objects if path not in wanted]):
            self._noted(Verb.DELETE_OBJECT, self._objects.pop(path))
            self._api.delete(path)
        self.apply([obj for path, obj in wanted.items() if self._objects.get(path) != obj])
        self._objects = wanted

    def apply(self, objects: Sequence[Obj]) -> None:
        """A webhook judges a queue or a group by its own cache of the queues, which is behind those just applied."""
        pending, refusals = {self._api.path_of(obj): obj for obj in objects}, list[str]()
        self.paths |= {path for path, obj in pending.items() if obj["kind"] != "PriorityClass"}

        def applied() -> bool:
            for path, obj in list(pending.items()):
                try:
                    self._api.apply(obj)
                except ApiError as error:
                    if "denied the request" not in error.message:
                        raise
                    refusals.append(error.message)
                else:
                    self._noted(Verb.APPLY_OBJECT, pending.pop(path))
            return not pending

        poll(
            applied,
            seconds=self._waiter.deadlines.decide,
            what=lambda: f"a queue or a group to be accepted: {refusals[-1]}",
        )

    def _disband_gangs(self) -> None:
        for gang in self._recorder.read(lambda: list(demands.gangs(self._state))):
            if gang.members[0].gang_key in self._disbanded or not all(pod.over for pod in gang.members):
                continue
            self._disbanded.add(gang.members[0].gang_key)
            namespace = self._target.manifests.namespace_name(gang.members[0].namespace)
            for obj in self._target.batch.gang_objects(gang.gang, namespace):
                self._api.delete(self._api.path_of(self._noted(Verb.DELETE_OBJECT, obj)))


def check_tree(queues: Sequence[Queue]) -> None:
    names = {queue.name for queue in queues}
    for queue in queues:
        if queue.parent and queue.parent not in names:
            raise HarnessError(f"queue {queue.name}: parent: there is no queue {queue.parent}")
        if queue.guarantee < 0 or (queue.limit is not None and queue.limit < queue.guarantee):
            raise HarnessError(f"queue {queue.name}: its guarantee must lie between 0 and its limit")
        if queue.share.count != 1:
            raise HarnessError(f"queue {queue.name}: share: its count must be 1")
    try:
        TopologicalSorter({queue.name: [queue.parent] for queue in queues}).prepare()
    except CycleError as error:
        raise HarnessError(f"queue {error.args[1][0]}: parent: it is its own ancestor") from error
