"""What the lab, the player, the probe and the live shell can do in a trial. Each operation records its act."""

from contextlib import AbstractContextManager, ExitStack
from typing import Any

from conformance.audit.pods import PodState
from conformance.harness.expectations import Expectations
from conformance.harness.installed import InstalledTarget
from conformance.harness.machines import Machines
from conformance.harness.manifests import PodOptions
from conformance.harness.waiter import Waiter
from conformance.harness.workloads import Workloads
from conformance.kube.api import annotations
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.deadlines import Seconds
from conformance.model.errors import CannotExpressError, HarnessError
from conformance.model.share import Container

_KEPT_OUT = {
    h.Expect.WAITS: Verb.EXPECT_WAITING,
    h.Expect.REFUSED: Verb.EXPECT_REFUSED,
    h.Expect.ANSWERED: Verb.EXPECT_ANSWERED,
}
_EXITS = {Verb.FINISH: 0, Verb.FAIL: 1, Verb.CRASH: 1}


class Operations:
    """A pod is known by its UID, or by the id of its denial."""

    def __init__(
        self, target: InstalledTarget, machines: Machines, workloads: Workloads, expect: Expectations, waiter: Waiter
    ) -> None:
        self.target, self.machines, self.workloads = target, machines, workloads
        self.expect, self.waiter = expect, waiter
        self.recorder, self.state = waiter.recorder, waiter.recorder.state
        self.to_the_end = ExitStack()
        """The faults that stay in force until the probe is over."""

    def act(self, verb: Verb, name: str = "", **fields: Any) -> AbstractContextManager[None]:
        """Records the act, which the block carries out."""
        return self.recorder.act(Act(verb, name, **fields))

    def expecting(self, verb: Verb, *uids: str) -> AbstractContextManager[None]:
        return self.act(verb, names=tuple(self._known(uid).name for uid in uids))

    def expect_kept_out(self, what: h.Expect, *uids: str) -> None:
        """They wait, are refused or are answered, as `what` says."""
        with self.expecting(_KEPT_OUT[what], *uids):
            if uids:
                self.expect.kept_out(uids, what)

    def end(self, uid: str, verb: Verb, *, wait: bool = True) -> None:
        """Makes the pod's containers exit, or deletes or evicts it. With `wait`, returns once it has ended."""
        if (pod := self.state.pods.get(uid)) is None:
            return
        with self.act(verb, pod.name):
            if verb in _EXITS:
                self.workloads.exit(uid, _EXITS[verb])
            elif verb is Verb.EVICT:
                self.workloads.evict(uid)
            else:
                self.workloads.delete(uid, force=verb is Verb.FORCE_DELETE)
            if verb not in _EXITS:
                self.await_deletion(pod)
            stays = verb is Verb.DELETE and (pod.bound_at is None or self.workloads.lingers(uid))
            if wait and not stays:
                self.workloads.await_end(pod)

    def delete_namespace(self, uid: str, *, wait: bool = True) -> None:
        known = self._known(uid)
        if not known.namespace:
            raise HarnessError(f"pod {known.name} was not submitted with own_namespace=True")
        with self.act(Verb.DELETE_NAMESPACE, known.name):
            self.workloads.delete_namespace(known.namespace)
            if isinstance(known, PodState):
                (self.workloads.await_end if wait else self.await_deletion)(known)

    def delete_all(self) -> None:
        with self.act(Verb.DELETE_ALL):
            self.await_deletion(*self.workloads.delete_all())

    def crash_loop(self, uid: str) -> None:
        if (pod := self.state.pods.get(uid)) is None or pod.ended_at is not None:
            return

        def backs_off() -> bool:
            statuses = self.workloads.manifest(uid)["status"].get("containerStatuses", ())
            return any(status["restartCount"] > 0 and "running" not in status["state"] for status in statuses)

        with self.act(Verb.CRASH_LOOP, pod.name):
            starts = pod.starts
            self.workloads.exit(uid, 1)
            self.waiter.for_kubernetes(
                lambda: pod.starts > starts or pod.seen.reason.startswith("CreateContainer"),
                f"pod {pod.name} to restart",
            )
            if pod.starts == starts:
                # The target may have taken away what the container needs, which the audit judges.
                self.expect.runs(uid)
            self.workloads.exit(uid, 1)
            self.waiter.for_kubernetes(backs_off, f"pod {pod.name} to back off")

    def supply_config(self, uid: str) -> None:
        if (pod := self.state.pods.get(uid)) is None or pod.seen.gone:
            return
        with self.act(Verb.SUPPLY_CONFIG, pod.name):
            self.workloads.supply_config(uid)
            if pod.bound_at is not None:
                # The kubelet doubles its pause after each failed mount, so the next may be as far off as the first.
                pause = min(self.recorder.now() - pod.bound_at, Seconds.LONGEST_MOUNT_BACKOFF)
                self.waiter.until(lambda: pod.starts or not pod.holds, pause)

    def await_deletion(self, *pods: PodState) -> None:
        self.waiter.for_kubernetes(lambda: all(pod.seen.terminating or pod.seen.gone for pod in pods), "the deletion")

    def waiting(self) -> list[PodState]:
        return self.recorder.pods(lambda pod: pod.waiting)

    def records_of(self, uid: str) -> dict[str, str]:
        """The annotations that the target keeps on the pod."""
        live = annotations(self.workloads.manifest(uid))
        return {key: live[key] for key in self.target.dialect.pod_records if key in live}

    def can_submit(self, containers: tuple[Container, ...]) -> bool:
        try:
            self.target.manifests.pod("sample", containers, PodOptions(), self.target.dialect, self.machines.hardware)
        except CannotExpressError:
            return False
        return True

    def _known(self, uid: str) -> PodState | h.Denied:
        return self.state.denials.get(uid) or self.state.pods[uid]
