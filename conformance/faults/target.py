"""The faults of the target's processes, and of their whole link with the API."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from conformance.faults.injector import Block, Injector, Moment
from conformance.harness.scraper import Scraper
from conformance.kube.api import Obj, annotations
from conformance.model import history as h
from conformance.model.abilities import Ability
from conformance.model.acts import fault_verb
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotStageError, HarnessError
from conformance.proxy.delays import LaggingWatches, Reads, SlowLists
from conformance.targets.installation import Extender, Killable, Metrics, Standby

if TYPE_CHECKING:
    from conformance.lab.pods import Pod

_REPEATED = (
    "The suite itself repeated the filter and bind calls for a pod that was already bound. kube-scheduler could do "
    "that before Kubernetes 1.21, and is not known to do it since."
)


class Hindrance(Injector):
    """It keeps the target from working."""

    def is_fair(self, moment: Moment) -> bool:
        """The target has one fault at a time, and none once it runs on its standby."""
        hindered = any(other.group == "target" for other in moment.in_force)
        return not hindered and not any(isinstance(other, Failover) for other in moment.played)

    @contextmanager
    def disturbing(self, subject: str) -> Iterator[None]:
        with self.disrupting(subject):
            yield
        self.target.trigger_node_resync()

    def has_fired(self, subject: str) -> bool:
        assert self.disruption
        return self.recorder.has_fired(self.disruption, subject)

    def require_effect(self, subject: str) -> None:
        if not self.has_fired(subject):
            raise CannotStageError(f"the target has no process or call of its own for this fault to hit: {self.name}")


class TargetDown(Hindrance, name="target-down", method="down", at_once="restart", group="target"):
    """Kills every component without warning, and starts them again after the block.

    With `slow`, their first lists of `"pods"`, of `"nodes"` or of all `"others"` take seconds.
    """

    begins, ends = fault_verb("kill-target", "kill the target"), fault_verb("start-target", "start the target again")
    disruption, needs, weight = h.Disruption.TARGET_DOWN, (Ability.KILL,), 2

    @contextmanager
    def inject(self, *, slow: Reads | None = None) -> Iterator[None]:
        with self.disturbing("killed"):
            with self.beginning():
                cast(Killable, self.target.installation).kill()
                self.require_effect("killed")
            yield
            if slow:
                SlowStart(self.ops).start(slow)
            else:
                with self.ending():
                    cast(Killable, self.target.installation).revive()


class CutOff(Hindrance, name="cut-off", method="cut_off", at_once="break_watches", group="target"):
    """The target's requests hang within the block. Its watches then have expired, so it has to list again."""

    begins = fault_verb("cut-off", "cut the target off from the API")
    ends = fault_verb("reconnect", "let the target reach the API again, with its watches expired")
    disruption, needs, weight = h.Disruption.CUT_OFF, (Ability.API_CALLS,), 2

    @contextmanager
    def inject(self) -> Iterator[None]:
        subject, proxy = "from the API", self.target.proxy
        with self.disturbing(subject):
            with self.beginning():
                proxy.traffic.cut_off = True
                proxy.break_watches()
            yield
            # A target that has no watch is hit by its next call.
            self.waiter.until(lambda: self.has_fired(subject), self.waiter.deadlines.dwell)
            self.require_effect(subject)
            with self.ending():
                proxy.traffic.cut_off = False


class Uninstall(Hindrance, name="uninstalled", method="uninstalled", group="target"):
    """Uninstalls the target with its node side, and installs it anew after the block."""

    begins, ends = fault_verb("uninstall", "uninstall the target"), fault_verb("reinstall", "install the target again")
    disruption, may_last, simpler = h.Disruption.TARGET_DOWN, False, "target-down"
    needs = (Ability.UNINSTALL,)

    @contextmanager
    def inject(self) -> Iterator[None]:
        target, recorder, nodes = self.target, self.recorder, list(self.ops.machines.nodes.values())
        stripped = nodes if target.dialect.ships_node_side else []
        with self.disturbing("uninstalled"):
            with self.beginning():
                target.installation.uninstall()
                for node in stripped:
                    recorder.record(h.FaultBegan(h.Disruption.NODE_CHANGE, node.name))
                    node.detach(grace=Seconds.STOP_GRACE)
                    recorder.record(h.Stopped(f"the node side of {node.name}"))
                    self._note_leftovers(node.name, node.as_seen() or {})
                self.require_effect("uninstalled")
            yield
            with self.ending():
                target.close()
                target.prepare(self.ops.machines.hardware)
                for node in stripped:
                    node.attach()
                for node in nodes:
                    target.installation.node_up(node.machine)
                target.installation.install()
                # The node's status may still be the one from before the plugin left.
                self.waiter.sleep(self.waiter.deadlines.notice - target.spec.file.period)
                for node in stripped:
                    recorder.record(h.FaultEnded(h.Disruption.NODE_CHANGE, node.name))

    def is_fair(self, moment: Moment) -> bool:
        return super().is_fair(moment) and not (moment.in_force or moment.lasts)

    def _note_leftovers(self, name: str, node: Obj) -> None:
        left = [key for key in annotations(node) if "kubernetes.io/" not in key]
        left += [key for key in node["status"].get("capacity", ()) if "/" in key]
        self.recorder.record(h.Note(f"the uninstall left on {name}: {', '.join(sorted(left)) or 'nothing'}"))


class Upgrade(Injector, name="upgrade", method="upgrade"):
    """Replaces the target with its second version."""

    disruption, needs = Uninstall.disruption, (Ability.UPGRADE, *Uninstall.needs)

    def inject(self) -> None:
        assert self.target.spec.upgrade
        with Uninstall(self.ops).inject():
            self.target.adopt(self.target.spec.upgrade)


