"""Puts gangs, queues and preemption together.

Each decision draws up one plan for all the jobs that wait, in order. A pod is let through only beside what the plan
gives to those before it. That is all the reservation there is, so none can outlive its owner.
"""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from conformance.reference.batch.gangs import Gangs
from conformance.reference.batch.jobs import Job, age_order, is_batch, leaving, term, waiting
from conformance.reference.batch.planner import Planner
from conformance.reference.batch.preemption import Preemption
from conformance.reference.batch.queues import Queues
from conformance.reference.kube import Obj, uid
from conformance.reference.ledger import NoRoomError


@dataclass
class Plan:
    placed: list[Obj] = field(default_factory=list)
    """Waiting pods as they would be once bound, in their order."""
    victims: list[Obj] = field(default_factory=list)


class Batch:
    def __init__(self, planner: Planner, gangs: Gangs, queues: Queues, preemption: Preemption) -> None:
        self.planner, self.gangs, self.queues, self.preemption = planner, gangs, queues, preemption
        self.ledger = planner.ledger
        self.in_use = threading.Event()
        """Set while a batch pod may be waiting. At any other time there is nothing to plan."""

    def admit(self, pod: Obj, nodes: dict[str, Obj], holders: list[Obj]) -> list[Obj]:
        """The holders beside which the pod has to fit: the real ones, and those that are planned before it."""
        if is_batch(pod):
            self.in_use.set()
        if not self.in_use.is_set():
            return holders
        pods = self.ledger.pods()
        holders = self.ledger.holders_among(pods)
        placed = self.plan(pods, nodes, holders).placed
        if (place := next((n for n, each in enumerate(placed) if uid(each) == uid(pod)), None)) is None:
            if is_batch(pod):
                raise NoRoomError("its gang or its queue has no room")
            return [*holders, *placed]
        return self.beside(placed[place], placed[:place], holders)

    def beside(self, pod: Obj, ahead: list[Obj], holders: list[Obj]) -> list[Obj]:
        """The plan counts on terminating pods to go. Until they have, they hold their devices and their quota."""
        self.queues.check(term(pod, "queue"), [*holders, *ahead, pod])
        return [*holders, *ahead]

    def tend(self, lock: threading.Lock) -> None:
        """Evicts whom the plan needs gone."""
        self.in_use.wait()
        time.sleep(0.5)
        with lock, suppress(NoRoomError):
            if not self.has_work(pods := self.ledger.pods()):
                self.in_use.clear()
                # A pod may have come between the look and the clearing.
                if self.has_work(self.ledger.pods()):
                    self.in_use.set()
                return
            for victim in self.to_evict(pods, self.plan(pods, self.ledger.nodes(), self.ledger.holders_among(pods))):
                self.preemption.evict(victim)
                logging.info("evicted %s", victim["metadata"]["name"])

    def has_work(self, pods: Sequence[Obj]) -> bool:
        return any(is_batch(pod) and waiting(pod) for pod in pods)

    def to_evict(self, pods: Sequence[Obj], plan: Plan) -> list[Obj]:
        planned, doomed = set(map(uid, plan.placed)), list(plan.victims)
        for members in self.gangs.of(pods):
            doomed += self.gangs.to_roll_back(members, can_finish=not planned.isdisjoint(map(uid, members)))
        return doomed

    def jobs(self, pods: Sequence[Obj]) -> list[Job]:
        lone = [Job([pod]) for pod in pods if is_batch(pod) and waiting(pod) and not term(pod, "gang")]
        return [*lone, *(job for members in self.gangs.of(pods) for job in self.gangs.jobs(members))]

    def plan(self, pods: Sequence[Obj], nodes: dict[str, Obj], holders: Sequence[Obj]) -> Plan:
        self.queues.refresh()
        plan, jobs, staying = Plan(), self.jobs(pods), [pod for pod in holders if not leaving(pod)]
        while jobs:
            job = min(jobs, key=partial(self.rank, nodes, [*staying, *plan.placed]))
            jobs.remove(job)
            if not self.fits(job, nodes, plan.placed, staying):
                fits, reclaims = (
                    partial(self.fits, job, nodes, plan.placed),
                    self.own(job, nodes, staying + plan.placed),
                )
                victims = self.preemption.victims(job, staying, fits, reclaims=reclaims)
                plan.victims += victims
                staying = [pod for pod in staying if pod not in victims]
            # A job that has no room takes none, so it stops nobody.
            with suppress(NoRoomError):
                plan.placed += self.placed(job, nodes, [*staying, *plan.placed])
        return plan

    def rank(self, nodes: dict[str, Obj], holders: list[Obj], job: Job) -> tuple[object, ...]:
        """Whoever evicts comes before its victims' replacements, which would otherwise take the room back."""
        return not job.begun, not self.own(job, nodes, holders), -job.priority, age_order(job.pods[0])

    def own(self, job: Job, nodes: dict[str, Obj], holders: Sequence[Obj]) -> bool:
        """Whether its queue would still be within its guarantee."""
        try:
            return self.queues.within_guarantee(job.queue, [*holders, *self.planner.plan(job, nodes, [])])
        except NoRoomError:
            return False

    def placed(self, job: Job, nodes: dict[str, Obj], holders: Sequence[Obj]) -> list[Obj]:
        planned = self.planner.plan(job, nodes, holders)
        self.queues.check(job.queue, [*holders, *planned])
        return planned

    def fits(self, job: Job, nodes: dict[str, Obj], planned: Sequence[Obj], holders: Sequence[Obj]) -> bool:
        with suppress(NoRoomError):
            return bool(self.placed(job, nodes, [*holders, *planned]))
        return False
