"""Records for the user's own steps what a case would record for its own, and says what cannot be judged."""

from collections.abc import Iterator, Sequence
from math import inf

from conformance.audit.batch.overdue import quiet_for_long_enough
from conformance.audit.batch.required_actions import RequiredAction, progress_timeout, required_actions
from conformance.audit.checks.placement import SHUTTINGS, shut_in_time
from conformance.audit.rules import RULES
from conformance.harness.installed import scheduler_name
from conformance.harness.observer import Guest, shutting_taints
from conformance.harness.trial import Harness
from conformance.harness.worker_cluster import WorkerCluster
from conformance.kube.api import Obj
from conformance.kube.mirror import Mirror
from conformance.model import history as h
from conformance.model.errors import UsageError
from conformance.running.live import guests
from conformance.running.live.authors import Authors
from conformance.running.live.limits import Queues, Quotas
from conformance.running.own_workloads import ShareReader

_EVERY_RULE = tuple(rule.name for rule in RULES)
_ON_ROOM = ("eviction-only-in-need", "victim-in-the-way", "fewest-victims", "eviction-ends")
"""The rules on evictions that take a pod's devices for all that it needs."""
_ON_CAUSE = (
    *_ON_ROOM,
    "eviction-not-in-vain",
    "victim-is-lower",
    "gang-evicts-only-to-fit",
    "gang-outlives-success",
    "guarantee-kept",
    "pods-kept",
)
_ON_WISHES = ("selection-met", "queue-within-limit", "gang-charged-together", "gang-all-or-nothing")
_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}