class SlowStart(TargetDown, name="slow-start", group="target"):
    """The target is killed, and its first lists of one sort take seconds when it starts again."""

    ends = fault_verb("start-target-slowly", "start the target again, with slow lists of {kind}")
    weight, simpler = 0, "target-down"

    def play(self, moment: Moment) -> Block:
        return self.inject(slow=moment.reads)

    def start(self, reads: Reads) -> None:
        traffic = self.target.proxy.traffic
        lists = SlowLists(reads, traffic.to_delay, self.fired)
        with self.ending(kind=reads):
            traffic.slow_lists = lists
            cast(Killable, self.target.installation).revive()
            # One that reads only when it is asked may not have been hit yet.
            self.waiter.until(lambda: lists.hit_at is not None, self.waiter.deadlines.dwell, requeue=True)
            self.waiter.sleep(lists.seconds_left, requeue=True)
            traffic.slow_lists = None


class Lag(Hindrance, name="lagging", method="lagging", group="target"):
    """Its watches of `"pods"`, of `"nodes"` or of all `"others"` are seconds behind. Its writes go through."""

    begins = fault_verb("lag-watches", "let the target's watches of {kind} lag")
    ends = fault_verb("catch-up", "let the target's watches catch up")
    disruption, needs, weight = h.Disruption.LAG, (Ability.API_CALLS,), 0

    @contextmanager
    def inject(self, reads: Reads = "pods") -> Iterator[None]:
        with self.play(Moment(reads=reads)) as lag:
            yield
        if lag.hit_at is None:
            raise CannotStageError(f"no watch of the target's had an event of {reads} to delay")

    @contextmanager
    def play(self, moment: Moment) -> Iterator[LaggingWatches]:
        """The history has the disruption only from the first event that is late, and a scenario goes on without one."""
        traffic, reads, subject = self.target.proxy.traffic, moment.reads, f"of {moment.reads}"

        def began(effect: str) -> None:
            self.recorder.record(h.FaultBegan(h.Disruption.LAG, subject))
            self.fired(effect)

        lag = LaggingWatches(reads, lambda: traffic.to_delay(watching=reads), began)
        with self.beginning(kind=reads):
            traffic.lagging_watches = lag
        yield lag
        # The block's last pod is to be decided under the lag too. Then what is held has to arrive.
        self.waiter.sleep(lag.most_seconds, requeue=True)
        traffic.lagging_watches = None
        self.waiter.sleep(lag.most_seconds / 2)
        self.recorder.record(self.act(self.ends))
        if lag.hit_at is not None:
            self.recorder.record(h.FaultEnded(h.Disruption.LAG, subject))


class StandbyStart(Injector, name="standby", method="start_standby"):
    """Starts a second replica, which waits for the lease."""

    begins, needs = fault_verb("start-standby", "start a standby replica"), (Ability.STANDBY,)

    def inject(self) -> None:
        with self.beginning():
            cast(Standby, self.target.installation).start_standby()
            self.ops.machines.report()


class Failover(Hindrance, name="failover", method="kill_leader", group="change"):
    """Kills the leader, and leaves the standby to take over."""

    begins = fault_verb("kill-leader", "kill the leader")
    disruption, needs, features = h.Disruption.TARGET_DOWN, (Ability.STANDBY,), ("failover",)

    def inject(self) -> None:
        installation = cast(Standby, self.target.installation)
        if not installation.has_standby():
            raise CannotStageError("there is no standby to take over; start a standby replica first")
        with self.beginning(), self.disturbing("leader killed"):
            installation.kill_leader()

    def is_fair(self, moment: Moment) -> bool:
        return super().is_fair(moment) and not moment.in_force

    def play(self, moment: Moment) -> None:
        StandbyStart(self.ops).inject()
        self.inject()


class RepeatedCalls(Injector, name="repeated-calls", method="repeat_calls"):
    """Sends the extender the filter and bind calls for a bound pod again, as kube-scheduler could before 1.21."""

    begins = fault_verb("repeat-calls", "repeat the filter and bind calls for {name}")
    disruption, needs = h.Disruption.REPEATED_CALL, (Ability.EXTENDER,)

    def inject(self, pod: "Pod") -> None:
        nodes = self.ops.machines.nodes
        with self.beginning(name=pod.name), self.disrupting(f"pod {pod.name}"):
            self.recorder.record(h.Caveat(_REPEATED))
            queued, seen = self.target.observer.first_sight[pod.state.uid], [node.as_seen() for node in nodes.values()]
            names = {"PodName": pod.name, "PodNamespace": queued["metadata"]["namespace"], "PodUID": pod.uid}
            calls = {
                "filter": {"Pod": queued, "NodeNames": list(nodes), "Nodes": {"items": seen}},
                "bind": {**names, "Node": pod.state.seen.node},
            }
            for verb, arguments in calls.items():
                if cast(Extender, self.target.installation).call_extender(verb, arguments):
                    self.fired(f"the extender took the {verb} call")


class Scraping(Injector, name="scrapes"):
    """Reads the target's metrics without pause, if it has any, until it is uninstalled."""

    begins = fault_verb("scrape", "scrape the target's metrics without pause")

    def inject(self) -> None:
        target, installation = self.target, self.target.installation
        if isinstance(installation, Metrics) and (urls := installation.metrics()) and not target.scraper:
            with self.beginning():
                scraper = target.scraper = Scraper(installation.metrics)
                if not self.waiter.until(lambda: scraper.answered.issuperset(urls), self.waiter.deadlines.decide):
                    raise HarnessError(f"{target.spec.path}: metrics: no answer from {' or '.join(urls)}")
