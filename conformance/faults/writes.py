"""The faults that befall one of the target's requests at the proxy."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from conformance.faults.devices import MemoryChange
from conformance.faults.injector import ArmedFault, Block, Injector, Moment
from conformance.model import history as h
from conformance.model.abilities import Ability
from conformance.model.acts import fault_verb
from conformance.model.deadlines import Seconds
from conformance.proxy.writes import Interception, InterceptionKind, Write

if TYPE_CHECKING:
    from conformance.lab.nodes import Node
    from conformance.lab.pods import Pod


class AtProxy(Injector):
    disruption = h.Disruption.WRITE
    needs: ClassVar[tuple[Ability, ...]] = (Ability.API_CALLS,)
    kind: ClassVar[InterceptionKind] = InterceptionKind.REFUSE
    once: ClassVar[bool] = True

    def __init_subclass__(cls, **names: Any) -> None:
        super().__init_subclass__(**names)
        cls.ends = cls.begins and fault_verb(f"end-{cls.begins}", f"end the fault: {cls.begins.sentence}")

    def rule(self, matches: Callable[[Write], bool], **fields: Any) -> Interception:
        return Interception(str(self.act(self.begins, **fields)), matches, self.kind, once=self.once)

    @contextmanager
    def armed(self, matches: Callable[[Write], bool], pod: str = "", **fields: Any) -> Iterator[ArmedFault]:
        """The request must come. `pod` is the one whose bind it is."""
        rule, seconds = self.rule(matches, **fields), self.waiter.deadlines.decide
        armed = ArmedFault(lambda: self.waiter.until(rule.fired.is_set, seconds, requeue=True))
        with self.disrupting(rule.subject, pod=pod), self._in_place(rule, fields):
            yield armed
            armed.await_write()

    @contextmanager
    def if_it_comes(self, rule: Interception, **fields: Any) -> Iterator[None]:
        """The history has the disruption only once a request is hit."""
        rule.began = partial(self.recorder.record, h.FaultBegan(h.Disruption.WRITE, rule.subject))
        with self._in_place(rule, fields):
            yield
        if rule.claimed:
            self.waiter.for_kubernetes(rule.fired.is_set, "the write to be hit")
            self.waiter.check()
            if rule.reads:
                # The next refusal would cut short what the target makes of this one.
                self.waiter.sleep(Seconds.AFTER_REFUSED_READ)
            self.recorder.record(h.FaultEnded(h.Disruption.WRITE, rule.subject))

    @contextmanager
    def _in_place(self, rule: Interception, fields: dict[str, Any]) -> Iterator[None]:
        with self.beginning(**fields):
            self.target.proxy.traffic.faults.append(rule)
        try:
            yield
            self.recorder.record(self.act(self.ends, **fields))
        finally:
            self.target.proxy.disarm(rule)


class AtBind(AtProxy):
    needs = (Ability.BINDS,)

    def inject(self, pod: str) -> AbstractContextManager[ArmedFault]:
        return self.armed(lambda write: write.binds(pod), pod, name=pod)

    def play(self, moment: Moment) -> Block:
        return self.inject(moment.pod)


class RefusedBind(AtBind, name="bind-refused", method="refusing_bind", group="pod"):
    """The API server refuses the bind of the pod of that name once, or throughout the block."""

    begins = fault_verb("refuse-bind-once", "refuse the bind of {name} once")

    def inject(self, pod: str, *, always: bool = False) -> AbstractContextManager[ArmedFault]:
        return BarredBind(self.ops).inject(pod) if always else super().inject(pod)


class BarredBind(AtBind, name="bind-always-refused"):
    """The API server refuses every bind of a pod."""

    begins, once = fault_verb("refuse-bind-always", "refuse the bind of {name} always"), False


class LostBindReply(AtBind, name="bind-reply-lost", method="losing_bind_reply", group="pod"):
    """The bind of the pod of that name takes effect, and the target hears a timeout."""

    begins, kind = fault_verb("lose-bind-reply", "lose the reply to the bind of {name}"), InterceptionKind.LOSE_REPLY


class HeldBind(AtBind, name="bind-held", method="holding_bind", group="pod"):
    """The bind of the pod of that name hangs until the block ends, or its sender dies."""

    begins, kind, holds_call = fault_verb("hold-bind", "hold the bind of {name}"), InterceptionKind.HOLD, True


class HeldEviction(AtProxy, name="eviction-held", method="holding_eviction"):
    """The target's next eviction hangs until the block ends, or its sender dies."""

    begins, kind = fault_verb("hold-eviction", "hold an eviction"), InterceptionKind.HOLD

    def inject(self) -> AbstractContextManager[ArmedFault]:
        return self.armed(lambda write: write.evicts)


