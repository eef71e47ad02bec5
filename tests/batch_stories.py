"""Histories of batch pods on a node with four cards, each pod on whole ones."""

from dataclasses import replace

from stories import NODE, Trial

from conformance.audit.judge import judge
from conformance.audit.state import State
from conformance.devices.shapes import queue_limits
from conformance.files import bundled
from conformance.model import history as h
from conformance.model.batch import Queue, Terms
from conformance.model.grant import Part
from conformance.model.share import Container, Vgpu

CARD = Vgpu(15360)
EVERYTHING = ("gangs", "backfill", "preemption", "fewest-victims", "queues", "reclaim")
LONG_AGO = 20
"""Seconds after which no target can still be acting on what it saw."""


class Batch(Trial):
    def __init__(self, features=EVERYTHING, **began):
        super().__init__("4xt4", features=features, **began)
        self._state, self._applied = State(), 0

    @property
    def state(self):
        for event in self.events[self._applied :]:
            self._state.apply(event)
        self._applied = len(self.events)
        return self._state

    def add_node(self, name):
        self.add(h.Inventory(name, bundled.hardware("4xt4", name)), h.NodeSeen(name))

    def queues(self, **queues):
        self.add(
            *(
                h.QueueSet(name, queue_limits(Queue(name, CARD, **fields), self.hardware))
                for name, fields in queues.items()
            )
        )

    def create(self, *pods, share=CARD, **terms):
        for pod in pods:
            self._seen[pod] = h.PodSeen(pod, scheduler="theirs")
            self.add(h.PodCreated(pod, pod, (Container(share, name="c0"),), terms=Terms(**terms)))

    def put(self, *pods, node=NODE, cards=None):
        """Binds and starts each, by default on the first cards that nobody holds."""
        for pod in pods:
            state, share = self.state, self.state.pods[pod].containers[0].share
            taken = {part.device for part in state.held_on(node, at_most=True)}
            free = [card.id for card in state.hardware[node].devices if card.id not in taken]
            grant = tuple(Part(card, memory=share.memory) for card in cards or free[: share.count])
            self.see(pod, node=node)
            self.add(h.ContainerStarted(f"{pod}/0", pod, "c0", node, grant))
            self.see(pod, phase="Running", admitted=True)

    def hold(self, *pods, node=NODE, **terms):
        self.create(*pods, **terms)
        self.put(*pods, node=node)

    def evict(self, pod, *, lingers=False, **seen):
        self.add(h.Eviction(pod, "scheduler"))
        self.see(pod, terminating=True, **seen)
        if not lingers:
            self.leave(pod)

    def leave(self, pod):
        self.stop(pod)
        self.see(pod, gone=True)

    def outage(self):
        self.add(h.FaultBegan(h.Disruption.TARGET_DOWN, "killed"), h.Stopped("scheduler"))
        self.add(h.FaultEnded(h.Disruption.TARGET_DOWN, "killed"))

    def after_quiet(self, seconds=LONG_AGO):
        """The rules that are broken once so long has passed with nothing done."""
        since = self.now
        self.idle(seconds)
        self.add(h.Expected(h.Expect.PROGRESS, "", False, since))
        return self.broken

    def fork(self):
        twin = Batch()
        twin.events, twin._seen = list(self.events), dict(self._seen)
        return twin

    def claiming(self, *features, **began):
        twin = self.fork()
        twin.events[0] = replace(twin.events[0], features=features, **began)
        return twin

    @property
    def judgement(self):
        return judge(self.events)

    @property
    def broken(self):
        return [violation.rule for violation in self.judgement.violations]
