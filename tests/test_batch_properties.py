"""The reference and the audit share no logic, so over random scenes each checks the other."""

import json
import random
from dataclasses import asdict, replace

import pytest
from batch_stories import CARD, LONG_AGO, Batch
from stories import NODE

from conformance.audit.batch.required_actions import required_actions
from conformance.dialects.api import Context
from conformance.dialects.batch.reference import ReferenceBatch
from conformance.dialects.reference import Reference
from conformance.harness.manifests import Manifests, PodOptions, named
from conformance.model.batch import Gang, Queue
from conformance.reference import records
from conformance.reference.allocator import Allocator
from conformance.reference.asks import Reader
from conformance.reference.batch import gangs, planner, preemption, queues, scheduling
from conformance.reference.ledger import Ledger
from conformance.reference.mutants import MUTANTS

SEEDS = range(30)
DEVICES = Reference(Context(api=None, settings={}, pods_on=list, guessed=print))
MANIFESTS = Manifests("trial", "image", "theirs", batch=ReferenceBatch(DEVICES))


class Desk:
    """Carries out the reference's plans at once, and writes down what happens."""

    def __init__(self, mutant):
        self.story, self.pods, self.ledger = Batch(), {}, Ledger(None, Reader(), "1")

        def part(right):
            return MUTANTS.part(mutant, right)

        self.queues = part(queues.Queues)(self.ledger)
        self.queues.refresh = lambda: None
        parts = part(gangs.Gangs)(), self.queues, part(preemption.Preemption)(None, self.queues)
        self.batch = part(scheduling.Batch)(part(planner.Planner)(self.ledger, Allocator()), *parts)
        metadata = {"name": NODE, "annotations": {records.INVENTORY: json.dumps(asdict(self.story.hardware))}}
        status = {"conditions": [{"type": "Ready", "status": "True"}]}
        self.nodes = {NODE: {"metadata": metadata, "spec": {}, "status": status}}

    def set_queues(self, **fields):
        self.story.queues(**fields)
        every = [Queue(name, CARD, **each) for name, each in fields.items()]
        (written,) = MANIFESTS.batch.queue_objects(every, every[0], self.story.hardware)
        self.queues.known = {name: queues.Queue(name, **json.loads(text)) for name, text in written["data"].items()}

    def create(self, name, share, **terms):
        pod, _ = MANIFESTS.pod(name, named([share]), PodOptions(**terms), DEVICES, self.story.hardware)
        pod["metadata"] |= {"uid": name, "creationTimestamp": f"{self.story.now:08}"}
        self.pods[name] = {
            **pod,
            "spec": {**pod["spec"], "priority": terms["priority"]},
            "status": {"phase": "Pending"},
        }
        self.story.create(name, share=share, **terms)

    def delete(self, name):
        del self.pods[name]
        self.story.delete(name)

    def act(self):
        for _ in range(10):
            pods = list(self.pods.values())
            plan = self.batch.plan(pods, self.nodes, self.ledger.holders_among(pods))
            for victim in self.batch.to_evict(pods, plan):
                self.story.evict(self.pods.pop(victim["metadata"]["name"])["metadata"]["name"])
            for pod in plan.placed:
                self.pods[pod["metadata"]["name"]] = {**pod, "status": {"phase": "Running"}}
                self.story.put(pod["metadata"]["name"], cards=[use.device for use in self.ledger.record(pod)[0]])
            if not (plan.placed or plan.victims):
                return


def broken_in(seed, mutant=""):
    chance, desk, names = random.Random(seed), Desk(mutant), [""]
    if seed % 2:
        cut, names = chance.randint(0, 3), ["left", "right", "top"]
        own = {"left": cut, "right": 3 - cut, "top": 1}
        fields = {name: {"guarantee": n, "limit": chance.choice((None, n, n + 1))} for name, n in own.items()}
        fields["left"]["parent"] = fields["right"]["parent"] = "division"
        desk.set_queues(division={"guarantee": 3, "limit": chance.choice((None, 3))}, **fields)
    for number in range(12):
        terms = {"priority": chance.randint(0, 2), "queue": chance.choice(names), "protected": chance.random() < 0.1}
        if desk.pods and chance.random() < 0.2:
            desk.delete(chance.choice(sorted(desk.pods)))
        elif chance.random() < 0.2:
            gang = Gang(f"gang-{number}", chance.randint(2, 3))
            for member in range(gang.size):
                desk.create(f"{gang.name}-{member}", CARD, gang=gang, **terms)
        else:
            desk.create(f"pod-{number}", replace(CARD, count=chance.choice((1, 1, 1, 2))), **terms)
        desk.act()
        if required_actions(desk.story.state):
            desk.story.after_quiet()
            break
        desk.story.idle(LONG_AGO)
    return desk.story.judgement.violations


@pytest.mark.parametrize("seed", SEEDS)
def test_the_reference_breaks_no_rule(seed):
    assert [violation.message for violation in broken_in(seed)] == []


@pytest.mark.parametrize(
    ("mutant", "rule"),
    [
        ("ignores-gangs", "gang-all-or-nothing"),
        ("gang-needs-spare-room", "gang-starts"),
        ("one-victim-at-most", "preemptor-runs"),
        ("evicts-in-hope", "eviction-not-in-vain"),
        ("evicts-equals", "victim-is-lower"),
        ("evicts-protected-pods", "victim-is-lower"),
        ("one-victim-too-many", "fewest-victims"),
        ("queue-charges-one-device", "queue-within-limit"),
        ("ignores-parent-queue", "queue-within-limit"),
        ("never-reclaims", "queue-reclaims"),
        ("priority-beats-guarantee", "guarantee-kept"),
    ],
)
def test_random_scenes_catch_a_mutant_with_no_case_written_for_it(mutant, rule):
    assert any(violation.rule == rule for seed in SEEDS for violation in broken_in(seed, mutant))
