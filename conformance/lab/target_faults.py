"""The target as a case holds it: what can be done to its processes and to its link with the API."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from conformance.dialects.api import Dialect
from conformance.harness.installed import InstalledTarget
from conformance.harness.machines import Machines
from conformance.harness.scraper import Scraper
from conformance.harness.waiter import Waiter
from conformance.kube.api import Obj, annotations
from conformance.lab.nodes import Node
from conformance.lab.pods import Pod
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotExpressError, CannotStageError, HarnessError, UnsupportedError
from conformance.proxy.delays import LaggingWatches, Reads, SlowLists
from conformance.proxy.writes import Write, WriteFault, WriteFaultKind

if TYPE_CHECKING:
    from conformance.proxy.proxy import Proxy

_REPEATED = (
    "The suite itself repeated the filter and bind calls for a pod that was already bound. kube-scheduler could do "
    "that before Kubernetes 1.21, and is not known to do it since."
)


class ArmedFault:
    """A fault that waits for its write."""

    def __init__(self, fault: WriteFault, waiter: Waiter) -> None:
        self._fault, self._waiter = fault, waiter

    def await_write(self) -> bool:
        """Waits until the write has come. If it never does, the trial cannot pass."""
        return self._waiter.until(self._fault.fired.is_set, self._waiter.deadlines.decide, requeue=True)


class TargetFaults:
    def __init__(self, target: InstalledTarget, machines: Machines, proxy: "Proxy", waiter: Waiter) -> None:
        self._target, self._machines, self._proxy, self._waiter = target, machines, proxy, waiter
        self._recorder = waiter.recorder
        self._refused_reads: set[tuple[str, str, bool]] = set()

    @contextmanager
    def down(self, *, slow: Reads | None = None) -> Iterator[None]:
        """Kills every component without warning, and starts them again after the block.

        With `slow`, their first lists of `"pods"`, of `"nodes"` or of all `"others"` take seconds.
        """
        with self._disturbing(h.Fault.TARGET_DOWN, "killed"):
            with self._recorder.act(Act(Verb.KILL_TARGET)):
                self._target.installation.kill()
                self._require_effect(h.Fault.TARGET_DOWN, "killed")
            yield
            if slow:
                self._start_slowly(slow)
            else:
                with self._recorder.act(Act(Verb.START_TARGET)):
                    self._target.installation.revive()

    def restart(self) -> None:
        """Kills every component without warning, and starts them again."""
        with self.down():
            pass

    @contextmanager
    def uninstalled(self) -> Iterator[None]:
        """Uninstalls the target with its node side, and installs it anew after the block."""
        target, recorder, nodes = self._target, self._recorder, list(self._machines.nodes.values())
        stripped = nodes if target.dialect.ships_node_side else []
        with self._disturbing(h.Fault.TARGET_DOWN, "uninstalled"):
            with recorder.act(Act(Verb.UNINSTALL)):
                target.installation.uninstall()
                for node in stripped:
                    recorder.record(h.FaultBegan(h.Fault.NODE_CHANGE, node.name))
                    node.detach(grace=Seconds.STOP_GRACE)
                    recorder.record(h.Stopped(f"the node side of {node.name}"))
                    self._note_leftovers(node.name, node.as_seen() or {})
                self._require_effect(h.Fault.TARGET_DOWN, "uninstalled")
            yield
            with recorder.act(Act(Verb.REINSTALL)):
                target.close()
                target.prepare(self._machines.hardware)
                for node in stripped:
                    node.attach()
                for node in nodes:
                    target.installation.node_up(node.machine)
                target.installation.install()
                # The node's status may still be the one from before the plugin left.
                self._waiter.sleep(self._waiter.deadlines.notice - target.spec.file.period)
                for node in stripped:
                    recorder.record(h.FaultEnded(h.Fault.NODE_CHANGE, node.name))

    def upgrade(self) -> None:
        """Replaces the target with its second version."""
        if (later := self._target.spec.upgrade) is None:
            raise UnsupportedError("no second version was given; see `upgrade` in the target file")
        with self.uninstalled():
            self._target.adopt(later)

    def start_standby(self) -> None:
        """Starts a second replica, which waits for the lease."""
        with self._recorder.act(Act(Verb.START_STANDBY)):
            self._target.installation.start_standby()
            self._machines.report()

    def kill_leader(self) -> None:
        """Leaves the standby to take over."""
        with self._recorder.act(Act(Verb.KILL_LEADER)), self._disturbing(h.Fault.TARGET_DOWN, "leader killed"):
            self._target.installation.kill_leader()

    @contextmanager
    def cut_off(self) -> Iterator[None]:
        """The target's requests hang within the block. Its watches then have expired, so it has to list again."""
        fault, subject, traffic = h.Fault.CUT_OFF, "from the API", self._proxy.traffic
        with self._disturbing(fault, subject):
            with self._recorder.act(Act(Verb.CUT_OFF)):
                traffic.cut_off = True
                self._proxy.break_watches()
            yield
            # A target that has no watch is hit by its next call.
            self._waiter.until(lambda: self._recorder.has_fired(fault, subject), self._waiter.deadlines.dwell)
            self._require_effect(fault, subject)
            traffic.cut_off = False

    def break_watches(self) -> None:
        """The target's watches expire, so it has to list again."""
        with self.cut_off():
            pass

    @contextmanager
    def lagging(self, reads: Reads = "pods") -> Iterator[None]:
        """Its watches of `"pods"`, of `"nodes"` or of all `"others"` are seconds behind. Its writes go through."""
        with self.lagging_if_watched(reads) as lag:
            yield
        if lag.hit_at is None:
            raise CannotStageError(f"no watch of the target's had an event of {reads} to delay")

    def repeat_calls(self, pod: Pod) -> None:
        """Sends the extender the filter and bind calls for a bound pod again, as kube-scheduler could before 1.21."""
        installation, nodes, fault = self._target.installation, self._machines.nodes, h.Fault.REPEATED_CALL
        with self._recorder.act(Act(Verb.REPEAT_CALLS, pod.name)), self._recorder.fault(fault, f"pod {pod.name}"):
            self._recorder.record(h.Caveat(_REPEATED))
            queued, seen = self._target.observer.first_sight[pod.state.uid], [node.as_seen() for node in nodes.values()]
            names = {"PodName": pod.name, "PodNamespace": queued["metadata"]["namespace"], "PodUID": pod.uid}
            calls = {
                "filter": {"Pod": queued, "NodeNames": list(nodes), "Nodes": {"items": seen}},
                "bind": {**names, "Node": pod.state.seen.node},
            }
            for verb, arguments in calls.items():
                if installation.call_extender(verb, arguments):
                    self._recorder.record(h.Fired(fault, f"the extender took the {verb} call"))

    def holding_bind(self, pod: str) -> AbstractContextManager[ArmedFault]:
        """The bind of the pod of that name hangs until the block ends, or its sender dies."""
        act = Act(Verb.HOLD_BIND, pod)
        return self._armed(act, WriteFault(str(act), self._bind_of(pod), WriteFaultKind.HOLD), pod)

    def refusing_bind(self, pod: str, *, always: bool = False) -> AbstractContextManager[ArmedFault]:
        """The API server refuses the bind of the pod of that name once, or throughout the block."""
        act = Act(Verb.REFUSE_BIND_ALWAYS if always else Verb.REFUSE_BIND_ONCE, pod)
        return self._armed(act, WriteFault(str(act), self._bind_of(pod), WriteFaultKind.REFUSE, once=not always), pod)

    def losing_bind_reply(self, pod: str) -> AbstractContextManager[ArmedFault]:
        """The bind of the pod of that name takes effect, and the target hears a timeout."""
        act = Act(Verb.LOSE_BIND_REPLY, pod)
        return self._armed(act, WriteFault(str(act), self._bind_of(pod), WriteFaultKind.LOSE_REPLY), pod)

    def holding_eviction(self) -> AbstractContextManager[ArmedFault]:
        """The target's next eviction hangs until the block ends, or its sender dies."""
        act = Act(Verb.HOLD_EVICTION)
        return self._armed(act, WriteFault(str(act), lambda write: write.evicts, WriteFaultKind.HOLD))

    def refusing_eviction(self) -> AbstractContextManager[ArmedFault]:
        """The API server refuses the next eviction once, and so too the write that decides on it, if there is one."""
        refused: set[str] = set()

        def first_of_its_sort(write: Write) -> bool:
            hit = (write.evicts or self._target.batch.begins_eviction(write)) and write.resource not in refused
            refused.update([write.resource] if hit else [])
            return hit

        act = Act(Verb.REFUSE_EVICTION)
        return self._armed(act, WriteFault(str(act), first_of_its_sort, WriteFaultKind.REFUSE, once=False))

    @contextmanager
    def refusing_release(self, pod: Pod) -> Iterator[ArmedFault]:
        """Refuses, once, the write that records that the pod's slice is gone. Returns after the second try."""
        dialect, uid = self._target.dialect, pod.state.uid
        if type(dialect).records_release is Dialect.records_release:
            raise CannotExpressError("in this protocol no write of the target's records a release")

        def releases(write: Write) -> bool:
            return dialect.records_release(write, self._target.observer.last_sight[uid])

        act = Act(Verb.REFUSE_RELEASE, pod.name)
        second_try = WriteFault(str(act), releases, WriteFaultKind.HOLD)
        second_try.let_go.set()
        with self._armed(act, WriteFault(str(act), releases, WriteFaultKind.REFUSE)) as armed:
            self._proxy.traffic.faults.append(second_try)
            yield armed
        # A pod that took the freed place at once would hide what the second try does.
        self._waiter.until(second_try.fired.is_set, self._waiter.deadlines.decide)

    @contextmanager
    def refusing_node_write(self, node: Node) -> Iterator[ArmedFault]:
        """Refuses, once, a write of a node's own software to its Node. Returns once it has had time to try again."""

        def publishes(write: Write) -> bool:
            return write.resource.startswith("nodes") and write.name == node.name and node.name in write.component

        act = Act(Verb.REFUSE_NODE_WRITE, node=node.name)
        with self._armed(act, WriteFault(str(act), publishes, WriteFaultKind.REFUSE)) as armed:
            yield armed
        self._waiter.sleep(self._target.dialect.report_period + self._waiter.deadlines.notice)

    # The rest is the lab's own, and no part of the public API.

    def start_scraping(self) -> None:
        """Until the target is uninstalled."""
        target, urls = self._target, self._target.installation.metrics()
        if urls and not target.scraper:
            with self._recorder.act(Act(Verb.SCRAPE)):
                scraper = target.scraper = Scraper(target.installation.metrics)
                if not self._waiter.until(lambda: scraper.answered.issuperset(urls), self._waiter.deadlines.decide):
                    raise HarnessError(f"{target.spec.path}: metrics: no answer from {' or '.join(urls)}")

    def hitting_write(self, kind: WriteFaultKind, number: int) -> AbstractContextManager[None]:
        """The fault befalls the target's write of that number within the block, if there are as many."""
        act, left = Act(Verb.HIT_WRITE, kind=kind, amount=number), iter(range(number, 0, -1))
        return self._if_it_comes(
            act, WriteFault(str(act), lambda _: next(left, 0) == 1, kind, kill=self._target.restart)
        )

    def refusing_new_read(self) -> AbstractContextManager[None]:
        """Refuses the first get or list of a sort that has not been refused yet. Reads come in no fixed order."""

        def is_new(read: Write) -> bool:
            before = len(self._refused_reads)
            self._refused_reads.add((read.component, read.resource, bool(read.name)))
            return len(self._refused_reads) > before

        act = Act(Verb.REFUSE_READ, amount=len(self._refused_reads) + 1)
        return self._if_it_comes(act, WriteFault(str(act), is_new, WriteFaultKind.REFUSE, reads=True))

    @contextmanager
    def lagging_if_watched(self, reads: Reads) -> Iterator[LaggingWatches]:
        """The history has the fault only from the first event that is late."""
        traffic, record, subject = self._proxy.traffic, self._recorder.record, f"of {reads}"

        def began(effect: str) -> None:
            record(h.FaultBegan(h.Fault.LAG, subject))
            record(h.Fired(h.Fault.LAG, effect))

        lag = LaggingWatches(reads, lambda: traffic.to_delay(watching=reads), began)
        with self._recorder.act(Act(Verb.LAG_WATCHES, kind=reads)):
            traffic.lagging_watches = lag
        yield lag
        # The block's last pod is to be decided under the lag too. Then what is held has to arrive.
        self._waiter.sleep(lag.most_seconds, requeue=True)
        traffic.lagging_watches = None
        self._waiter.sleep(lag.most_seconds / 2)
        if lag.hit_at is not None:
            record(h.FaultEnded(h.Fault.LAG, subject))

    def _start_slowly(self, reads: Reads) -> None:
        traffic, record = self._proxy.traffic, self._recorder.record
        lists = SlowLists(reads, traffic.to_delay, lambda effect: record(h.Fired(h.Fault.TARGET_DOWN, effect)))
        with self._recorder.act(Act(Verb.START_TARGET_SLOWLY, kind=reads)):
            traffic.slow_lists = lists
            self._target.installation.revive()
            # One that reads only when it is asked may not have been hit yet.
            self._waiter.until(lambda: lists.hit_at is not None, self._waiter.deadlines.dwell, requeue=True)
            self._waiter.sleep(lists.seconds_left, requeue=True)
            traffic.slow_lists = None

    @contextmanager
    def _if_it_comes(self, act: Act, fault: WriteFault) -> Iterator[None]:
        text = fault.subject
        fault.began = lambda: self._recorder.record(h.FaultBegan(h.Fault.WRITE, text))
        with self._recorder.act(act):
            self._proxy.traffic.faults.append(fault)
        try:
            yield
        finally:
            self._proxy.disarm(fault)
        if fault.claimed:
            self._waiter.for_kubernetes(fault.fired.is_set, "the write to be hit")
            self._waiter.check()
            if fault.reads:
                # The next refusal would cut short what the target makes of this one.
                self._waiter.sleep(Seconds.AFTER_REFUSED_READ)
            self._recorder.record(h.FaultEnded(h.Fault.WRITE, text))

    def _bind_of(self, pod: str) -> Callable[[Write], bool]:
        if not self._target.spec.file.scheduler_name:
            raise CannotStageError("the cluster's own scheduler binds this target's pods; give it a kube_scheduler")
        return lambda write: write.binds(pod)

    @contextmanager
    def _armed(self, act: Act, fault: WriteFault, pod: str = "") -> Iterator[ArmedFault]:
        armed = ArmedFault(fault, self._waiter)
        with self._recorder.fault(h.Fault.WRITE, fault.subject, pod=pod):
            with self._recorder.act(act):
                self._proxy.traffic.faults.append(fault)
            try:
                yield armed
                armed.await_write()
            finally:
                self._proxy.disarm(fault)

    @contextmanager
    def _disturbing(self, fault: h.Fault, subject: str) -> Iterator[None]:
        with self._recorder.fault(fault, subject):
            yield
        self._target.trigger_node_resync()

    def _require_effect(self, fault: h.Fault, subject: str) -> None:
        if not self._recorder.has_fired(fault, subject):
            raise CannotStageError(f"the target has no process or call of its own for this fault to hit: {fault}")

    def _note_leftovers(self, name: str, node: Obj) -> None:
        left = [key for key in annotations(node) if "kubernetes.io/" not in key]
        left += [key for key in node["status"].get("capacity", ()) if "/" in key]
        self._recorder.record(h.Note(f"the uninstall left on {name}: {', '.join(sorted(left)) or 'nothing'}"))