class RefusedEviction(AtProxy, name="eviction-refused", method="refusing_eviction"):
    """The API server refuses the next eviction once, and so too the write that decides on it, if there is one."""

    begins, once = fault_verb("refuse-eviction", "refuse an eviction once"), False

    def inject(self) -> AbstractContextManager[ArmedFault]:
        refused: set[str] = set()

        def first_of_its_sort(write: Write) -> bool:
            hit = (write.evicts or self.target.batch.begins_eviction(write)) and write.resource not in refused
            refused.update([write.resource] if hit else [])
            return hit

        return self.armed(first_of_its_sort)


class RefusedRelease(AtProxy, name="release-refused", method="refusing_release"):
    """Refuses, once, the write that records that the pod's slice is gone. Returns after the second try."""

    begins = fault_verb("refuse-release", "refuse the record of the release of {name} once")
    needs = (Ability.RELEASE_RECORD,)

    @contextmanager
    def inject(self, pod: "Pod") -> Iterator[ArmedFault]:
        dialect, uid = self.target.dialect, pod.state.uid

        def releases(write: Write) -> bool:
            return dialect.records_release(write, self.target.observer.last_sight[uid])

        second_try = self.rule(releases, name=pod.name)
        second_try.kind = InterceptionKind.HOLD
        second_try.let_go.set()
        with self.armed(releases, name=pod.name) as armed:
            self.target.proxy.traffic.faults.append(second_try)
            yield armed
        # A pod that took the freed place at once would hide what the second try does.
        self.waiter.until(second_try.fired.is_set, self.waiter.deadlines.decide)


class RefusedNodeWrite(AtProxy, name="node-write-refused", method="refusing_node_write", group="plugin"):
    """Refuses, once, a write of a node's own software to its Node. Returns once it has had time to try again."""

    begins = fault_verb("refuse-node-write", "refuse a write of {node} to its Node once")
    features, weight = ("own-plugin", "node-records", "hot-plug"), 0

    def inject(self, node: "Node") -> AbstractContextManager[ArmedFault]:
        return self._refusing(node.name)

    def is_fair(self, moment: Moment) -> bool:
        return not moment.in_force and MemoryChange(self.ops, self.node_name).may_resize()

    def play(self, moment: Moment) -> None:
        """The cards grow, which gives the plugin something to write."""
        growth = MemoryChange(self.ops, self.node_name)
        with self._refusing(self.node_name):
            growth.inject(growth.hardware.memory + 1024)

    @contextmanager
    def _refusing(self, node: str) -> Iterator[ArmedFault]:
        def publishes(write: Write) -> bool:
            return write.resource.startswith("nodes") and write.name == node and node in write.component

        with self.armed(publishes, node=node) as armed:
            yield armed
        self.waiter.sleep(self.target.dialect.report_period + self.waiter.deadlines.notice)


class RefusedWrite(AtProxy, name="write-refused", group="write"):
    """The API server refuses the target's write of that number, if there are as many."""

    begins = fault_verb("hit-write", "{kind} the target's write number {amount} from now")

    def play(self, moment: Moment) -> Block:
        fields, left = {"kind": str(self.kind), "amount": moment.write}, iter(range(moment.write, 0, -1))
        rule = self.rule(lambda _: next(left, 0) == 1, **fields)
        rule.kill = self.target.restart
        return self.if_it_comes(rule, **fields)


class LostReply(RefusedWrite, name="write-reply-lost", group="write"):
    """The write of that number takes effect, and the target hears a timeout."""

    kind = InterceptionKind.LOSE_REPLY


class KillingWrite(RefusedWrite, name="write-kills", group="write"):
    """The write of that number takes effect, and its sender is killed before it hears so."""

    kind = InterceptionKind.KILL


class HeldWrite(RefusedWrite, name="write-held", group="write"):
    """The write of that number hangs until the fault ends, or its sender dies."""

    kind, holds_call = InterceptionKind.HOLD, True


class RefusedRead(AtProxy, name="read-refused", group="write"):
    """Refuses the first get or list of a sort that has not been refused yet. Reads come in no fixed order."""

    begins = fault_verb("refuse-read", "refuse a read of the target's, of sort number {amount}")

    def play(self, moment: Moment) -> Block:
        refused = self.target.proxy.traffic.refused_reads

        def is_new(read: Write) -> bool:
            before = len(refused)
            refused.add((read.component, read.resource, bool(read.name)))
            return len(refused) > before

        rule = self.rule(is_new, amount=len(refused) + 1)
        rule.reads = True
        return self.if_it_comes(rule, amount=len(refused) + 1)
