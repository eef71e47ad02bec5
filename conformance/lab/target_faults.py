"""The target as a case holds it: what can be done to its processes and to its link with the API."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from conformance.dialects.base import Dialect
from conformance.faults.writes import Write, WriteFault, WriteFaultKind
from conformance.kube.api import Obj, annotations
from conformance.lab.pods import Pod
from conformance.lab.rig import Rig
from conformance.model import history as h
from conformance.model.errors import CannotExpressError, CannotStageError, UnsupportedError


class ArmedFault:
    """A fault that waits for its write."""

    def __init__(self, rig: Rig, fault: WriteFault) -> None:
        self._rig, self._fault = rig, fault

    def await_write(self) -> bool:
        """Waits until the write has come. If it never does, the trial cannot pass."""
        return self._rig.waiter.until(self._fault.fired.is_set, self._rig.deadlines.decide, nudge=True)


class TargetFaults:
    def __init__(self, rig: Rig, prepare: Callable[[], None]) -> None:
        """`prepare` gives the rig a fresh installation of its target."""
        self._rig, self._prepare = rig, prepare

    @contextmanager
    def down(self) -> Iterator[None]:
        """Kills every component without warning, and starts them again after the block."""
        rig = self._rig
        with self._disturbing(h.Fault.TARGET_DOWN, "killed"):
            with rig.recorder.step("kill the target"):
                rig.installation.kill()
            yield
            with rig.recorder.step("start the target again"):
                rig.installation.revive()

    def restart(self) -> None:
        with self.down():
            pass

    @contextmanager
    def uninstalled(self) -> Iterator[None]:
        """Uninstalls the target with its node side, and installs it anew after the block."""
        rig = self._rig
        stripped = list(rig.nodes.values()) if rig.dialect.ships_node_side else []
        with self._disturbing(h.Fault.TARGET_DOWN, "uninstalled"):
            with rig.recorder.step("uninstall the target"):
                rig.installation.uninstall()
                for node in stripped:
                    rig.recorder.record(h.FaultBegan(h.Fault.NODE_CHANGE, node.name))
                    node.detach()
                    self._note_leftovers(node.name, rig.api.get(f"/api/v1/nodes/{node.name}"))
            yield
            with rig.recorder.step("install the target again"):
                rig.installation.close()
                self._prepare()
                for node in stripped:
                    node.attach()
                for node in rig.nodes.values():
                    rig.installation.node_up(node.machine)
                rig.installation.install()
                # The node's status may still be the one from before the plugin left.
                rig.waiter.sleep(min(rig.deadlines.notice, 1.0))
                for node in stripped:
                    rig.recorder.record(h.FaultEnded(h.Fault.NODE_CHANGE, node.name))

    def upgrade(self) -> None:
        """Replaces the target with its second version."""
        if (later := self._rig.target.upgrade) is None:
            raise UnsupportedError("no second version was given; see `upgrade` in the target file")
        with self.uninstalled():
            self._rig.adopt(later)

    def start_standby(self) -> None:
        with self._rig.recorder.step("start a standby replica"):
            self._rig.installation.start_standby()
            self._rig.report_nodes()

    def kill_leader(self) -> None:
        with self._rig.recorder.step("kill the leader"), self._disturbing(h.Fault.TARGET_DOWN, "leader killed"):
            self._rig.installation.kill_leader()

    @contextmanager
    def cut_off(self) -> Iterator[None]:
        """The target's requests hang within the block. Its watches then have expired, so it has to list again."""
        rig = self._rig
        with self._disturbing(h.Fault.CUT_OFF, "from the API"):
            with rig.recorder.step("cut the target off from the API"):
                rig.traffic.cut_off = True
                rig.bench.proxy.break_watches()
            yield
            rig.traffic.cut_off = False

    def break_watches(self) -> None:
        with self.cut_off():
            pass

    def repeat_calls(self, pod: Pod) -> None:
        """Sends the extender the filter and bind calls for a bound pod again, as kube-scheduler could before 1.21."""
        rig = self._rig
        with rig.recorder.step(f"repeat the filter and bind calls for {pod.name}"):
            queued = rig.observer.first_sight[pod.uid]
            nodes = [node.as_seen() for node in rig.nodes.values()]
            rig.installation.call_extender(
                "filter", {"Pod": queued, "NodeNames": list(rig.nodes), "Nodes": {"items": nodes}}
            )
            names = {"PodName": pod.name, "PodNamespace": queued["metadata"]["namespace"], "PodUID": pod.uid}
            rig.installation.call_extender("bind", {**names, "Node": pod.state.seen.node})

    def holding_bind(self, pod: str) -> AbstractContextManager[ArmedFault]:
        """The bind of the pod of that name hangs until the block ends, or its sender dies."""
        return self._armed(f"hold the bind of {pod}", WriteFault(self._bind_of(pod), WriteFaultKind.HOLD))

    def refusing_bind(self, pod: str, *, always: bool = False) -> AbstractContextManager[ArmedFault]:
        fault = WriteFault(self._bind_of(pod), WriteFaultKind.REFUSE, once=not always)
        return self._armed(f"refuse the bind of {pod} {'always' if always else 'once'}", fault)

    def losing_bind_reply(self, pod: str) -> AbstractContextManager[ArmedFault]:
        fault = WriteFault(self._bind_of(pod), WriteFaultKind.LOSE_REPLY)
        return self._armed(f"lose the reply to the bind of {pod}", fault)

    @contextmanager
    def refusing_release(self, pod: Pod) -> Iterator[ArmedFault]:
        """Refuses, once, the write that records that the pod's slice is gone. Returns after the second try."""
        rig = self._rig
        if type(rig.dialect).records_release is Dialect.records_release:
            raise CannotExpressError("in this protocol no write of the target's records a release")

        def releases(write: Write) -> bool:
            return rig.dialect.records_release(write, pod.manifest)

        text, second_try = (
            f"refuse the record of the release of {pod.name} once",
            WriteFault(releases, WriteFaultKind.HOLD),
        )
        second_try.let_go.set()
        with self._armed(text, WriteFault(releases, WriteFaultKind.REFUSE)) as armed:
            rig.traffic.faults.append(second_try)
            yield armed
        # A pod that took the freed place at once would hide what the second try does.
        rig.waiter.until(second_try.fired.is_set, rig.deadlines.decide)

    def _bind_of(self, pod: str) -> Callable[[Write], bool]:
        if not self._rig.target.file.scheduler_name:
            raise CannotStageError("the cluster's own scheduler binds this target's pods; give it a kube_scheduler")
        return lambda write: write.binds(pod)

    @contextmanager
    def _armed(self, text: str, fault: WriteFault) -> Iterator[ArmedFault]:
        rig, armed = self._rig, ArmedFault(self._rig, fault)
        with rig.recorder.step(text):
            rig.recorder.record(h.FaultBegan(h.Fault.WRITE, text))
            rig.traffic.faults.append(fault)
        try:
            yield armed
            fired = armed.await_write()
        finally:
            rig.traffic.faults.remove(fault)
            fault.let_go.set()
        rig.recorder.record(h.FaultEnded(h.Fault.WRITE, text, fired))

    @contextmanager
    def _disturbing(self, fault: h.Fault, subject: str) -> Iterator[None]:
        with self._rig.recorder.fault(fault, subject):
            yield
        self._rig.stir()

    def _note_leftovers(self, name: str, node: Obj) -> None:
        left = [key for key in annotations(node) if "kubernetes.io/" not in key]
        left += [key for key in node["status"].get("capacity", ()) if "/" in key]
        self._rig.recorder.record(h.Note(f"the uninstall left on {name}: {', '.join(sorted(left)) or 'nothing'}"))