class Following:
    """It stands between the watches and the observer."""

    def __init__(self, harness: Harness, worker_cluster: WorkerCluster) -> None:
        self._target, self._waiter, self._worker_cluster = harness.target, harness.waiter, worker_cluster
        self._observer, self._recorder = harness.target.observer, harness.waiter.recorder
        self._state, self._authors = self._recorder.state, Authors(worker_cluster.proxy.traffic, self._recorder)
        nodes = [node.silicon.offered for node in harness.machines.nodes.values()]
        self._reader = ShareReader(self._target.spec, on=nodes)
        self._said: set[h.Unjudged] = set()
        self._wishes: dict[str, guests.Wishes] = {}
        self._unfollowed: set[str] = set()
        self._targets_own: set[str] = set()
        self._doubts: dict[str, tuple[str, tuple[str, ...]]] = {}
        """By pod: why an eviction in its time may have a cause that the audit cannot see, and for which rules."""
        self._ended: dict[str, float] = {}
        period = self._target.spec.file.period if self._target.dialect.watches_quotas else 0
        batch, notice = self._target.batch, self._state.deadlines.notice - period
        self._quotas = Quotas(self._recorder, batch, self._observer.word_for, self._say, notice)
        self._queues = Queues(self._recorder, batch, self._say, harness.machines.hardware)
        self._mirrors = [worker_cluster.nodes]

    def begin(self) -> None:
        self._recorder.record(h.Attended())
        self._watch("/api/v1/resourcequotas", self._quotas)
        if path := self._target.batch.queue_path:
            self._watch(path, self._queues)
        self._observer.guests = self._guest
        self._worker_cluster.nodes.listen(self._node_changed)
        self._worker_cluster.pods.listen(self._pod_changed)

    def catch_up(self, *, patiently: bool = False) -> None:
        """Before the history is judged. `patiently`, a gang that runs in part gets its time to be rolled back."""
        self._worker_cluster.pods.catch_up(self._state.deadlines.kubernetes)
        self._catch_up_with_limits()
        batch = self._target.spec.file.batch
        slow = batch.slow_rollback if batch else ""
        if patiently and not slow:
            self._waiter.until(lambda: not self._partial_gangs() or self._overdue(), progress_timeout(self._state) + 1)
        with self._recorder.transaction():
            for action in self._partial_gangs():
                if slow:
                    self._say(f"{action.demand}, which runs in part: the lab does not wait for {slow}")
                elif self._overdue():
                    self._recorder.record(h.Expected(h.Expect.PROGRESS, "", False))
                elif patiently:
                    self._say(f"{action.demand}, which runs in part: the cluster was not quiet for long enough")

    def _partial_gangs(self) -> list[RequiredAction]:
        return (
            [action for action in required_actions(self._state) if action.remedy == "roll back"]
            if self._state.gangs
            else []
        )

    def _overdue(self) -> bool:
        return quiet_for_long_enough(h.Expected(h.Expect.PROGRESS, "", False, at=self._recorder.now()), self._state)

    def _say(self, text: str, uid: str = "", rules: Sequence[str] = ()) -> None:
        with self._recorder.transaction():
            if (event := h.Unjudged(text, uid, tuple(rules))) not in self._said:
                self._said.add(event)
                self._recorder.record(event)

    def _watch(self, path: str, limits: Quotas | Queues) -> None:
        mirror = Mirror(self._worker_cluster.cluster.api, path)

        def read(objects: Sequence[Obj], at: float) -> None:
            with self._recorder.transaction():
                limits.read(objects, at)
                limits.record(self._recorder.now())

        def changed(obj: Obj, gone: bool) -> None:
            others = [each for each in mirror.all() if each["metadata"]["uid"] != obj["metadata"]["uid"]]
            read(others if gone else [*others, obj], self._recorder.now())

        read(mirror.all(), -inf)
        mirror.listen(changed)
        self._mirrors.append(mirror)

    def _catch_up_with_limits(self) -> None:
        """The watches race, and a pod may owe its place to a change of a node or a limit that we have yet to see."""
        now = self._recorder.now()
        for mirror in self._mirrors:
            mirror.catch_up(self._state.deadlines.kubernetes)
        with self._recorder.transaction():
            self._quotas.record(now)
            self._queues.record(now)

    def _node_changed(self, node: Obj, gone: bool) -> None:
        name, taints = node["metadata"]["name"], shutting_taints(node)
        with self._recorder.transaction():
            if before := self._state.nodes.get(name):
                shut = {h.Disruption.CORDON: bool(node["spec"].get("unschedulable")), h.Disruption.TAINT: bool(taints)}
                in_force = self._state.faults_on(name, inf, inf) & SHUTTINGS
                for fault in in_force:
                    if not shut[fault]:
                        self._recorder.record(h.FaultEnded(fault, name))
                new = {
                    h.Disruption.NODE_CHANGE: gone,
                    h.Disruption.TAINT: bool(taints) and not before.taints,
                    h.Disruption.CORDON: shut[h.Disruption.CORDON] and not before.cordoned,
                }
                for fault in (fault for fault, is_new in new.items() if is_new and fault not in in_force):
                    if not self._authors.shut(
                        node, gone=gone, taints=list(taints) if fault is h.Disruption.TAINT else []
                    ):
                        self._recorder.record(h.FaultBegan(fault, name))
        self._observer.node_changed(node, gone)

    def _pod_changed(self, pod: Obj, gone: bool) -> None:
        uid = pod["metadata"]["uid"]
        known, over = self._state.pods.get(uid), gone or pod["status"]["phase"] in ("Succeeded", "Failed")
        if over:
            self._ended.setdefault(uid, self._recorder.now())
        if known:
            bound = known.bound_at is None and "nodeName" in pod["spec"]
            leaves = known.left_at is None and (gone or "deletionTimestamp" in pod["metadata"])
            if bound or (leaves and known.evicted_by):
                self._catch_up_with_limits()
            # Its PodGroup may have been edited too, which no watch of ours shows.
            if bound or pod["metadata"].get("labels") != self._observer.last_sight[uid]["metadata"].get("labels"):
                self._check_for_edits(pod)
            with self._recorder.transaction():
                if bound:
                    self._before_bind(pod)
                if leaves and known.evicted_by and known.ended_at is None:
                    self._before_eviction(pod)
                elif (leaves or over) and not (known.evicted_by or known.ending):
                    self._recorder.record(h.Ending(uid))
        self._observer.pod_changed(pod, gone)

    def _read_wishes(self, pod: Obj) -> guests.Wishes:
        nodes = self._recorder.read(lambda: list(self._state.roomiest.values()))
        models = {node.model_of(card.id) for node in nodes for card in node.devices}
        features = self._state.trial.features if self._state.trial else ()
        return guests.read_wishes(pod, self._target.batch, sorted(models), features)

    def _guest(self, pod: Obj) -> Guest | None:
        uid, name = pod["metadata"]["uid"], f"pod {pod['metadata']['name']}"
        if uid in self._unfollowed:
            return None
        self._catch_up_with_limits()
        wishes = self._wishes[uid] = self._read_wishes(pod)
        if self._authors.made(pod):
            self._targets_own.add(uid)
        try:
            guest = guests.read_guest(self._reader, pod, wishes.cards, wishes.terms)
        except UsageError as error:
            self._unfollowed.add(uid)
            self._doubts[uid] = f"{name} is not followed", _ON_CAUSE
            if uid not in self._targets_own:
                self._say(f"{name}: {error}")
            return None
        if bypass := self._bypass(pod):
            if uid not in self._targets_own:
                self._say(f"{name}: {bypass}", uid, _EVERY_RULE)
                self._doubts[uid] = f"{name} is not the target's to place", _ON_CAUSE
            return guest
        if wishes.unread_terms:
            self._doubts[uid] = f"the terms of {name} are unknown", _ON_CAUSE
        elif needs := guests.needs_besides_devices(pod) or "asks for no device that is known" * guest.shares_unknown:
            self._doubts[uid] = f"{name} {needs}", _ON_ROOM
        with self._recorder.transaction():
            for text in self._unread(pod, guest, wishes):
                self._say(f"{name}: {text}")
        return guest

    def _bypass(self, pod: Obj) -> str:
        target, scheduler = self._target.spec, pod["spec"]["schedulerName"]
        if "nodeName" in pod["spec"]:
            return "it was made with a nodeName, so no scheduler placed it"
        if not target.file.routes_pods and scheduler != scheduler_name(target):
            return f"its schedulerName is {scheduler}, not {scheduler_name(target)}"
        return ""

    def _unread(self, pod: Obj, guest: Guest, wishes: guests.Wishes) -> Iterator[str]:
        yield from wishes.unread_cards
        if wishes.cards and not any(each.share and each.share.cards for each in guest.containers):
            yield "its selection of cards, as it asks for no vGPU share that is known"
        if wishes.unread_terms:
            yield f"its queue, gang and priority: {wishes.unread_terms}"
        if guests.selects_by_label(pod):
            yield "its choice of nodes by label or affinity"
        if why := self._quotas.too_new(self._observer.word_for(pod["metadata"]["namespace"])):
            yield f"the newest quota: {why}"
        if wishes.terms and (why := self._queues.too_new(wishes.terms.queue)):
            yield f"the newest limit: {why}"

    def _check_for_edits(self, pod: Obj) -> None:
        uid, name = pod["metadata"]["uid"], f"pod {pod['metadata']['name']}"
        first = self._wishes.get(uid) or self._wishes.setdefault(
            uid, self._read_wishes(self._observer.first_sight[uid])
        )
        now = self._read_wishes(pod)
        if now.cards != first.cards or (now.terms != first.terms and not (first.unread_terms or now.unread_terms)):
            self._say(f"{name}: its selection, queue and gang, which were edited", uid, _ON_WISHES)
            self._doubts[uid] = f"{name} was edited", _ON_CAUSE

    def _before_bind(self, pod: Obj) -> None:
        known, name = self._state.pods[pod["metadata"]["uid"]], pod["spec"]["nodeName"]
        node = next((each for each in self._worker_cluster.nodes.all() if each["metadata"]["name"] == name), None)
        if node is None or not self._state.faults_on(name, inf, inf) & SHUTTINGS:
            return
        taints = [each for each in node["spec"].get("taints", ()) if each["key"] in shutting_taints(node)]
        if node["spec"].get("unschedulable"):
            taints.append(_CORDON)
        if all(guests.tolerates(pod, taint) for taint in taints):
            self._say("", known.uid, ["cordon-honoured"])
        elif not shut_in_time(known, name, self._state):
            notice = self._state.deadlines.notice
            self._say(f"pod {known.name}: its bind to {name}, which had not been shut for {notice:.0f} s when it came")

    def _before_eviction(self, pod: Obj) -> None:
        uid, state = pod["metadata"]["uid"], self._state
        if uid in self._targets_own:
            self._say("", uid, _EVERY_RULE)
            return
        since = self._recorder.now() - state.deadlines.decide
        doubts = [doubt for other, doubt in self._doubts.items() if self._ended.get(other, inf) >= since]
        if not self._target.batch.reads_all_terms:
            doubts.append(("this dialect does not read priorities and guarantees", _ON_CAUSE))
        if self._queues.unread:
            doubts.append((f"queue {self._queues.unread} could not be read", _ON_CAUSE))
        claimed = state.trial is not None and "preemption" in state.trial.features
        others = (each for other, each in self._observer.last_sight.items() if self._ended.get(other, inf) >= since)
        if not claimed and any(each["spec"].get("priority", 0) > pod["spec"].get("priority", 0) for each in others):
            doubts.append(("Kubernetes itself may preempt for a pod of higher priority", _ON_CAUSE))
        if doubts:
            why, rules = max(doubts, key=lambda doubt: len(doubt[1]))
            what = "whether it was needed" if rules == _ON_ROOM else "its cause"
            self._say(f"the eviction of pod {pod['metadata']['name']}, as to {what}: {why}", uid, rules)


def unjudged(history: h.History) -> list[str]:
    """What the user is told, each thing once."""
    unknown = {each.uid: each.name for each in history if isinstance(each, h.PodCreated) and each.shares_unknown}
    granted = (each.uid for each in history if isinstance(each, h.ContainerStarted) and each.grant)
    said = [
        *(each.text for each in history if isinstance(each, h.Unjudged) and each.text),
        *(
            f"pod {unknown[uid]}: its share and its charge to a queue, as its limits do not name a share"
            for uid in granted
            if uid in unknown
        ),
    ]
    return [f"not judged: {text}" for text in dict.fromkeys(said)]
